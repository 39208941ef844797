import { invalid, unknown, type Failure } from "../failure.ts";
import { BYTES_PER_STEP, spend, spendOnWalk, type Run } from "../run.ts";
import { ANY, describe, Dict, Slice, type GoValue } from "../values/value.ts";

/** The types of parameters. Go converts nothing in a call, so an `int64` is no `int`. */
interface Types {
  string: string;
  int: bigint;
  float: number;
  bool: boolean;
  map: Dict;
  list: Slice;
  any: GoValue;
  /** Any value, for a function that visits all of it. */
  data: GoValue;
}

export type Parameter = keyof Types;
type Arguments<P extends readonly Parameter[]> = { -readonly [I in keyof P]: Types[P[I]] };

export interface GoFunction {
  readonly parameters: readonly Parameter[];
  /** The type of any further arguments. */
  readonly rest?: Parameter;
  readonly call: (values: GoValue[], run: Run) => GoValue;
}

export type FunctionTable = Readonly<Record<string, GoFunction>>;

export function define<const P extends readonly Parameter[]>(
  parameters: P,
  call: (values: Arguments<P>, run: Run) => GoValue,
): GoFunction {
  return { parameters, call: call as GoFunction["call"] };
}

export function variadic<const P extends readonly Parameter[], R extends Parameter>(
  parameters: P,
  rest: R,
  call: (values: [...Arguments<P>, ...Types[R][]], run: Run) => GoValue,
): GoFunction {
  return { parameters, rest, call: call as GoFunction["call"] };
}

/** For a change that works a character at a time, and so costs more than a copy. */
export function slowly(change: (bytes: string) => string): GoFunction {
  return define(["string"], ([bytes], run) => {
    spend(run, bytes.length);
    return change(bytes);
  });
}

/** Methods that Go has and we lack. Calling one is unknown, where a name that Go lacks too is an error. */
export function unevaluatedMethods(names: string): FunctionTable {
  const method = variadic([], "any", () => {
    throw unknown("this method is not evaluated", "use one of Sprig's functions instead");
  });
  return Object.fromEntries(names.split(" ").map((name) => [name, method]));
}

export function prefixed(prefix: string, name: string): string {
  return prefix + name.charAt(0).toUpperCase() + name.slice(1);
}

/** Adds Sprig's `must` twins, for functions that fail in the same way under either name. */
export function withMust(table: FunctionTable): FunctionTable {
  const twins = Object.entries(table).map(([name, twin]) => [prefixed("must", name), twin]);
  return { ...table, ...Object.fromEntries(twins) };
}

const EXPECTED: Readonly<
  Record<Parameter, readonly [test: (value: GoValue) => boolean, name: string, hint: string]>
> = {
  string: [(value) => typeof value === "string", "a string", "convert it with toString"],
  int: [(value) => typeof value === "bigint", "an int", "convert it with int"],
  float: [(value) => typeof value === "number", "a float64", "convert it with float64"],
  bool: [(value) => typeof value === "boolean", "a bool", "pass a comparison, or convert it with toBool"],
  map: [
    (value) => value instanceof Dict && value.element === ANY,
    "a map such as dict makes",
    "read a map of strings with index",
  ],
  list: [(value) => value instanceof Slice, "a list", "make one with list or splitList"],
  any: [() => true, "", ""],
  data: [() => true, "", ""],
};

/** Checks one argument, and pays for reading it. */
export function accept(parameter: Parameter, value: GoValue, run: Run): GoValue {
  if (parameter === "map" && value === undefined) return new Dict(null);
  if (!EXPECTED[parameter][0](value)) throw wrongType(parameter, value);
  if (parameter === "data") spendOnWalk(run, value);
  else if (typeof value === "string") spend(run, value.length / BYTES_PER_STEP);
  return value ?? null;
}

export function wrongType(parameter: Parameter, value: GoValue): Failure {
  const [, name, hint] = EXPECTED[parameter];
  const advice = (value ?? null) === null ? "test for it with if, or give it a default" : hint;
  return invalid(`expected ${name}, but got ${describe(value)}`, advice);
}
