// Sprig's loose conversions, which give zero for whatever they cannot read.
import { fitsInt, parseFloat64, parseInteger } from "./numbers.ts";
import { goTypeOf, integerOf, type GoValue } from "./value.ts";

/** Go's conversion on amd64, where all that does not fit becomes the least integer. */
function truncate(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : -(2n ** 63n);
}

export function toInteger(value: GoValue): bigint {
  if (typeof value === "number") return truncate(value);
  if (typeof value === "boolean") return BigInt(value);
  if (goTypeOf(value) === "time.Duration") return 0n;
  const found = typeof value === "string" ? parseInteger(value.replace(/\.0+$/, "")) : integerOf(value);
  return found !== undefined && fitsInt(found) ? found : 0n;
}

export function castToFloat(value: GoValue): number {
  if (typeof value === "number") return value;
  return typeof value === "string" ? (parseFloat64(value) ?? 0) : Number(toInteger(value));
}

/** Base ten only. A number that is too large becomes the nearest that fits. */
export function atoi(text: string): bigint {
  const [, sign, digits] = /^([-+]?)(\d+)$/.exec(text) ?? [];
  if (digits === undefined) return 0n;
  const value = BigInt(sign + digits.replace(/^0+(?=\d)/, "").slice(0, 20));
  if (fitsInt(value)) return value;
  return value < 0n ? -(2n ** 63n) : 2n ** 63n - 1n;
}
