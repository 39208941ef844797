import { checkNesting, goError, unknown, type Failure } from "../failure.ts";
import { BYTES_PER_STEP, spendSteps, type GoRun } from "../run.ts";
import {
  describe,
  Dict,
  GO_ANY,
  Slice,
  type GoFunction,
  type GoFunctions,
  type GoParameter,
  type GoValue,
  type ParameterTypes,
} from "../values/value.ts";

type Arguments<P extends readonly GoParameter[]> = { -readonly [I in keyof P]: ParameterTypes[P[I]] };

/** `H` is for the functions of a host, which alone runs them. */
export function goFunction<const P extends readonly GoParameter[], H extends GoRun = GoRun>(
  parameters: P,
  call: (values: Arguments<P>, run: H) => GoValue,
): GoFunction {
  return { parameters, call: call as GoFunction["call"] };
}

export function variadic<
  const P extends readonly GoParameter[],
  R extends GoParameter,
  H extends GoRun = GoRun,
>(
  parameters: P,
  rest: R,
  call: (values: [...Arguments<P>, ...ParameterTypes[R][]], run: H) => GoValue,
): GoFunction {
  return { parameters, rest, call: call as GoFunction["call"] };
}

/** For a change that works a character at a time, and so costs more than a copy. */
export function slowly(change: (bytes: string) => string): GoFunction {
  return goFunction(["string"], ([bytes], run) => {
    spendSteps(run, bytes.length);
    return change(bytes);
  });
}

/** Methods that Go has and we lack. Calling one is unknown, where a name that Go lacks too is an error. */
export function unevaluatedMethods(names: string): GoFunctions {
  const method = variadic([], "any", () => {
    throw unknown("this method is not evaluated", "use one of Sprig's functions instead");
  });
  return Object.fromEntries(names.split(" ").map((name) => [name, method]));
}

export function prefixed(prefix: string, name: string): string {
  return prefix + name.charAt(0).toUpperCase() + name.slice(1);
}

/** Adds Sprig's `must` twins, for functions that fail in the same way under either name. */
export function withMust(table: GoFunctions): GoFunctions {
  const twins = Object.entries(table).map(([name, twin]) => [prefixed("must", name), twin]);
  return { ...table, ...Object.fromEntries(twins) };
}

const EXPECTED: Readonly<
  Record<GoParameter, readonly [test: (value: GoValue) => boolean, name: string, hint: string]>
> = {
  string: [(value) => typeof value === "string", "a string", "convert it with toString"],
  int: [(value) => typeof value === "bigint", "an int", "convert it with int"],
  float: [(value) => typeof value === "number", "a float64", "convert it with float64"],
  bool: [(value) => typeof value === "boolean", "a bool", "pass a comparison, or convert it with toBool"],
  map: [
    (value) => value instanceof Dict && value.element === GO_ANY,
    "a map such as dict makes",
    "read a map of strings with index",
  ],
  list: [(value) => value instanceof Slice, "a list", "make one with list or splitList"],
  any: [() => true, "", ""],
  data: [() => true, "", ""],
};

/** Checks one argument, and pays for reading it. */
export function accept(parameter: GoParameter, value: GoValue, run: GoRun): GoValue {
  if (parameter === "map" && value === undefined) return new Dict(null);
  if (!EXPECTED[parameter][0](value)) throw wrongType(parameter, value);
  if (parameter === "data") spendOnWalk(run, value);
  else if (typeof value === "string") spendSteps(run, value.length / BYTES_PER_STEP);
  return value ?? null;
}

export function wrongType(parameter: GoParameter, value: GoValue): Failure {
  const [, name, hint] = EXPECTED[parameter];
  const advice = (value ?? null) === null ? "test for it with if, or give it a default" : hint;
  return goError(`expected ${name}, but got ${describe(value)}`, advice);
}

/** Pays for a walk over a value before it starts: a map can hold itself, and a list its half twice. */
export function spendOnWalk(run: GoRun, value: GoValue, depth = 0): void {
  spendSteps(run, typeof value === "string" ? 1 + value.length / BYTES_PER_STEP : 1);
  checkNesting(depth);
  if (value instanceof Slice) for (const item of value.items) spendOnWalk(run, item, depth + 1);
  if (!(value instanceof Dict)) return;
  for (const [key, item] of value.entries) {
    spendSteps(run, key.length / BYTES_PER_STEP);
    spendOnWalk(run, item, depth + 1);
  }
}
