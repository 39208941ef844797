import type { Conditional, Expression, Operation, Operator, Unary } from "../syntax/ast.ts";
import { convert } from "../values/convert.ts";
import { equals } from "../values/equal.ts";
import { HclError, invalid } from "../values/errors.ts";
import { add, compareNumbers, divide, modulo, multiply, subtract, type HclNumber } from "../values/number.ts";
import type { Place } from "../values/place.ts";
import { ANY, BOOL, NUMBER, type HclType } from "../values/types.ts";
import { unify } from "../values/unify.ts";
import {
  boolValue,
  describeValue,
  firstUnknown,
  holdsSensitive,
  markedIf,
  numberValue,
  placed,
  typeOf,
  unknownFrom,
  type HclValue,
} from "../values/value.ts";
import { attempt, required } from "./operands.ts";
import { spendOn, type Evaluate, type Scope } from "./scope.ts";

const ARITHMETIC: Partial<Record<Operator, (a: HclNumber, b: HclNumber) => HclNumber>> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": divide,
  "%": modulo,
};

export function evaluateUnary(node: Unary, scope: Scope, evaluate: Evaluate): HclValue {
  const kind = node.operator === "-" ? "number" : "bool";
  const operand = required(
    evaluate(node.operand, scope),
    kind,
    `the operand of ${node.operator}`,
    node.operand,
  );
  if (operand.kind === "unknown") return operand;
  const result =
    operand.kind === "bool"
      ? boolValue(!operand.value, node)
      : numberValue(multiply(operand.value, -1), node);
  return markedIf(operand.sensitive, result);
}

export function evaluateOperation(node: Operation, scope: Scope, evaluate: Evaluate): HclValue {
  let left = attempt(() => evaluate(node.first, scope));
  for (const { operator, operand } of node.rest) {
    const before = left;
    left = attempt(() => {
      if (before instanceof HclError) throw before;
      if (operator === "&&" || operator === "||")
        return logical(operator, before, [node, operand], (e) => evaluate(e, scope));
      const right = evaluate(operand, scope);
      if (operator === "==" || operator === "!=") spendOn(scope.session, [before, right]);
      const result = placed(binary(operator, before, right, [node, operand]), node);
      return markedIf(holdsSensitive(before) || holdsSensitive(right), result);
    });
  }
  if (left instanceof HclError) throw left;
  return left;
}

function binary(
  operator: Operator,
  left: HclValue,
  right: HclValue,
  places: readonly [Place, Place],
): HclValue {
  if (operator === "==" || operator === "!=") {
    const same = equals(left, right);
    return same.kind === "bool" && operator === "!=" ? boolValue(!same.value) : same;
  }
  const a = required(left, "number", `the left side of ${operator}`, places[0]);
  const b = required(right, "number", `the right side of ${operator}`, places[1]);
  const calculate = ARITHMETIC[operator];
  const type = calculate ? NUMBER : BOOL;
  if (a.kind === "unknown") return unknownFrom(a, type);
  if (b.kind === "unknown") return unknownFrom(b, type);
  if (calculate) return numberValue(calculate(a.value, b.value));
  return boolValue(operator.includes("<=>".charAt(compareNumbers(a.value, b.value) + 1)));
}

function logical(
  operator: "&&" | "||",
  first: HclValue,
  [at, second]: readonly [Place, Expression],
  evaluate: (expression: Expression) => HclValue,
): HclValue {
  const decisive = operator === "||";
  const left = required(first, "bool", `the left side of ${operator}`, at);
  const found = attempt(() => evaluate(second));
  const settled = left.kind === "unknown" || left.value === decisive;
  if (found instanceof HclError) {
    if (settled) return left;
    throw found;
  }
  const right =
    settled && found.kind === "null"
      ? left
      : required(found, "bool", `the right side of ${operator}`, second);
  const result = [left, right].find((side) => side.kind === "bool" && side.value === decisive);
  return markedIf(left.sensitive || right.sensitive, result ?? (left.kind === "unknown" ? left : right));
}

export function evaluateConditional(node: Conditional, scope: Scope, evaluate: Evaluate): HclValue {
  const condition = required(evaluate(node.condition, scope), "bool", "the condition", node.condition);
  // Both arms are evaluated, since the result's type depends on both.
  const whenTrue = attempt(() => evaluate(node.whenTrue, scope));
  const whenFalse = attempt(() => evaluate(node.whenFalse, scope));
  const arms = [whenTrue, whenFalse].filter((arm): arm is HclValue => !(arm instanceof HclError));
  const type = resultType(arms, node);
  const sensitive = [condition, ...arms].some((value) => value.sensitive);
  if (condition.kind === "unknown") {
    return markedIf(sensitive || arms.some(holdsSensitive), unknownFrom(condition, type));
  }
  const chosen = condition.value ? whenTrue : whenFalse;
  if (chosen instanceof HclError) throw chosen;
  if (type.kind !== "any") spendOn(scope.session, arms);
  return markedIf(sensitive, convert(chosen, type, "the result"));
}

function resultType([a, b]: readonly HclValue[], at: Place): HclType {
  if (!a || !b) return ANY;
  const [left, right] = [typeOf(a), typeOf(b)];
  if (a.kind === "null" && left.kind === "any") return right;
  if (b.kind === "null" && right.kind === "any") return left;
  if (left.kind === "any" || right.kind === "any") return ANY;
  const type = unify([left, right]);
  // A real plan knows the types of values that are untyped here, and may well find one in common.
  if (type ?? [a, b].some((arm) => firstUnknown(arm)?.type.kind === "any")) return type ?? ANY;
  throw invalid(
    `the results of this conditional have no type in common: ${describeValue(a)} and ${describeValue(b)}`,
    "give both the same shape, or choose with an index: [A, B][CONDITION ? 0 : 1]",
    at,
  );
}
