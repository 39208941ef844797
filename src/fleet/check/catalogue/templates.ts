import type { RuleInfo } from "../../../core/rule.ts";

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
    id: "template/limit",
    severity: "warning",
    title: "Rendering a template goes past a limit",
    explanation: "A cluster has no such limits, so its result is unknown.",
    fix: "Look for a loop or a call that runs away, or split the template.",
  },
  {
    id: "template/syntax",
    severity: "error",
    title: "A policy template cannot be parsed",
    explanation: "It is not valid in Go's template language.",
    fix: "Correct the place that the finding names.",
  },
  {
    id: "template/unknown",
    severity: "warning",
    title: "A template needs something that is not known here",
    explanation: "Its result is not judged.",
    fix: "Follow the finding's advice.",
  },
  {
    id: "template/unknown-function",
    severity: "error",
    title: "A template calls a function that does not exist",
    explanation: "Policies have only some of the functions that Helm has.",
    fix: "Correct the name, or use another function.",
  },
];
