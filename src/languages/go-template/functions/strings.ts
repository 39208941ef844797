import { checkSize, invalid } from "../failure.ts";
import { spend, type Run } from "../run.ts";
import { charactersOf, trimSpace, trimWhere } from "../values/bytes.ts";
import { show } from "../values/format.ts";
import { Dict, isNothing, Slice, type GoValue } from "../values/value.ts";
import { quote } from "../values/verbs.ts";
import { define, variadic, type FunctionTable, type GoFunction } from "./define.ts";

/** A hub renders the whole ConfigurationPolicy, in which an objectDefinition starts this far in. */
export const HUB_INDENT = 8;

function joinWithin(parts: readonly string[], separator: string): string {
  checkSize(parts.reduce((size, part) => size + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

function repeat(text: string, count: bigint): string {
  if (count < 0n) throw invalid("the count is negative", "pass 0 or more");
  checkSize(text.length * Number(count));
  return text && text.repeat(Number(count));
}

function indent(width: bigint, text: string): string {
  const pad = repeat(" ", width);
  return pad + joinWithin(text.split("\n"), `\n${pad}`);
}

function split(text: string, separator: string, run: Run, most = -1): string[] {
  const parts = separator === "" ? charactersOf(text) : text.split(separator);
  spend(run, parts.length / 4);
  if (most === 0) return [];
  return most < 0 || most >= parts.length
    ? parts
    : [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

function numbered(parts: readonly string[]): Dict {
  return new Dict(
    parts.map((part, i) => [`_${i}`, part]),
    "string",
  );
}

function substring(start: number, end: number, text: string): string {
  const [from, to] = start < 0 ? [0, end] : [start, end < 0 ? text.length : Math.min(end, text.length)];
  if (from > to || to > text.length)
    throw invalid("the bounds are out of range", "check the length with len first");
  return text.slice(from, to);
}

/** Sprig leaves nils out, and takes any other value for a list of one. */
function stringsOf(value: GoValue): string[] {
  return (value instanceof Slice ? value.items : [value]).filter((item) => !isNothing(item)).map(show);
}

function spaced(change: (text: string) => string): GoFunction {
  return variadic([], "data", (values) => joinWithin(stringsOf(new Slice(values)).map(change), " "));
}

const trimAll = define(["string", "string"], ([unwanted, text], run) => {
  spend(run, text.length / 8);
  const set = new Set(charactersOf(unwanted));
  return trimWhere(text, (character) => set.has(character));
});

export const STRING_FUNCTIONS: FunctionTable = {
  hello: define([], () => "Hello!"),
  trim: define(["string"], ([text]) => trimSpace(text)),
  trimAll,
  trimall: trimAll,
  trimPrefix: define(["string", "string"], ([prefix, text]) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: define(["string", "string"], ([suffix, text]) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  trunc: define(["int", "string"], ([count, text]) =>
    count < 0n ? text.slice(Number(count)) : text.slice(0, Number(count)),
  ),
  substr: define(["int", "int", "string"], ([start, end, text]) =>
    substring(Number(start), Number(end), text),
  ),
  repeat: define(["int", "string"], ([count, text]) => repeat(text, count)),
  contains: define(["string", "string"], ([part, text]) => text.includes(part)),
  hasPrefix: define(["string", "string"], ([prefix, text]) => text.startsWith(prefix)),
  hasSuffix: define(["string", "string"], ([suffix, text]) => text.endsWith(suffix)),
  replace: define(["string", "string", "string"], ([old, replacement, text], run) =>
    joinWithin(old === "" ? ["", ...split(text, old, run), ""] : split(text, old, run), replacement),
  ),
  plural: define(["string", "string", "int"], ([one, many, count]) => (count === 1n ? one : many)),
  quote: spaced((text) => quote(text)),
  squote: spaced((text) => `'${text}'`),
  cat: spaced((text) => text),

  // Open Cluster Management's own `indent`, which trims its result. `nindent` is Sprig's.
  indent: define(["int", "string"], ([width, text], { context }) =>
    trimSpace(indent(width + BigInt(context.phase === "hub" ? HUB_INDENT : 0), text)),
  ),
  nindent: define(["int", "string"], ([width, text]) => `\n${indent(width, text)}`),
  // Where it is used rightly, it has been rewritten to `indent` before the template runs.
  autoindent: define(["string"], () => {
    throw invalid(
      "the indentation cannot be told here",
      "make | autoindent the last step of an action on one line",
    );
  }),

  split: define(["string", "string"], ([separator, text], run) => numbered(split(text, separator, run))),
  splitn: define(["string", "int", "string"], ([separator, most, text], run) =>
    numbered(split(text, separator, run, Number(most))),
  ),
  splitList: define(
    ["string", "string"],
    ([separator, text], run) => new Slice(split(text, separator, run), "string"),
  ),
  join: define(["string", "data"], ([separator, value]) => joinWithin(stringsOf(value), separator)),
  toStrings: define(["data"], ([value]) => new Slice(stringsOf(value), "string")),
  sortAlpha: define(
    ["data"],
    ([value]) => new Slice(value instanceof Slice ? stringsOf(value).toSorted() : [show(value)], "string"),
  ),
};
