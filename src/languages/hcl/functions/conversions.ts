// Functions that look at unknowns, nulls and marks themselves.
import { spendOn, type CallContext, type HclFunction } from "../evaluate/scope.ts";
import { invalid } from "../values/errors.ts";
import { ANY, BOOL, listType, mapType, NUMBER, setType, STRING, type HclType } from "../values/types.ts";
import { unify } from "../values/unify.ts";
import {
  boolValue,
  describeValue,
  firstUnknown,
  holdsSensitive,
  markedIf,
  typeOf,
  unknownFrom,
  unknownValue,
  unknownWord,
  type HclValue,
} from "../values/value.ts";
import { checkCount, convertArgument, type FunctionTable } from "./define.ts";

function single(body: (value: HclValue, context: CallContext) => HclValue): HclFunction {
  return (args, context) => {
    checkCount(context.name, args.length, 1, 1);
    return body(args[0] as HclValue, context);
  };
}

function to(type: HclType): HclFunction {
  return single((value, { name, session }) => {
    spendOn(session, [value]);
    return convertArgument(value, type, `the argument of ${name}()`);
  });
}

const coalesce: HclFunction = (args) => {
  const typed = args.filter((arg) => typeOf(arg).kind !== "any");
  const type =
    typed.length < args.length && !typed.every((arg) => "value" in arg) ? ANY : unify(args.map(typeOf));
  if (!type && !args.some(firstUnknown))
    throw invalid(
      "the arguments of coalesce() have no type in common",
      "give one or more arguments of one type",
    );
  for (const arg of args) {
    const value = convertArgument(arg, type ?? ANY, "each argument of coalesce()");
    if (value.kind !== "null" && (value.kind !== "string" || value.value !== ""))
      return markedIf(args.some(holdsSensitive), value);
  }
  throw invalid(
    "every argument of coalesce() is null or an empty string",
    "end with a fallback, or use try()",
  );
};

const coalesceList: HclFunction = (args) => {
  const stray = args.find((arg) => arg.kind !== "unknown" && !["list", "tuple"].includes(typeOf(arg).kind));
  if (stray)
    throw invalid(
      `coalescelist() takes lists, but is given ${describeValue(stray)}`,
      "convert it with tolist()",
    );
  const found = args.find((arg) => arg.kind === "unknown" || ("items" in arg && arg.items.length > 0));
  if (found) return markedIf(args.some(holdsSensitive), found);
  throw invalid(
    "every argument of coalescelist() is empty",
    "end with a list that has an item, or use try()",
  );
};

function unknowable(reason: string, count: number, most = count): HclFunction {
  return (args, { name, at }) => {
    checkCount(name, args.length, count, most);
    return markedIf(
      args.some(holdsSensitive),
      (args.length === 0 ? unknownWord : unknownValue)({ address: `${name}()`, reason }, STRING, at),
    );
  };
}

export const CONVERSION_FUNCTIONS: FunctionTable = {
  tostring: to(STRING),
  tonumber: to(NUMBER),
  tobool: to(BOOL),
  tolist: to(listType(ANY)),
  toset: to(setType(ANY)),
  tomap: to(mapType(ANY)),
  coalesce,
  coalescelist: coalesceList,
  sensitive: single((value) => markedIf(true, value)),
  nonsensitive: single((value) => ({ ...value, sensitive: false })),
  issensitive: single((value) =>
    value.kind === "unknown" && !value.sensitive
      ? unknownFrom(value, BOOL)
      : boolValue(value.sensitive === true),
  ),
  ephemeralasnull: single((value) => value),
  timestamp: unknowable("changes on every run", 0),
  plantimestamp: unknowable("changes on every run", 0),
  uuid: unknowable("changes on every run", 0),
  bcrypt: unknowable("uses a random salt", 1, 2),
  rsadecrypt: unknowable("decrypts, which offline commands never do", 2),
  base64gzip: unknowable("gives bytes that depend on OpenTofu's own compressor", 1),
};
