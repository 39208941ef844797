import { Decimal } from "decimal.js";
import { LIMITS } from "../../../core/limits.ts";
import { invalid, pastLimit } from "./errors.ts";

/** A `number` exactly when it is a safe integer, so ordinary files do no decimal arithmetic. */
export type HclNumber = number | Decimal;

/** What OpenTofu's 512 bits hold. Further digits are carried, so that `1 / 3 * 3` is 1 again. */
const SHOWN_DIGITS = 154;
const Exact = Decimal.clone({ precision: SHOWN_DIGITS + 16, rounding: Decimal.ROUND_HALF_EVEN });

const SMALL_INTEGER = /^-?\d{1,15}$/;
const DECIMAL = /^[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?$/;
const INFINITE = /^[-+]?[iI]nf$/;

export function decimalOf(value: HclNumber): Decimal {
  return typeof value === "number" ? new Exact(value) : value;
}

export function shown(value: HclNumber): Decimal {
  return decimalOf(value).toSignificantDigits(SHOWN_DIGITS);
}

function outOfRange(): Error {
  return pastLimit(
    `this number's exponent is past the limit of ${LIMITS.hclExponent}`,
    "put the value in quotes if it is text, such as a commit id",
  );
}

function normal(value: Decimal): HclNumber {
  if (value.isNaN()) throw invalid("the result is not a number", "check for a division of zero by zero");
  if (Math.abs(value.e) > LIMITS.hclExponent) throw outOfRange();
  const rounded = shown(value);
  return rounded.isInteger() && Number.isSafeInteger(rounded.toNumber()) ? rounded.toNumber() : value;
}

export function parseHclNumber(text: string): HclNumber | undefined {
  if (SMALL_INTEGER.test(text)) return Number(text);
  if (INFINITE.test(text)) return new Exact(text.startsWith("-") ? -Infinity : Infinity);
  if (!DECIMAL.test(text)) return undefined;
  if (/[eE][-+]?0*[1-9]\d{9}/.test(text)) throw outOfRange();
  return normal(new Exact(text).toSignificantDigits());
}

export function numberFrom(value: number | bigint): HclNumber {
  if (typeof value === "number" && Number.isSafeInteger(value)) return value;
  return normal(new Exact(String(value)));
}

/** Without an exponent, as OpenTofu prints numbers. */
export function formatNumber(value: HclNumber): string {
  if (typeof value === "number") return Object.is(value, -0) ? "-0" : String(value);
  if (!value.isFinite()) return value.isNegative() ? "-Inf" : "+Inf";
  return shown(value).toFixed();
}

export function toFloat(value: HclNumber): number {
  return typeof value === "number" ? value : value.toNumber();
}

export function isFiniteNumber(value: HclNumber): boolean {
  return typeof value === "number" || value.isFinite();
}

/** Undefined for a number that is not whole. */
export function toBigInt(value: HclNumber): bigint | undefined {
  if (typeof value === "number") return BigInt(value);
  return shown(value).isInteger() ? BigInt(formatNumber(value)) : undefined;
}

export function compareNumbers(a: HclNumber, b: HclNumber): number {
  return typeof a === "number" && typeof b === "number" ? Math.sign(a - b) : shown(a).comparedTo(shown(b));
}

type Arithmetic = (a: HclNumber, b: HclNumber) => HclNumber;

function arithmetic(
  quick: (a: number, b: number) => number,
  exact: (a: Decimal, b: Decimal) => Decimal,
): Arithmetic {
  return (a, b) => {
    const result = typeof a === "number" && typeof b === "number" ? quick(a, b) : NaN;
    return Number.isSafeInteger(result) ? result : normal(exact(decimalOf(a), decimalOf(b)));
  };
}

export const add = arithmetic(
  (a, b) => a + b,
  (a, b) => a.plus(b),
);
export const minus = arithmetic(
  (a, b) => a - b,
  (a, b) => a.minus(b),
);
export const multiply = arithmetic(
  (a, b) => a * b,
  (a, b) => a.times(b),
);
export const divide = arithmetic(
  (a, b) => (a % b === 0 ? a / b : NaN),
  (a, b) => a.dividedBy(b),
);

/** Takes the sign of the dividend, which a divisor of zero leaves as it is. */
export function modulo(a: HclNumber, b: HclNumber): HclNumber {
  if (b === 0) return a;
  if (typeof a === "number" && typeof b === "number") return (a % b) + 0;
  return minus(a, multiply(b, rounded(divide(a, b), "trunc")));
}

export function rounded(value: HclNumber, way: "ceil" | "floor" | "trunc"): HclNumber {
  const result = typeof value === "number" ? value : normal(shown(value)[way]());
  return result === 0 ? 0 : result;
}

/** The nearest 512-bit binary number, which decides which way OpenTofu rounds a tie such as 2.675. */
export function nearestBinary(value: HclNumber): Decimal {
  const exact = decimalOf(value);
  return exact.isInteger() ? exact : new Exact(exact.toBinary(512));
}
