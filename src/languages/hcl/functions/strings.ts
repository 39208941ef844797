import { lowerOf, upperOf } from "../../../core/letter-case.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { CallContext, HclFunction } from "../evaluate/scope.ts";
import { invalid } from "../values/errors.ts";
import { leadingSpace, sliceOf, TextBuilder, withoutTrailingSpace } from "../values/text.ts";
import { BOOL, listType, STRING } from "../values/types.ts";
import {
  boolValue,
  checkWeight,
  listValue,
  stringValue,
  VALUE_WEIGHT,
  type StringValue,
} from "../values/value.ts";
import { hclFunction, integer, string, strings, text, type FunctionTable } from "./define.ts";
import { graphemes } from "./graphemes.ts";
import { replacePattern } from "./patterns.ts";

function transform(change: (value: string) => string): HclFunction {
  return hclFunction({ takes: [text], gives: STRING }, ([{ value, at }]) => stringValue(change(value), at));
}

function test(holds: (whole: string, part: string) => boolean): HclFunction {
  return hclFunction({ takes: [string, string], gives: BOOL }, ([whole, part]) =>
    boolValue(holds(whole, part)),
  );
}

const WORD_START = /(?<=^|[^\w\u0080-\u{10ffff}]|\p{White_Space})\p{L}/gu;

function substring(value: StringValue, offset: number, length: number): StringValue {
  const all = graphemes(value.value);
  const start = offset < 0 ? Math.max(0, all.length + offset) : offset;
  const from = all.slice(0, start).join("").length;
  // OpenTofu takes a length of zero for "the rest" when it counts from the end.
  const toEnd = length < 0 || (length === 0 && offset < 0);
  return sliceOf(value, from, toEnd ? undefined : from + all.slice(start, start + length).join("").length);
}

function trim(value: StringValue, cutset: string): StringValue {
  const cut = new Set(cutset);
  const chars = Array.from(value.value);
  const [first, last] = [chars.findIndex((c) => !cut.has(c)), chars.findLastIndex((c) => !cut.has(c))];
  return sliceOf(
    value,
    chars.slice(0, Math.max(first, 0)).join("").length,
    chars.slice(0, last + 1).join("").length,
  );
}

function chomp(value: StringValue): StringValue {
  let end = value.value.length;
  while (value.value[end - 1] === "\n" || value.value[end - 1] === "\r") end--;
  return sliceOf(value, 0, end);
}

/** A part also keeps where it came from. */
const PART_WEIGHT = 4 * VALUE_WEIGHT;

/** The start and end of each part between separators. An empty separator parts every character. */
function* partsOf(whole: string, separator: string): Generator<[number, number]> {
  let [start, count] = [0, 0];
  for (const part of separator === ""
    ? whole
    : whole.split(separator, LIMITS.hclValueBytes / PART_WEIGHT + 1)) {
    checkWeight(++count * PART_WEIGHT);
    yield [start, start + part.length];
    start += part.length + separator.length;
  }
}

function replaceText(value: StringValue, old: string, replacement: string, { at }: CallContext): StringValue {
  const builder = new TextBuilder();
  if (old === "") builder.write(replacement);
  for (const [start, end] of partsOf(value.value, old)) {
    builder.append(value, start, end);
    if (old === "" || end < value.value.length) builder.write(replacement);
  }
  return builder.finish(value.at ?? at);
}

function indent(spaces: number, value: StringValue, context: CallContext): StringValue {
  if (spaces < 0) throw invalid("indent() cannot indent by a negative number", "use zero or more spaces");
  checkWeight(spaces);
  return replaceText(value, "\n", `\n${" ".repeat(spaces)}`, context);
}

export const STRING_FUNCTIONS: FunctionTable = {
  upper: transform((value) => value.replace(/[a-z]+|\P{ASCII}/gu, upperOf)),
  lower: transform((value) => value.replace(/[A-Z]+|\P{ASCII}/gu, lowerOf)),
  title: transform((value) => value.replace(WORD_START, upperOf)),
  strrev: transform((value) => graphemes(value).reverse().join("")),
  startswith: test((whole, part) => whole.startsWith(part)),
  endswith: test((whole, part) => whole.endsWith(part)),
  strcontains: test((whole, part) => whole.includes(part)),
  substr: hclFunction({ takes: [text, integer, integer], gives: STRING }, (args) =>
    substring(args[0], args[1], args[2]),
  ),
  chomp: hclFunction({ takes: [text], gives: STRING }, ([value]) => chomp(value)),
  trim: hclFunction({ takes: [text, string], gives: STRING }, ([value, cutset]) => trim(value, cutset)),
  trimspace: hclFunction({ takes: [text], gives: STRING }, ([value]) =>
    sliceOf(value, leadingSpace(value.value), withoutTrailingSpace(value.value).length),
  ),
  trimprefix: hclFunction({ takes: [text, string], gives: STRING }, ([value, prefix]) =>
    value.value.startsWith(prefix) ? sliceOf(value, prefix.length) : value,
  ),
  trimsuffix: hclFunction({ takes: [text, string], gives: STRING }, ([value, suffix]) =>
    value.value.endsWith(suffix) ? sliceOf(value, 0, value.value.length - suffix.length) : value,
  ),
  indent: hclFunction({ takes: [integer, text], gives: STRING }, ([spaces, value], context) =>
    indent(spaces, value, context),
  ),
  split: hclFunction({ takes: [string, text], gives: listType(STRING) }, ([separator, value]) =>
    listValue(
      Array.from(partsOf(value.value, separator), ([start, end]) => sliceOf(value, start, end)),
      STRING,
    ),
  ),
  join: hclFunction(
    { takes: [string], rest: strings, least: 1, gives: STRING },
    ([separator, ...lists], { at }) => {
      const builder = new TextBuilder();
      for (const [index, item] of lists.flat().entries()) {
        if (index > 0) builder.write(separator);
        builder.append(item);
      }
      return builder.finish(at);
    },
  ),
  replace: hclFunction(
    { takes: [text, string, string], gives: STRING },
    ([value, old, replacement], context) =>
      old.length > 1 && old.startsWith("/") && old.endsWith("/")
        ? replacePattern(value, old.slice(1, -1), replacement, context)
        : replaceText(value, old, replacement, context),
  ),
};
