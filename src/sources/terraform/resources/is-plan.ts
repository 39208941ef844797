import { childOf, type ValueMap } from "../../../core/value.ts";

/** Whether a document is the output of `tofu show -json`. Asking does not load the evaluator. */
export function isTerraformPlan(document: ValueMap): boolean {
  if (childOf(document, "kind") !== undefined) return false;
  // An empty state has nothing but its format version.
  const isFromTerraform =
    childOf(document, "terraform_version") !== undefined || Object.keys(document).length === 1;
  return isFromTerraform && childOf(document, "format_version") !== undefined;
}
