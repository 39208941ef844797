import { goError } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { castToFloat, toInteger } from "../values/cast.ts";
import { int64, Slice, type GoFunction, type GoFunctions, type GoValue } from "../values/value.ts";
import { goFunction, variadic } from "./define.ts";

function divisor(value: bigint): bigint {
  if (value === 0n)
    throw goError("division by zero", "test the divisor first; text that is no number counts as 0");
  return value;
}

function folding(combine: (a: bigint, b: bigint) => bigint): GoFunction {
  return variadic(["any"], "any", (values) =>
    int64(values.map(toInteger).reduce((a, b) => BigInt.asIntN(64, combine(a, b)))),
  );
}

function binary(combine: (a: bigint, b: bigint) => bigint): GoFunction {
  return goFunction(["any", "any"], ([a, b]) => int64(combine(toInteger(a), toInteger(b))));
}

/** Sprig does float arithmetic in decimal, so that 0.1 and 0.2 make 0.3. The value is `units` × 10^`power`. */
interface Decimal {
  readonly units: bigint;
  readonly power: number;
}

function decimalOf(value: GoValue): Decimal {
  const float = castToFloat(value);
  if (!Number.isFinite(float)) throw goError("a number is not finite", "check the values that are passed");
  const [whole = "", fraction = "", power] =
    /(-?\d)\.?(\d*)e(.*)/.exec(float.toExponential())?.slice(1) ?? [];
  return { units: BigInt(whole + fraction), power: Number(power) - fraction.length };
}

function scaled({ units, power }: Decimal, to: number): bigint {
  return units * 10n ** BigInt(power - to);
}

function plus(a: Decimal, b: Decimal): Decimal {
  const power = Math.min(a.power, b.power);
  return { units: scaled(a, power) + scaled(b, power), power };
}

const QUOTIENT_PLACES = 16;

/** Rounds halves away from zero. */
function over(a: Decimal, b: Decimal): Decimal {
  const power = Math.min(a.power, b.power);
  const doubled = (2n * scaled(a, power - QUOTIENT_PLACES)) / divisor(scaled(b, power));
  return { units: (doubled + (doubled < 0n ? -1n : 1n)) / 2n, power: -QUOTIENT_PLACES };
}

function inDecimal(
  values: readonly GoValue[],
  combine: (a: Decimal, b: Decimal) => Decimal,
  run: GoRun,
): number {
  spendSteps(run, values.length ** 2);
  const { units, power } = values.map(decimalOf).reduce(combine);
  return Number(`${units}e${power}`);
}

function decimalFolding(combine: (a: Decimal, b: Decimal) => Decimal): GoFunction {
  return variadic(["any"], "any", (values, run) => inDecimal(values, combine, run));
}

function round(value: number, places: number, threshold: number): number {
  const scale = Number(`1e${places}`);
  const shifted = value * scale;
  return (shifted % 1 >= threshold ? Math.ceil(shifted) : Math.floor(shifted)) / scale;
}

function steps(start: bigint, stop: bigint, step: bigint, run: GoRun): bigint[] {
  const count = step === 0n ? 0 : Math.max(0, Math.ceil(Number(stop - start) / Number(step)));
  spendSteps(run, count);
  return Array.from({ length: count }, (_, i) => start + BigInt(i) * step);
}

/** As the shell's `seq`: the end alone, start and end, or start, step and end. */
function sequence(bounds: readonly bigint[], run: GoRun): string {
  const [start = 1n, end = 0n] = [bounds.length > 1 ? bounds[0] : undefined, bounds.at(-1)];
  if (bounds.length === 0 || bounds.length > 3) return "";
  const direction = end < start ? -1n : 1n;
  return steps(start, end + direction, (bounds.length === 3 ? bounds[1] : undefined) ?? direction, run).join(
    " ",
  );
}

const max = folding((a, b) => (a > b ? a : b));

export const GO_NUMBER_FUNCTIONS: GoFunctions = {
  add: variadic([], "any", (values) => int64(values.map(toInteger).reduce((a, b) => a + b, 0n))),
  add1: goFunction(["any"], ([value]) => int64(toInteger(value) + 1n)),
  sub: binary((a, b) => a - b),
  mul: folding((a, b) => a * b),
  div: binary((a, b) => a / divisor(b)),
  mod: binary((a, b) => a % divisor(b)),
  max,
  biggest: max,
  min: folding((a, b) => (a < b ? a : b)),

  addf: variadic([], "any", (values, run) => inDecimal([0, ...values], plus, run)),
  add1f: goFunction(["any"], ([value], run) => inDecimal([value, 1], plus, run)),
  subf: decimalFolding((a, b) => plus(a, { ...b, units: -b.units })),
  mulf: decimalFolding((a, b) => ({ units: a.units * b.units, power: a.power + b.power })),
  divf: decimalFolding(over),
  maxf: variadic(["any"], "any", (values) => values.map(castToFloat).reduce((a, b) => Math.max(a, b))),
  minf: variadic(["any"], "any", (values) => values.map(castToFloat).reduce((a, b) => Math.min(a, b))),
  ceil: goFunction(["any"], ([value]) => Math.ceil(castToFloat(value))),
  floor: goFunction(["any"], ([value]) => Math.floor(castToFloat(value))),
  round: variadic(["any", "int"], "float", ([value, places, threshold = 0.5]) =>
    round(castToFloat(value), Number(places), threshold),
  ),

  until: goFunction(
    ["int"],
    ([count], run) => new Slice(steps(0n, count, count < 0n ? -1n : 1n, run), "int"),
  ),
  untilStep: goFunction(
    ["int", "int", "int"],
    ([start, stop, step], run) => new Slice(steps(start, stop, step, run), "int"),
  ),
  seq: variadic([], "int", sequence),
};
