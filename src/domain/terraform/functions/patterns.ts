import { RE2JS, RE2JSException, type Matcher } from "re2js";
import { spend, type CallContext } from "../evaluate/scope.ts";
import { invalid } from "../values/errors.ts";
import { sliceOf, TextBuilder } from "../values/text.ts";
import { STRING } from "../values/types.ts";
import {
  listValue,
  nullValue,
  objectValue,
  stringValue,
  tupleValue,
  typeOf,
  type HclValue,
  type StringValue,
} from "../values/value.ts";
import { define, string, text, type FunctionTable } from "./define.ts";

const COMPILED = new Map<string, RE2JS>();
const MOST_REMEMBERED = 200;

function compile(pattern: string): RE2JS {
  if (COMPILED.size > MOST_REMEMBERED) COMPILED.clear();
  try {
    const compiled = COMPILED.get(pattern) ?? RE2JS.compile(pattern);
    COMPILED.set(pattern, compiled);
    return compiled;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    throw invalid(
      error.message.slice(0, 200),
      "use RE2 syntax, which has no look-around and no back-references",
    );
  }
}

/** As in Go, an empty match right after another match does not count, and none splits a character. */
function* matches(pattern: RE2JS, value: string, { session }: CallContext): Generator<Matcher> {
  spend(session, value.length / 8);
  const matcher = pattern.matcher(value);
  let [from, previousEnd] = [0, -1];
  while (from <= value.length && matcher.find(from)) {
    spend(session, 5);
    const [start, end] = [matcher.start(), matcher.end()];
    if (end > start || start !== previousEnd) yield matcher;
    previousEnd = end;
    from = end > start ? end : end + ((value.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

const GROUP_REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

export function replacePattern(
  value: StringValue,
  source: string,
  replacement: string,
  context: CallContext,
): StringValue {
  const pattern = compile(source);
  const names = new Map(Object.entries(pattern.namedGroups()));
  const builder = new TextBuilder();
  let done = 0;
  for (const match of matches(pattern, value.value, context)) {
    builder.append(value, done, match.start());
    let written = 0;
    for (const { 0: all, 1: bare, 2: name = bare, index } of replacement.matchAll(GROUP_REFERENCE)) {
      builder.write(replacement.slice(written, index));
      builder.write(
        name === undefined
          ? "$"
          : groupText(match, /^(0|[1-9]\d*)$/.test(name) ? Number(name) : names.get(name)),
      );
      written = index + all.length;
    }
    builder.write(replacement.slice(written));
    done = match.end();
  }
  builder.append(value, done);
  return builder.finish(value.at ?? context.at);
}

function groupText(match: Matcher, group: number | undefined): string {
  return group === undefined || group > match.groupCount() ? "" : (match.group(group) ?? "");
}

/** A string for a pattern without groups, a tuple for numbered groups, and an object for named ones. */
function shaped(pattern: RE2JS, group: (index: number) => HclValue): HclValue {
  const names = Object.entries(pattern.namedGroups());
  const count = pattern.groupCount();
  if (count === 0) return group(0);
  if (names.length === 0) return tupleValue(Array.from({ length: count }, (_, i) => group(i + 1)));
  if (names.length === count) return objectValue(new Map(names.map(([name, index]) => [name, group(index)])));
  throw invalid(
    "this pattern mixes named and unnamed groups",
    "name every group, or write (?:…) for the others",
  );
}

function captured(pattern: RE2JS, match: Matcher, value: StringValue): HclValue {
  return shaped(pattern, (i) =>
    match.start(i) < 0 ? nullValue(STRING) : sliceOf(value, match.start(i), match.end(i)),
  );
}

export const PATTERN_FUNCTIONS: FunctionTable = {
  regex: define({ takes: [string, text] }, ([source, value], context) => {
    const pattern = compile(source);
    const [first] = matches(pattern, value.value, context);
    if (first) return captured(pattern, first, value);
    throw invalid(
      "the pattern of regex() matches no part of the string",
      "use regexall() or try() if that may be so",
    );
  }),
  regexall: define({ takes: [string, text] }, ([source, value], context) => {
    const pattern = compile(source);
    const element = typeOf(shaped(pattern, () => stringValue("")));
    return listValue(
      Array.from(matches(pattern, value.value, context), (match) => captured(pattern, match, value)),
      element,
    );
  }),
};
