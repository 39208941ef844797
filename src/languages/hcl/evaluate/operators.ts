import type { Conditional, Operation, Operator, Unary } from "../syntax/ast.ts";
import { convert } from "../values/convert.ts";
import { equals } from "../values/equal.ts";
import { HclError, invalid } from "../values/errors.ts";
import { add, compareNumbers, divide, minus, modulo, multiply, type HclNumber } from "../values/number.ts";
import type { Place } from "../values/place.ts";
import { ANY, BOOL, NUMBER, STRING, type HclType } from "../values/types.ts";
import { unify } from "../values/unify.ts";
import {
  boolValue,
  describeValue,
  firstUnknown,
  holdsSensitive,
  markedIf,
  nullValue,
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
  "-": minus,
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

/** A failure is carried along, since `&&`, `||` and `?:` may have no need of the side that failed. */
type Outcome = HclValue | HclError;

export function evaluateOperation(node: Operation, scope: Scope, evaluate: Evaluate): HclValue {
  let outcome = attempt(() => evaluate(node.first, scope));
  for (const { operator, operand } of node.rest) {
    const [left, right] = [outcome, attempt(() => evaluate(operand, scope))];
    outcome = attempt(() => {
      if (operator === "&&" || operator === "||") return logical(operator, left, right, [node, operand]);
      const [a, b] = [succeeded(left), succeeded(right)];
      if ("summary" in a && "summary" in b) spendOn(scope.session, [a, b]);
      return markedIf(
        holdsSensitive(a) || holdsSensitive(b),
        placed(binary(operator, a, b, [node, operand]), node),
      );
    });
  }
  return succeeded(outcome);
}

function succeeded(outcome: Outcome): HclValue {
  if (outcome instanceof HclError) throw outcome;
  return outcome;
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

/** Either side can settle the result, and then the other may fail. For `&&`, null settles it as false. */
function logical(
  operator: "&&" | "||",
  left: Outcome,
  right: Outcome,
  places: readonly [Place, Place],
): HclValue {
  const decisive = operator === "||";
  const check = (value: HclValue, i: 0 | 1): HclValue =>
    required(value, "bool", `each side of ${operator}`, places[i]);
  const sides = (
    [
      [left, 0],
      [right, 1],
    ] as const
  ).flatMap(([side, i]) => {
    if (side instanceof HclError) return [];
    return [side.kind === "null" ? side : check(side, i)];
  });
  const sensitive = sides.some((side) => side.sensitive);
  const settles = sides.some((side) =>
    side.kind === "bool" ? side.value === decisive : side.kind === "null" && !decisive,
  );
  if (settles) return markedIf(sensitive, boolValue(decisive, places[0]));
  // An unknown side may yet settle it.
  const unknown = sides.find(({ kind }) => kind === "unknown");
  check(unknown ?? succeeded(left), 0);
  return markedIf(sensitive, check(unknown ?? succeeded(right), 1));
}

export function evaluateConditional(node: Conditional, scope: Scope, evaluate: Evaluate): HclValue {
  const condition = required(evaluate(node.condition, scope), "bool", "the condition", node.condition);
  // Both arms are evaluated, since the result's type depends on both.
  const whenTrue = attempt(() => evaluate(node.whenTrue, scope));
  const whenFalse = attempt(() => evaluate(node.whenFalse, scope));
  const arms = [whenTrue, whenFalse].filter((arm): arm is HclValue => !(arm instanceof HclError));
  // A template is a string even when it fails.
  const failed = whenTrue instanceof HclError ? node.whenTrue : node.whenFalse;
  const type = resultType(failed.kind === "template" ? [...arms, nullValue(STRING)] : arms, node);
  const sensitive = [condition, ...arms].some((value) => value.sensitive);
  if (condition.kind === "unknown") {
    return markedIf(sensitive || arms.some(holdsSensitive), unknownFrom(condition, type));
  }
  const chosen = succeeded(condition.value ? whenTrue : whenFalse);
  if (type.kind !== "any") spendOn(scope.session, [chosen]);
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
