import type { Matcher, RE2JS } from "re2js";
import { checkSize, goError, unknown } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { bytesOf, textOfBytes } from "../values/bytes.ts";
import { Slice, type GoFunction, type GoFunctions } from "../values/value.ts";
import { goFunction, withMust } from "./define.ts";
import type * as Patterns from "../../../core/patterns.ts";

interface Search {
  readonly pattern: RE2JS;
  readonly text: string;
  readonly matches: Iterable<Matcher>;
}

function library({ patterns }: GoRun): typeof Patterns {
  if (patterns) return patterns;
  throw unknown(
    "regular expressions are not loaded, since only a looked-up value uses one",
    "run audit, which always loads them",
  );
}

function trySearch(source: string, bytes: string, run: GoRun): Search | undefined {
  spendSteps(run, source.length);
  const [pattern, text] = [library(run).compilePattern(textOfBytes(source)), textOfBytes(bytes)];
  if (typeof pattern === "string") {
    // Go allows this, and re2js does not.
    if (/^[^`]*duplicate/.test(pattern))
      throw unknown("two groups of the regular expression share a name", "rename one");
    return undefined;
  }
  return {
    pattern,
    text,
    matches: library(run).findMatches(pattern, text, (steps) => spendSteps(run, steps)),
  };
}

function search(source: string, bytes: string, run: GoRun): Search {
  const found = trySearch(source, bytes, run);
  if (found) return found;
  throw goError(
    "the regular expression is not valid",
    "use RE2 syntax, which has no look-around and no back-references",
  );
}

/** A negative `most` means all. */
function findAll({ text, matches }: Search, most: number): string[] {
  const found: string[] = [];
  for (const match of most === 0 ? [] : matches)
    if (found.push(bytesOf(text.slice(match.start(), match.end()))) === most) break;
  return found;
}

function split({ text, matches }: Search, most: number): string[] {
  const parts: string[] = [];
  let [done, lastStart] = [0, 0];
  for (const match of matches) {
    if (parts.length === most - 1) break;
    if (match.end() > 0) parts.push(text.slice(done, match.start()));
    [done, lastStart] = [match.end(), match.start()];
  }
  return (lastStart === text.length ? parts : [...parts, text.slice(done)]).map(bytesOf);
}

function replacer(isLiteral: boolean): GoFunction {
  return goFunction(["string", "string", "string"], ([source, bytes, written], run) => {
    const [{ pattern, text, matches }, replacement] = [search(source, bytes, run), textOfBytes(written)];
    let [result, done] = ["", 0];
    for (const match of matches) {
      result += text.slice(done, match.start());
      for (const piece of isLiteral
        ? [replacement]
        : library(run).expandReplacement(pattern, match, replacement)) {
        spendSteps(run, 1);
        checkSize((result += piece).length);
      }
      done = match.end();
    }
    return bytesOf(result + text.slice(done));
  });
}

export const GO_PATTERN_FUNCTIONS: GoFunctions = {
  regexMatch: goFunction(["string", "string"], ([source, text], run) => {
    const found = trySearch(source, text, run);
    return found !== undefined && findAll(found, 1).length > 0;
  }),
  mustRegexMatch: goFunction(
    ["string", "string"],
    ([source, text], run) => findAll(search(source, text, run), 1).length > 0,
  ),
  regexQuoteMeta: goFunction(["string"], ([text]) => text.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&")),
  ...withMust({
    regexFind: goFunction(
      ["string", "string"],
      ([source, text], run) => findAll(search(source, text, run), 1)[0] ?? "",
    ),
    regexFindAll: goFunction(["string", "string", "int"], ([source, text, most], run) => {
      const found = findAll(search(source, text, run), Number(most));
      return new Slice(found.length > 0 ? found : null, "string");
    }),
    regexSplit: goFunction(["string", "string", "int"], ([source, text, most], run) => {
      const found = search(source, text, run);
      if (most === 0n) return new Slice(null, "string");
      return new Slice(source && !text ? [""] : split(found, Number(most)), "string");
    }),
    regexReplaceAll: replacer(false),
    regexReplaceAllLiteral: replacer(true),
  }),
};
