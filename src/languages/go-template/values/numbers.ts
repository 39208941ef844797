// Numbers to and from text, as Go's strconv has them.

const DIGITS = String.raw`\d+(?:_\d+)*`;
const INTEGER = new RegExp(
  String.raw`^[-+]?(?:0x(?:_?[\da-f])+|0b(?:_?[01])+|0o(?:_?[0-7])+|0(?:_?[0-7])*|(?!0)${DIGITS})$`,
  "i",
);
const DECIMAL = new RegExp(
  String.raw`^[-+]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[-+]?${DIGITS})?$`,
  "i",
);
const HEX_FLOAT = /^([-+]?)0x(?=\.?[\da-f])([\da-f]*)(?:\.([\da-f]*))?p([-+]?\d+)$/i;
/** No number that fits 64 bits needs more, and longer text would make the patterns costly. */
const LONGEST = 1000;

export function fitsInt(value: bigint): boolean {
  return BigInt.asIntN(64, value) === value;
}

/** An integer of any size in Go's syntax, where `010` is 8. */
export function parseInteger(text: string): bigint | undefined {
  if (text.length > LONGEST || !INTEGER.test(text)) return undefined;
  const size = BigInt(text.replace(/[-+_]/g, "").replace(/^0(?=\d)/, "0o"));
  return text.startsWith("-") ? -size : size;
}

export function parseFloat64(text: string): number | undefined {
  if (text.length > LONGEST) return undefined;
  if (/^[-+]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  if (/^nan$/i.test(text)) return NaN;
  const [, sign, whole, fraction = "", power] = HEX_FLOAT.exec(text) ?? [];
  let value = DECIMAL.test(text) ? Number(text.replaceAll("_", "")) : NaN;
  if (power)
    value = Number(`${sign}1`) * Number(`0x${whole}${fraction}`) * 2 ** (+power - 4 * fraction.length);
  return Number.isFinite(value) ? value : undefined;
}

/** A size as `0.digits` times ten to the power `point`. Zero has no digits. */
interface Digits {
  readonly digits: string;
  readonly point: number;
}

function shortestDigits(size: number): Digits {
  const [mantissa = "", power] = size.toExponential().split("e");
  return size === 0
    ? { digits: "", point: 1 }
    : { digits: mantissa.replace(".", ""), point: Number(power) + 1 };
}

/** The integer and the power of two whose product a float is. */
export function binaryParts(size: number): [mantissa: bigint, power: number] {
  const [bits = 0n] = new BigUint64Array(Float64Array.of(size).buffer);
  const [field, fraction] = [Number(bits >> 52n), BigInt.asUintN(52, bits)];
  return field === 0 ? [fraction, -1074] : [fraction | (1n << 52n), field - 1075];
}

/** Rounds the exact value, with ties to even. JavaScript's `toFixed` rounds them up. */
function roundedDigits(size: number, keep: (point: number) => number): Digits {
  if (size === 0) return shortestDigits(0);
  const [mantissa, power] = binaryParts(size);
  const exact = String(power >= 0 ? mantissa << BigInt(power) : mantissa * 5n ** BigInt(-power));
  const point = exact.length + Math.min(power, 0);
  const count = Math.min(keep(point), exact.length);
  if (count < 0) return shortestDigits(0);
  const [kept, rest] = [BigInt(exact.slice(0, count)), exact.slice(count).replace(/0+$/, "")];
  const rounded = kept + (rest > "5" || (rest === "5" && kept % 2n === 1n) ? 1n : 0n);
  if (rounded === 0n) return shortestDigits(0);
  return { digits: String(rounded).replace(/0+$/, ""), point: point + String(rounded).length - count };
}

function exponential({ digits, point }: Digits, places: number): string {
  const fraction = places > 0 ? `.${digits.slice(1).padEnd(places, "0")}` : "";
  return `${digits[0] ?? "0"}${fraction}e${point < 1 ? "-" : "+"}${String(Math.abs(point - 1)).padStart(2, "0")}`;
}

function fixed({ digits, point }: Digits, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, "0") : "0";
  const fraction = point > 0 ? digits.slice(point) : "0".repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, "0")}` : whole;
}

/** A finite, unsigned float in the style `e`, `f` or `g`. Without a precision, `g` is as short as can be. */
export function formatSize(size: number, style: string, precision?: number): string {
  const places = precision ?? 6;
  if (style === "e")
    return exponential(
      roundedDigits(size, () => places + 1),
      places,
    );
  if (style === "f")
    return fixed(
      roundedDigits(size, (point) => point + places),
      places,
    );
  const most = Math.max(places, 1);
  const found = precision === undefined ? shortestDigits(size) : roundedDigits(size, () => most);
  const { digits, point } = found;
  return point < -3 || point > most
    ? exponential(found, digits.length - 1)
    : fixed(found, digits.length - point);
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** What `%v` prints: a million is `1e+06`. */
export function formatFloat(value: number): string {
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "+Inf" : "-Inf";
  return (isNegative(value) ? "-" : "") + formatSize(Math.abs(value), "g");
}
