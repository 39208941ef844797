import { LIMITS } from "../../../core/limits.ts";
import type { HclFunction } from "../evaluate/scope.ts";
import { invalid, pastLimit } from "../values/errors.ts";
import {
  add,
  compareNumbers,
  multiply,
  numberFrom,
  rounded,
  toFloat,
  type HclNumber,
} from "../values/number.ts";
import { listType, NUMBER } from "../values/types.ts";
import { listValue, numberValue, type HclValue, type NumberValue } from "../values/value.ts";
import {
  anything,
  convertArgument,
  hclFunction,
  integer,
  number,
  sequence,
  type FunctionTable,
} from "./define.ts";

function unary(calculate: (value: HclNumber) => HclNumber): HclFunction {
  return hclFunction({ takes: [number], gives: NUMBER }, ([{ value }]) => numberValue(calculate(value)));
}

/** OpenTofu works these out in 64-bit floats. */
function floating(calculate: (a: number, b: number) => number): HclFunction {
  return hclFunction({ takes: [number, number], gives: NUMBER }, ([a, b]) =>
    numberValue(numberFrom(calculate(toFloat(a.value), toFloat(b.value)))),
  );
}

function extreme(sign: number): HclFunction {
  return hclFunction({ takes: [], rest: number, least: 1, gives: NUMBER }, (all) =>
    all.reduce((best, next) => (compareNumbers(next.value, best.value) === sign ? next : best)),
  );
}

const DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

function parseInteger(written: HclValue, base: number): HclValue {
  if (written.kind !== "string") throw invalid("parseint() reads a string", "put the digits in quotes");
  if (base < 2 || base > DIGITS.length)
    throw invalid("the base must be from 2 to 62", "use a base such as 10 or 16");
  const digits = written.value.replace(/^[-+]/, "");
  if (digits.length > LIMITS.hclExponent) {
    throw pastLimit(`this number is past the limit of ${LIMITS.hclExponent} digits`, "keep it as a string");
  }
  const values = Array.from(base <= 36 ? digits.toLowerCase() : digits, (digit) => DIGITS.indexOf(digit));
  if (values.length === 0 || values.some((value) => value < 0 || value >= base)) {
    throw invalid(`this is not a whole number in base ${base}`, "remove any prefix, space or fraction");
  }
  const size = values.reduce((sum, value) => sum * BigInt(base) + BigInt(value), 0n);
  return numberValue(numberFrom(written.value.startsWith("-") ? -size : size));
}

function range(args: readonly NumberValue[]): HclValue {
  const [start = 0, end = 0, given] = [...(args.length === 1 ? [0] : []), ...args.map(({ value }) => value)];
  const step = given ?? (compareNumbers(end, start) < 0 ? -1 : 1);
  const direction = compareNumbers(step, 0) < 0 ? -1 : 1;
  if (compareNumbers(end, start) === -direction || (step === 0 && compareNumbers(end, start) !== 0)) {
    throw invalid(
      "the step of range() does not lead from the start to the end",
      "change the step, or leave it out",
    );
  }
  const items: HclValue[] = [];
  for (let next = start; compareNumbers(end, next) === direction; next = add(next, step)) {
    if (items.length >= LIMITS.hclRangeItems) {
      throw pastLimit(`range() goes past the limit of ${LIMITS.hclRangeItems} items`, "use a shorter range");
    }
    items.push(numberValue(next));
  }
  return listValue(items, NUMBER);
}

function sum(items: readonly HclValue[]): HclValue {
  const terms = items.map((item) => convertArgument(item, NUMBER, "each item of sum()"));
  if (terms.length === 0 || !terms.every((term) => term.kind === "number")) {
    throw invalid(
      "sum() needs at least one number, and no null",
      "write sum(concat([0], LIST)), without nulls",
    );
  }
  return numberValue(terms.map(({ value }) => value).reduce(add));
}

export const NUMBER_FUNCTIONS: FunctionTable = {
  abs: unary((value) => (value === 0 ? 0 : multiply(value, compareNumbers(value, 0)))),
  ceil: unary((value) => rounded(value, "ceil")),
  floor: unary((value) => rounded(value, "floor")),
  signum: hclFunction({ takes: [integer], gives: NUMBER }, ([value]) => numberValue(Math.sign(value))),
  log: floating((value, base) => Math.log(value) / Math.log(base)),
  pow: floating((base, exponent) => (base === 1 ? 1 : base ** exponent)),
  max: extreme(1),
  min: extreme(-1),
  parseint: hclFunction({ takes: [anything, integer], gives: NUMBER }, ([written, base]) =>
    parseInteger(written, base),
  ),
  range: hclFunction({ takes: [], rest: number, least: 1, most: 3, gives: listType(NUMBER) }, range),
  sum: hclFunction({ takes: [sequence], gives: NUMBER }, ([{ items }]) => sum(items)),
};
