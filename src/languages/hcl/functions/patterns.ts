import type { Matcher, RE2JS } from "re2js";
import { compilePattern, expandReplacement, findMatches } from "../../../core/patterns.ts";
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
import { hclFunction, string, text, type FunctionTable } from "./define.ts";

function compile(pattern: string): RE2JS {
  const compiled = compilePattern(pattern);
  if (typeof compiled !== "string") return compiled;
  throw invalid(compiled.slice(0, 200), "use RE2 syntax, which has no look-around and no back-references");
}

function matches(pattern: RE2JS, value: string, { session }: CallContext): Generator<Matcher> {
  return findMatches(pattern, value, (steps) => spend(session, steps));
}

export function replacePattern(
  value: StringValue,
  source: string,
  replacement: string,
  context: CallContext,
): StringValue {
  const pattern = compile(source);
  const builder = new TextBuilder();
  let done = 0;
  for (const match of matches(pattern, value.value, context)) {
    builder.append(value, done, match.start());
    for (const piece of expandReplacement(pattern, match, replacement)) builder.write(piece);
    done = match.end();
  }
  builder.append(value, done);
  return builder.finish(value.at ?? context.at);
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
  regex: hclFunction({ takes: [string, text] }, ([source, value], context) => {
    const pattern = compile(source);
    const [first] = matches(pattern, value.value, context);
    if (first) return captured(pattern, first, value);
    throw invalid(
      "the pattern of regex() matches no part of the string",
      "use regexall() or try() if that may be so",
    );
  }),
  regexall: hclFunction({ takes: [string, text] }, ([source, value], context) => {
    const pattern = compile(source);
    const element = typeOf(shaped(pattern, () => stringValue("")));
    return listValue(
      Array.from(matches(pattern, value.value, context), (match) => captured(pattern, match, value)),
      element,
    );
  }),
};
