// How Go's YAML libraries type an unquoted scalar. No stock YAML 1.1 or 1.2 schema agrees with them.

const SMALL_DECIMAL = /^[1-9]\d{0,14}$/;
const INTEGER = /^[-+]?(0[xX][\da-fA-F]+|0[bB][01]+|0[oO]?[0-7]+|0|[1-9]\d*)$/;
const FLOAT = /^[-+]?(\.\d+|\d+(\.\d*)?)([eE][-+]?\d+)?$/;
const TIMESTAMP =
  /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?$/;

function spellings<T>(value: T, ...words: readonly string[]): [string, T][] {
  return words.map((word) => [word, value]);
}

const NOT_FINITE = new Map([
  ...spellings(Infinity, ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF"),
  ...spellings(-Infinity, "-.inf", "-.Inf", "-.INF"),
  ...spellings(NaN, ".nan", ".NaN", ".NAN"),
]);

export const NULLS: ReadonlySet<string> = new Set(["", "~", "null", "Null", "NULL"]);

export const BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...spellings(true, "true", "True", "TRUE"),
  ...spellings(false, "false", "False", "FALSE"),
]);

/** The further booleans of YAML 1.1, which kubectl honours and Kustomize reads as strings. */
export const WORD_BOOLEANS: ReadonlyMap<string, boolean> = new Map([
  ...spellings(true, "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"),
  ...spellings(false, "n", "N", "no", "No", "NO", "off", "Off", "OFF"),
]);

/** A cheap first test, since nearly every scalar in a manifest is a word. */
export function startsLikeNumber(text: string): boolean {
  const first = text.charCodeAt(0);
  return first >= 0x2b && first <= 0x39;
}

export function parseNumber(text: string): number | bigint | undefined {
  if (!startsLikeNumber(text)) return undefined;
  if (SMALL_DECIMAL.test(text)) return Number(text);
  const digits = text.startsWith(".") ? text : text.replaceAll("_", "");
  const integer = INTEGER.test(digits) ? parseInteger(digits) : undefined;
  if (integer !== undefined) return integer;
  if (!FLOAT.test(digits)) return NOT_FINITE.get(text);
  // Go leaves a float that overflows, such as the commit id 12e4567, a string.
  return Number.isFinite(Number(digits)) ? Number(digits) : undefined;
}

/** Exact within 64 bits, signed or unsigned. Go reads anything larger as a float. */
function parseInteger(digits: string): number | bigint | undefined {
  if (digits.length > 70) return undefined;
  const size = BigInt(digits.replace(/^[-+]/, "").replace(/^0(?=\d)/, "0o"));
  const value = digits.startsWith("-") ? -size : size;
  if (value < -(2n ** 63n) || value >= 2n ** 64n) return undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** The RFC 3339 text that Go prints for a timestamp, or undefined when Go would see none. */
export function parseTimestamp(text: string): string | undefined {
  const match = text[4] === "-" ? TIMESTAMP.exec(text) : null;
  if (!match) return undefined;
  const [, year, month, day, separator, hour, minute, second, fraction = "", zone] = match;
  // Go's layouts have a zone after `T`, and none after a space.
  if (/t/i.test(separator ?? "") !== (zone !== undefined)) return undefined;
  const clock = `${year}-${pad(month)}-${pad(day)}T${pad(hour)}:${pad(minute)}:${pad(second)}`;
  if (!new Date(`${clock}Z`).toJSON()?.startsWith(clock)) return undefined;
  const decimals = `.${fraction.slice(0, 9)}`.replace(/\.?0*$/, "");
  return clock + decimals + (zone ?? "Z").replace(/^[-+]00:00$/, "Z");
}

function pad(part = "0"): string {
  return part.padStart(2, "0");
}

const BASE_60 = /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/;

/** Whether the text would be read as something other than a string without its quotes. */
export function looksTyped(text: string): boolean {
  if (NULLS.has(text) || BOOLEANS.has(text) || WORD_BOOLEANS.has(text)) return true;
  return parseNumber(text) !== undefined || parseTimestamp(text) !== undefined || BASE_60.test(text);
}
