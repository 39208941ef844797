import { spendOn, spendOnParts, type CallContext, type HclFunction } from "../evaluate/scope.ts";
import { convert } from "../values/convert.ts";
import { invalid, isCatchable } from "../values/errors.ts";
import { toBigInt } from "../values/number.ts";
import { ANY, listType, NUMBER, STRING, type HclType } from "../values/types.ts";
import {
  describeValue,
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  markedIf,
  unknownFrom,
  type HclValue,
  type Mapping,
  type NumberValue,
  type Sequence,
  type StringValue,
} from "../values/value.ts";

export type FunctionTable = Readonly<Record<string, HclFunction>>;

/** What an argument is converted to, and how the function's body sees it. */
export interface Parameter<T> {
  readonly type: HclType;
  readonly nullable?: boolean;
  /** Gives undefined for a value that is not `wanted`. */
  readonly read: (value: HclValue) => T | undefined;
  readonly wanted?: string;
}

export function ofType<T extends HclValue = Sequence>(type: HclType): Parameter<T> {
  return { type, read: (value) => value as T };
}

export const anything = ofType<HclValue>(ANY);
export const anythingOrNull: Parameter<HclValue> = { ...anything, nullable: true };
/** A string with its place, for functions that keep track of positions. */
export const text = ofType<StringValue>(STRING);
export const string: Parameter<string> = { type: STRING, read: (value) => (value as StringValue).value };
export const number = ofType<NumberValue>(NUMBER);
export const bigInteger: Parameter<bigint> = {
  type: NUMBER,
  wanted: "a whole number",
  read: (value) => toBigInt((value as NumberValue).value),
};
export const integer: Parameter<number> = {
  ...bigInteger,
  read(value) {
    const whole = bigInteger.read(value);
    return whole !== undefined && BigInt.asIntN(64, whole) === whole ? Number(whole) : undefined;
  },
};
export const strings: Parameter<readonly StringValue[]> = {
  type: listType(STRING),
  wanted: "a list of strings with no null in it",
  read(value) {
    const { items } = value as Sequence;
    return items.every((item) => item.kind === "string") ? items : undefined;
  },
};
export const sequence: Parameter<Sequence> = {
  type: ANY,
  wanted: "a list, set or tuple",
  read: (value) => (isSequence(value) ? value : undefined),
};
export const ordered: Parameter<Sequence> = {
  type: ANY,
  wanted: "a list or tuple (tolist() converts a set)",
  read: (value) => (value.kind === "list" || value.kind === "tuple" ? value : undefined),
};
export const mapping: Parameter<Mapping> = {
  type: ANY,
  wanted: "a map or object",
  read: (value) => (isMapping(value) ? value : undefined),
};

interface Signature<P extends readonly unknown[], R> {
  readonly takes: { readonly [I in keyof P]: Parameter<P[I]> };
  /** Further arguments, from `least` to `most` of them. */
  readonly rest?: Parameter<R>;
  readonly least?: number;
  readonly most?: number;
  /** The type of the result when that is unknown. */
  readonly gives?: HclType;
  /** The body runs even when parts of an argument are unknown. */
  readonly partial?: boolean;
  /** The body only moves parts around, so marks inside an argument stay on those parts. */
  readonly keepsMarks?: boolean;
}

/** Makes a function that checks and converts its arguments, and passes on unknowns and marks. */
export function hclFunction<P extends readonly unknown[], R = never>(
  signature: Signature<P, R>,
  body: (args: [...P, ...R[]], context: CallContext) => HclValue,
): HclFunction {
  const { takes, rest = anything, least = 0, most = signature.rest ? Infinity : 0 } = signature;
  const parameter = (index: number): Parameter<unknown> => takes[index] ?? rest;
  return (given, context) => {
    checkCount(context.name, given.length, takes.length + least, takes.length + most);
    const subject = (index: number): string => `argument ${index + 1} of ${context.name}()`;
    const args = given.map((arg, i) => prepare(arg, parameter(i), subject(i)));
    const sensitive = args.some(signature.keepsMarks ? (arg) => arg.sensitive : holdsSensitive);
    const unknown = args
      .map((arg) => (signature.partial && isWalkable(arg) ? undefined : firstUnknown(arg)))
      .find(Boolean);
    if (unknown) return markedIf(args.some(holdsSensitive), unknownFrom(unknown, signature.gives));
    const result = body(args.map((arg, i) => read(arg, parameter(i), subject(i))) as [...P, ...R[]], context);
    // Picking one part of a large value is no work, and is often done in a loop.
    if (!signature.keepsMarks) spendOn(context.session, [...args, result]);
    else if (result.at === undefined) spendOnParts(context.session, result);
    return markedIf(sensitive, result);
  };
}

/** Whether its parts and their order are known, though the parts themselves may not be. */
export function isWalkable(value: HclValue): boolean {
  if (value.kind === "set") return value.items.length <= 1 || !firstUnknown(value);
  return value.kind !== "unknown";
}

export function checkCount(name: string, count: number, least: number, most: number): void {
  if (count >= least && count <= most) return;
  const range =
    most === Infinity ? `at least ${least}` : least === most ? String(least) : `${least} to ${most}`;
  const noun = range.endsWith(" 1") || range === "1" ? "argument" : "arguments";
  const hint =
    count < least ? "add the missing arguments; ... after a list expands it" : "remove the extra arguments";
  throw invalid(`${name}() takes ${range} ${noun}, but is given ${count}`, hint);
}

function prepare(arg: HclValue, { type, nullable }: Parameter<unknown>, subject: string): HclValue {
  if (arg.kind === "null" && !nullable)
    throw invalid(`${subject} is null`, "give it a value, or test for null first");
  return convertArgument(arg, type, subject);
}

/** Converts, and blames the call rather than the place where the value was written. */
export function convertArgument(arg: HclValue, type: HclType, subject: string): HclValue {
  try {
    return convert(arg, type, subject);
  } catch (error) {
    if (isCatchable(error)) error.at = undefined;
    throw error;
  }
}

function read<T>(arg: HclValue, parameter: Parameter<T>, subject: string): T {
  const value = parameter.read(arg);
  if (value !== undefined) return value;
  const found = parameter.type.kind === "any" ? `, but is ${describeValue(arg)}` : "";
  throw invalid(`${subject} must be ${parameter.wanted}${found}`, `pass ${parameter.wanted}`);
}
