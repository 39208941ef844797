import { syntaxError, type Failure } from "../failure.ts";
import { bytesOf, charactersOf, textOfBytes } from "../values/bytes.ts";
import { fitsInt, formatFloat, parseFloat64, parseInteger } from "../values/numbers.ts";
import { Struct } from "../values/value.ts";
import type { Constant } from "./ast.ts";
import type { Token } from "./lexer.ts";

export function parseLiteral(token: Token): Constant {
  const { text, at } = token;
  if (text.startsWith("`"))
    return { kind: "constant", at, value: bytesOf(text.slice(1, -1).replaceAll("\r", "")) };
  if (text.startsWith('"')) return { kind: "constant", at, value: unescape(token) };
  if (text.startsWith("'")) return integer(character(token), at);
  return text.endsWith("i") ? complex(token) : number(token);
}

const ESCAPE = /\\(?:x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[^])/g;
const SHORT_ESCAPES = new Map(Array.from("abfnrtv\\", (letter, i) => [letter, "\x07\b\f\n\r\t\v\\"[i]]));

function unescape({ text, at }: Token): string {
  return bytesOf(text.slice(1, -1)).replace(ESCAPE, (escape) => {
    const letter = escape.charAt(1);
    const bytes = escape.length > 2 ? numericEscape(escape) : SHORT_ESCAPES.get(letter);
    if (bytes !== undefined || letter === text[0]) return bytes ?? letter;
    throw syntaxError(
      at,
      "this string has an escape that Go does not know",
      "double the backslash, or put the string in backquotes",
    );
  });
}

function numericEscape(escape: string): string | undefined {
  if (/\d/.test(escape.charAt(1))) return String.fromCharCode(parseInt(escape.slice(1), 8));
  const code = parseInt(escape.slice(2), 16);
  if (escape[1] === "x") return String.fromCharCode(code);
  return code > 0x10ffff || (code >= 0xd800 && code < 0xe000)
    ? undefined
    : bytesOf(String.fromCodePoint(code));
}

function character(token: Token): bigint {
  const [only, ...rest] = charactersOf(unescape(token));
  if (only === undefined || rest.length > 0)
    throw syntaxError(token.at, "single quotes hold exactly one character", "put a string in double quotes");
  return BigInt((only.length === 1 ? only : textOfBytes(only)).codePointAt(0) ?? 0);
}

function integer(value: bigint, at: number): Constant {
  const asInt = fitsInt(value) ? value : undefined;
  return { kind: "constant", at, value: asInt, asInt, asFloat: Number(value) };
}

function badNumber({ at }: Token): Failure {
  return syntaxError(
    at,
    "this is not a valid number",
    "put text in double quotes; for arithmetic use add and sub",
  );
}

function number(token: Token): Constant {
  const { text, at } = token;
  const whole = parseInteger(text);
  if (whole !== undefined && whole >= -(2n ** 63n) && whole < 2n ** 64n) return integer(whole, at);
  const value = /[.ep]/i.test(text) ? parseFloat64(text) : undefined;
  if (value === undefined) throw badNumber(token);
  const asInt = Number.isInteger(value) && fitsInt(BigInt(value)) ? BigInt(value) : undefined;
  return { kind: "constant", at, value, asInt, asFloat: value };
}

/** No function takes a complex number, so all that can be done with one is to print it. */
function complex(token: Token): Constant {
  const parts = token.text
    .slice(0, -1)
    .split(/(?<=[\d.])(?=[-+])/)
    .map(parseFloat64);
  const [real, imaginary] = parts.length === 1 ? [0, ...parts] : parts;
  if (real === undefined || imaginary === undefined) throw badNumber(token);
  const text = `(${formatFloat(real)}${formatFloat(imaginary).replace(/^(?!-)/, "+")}i)`;
  return { kind: "constant", at: token.at, value: new Struct("complex128", {}, () => text) };
}
