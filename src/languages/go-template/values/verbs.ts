// One verb of Go's fmt, applied to one scalar. Undefined means that the verb does not suit the type.
import { bufferOf, bytesOf, charactersOf, hex, isStrayByte, textOfBytes } from "./bytes.ts";
import { binaryParts, formatSize, isNegative } from "./numbers.ts";

export interface GoVerb {
  readonly letter: string;
  readonly flags: string;
  readonly width?: number;
  readonly precision?: number;
  /** `%#v` */
  readonly isGoSyntax?: boolean;
}

export function pad(bytes: string, { flags, width }: GoVerb, mayZero = true): string {
  const missing = width ? width - charactersOf(bytes).length : 0;
  if (missing <= 0) return bytes;
  if (flags.includes("-")) return bytes + " ".repeat(missing);
  return (mayZero && flags.includes("0") ? "0" : " ").repeat(missing) + bytes;
}

const ESCAPES = new Map(Array.from("\x07\b\f\n\r\t\v\\", (char, i) => [char, `\\${"abfnrtv\\"[i]}`]));
export const PRINTABLE = /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u;

/** A Go literal. */
export function quote(bytes: string, mark = '"', isAscii = false): string {
  const escaped = charactersOf(bytes).map((character) => {
    if (character === mark) return `\\${mark}`;
    if (ESCAPES.has(character)) return ESCAPES.get(character);
    if (character.length === 1)
      return /[ -~]/.test(character) ? character : `\\x${hex(character.charCodeAt(0), 2)}`;
    if (!isAscii && PRINTABLE.test(textOfBytes(character))) return character;
    const code = textOfBytes(character).codePointAt(0) ?? 0;
    return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
  });
  return mark + escaped.join("") + mark;
}

function canBackquote(bytes: string): boolean {
  return charactersOf(bytes).every(
    (c) => c === "\t" || (c >= " " && !isStrayByte(c) && !["`", "\x7f", "\xef\xbb\xbf"].includes(c)),
  );
}

export function formatString(bytes: string, verb: GoVerb): string | undefined {
  const { letter, flags, precision } = verb;
  if (letter === "x" || letter === "X") return pad(hexBytes(bytes.slice(0, precision), verb), verb);
  const cut = precision === undefined ? bytes : charactersOf(bytes).slice(0, precision).join("");
  if (letter === "s") return pad(cut, verb);
  if (letter === "v") return pad(verb.isGoSyntax ? quote(cut) : cut, verb);
  if (letter !== "q") return undefined;
  return pad(
    flags.includes("#") && canBackquote(cut) ? `\`${cut}\`` : quote(cut, '"', flags.includes("+")),
    verb,
  );
}

function hexBytes(bytes: string, { letter, flags }: GoVerb): string {
  const digits = bufferOf(bytes).toString("hex");
  const groups = digits.match(flags.includes(" ") ? /../g : /.+/g) ?? [];
  const written = groups.map((group) => (flags.includes("#") ? `0x${group}` : group)).join(" ");
  return letter === "X" ? written.toUpperCase() : written;
}

function signOf(isBelowZero: boolean, { flags }: GoVerb): string {
  if (isBelowZero) return "-";
  if (flags.includes("+")) return "+";
  return flags.includes(" ") ? " " : "";
}

function zeroWidth({ flags, width = 0 }: GoVerb, sign: string): number {
  return flags.includes("0") && !flags.includes("-") ? width - sign.length : 0;
}

const BASES = new Map(Object.entries({ v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 }));
const PREFIXES = new Map(Object.entries({ b: "0b", x: "0x", X: "0x" }));

export function formatInteger(value: bigint, verb: GoVerb): string | undefined {
  const { letter, flags, precision } = verb;
  const base = BASES.get(letter);
  if (base === undefined) return formatCharacter(value, verb);
  if (value === 0n && precision === 0) return pad("", verb, false);
  const sign = signOf(value < 0n, verb);
  let digits = (value < 0n ? -value : value).toString(base).padStart(precision ?? zeroWidth(verb, sign), "0");
  if (flags.includes("#"))
    digits = base === 8 ? digits.replace(/^0?/, "0") : (PREFIXES.get(letter) ?? "") + digits;
  if (letter === "O") digits = `0o${digits}`;
  return pad(sign + (letter === "X" ? digits.toUpperCase() : digits), verb, false);
}

function formatCharacter(value: bigint, verb: GoVerb): string | undefined {
  const isValid = value >= 0n && value <= 0x10ffffn;
  const character = String.fromCodePoint(isValid ? Number(value) : 0xfffd);
  if (verb.letter === "c") return pad(bytesOf(character), verb);
  if (verb.letter === "q") return pad(quote(bytesOf(character), "'", verb.flags.includes("+")), verb);
  if (verb.letter !== "U") return undefined;
  const digits = BigInt.asUintN(64, value)
    .toString(16)
    .toUpperCase()
    .padStart(Math.max(verb.precision ?? 0, 4), "0");
  const shown =
    verb.flags.includes("#") && isValid && PRINTABLE.test(character) ? ` '${bytesOf(character)}'` : "";
  return pad(`U+${digits}${shown}`, verb, false);
}

export function formatFloatVerb(value: number, verb: GoVerb): string | undefined {
  if (!"veEfFgGbxX".includes(verb.letter)) return undefined;
  const sign = signOf(isNegative(value), verb);
  if (Number.isNaN(value)) return pad(`${sign}NaN`, verb, false);
  if (!Number.isFinite(value)) return pad(`${sign || "+"}Inf`, verb, false);
  const digits = floatDigits(Math.abs(value), verb).padStart(zeroWidth(verb, sign), "0");
  return pad(sign + (/[EGX]/.test(verb.letter) ? digits.toUpperCase() : digits), verb, false);
}

function floatDigits(size: number, { letter, flags, precision }: GoVerb): string {
  const style = letter === "v" ? "g" : letter.toLowerCase();
  if (style === "b")
    return binaryParts(size)
      .join("p")
      .replace(/p(?=\d)/, "p+");
  const digits = style === "x" ? hexFloat(size, precision) : formatSize(size, style, precision);
  return flags.includes("#") ? alternativeForm(digits, letter, precision) : digits;
}

/** It always has a point, and `%g` keeps its trailing zeros. */
function alternativeForm(digits: string, letter: string, precision = 6): string {
  const [, mantissa = "", power = ""] =
    (/x/i.test(letter) ? /^(.*)(p.*)$/ : /^([^e]*)(.*)$/).exec(digits) ?? [];
  const shown = mantissa === "0" ? 1 : mantissa.replace(".", "").replace(/^0+/, "").length;
  const zeros = /[vgGx]/.test(letter) ? Math.max(0, precision - shown) : 0;
  return mantissa + (mantissa.includes(".") ? "" : ".") + "0".repeat(zeros) + power;
}

function hexFloat(size: number, precision: number | undefined): string {
  let [mantissa, power] = size === 0 ? [0n, -52] : binaryParts(size);
  for (; mantissa > 0n && mantissa < 1n << 52n; power--) mantissa <<= 1n;
  if (precision !== undefined && precision < 13) {
    const dropped = BigInt(52 - 4 * precision);
    mantissa =
      ((mantissa + (1n << (dropped - 1n)) - 1n + ((mantissa >> dropped) & 1n)) >> dropped) << dropped;
    if (mantissa >> 53n) [mantissa, power] = [mantissa >> 1n, power + 1];
  }
  const [lead, ...rest] = mantissa.toString(16).split("");
  const fraction = rest
    .join("")
    .replace(/0+$/, "")
    .padEnd(precision ?? 0, "0");
  const exponent = String(Math.abs(power + 52)).padStart(2, "0");
  return `0x${lead}${fraction && "."}${fraction}p${power < -52 ? "-" : "+"}${exponent}`;
}
