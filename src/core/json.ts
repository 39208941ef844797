import { orUndefined } from "./attempt.ts";
import { withInvisiblesEscaped } from "./invisible-text.ts";
import { definedFields, isList, isMap, type Value } from "./value.ts";

/** Indented JSON with exact 64-bit integers, which `JSON.stringify` refuses to write. */
export function writeJson(value: Value): string {
  return withInvisiblesEscaped(indented(value, ""));
}

function indented(value: Value, indent: string): string {
  const inner = `${indent}  `;
  const block = (open: string, lines: readonly string[], close: string): string =>
    lines.length === 0 ? open + close : `${open}\n${inner}${lines.join(`,\n${inner}`)}\n${indent}${close}`;
  if (isList(value)) {
    return block(
      "[",
      value.map((item) => indented(item, inner)),
      "]",
    );
  }
  if (isMap(value)) {
    const fields = Object.entries(definedFields(value)).map(
      ([key, item]) => `${JSON.stringify(key)}: ${indented(item, inner)}`,
    );
    return block("{", fields, "}");
  }
  if (typeof value === "bigint") return String(value);
  // JSON has no infinity, and the `null` that it would get hides the value.
  return JSON.stringify(typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
}

/** A result or a saved file as indented JSON, with a final newline. */
export function jsonDocument(data: object): string {
  return `${withInvisiblesEscaped(JSON.stringify(data, null, 2))}\n`;
}

/** One JSON value a line. */
export function jsonLines(lines: readonly object[]): string {
  return withInvisiblesEscaped(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
}

/** Undefined for what is not JSON. */
export function parseJson(text: string): Value | undefined {
  return orUndefined(() => JSON.parse(text) as Value);
}

export function isJson(text: string): boolean {
  return parseJson(text) !== undefined;
}
