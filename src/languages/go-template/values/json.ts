// JSON as Go's encoding/json reads and writes it.
import { checkSize } from "../failure.ts";
import { charactersOf, hex, isStrayByte, textOfBytes } from "./bytes.ts";
import { toGoValue } from "./data.ts";
import { Dict, integerOf, isNothing, Slice, Struct, type GoValue } from "./value.ts";

export interface JsonStyle {
  readonly isPretty?: boolean;
  /** Leaves `<`, `>` and `&` as they are. */
  readonly isRaw?: boolean;
}

/** Undefined for a value that holds NaN or an infinity. */
export function toJson(value: GoValue, style: JsonStyle = {}, indent = "\n"): string | undefined {
  if (value instanceof Struct) return toJson(value.json(), style, indent);
  if (value instanceof Slice || value instanceof Dict)
    return value.isNil ? "null" : collection(value, style, indent);
  if (typeof value === "string") return jsonString(value, style);
  if (isNothing(value)) return "null";
  if (typeof value === "boolean") return String(value);
  if (typeof value !== "number") return String(integerOf(value));
  return jsonFloat(value);
}

function jsonFloat(value: number): string | undefined {
  if (Object.is(value, -0)) return "-0";
  return Number.isFinite(value) ? String(value) : undefined;
}

function collection(value: Slice | Dict, style: JsonStyle, indent: string): string | undefined {
  const [outer, inner, colon] = style.isPretty ? [indent, `${indent}  `, ": "] : ["", "", ":"];
  const labelled =
    value instanceof Slice
      ? value.items.map((item) => ["", item] as const)
      : value.sorted().map(([key, item]) => [jsonString(key, style) + colon, item] as const);
  let body = "";
  for (const [label, item] of labelled) {
    const written = toJson(item, style, inner);
    if (written === undefined) return undefined;
    body += (body && ",") + inner + label + written;
    checkSize(body.length);
  }
  return value instanceof Slice ? `[${body}${body && outer}]` : `{${body}${body && outer}}`;
}

function jsonString(bytes: string, { isRaw }: JsonStyle): string {
  const written = JSON.stringify(bytes).replace(/[\x80-\xff]+/g, (run) =>
    charactersOf(run)
      .map((character) => (isStrayByte(character) ? "\\ufffd" : character))
      .join(""),
  );
  return written.replace(
    isRaw ? /\xe2\x80[\xa8\xa9]/g : /[<>&]|\xe2\x80[\xa8\xa9]/g,
    (character) => `\\u${hex(textOfBytes(character).charCodeAt(0), 4)}`,
  );
}

/** Every number is a float. Undefined for text that is not JSON. */
export function fromJson(bytes: string): GoValue {
  try {
    return toGoValue(JSON.parse(textOfBytes(bytes)), Number);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}
