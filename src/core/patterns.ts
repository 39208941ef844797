// Go's regular expressions. re2js is slow to load, so nothing on the start-up path may import this file.
import { RE2JS, RE2JSException, type Matcher } from "re2js";

const COMPILED = new Map<string, RE2JS>();
const MOST_REMEMBERED = 200;

/** The pattern, or why it is not one. The reason quotes the source. */
export function compilePattern(source: string): RE2JS | string {
  if (COMPILED.size > MOST_REMEMBERED) COMPILED.clear();
  try {
    const compiled = COMPILED.get(source) ?? RE2JS.compile(source);
    COMPILED.set(source, compiled);
    return compiled;
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    return error.message;
  }
}

/**
 * As in Go, an empty match right after another match does not count, and none splits a character.
 * `spend` is told the work done, in steps.
 */
export function* findMatches(
  pattern: RE2JS,
  text: string,
  spend: (steps: number) => void,
): Generator<Matcher> {
  spend(text.length / 8);
  const matcher = pattern.matcher(text);
  let [from, previousEnd] = [0, -1];
  while (from <= text.length && matcher.find(from)) {
    spend(5);
    const [start, end] = [matcher.start(), matcher.end()];
    if (end > start || start !== previousEnd) yield matcher;
    previousEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

const GROUP_REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

/** The pieces of a replacement, with `$1`, `$name` and `${name}` filled in from a match. */
export function* expandReplacement(pattern: RE2JS, match: Matcher, replacement: string): Generator<string> {
  const names = new Map(Object.entries(pattern.namedGroups()));
  let written = 0;
  for (const { 0: all, 1: bare, 2: name = bare, index } of replacement.matchAll(GROUP_REFERENCE)) {
    yield replacement.slice(written, index);
    yield name === undefined
      ? "$"
      : groupText(match, /^(0|[1-9]\d*)$/.test(name) ? Number(name) : names.get(name));
    written = index + all.length;
  }
  yield replacement.slice(written);
}

function groupText(match: Matcher, group: number | undefined): string {
  return group === undefined || group > match.groupCount() ? "" : (match.group(group) ?? "");
}
