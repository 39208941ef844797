import type { TextSource } from "../../../core/text-source.ts";
import { invalid } from "../values/errors.ts";
import { textSourceOf } from "../values/text.ts";
import { STRING } from "../values/types.ts";
import {
  checkWeight,
  listValue,
  objectValue,
  stringValue,
  VALUE_WEIGHT,
  type HclValue,
  type StringValue,
} from "../values/value.ts";
import { hclFunction, text, type FunctionTable } from "./define.ts";

const BLANK_LINES = /(?:\r?\n){0,4096}/y;
const BARE_FIELD = /[^",\n]*?(?=[",\n]|\r\n|\r?$)/y;
const FIELD_END = /,|\r?\n|\r?$/y;

function matchAt(pattern: RegExp, source: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(source)?.[0];
}

/** The field as written, with its quotes. */
function fieldAt({ text: source }: TextSource, start: number): string {
  if (source[start] !== '"') return matchAt(BARE_FIELD, source, start) ?? "";
  let end = source.indexOf('"', start + 1);
  while (end >= 0 && source[end + 1] === '"') end = source.indexOf('"', end + 2);
  return source.slice(start, end + 1);
}

function readRows(source: TextSource): StringValue[][] {
  const rows: StringValue[][] = [];
  let [start, count, separator] = [0, 0, ""];
  for (;;) {
    if (separator !== ",") {
      start += matchAt(BLANK_LINES, source.text, start)?.length ?? 0;
      if (start >= source.text.length) return rows;
      rows.push([]);
    }
    checkWeight(++count * VALUE_WEIGHT);
    const written = fieldAt(source, start);
    const end = matchAt(FIELD_END, source.text, start + written.length);
    if (end === undefined)
      throw invalid(
        "this CSV field has a stray or unclosed quote",
        'quote the whole field, and write "" for a quote',
        { source, start },
      );
    const value = written.startsWith('"')
      ? written.slice(1, -1).replaceAll('""', '"').replaceAll("\r\n", "\n")
      : written;
    rows.at(-1)?.push(stringValue(value, { source, start }));
    [start, separator] = [start + written.length + end.length, end];
  }
}

function decode(source: TextSource): HclValue {
  const [header, ...rows] = readRows(source);
  const attributes = new Map(header?.map(({ value }) => [value, STRING]));
  if (attributes.size !== header?.length)
    throw invalid("CSV needs a first line of distinct column names", "add or correct the header");
  const items = rows.map((row) => {
    if (row.length === header.length)
      return objectValue(new Map(row.map((field, i) => [header[i]?.value ?? "", field])), row[0]?.at);
    throw invalid(
      `this CSV row has ${row.length} fields, but the header has ${header.length}`,
      "add or remove commas",
      row[0]?.at,
    );
  });
  return listValue(items, { kind: "object", attributes });
}

export const CSV_FUNCTIONS: FunctionTable = {
  csvdecode: hclFunction({ takes: [text] }, ([value], { at }) => decode(textSourceOf(value, at))),
};
