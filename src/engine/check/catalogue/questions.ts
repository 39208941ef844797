import type { RuleInfo } from "../../../model/rule.ts";

/** What a file of questions, given to `--batch`, can report. */
export const QUESTION_RULES: readonly RuleInfo[] = [
  {
    id: "batch/bad-question",
    severity: "error",
    title: "A line of a batch is not a question",
    explanation: "It is not JSON, or its fields do not make up one request.",
    fix: "Write each question as one object on one line.",
  },
  {
    id: "batch/failed-assertion",
    severity: "error",
    title: "A question's answer is not the one that its line asserts",
    explanation:
      "A line with `allowed` is a test. It also fails when the sources are too incomplete to tell.",
    fix: "Change the sources or the assertion.",
  },
  {
    id: "batch/unknown-field",
    severity: "error",
    title: "A question has an unknown field",
    explanation: "Ignoring it would answer a different question.",
    fix: "Correct the spelling, or remove it.",
  },
  {
    id: "batch/wrong-type",
    severity: "error",
    title: "A question's field is missing, or has the wrong type",
    explanation: "The finding says which type it takes.",
    fix: "Add or correct the value.",
  },
  {
    id: "batch/wrong-value",
    severity: "error",
    title: "A question's field has a value that is not allowed",
    explanation: "It is empty, or not one of its choices.",
    fix: "Follow the form that the finding gives.",
  },
];
