import { escaped } from "../../../core/invisible-text.ts";
import { evaluate } from "../evaluate/evaluate.ts";
import { closedScope } from "../evaluate/scope.ts";
import { parseJsonSyntax } from "../syntax/json.ts";
import { invalid } from "../values/errors.ts";
import { formatNumber, isFiniteNumber } from "../values/number.ts";
import type { Place } from "../values/place.ts";
import { TextBuilder, textSourceOf } from "../values/text.ts";
import { sortedEntries } from "../values/types.ts";
import { isMapping, isSequence, placeOfKey, type HclValue, type StringValue } from "../values/value.ts";
import type { FunctionTable } from "./define.ts";
import { decoder, encoder } from "./sketches.ts";

/** Go also escapes what would be unsafe inside HTML. */
export function quoteJson(value: string): string {
  return JSON.stringify(value).replace(/[<>&\u2028\u2029]/g, escaped);
}

export function encodeHclJson(value: HclValue): string {
  const builder = new TextBuilder();
  write(builder, value);
  return builder.text;
}

function write(builder: TextBuilder, value: HclValue): void {
  if (isSequence(value)) {
    builder.writeAt("[", value.at);
    for (const [index, item] of value.items.entries()) {
      if (index > 0) builder.write(",");
      write(builder, item);
    }
    builder.write("]");
  } else if (isMapping(value)) {
    builder.writeAt("{", value.at);
    for (const [index, [key, item]] of sortedEntries(value.entries).entries()) {
      if (index > 0) builder.write(",");
      builder.writeAt(`${quoteJson(key)}:`, placeOfKey(value, key));
      write(builder, item);
    }
    builder.write("}");
  } else builder.writeAt(scalar(value), value.at);
}

function scalar(value: HclValue): string {
  if (value.kind === "string") return quoteJson(value.value);
  if (value.kind !== "number") return value.kind === "bool" ? String(value.value) : "null";
  if (isFiniteNumber(value.value)) return formatNumber(value.value);
  throw invalid("JSON cannot hold infinity", "check for a division by zero");
}

function encodeWithPlaces(value: HclValue, at: Place): StringValue {
  const builder = new TextBuilder();
  write(builder, value);
  return builder.finish(at);
}

export const JSON_FUNCTIONS: FunctionTable = {
  jsonencode: encoder((value, { at }) => encodeWithPlaces(value, at)),
  jsondecode: decoder((value, { at, session }) =>
    evaluate(parseJsonSyntax(textSourceOf(value, at)), closedScope(session)),
  ),
};
