// The numeric verbs of format(), which are those of Go's big numbers.
import type { Decimal } from "decimal.js";
import { invalid } from "../values/errors.ts";
import { decimalOf, formatNumber, nearestBinary, shown, toBigInt, type HclNumber } from "../values/number.ts";

export interface Verb {
  readonly letter: string;
  readonly flags: string;
  readonly width: number;
  readonly precision: number | undefined;
}

const BASES: Readonly<Record<string, readonly [base: number, prefix: string]>> = {
  b: [2, "0b"],
  o: [8, "0"],
  d: [10, ""],
  x: [16, "0x"],
  X: [16, "0x"],
};

export function formatNumeric(value: HclNumber, verb: Verb): string {
  const written = Object.hasOwn(BASES, verb.letter) ? formatInteger(value, verb) : formatFloat(value, verb);
  return /[XEG]/.test(verb.letter) && !written.includes("Inf") ? written.toUpperCase() : written;
}

function formatInteger(value: HclNumber, verb: Verb): string {
  const [base, prefix] = BASES[verb.letter] ?? [];
  const whole = toBigInt(value);
  if (whole === undefined)
    throw invalid(`%${verb.letter} needs a whole number`, "round it with floor(), or use %f");
  if (whole === 0n && verb.precision === 0) return "";
  const digits = (whole < 0n ? -whole : whole).toString(base).padStart(verb.precision ?? 0, "0");
  const lead = signOf(whole < 0n, verb) + (verb.flags.includes("#") ? prefix : "");
  return padded(lead, digits, verb, verb.precision === undefined && !verb.flags.includes("-"));
}

function formatFloat(value: HclNumber, verb: Verb): string {
  const exact = decimalOf(value);
  const sign = signOf(exact.isNegative(), verb);
  if (!exact.isFinite()) return padded(sign || "+", "Inf", verb, false);
  const { letter, precision } = verb;
  const size = nearestBinary(value).abs();
  if (letter === "f") return padded(sign, size.toFixed(precision ?? 6), verb, true);
  if (letter === "e" || letter === "E") return padded(sign, exponential(size, precision ?? 6), verb, true);
  if (precision === undefined) return padded(sign, shortest(value).replace(/^-/, ""), verb, true);
  const digits = Math.max(precision, 1);
  return padded(sign, general(size.toSignificantDigits(digits), digits), verb, true);
}

/** What `%v` and `%g` print. */
export function shortest(value: HclNumber): string {
  const plain = formatNumber(value);
  const exact = decimalOf(value);
  return exact.isFinite() && !exact.isZero() ? general(shown(value), 6) : plain;
}

function general(value: Decimal, digits: number): string {
  return value.e < -4 || value.e >= digits ? exponential(value) : value.toFixed();
}

function exponential(value: Decimal, precision?: number): string {
  return value.toExponential(precision).replace(/(?<=e[-+])(?=\d$)/, "0");
}

function signOf(negative: boolean, { flags }: Verb): string {
  if (negative) return "-";
  return ["+", " "].find((flag) => flags.includes(flag)) ?? "";
}

function padded(lead: string, digits: string, { flags, width }: Verb, mayZero: boolean): string {
  if (mayZero && flags.includes("0")) return lead + digits.padStart(width - lead.length, "0");
  return flags.includes("-") ? (lead + digits).padEnd(width) : (lead + digits).padStart(width);
}
