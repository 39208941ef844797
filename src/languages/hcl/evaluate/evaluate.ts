import type { Expression, ObjectExpression } from "../syntax/ast.ts";
import { HclError, invalid } from "../values/errors.ts";
import {
  markedIf,
  objectValue,
  tupleValue,
  unknownFrom,
  type HclValue,
  type UnknownValue,
} from "../values/value.ts";
import { withBasis } from "./basis.ts";
import { evaluateCall } from "./calls.ts";
import { evaluateFor } from "./loops.ts";
import { required } from "./operands.ts";
import { evaluateConditional, evaluateOperation, evaluateUnary } from "./operators.ts";
import { descend, spend, type Evaluate, type Scope } from "./scope.ts";
import { evaluateTemplate } from "./templates.ts";
import { evaluateTraversal, evaluateVariable } from "./traverse.ts";

type Rule<Node> = (node: Node, scope: Scope, evaluate: Evaluate) => HclValue;

/** Charged for the memory that each keeps, so that a runaway loop meets the limit before the heap's end. */
const [STEPS_PER_TUPLE, STEPS_PER_OBJECT] = [6, 24];

const RULES: { readonly [K in Expression["kind"]]: Rule<Extract<Expression, { kind: K }>> } = {
  literal: (node) => node.value,
  group: (node, scope) => evaluate(node.inner, scope),
  tuple(node, scope) {
    spend(scope.session, STEPS_PER_TUPLE);
    return tupleValue(
      node.items.map((item) => evaluate(item, scope)),
      node,
    );
  },
  object: evaluateObject,
  variable: evaluateVariable,
  traversal: evaluateTraversal,
  template: evaluateTemplate,
  call: evaluateCall,
  unary: evaluateUnary,
  operation: evaluateOperation,
  conditional: evaluateConditional,
  for: evaluateFor,
};

/** The value of an expression. Throws an `HclError`, which `findingOf` turns into a finding. */
export function evaluate(node: Expression, scope: Scope): HclValue {
  const { session } = scope;
  const { depth } = session;
  try {
    spend(session, 1);
    descend(session);
    const value = (RULES[node.kind] as Rule<Expression>)(node, scope, evaluate);
    const traced = value.kind === "unknown" ? withBasis(value, node, scope, evaluate) : value;
    return session.watch ? session.watch.see(node, traced) : traced;
  } catch (error) {
    if (error instanceof HclError) error.at ??= node;
    throw error;
  } finally {
    session.depth = depth;
  }
}

function evaluateObject(node: ObjectExpression, scope: Scope): HclValue {
  spend(scope.session, STEPS_PER_OBJECT);
  const entries = new Map<string, HclValue>();
  const places = new Map<string, Expression>();
  let sensitive: boolean | undefined;
  let unknown: UnknownValue | undefined;
  for (const item of node.items) {
    const key = required(evaluateKey(item.key, scope), "string", "the key", item.key);
    const value = evaluate(item.value, scope);
    sensitive ||= key.sensitive;
    if (key.kind === "unknown") unknown ??= key;
    else {
      entries.set(key.value, value);
      places.set(key.value, item.key);
    }
  }
  return markedIf(
    sensitive,
    unknown ? unknownFrom(unknown) : objectValue(entries, node, (key) => places.get(key)),
  );
}

function evaluateKey(key: Expression, scope: Scope): HclValue {
  if (key.kind === "literal") return key.value;
  const dotted =
    key.kind === "traversal" &&
    key.target.kind === "variable" &&
    key.steps.every(
      (step) => step.kind === "attribute" || (step.kind === "index" && step.key.kind === "literal"),
    );
  if (!dotted) return evaluate(key, scope);
  throw invalid(
    "this key could be a name or a reference",
    "put a name in quotes, and a reference in parentheses",
    key,
  );
}
