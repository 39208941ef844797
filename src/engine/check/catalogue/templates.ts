import type { RuleInfo } from "../../../model/rule.ts";

/** What rendering a policy's templates can report. */
export const TEMPLATE_RULES: readonly RuleInfo[] = [
  {
    id: "template/failed",
    severity: "error",
    title: "A policy template fails when it is rendered",
    explanation: "A function gets arguments that it refuses, or a value cannot be used as it is.",
    fix: "Correct what the finding names.",
  },
  {
    id: "template/invalid-output",
    severity: "error",
    title: "What a template renders is not valid YAML, or has the wrong shape",
    explanation: "Rendering is textual, so a quote or a line break in a value can break the document.",
    fix: "Check quoting and indentation, and what each branch prints.",
  },
  {
    id: "template/unknown",
    severity: "warning",
    title: "A template needs something that is not known here",
    explanation: "Its result is not judged.",
    fix: "Follow the finding's advice.",
  },
];
