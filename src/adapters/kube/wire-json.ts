import { randomUUID } from "node:crypto";
import { orUndefined } from "../../core/attempt.ts";
import { escaped } from "../../core/invisible-text.ts";
import { isList, isMap, type Value, type ValueMap } from "../../core/value.ts";

const MAY_HOLD_LONG_INTEGER = /[:,[]\s*-?\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
/** The server reads an apply request as YAML, which refuses some of these and takes others for line breaks. */
const UNSAFE_IN_YAML = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** Parses JSON, keeping integers that a `number` would round as `bigint`. */
export function decodeJson(text: string): Value {
  if (!MAY_HOLD_LONG_INTEGER.test(text)) return JSON.parse(text) as Value;
  // Node 20 does not show a reviver the digits, so they travel as strings with a mark that data cannot have.
  const mark = randomUUID();
  const marked = text.replaceAll(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark}${token}"` : token,
  );
  return JSON.parse(marked, (_, value: unknown) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  ) as Value;
}

/** Compact JSON, since the server limits a request's size, with exact integers. */
export function encodeJson(value: Value): string {
  return compact(value).replaceAll(UNSAFE_IN_YAML, escaped);
}

function compact(value: Value): string {
  if (isList(value)) return `[${value.map(compact).join()}]`;
  if (isMap(value)) {
    const fields = Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${compact(item)}`);
    return `{${fields.join()}}`;
  }
  if (typeof value === "bigint") return String(value);
  // Infinity would become `null`, which deletes a field. As a string, the server refuses it.
  return JSON.stringify(typeof value === "number" && !Number.isFinite(value) ? String(value) : value);
}

/** Undefined unless the text is a JSON object. The parser's error is dropped, because it quotes the text. */
export function parseBody(text: string): ValueMap | undefined {
  const body = orUndefined(() => decodeJson(text));
  return isMap(body) ? body : undefined;
}
