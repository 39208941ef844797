// The arguments that name something without evaluating it, such as `provider` and `ignore_changes`.
import type { Path } from "../../../core/value.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import type { Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Expression, TraversalStep } from "../../../languages/hcl/syntax/ast.ts";
import { parseExpression } from "../../../languages/hcl/syntax/parse.ts";
import { toData } from "../../../languages/hcl/values/data.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import { textSourceOf } from "../../../languages/hcl/values/text.ts";
import type { HclValue } from "../../../languages/hcl/values/value.ts";

/** JSON files, and modules from before Terraform 0.12, write a reference as a string. */
export function unquoted(expression: Expression): Expression {
  if (expression.kind === "group") return unquoted(expression.inner);
  if (expression.kind !== "literal" || expression.value.kind !== "string") return expression;
  const text = textSourceOf(expression.value);
  return unlessMistaken(() => parseExpression(text)) ?? expression;
}

/** The steps of `metadata[0].labels["a"]`. Undefined for anything but a plain reference. */
export function staticPath(written: Expression | undefined): Path | undefined {
  const expression = written && unquoted(written);
  if (expression?.kind === "variable") return [expression.name];
  if (expression?.kind !== "traversal" || expression.target.kind !== "variable") return undefined;
  const steps = expression.steps.map(staticStep);
  return steps.every((step) => step !== undefined) ? [expression.target.name, ...steps] : undefined;
}

function staticStep(step: TraversalStep): string | number | undefined {
  if (step.kind === "attribute") return step.name;
  const key = step.kind === "index" && step.key.kind === "literal" ? toData(step.key.value) : undefined;
  return typeof key === "string" || typeof key === "number" ? key : undefined;
}

/** An expression's value, or undefined if it has a mistake. Such a value is in doubt, as an unknown one is. */
export function valueIfSound(expression: Expression, scope: Scope): HclValue | undefined {
  return unlessMistaken(() => evaluate(expression, scope));
}

function unlessMistaken<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof HclError) return undefined;
    throw error;
  }
}
