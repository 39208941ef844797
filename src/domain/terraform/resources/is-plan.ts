import { childOf, type ValueMap } from "../../../core/value.ts";

/** Whether a document is the output of `tofu show -json`. Asking does not load the evaluator. */
export function isTerraformPlan(document: ValueMap): boolean {
  return childOf(document, "format_version") !== undefined && childOf(document, "kind") === undefined;
}
