import { didYouMean } from "../../../core/suggest.ts";
import type { Call, Expression } from "../syntax/ast.ts";
import { HclError, invalid, withheld } from "../values/errors.ts";
import { ANY, BOOL } from "../values/types.ts";
import {
  boolValue,
  describeValue,
  firstUnknown,
  holdsSensitive,
  isSequence,
  markedIf,
  placed,
  unknownFrom,
  unknownValue,
  type HclValue,
  type UnknownValue,
} from "../values/value.ts";
import { attempt } from "./operands.ts";
import { spend, type Evaluate, type Scope } from "./scope.ts";

/** A caught error costs about as much time as this many steps. */
const STEPS_PER_FAILURE = 20;

const REPLACED: ReadonlyMap<string, string> = new Map([
  ["list", "write tolist([…])"],
  ["map", "write tomap({ … })"],
]);

export function evaluateCall(node: Call, scope: Scope, evaluate: Evaluate): HclValue {
  const { session } = scope;
  if (!session.functions) throw invalid("functions cannot be called here", "write the value itself");
  const name = node.name.replace(/^core::/, "");
  if (name === "try" || name === "can") return evaluateAttempt(node, scope, evaluate);
  const call = session.functions.get(name);
  if (!call && !name.startsWith("provider::")) {
    const hint = REPLACED.get(name) ?? didYouMean(name, session.functions.keys(), "use a built-in function");
    throw invalid(`there is no function named "${node.name}"`, hint);
  }
  const given = node.args.map((arg) => evaluate(arg, scope));
  const sensitive = given.some(holdsSensitive);
  const args = node.expands ? expand(given, node) : given;
  if (!call)
    return markedIf(
      sensitive,
      unknownValue({ address: `${name}()`, reason: "is run by a provider" }, ANY, node),
    );
  if (!Array.isArray(args)) return markedIf(sensitive, unknownFrom(args));
  try {
    return placed(call(args, { name, at: node, session }), node);
  } catch (error) {
    throw sensitive ? withheld(error, `${name}()`) : error;
  }
}

function expand(given: readonly HclValue[], node: Call): HclValue[] | UnknownValue {
  const last = given.at(-1);
  const unknown = last && (last.kind === "unknown" || last.kind === "set") ? firstUnknown(last) : undefined;
  if (unknown) return unknown;
  if (last && isSequence(last)) {
    return [...given.slice(0, -1), ...last.items.map((item) => markedIf(last.sensitive, item))];
  }
  const message = `... expands a list, but this is ${last ? describeValue(last) : "nothing"}`;
  throw invalid(message, "remove the ...", node.args.at(-1));
}

function evaluateAttempt(node: Call, scope: Scope, evaluate: Evaluate): HclValue {
  const isCan = node.name.endsWith("can");
  if (node.expands || node.args.length === 0 || (isCan && node.args.length > 1)) {
    const wanted = isCan ? "one expression" : "one or more expressions";
    throw invalid(`${node.name}() takes ${wanted}`, "write each expression as an argument of its own");
  }
  let failure: HclError | undefined;
  for (const arg of node.args) {
    const value = attempt(() => evaluate(arg, scope));
    if (!(value instanceof HclError)) return outcome(value, arg, isCan ? node : undefined);
    spend(scope.session, STEPS_PER_FAILURE);
    failure = value;
  }
  if (isCan) return boolValue(false, node);
  throw invalid(
    `no argument of try() succeeded; the last failed because ${failure?.message}`,
    "end with a fallback that cannot fail, such as null",
  );
}

/** An unknown part may still fail once it is known, and then the fallback would be the result. */
function outcome(value: HclValue, arg: Expression, can: Call | undefined): HclValue {
  const unknown = value.kind !== "unknown" && isPlainReference(arg) ? undefined : firstUnknown(value);
  if (unknown) return markedIf(holdsSensitive(value), unknownFrom(unknown, can ? BOOL : ANY));
  return can ? boolValue(true, can) : value;
}

/** Such a reference has already succeeded, whatever the value it leads to may hold. */
function isPlainReference(node: Expression): boolean {
  if (node.kind !== "traversal") return node.kind === "variable";
  return node.target.kind === "variable" && node.steps.every(({ kind }) => kind !== "splat");
}
