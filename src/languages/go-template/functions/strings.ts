import { checkSize, goError } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { charactersOf, trimSpace, trimWhere } from "../values/bytes.ts";
import { showValue } from "../values/format.ts";
import { Dict, isNothing, Slice, type GoFunction, type GoFunctions, type GoValue } from "../values/value.ts";
import { quote } from "../values/verbs.ts";
import { goFunction, variadic } from "./define.ts";

function joinWithin(parts: readonly string[], separator: string): string {
  checkSize(parts.reduce((size, part) => size + part.length + separator.length, -separator.length));
  return parts.join(separator);
}

function repeat(text: string, count: bigint): string {
  if (count < 0n) throw goError("the count is negative", "pass 0 or more");
  checkSize(text.length * Number(count));
  return text && text.repeat(Number(count));
}

export function indent(width: bigint, text: string): string {
  const pad = repeat(" ", width);
  return pad + joinWithin(text.split("\n"), `\n${pad}`);
}

function split(text: string, separator: string, run: GoRun, most = -1): string[] {
  const parts = separator === "" ? charactersOf(text) : text.split(separator);
  spendSteps(run, parts.length / 4);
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
    throw goError("the bounds are out of range", "check the length with len first");
  return text.slice(from, to);
}

/** Sprig leaves nils out, and takes any other value for a list of one. */
function stringsOf(value: GoValue): string[] {
  return (value instanceof Slice ? value.items : [value]).filter((item) => !isNothing(item)).map(showValue);
}

function spaced(change: (text: string) => string): GoFunction {
  return variadic([], "data", (values) => joinWithin(stringsOf(new Slice(values)).map(change), " "));
}

const trimAll = goFunction(["string", "string"], ([unwanted, text], run) => {
  spendSteps(run, text.length / 8);
  const set = new Set(charactersOf(unwanted));
  return trimWhere(text, (character) => set.has(character));
});

export const GO_STRING_FUNCTIONS: GoFunctions = {
  hello: goFunction([], () => "Hello!"),
  trim: goFunction(["string"], ([text]) => trimSpace(text)),
  trimAll,
  trimall: trimAll,
  trimPrefix: goFunction(["string", "string"], ([prefix, text]) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: goFunction(["string", "string"], ([suffix, text]) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  trunc: goFunction(["int", "string"], ([count, text]) =>
    count < 0n ? text.slice(Number(count)) : text.slice(0, Number(count)),
  ),
  substr: goFunction(["int", "int", "string"], ([start, end, text]) =>
    substring(Number(start), Number(end), text),
  ),
  repeat: goFunction(["int", "string"], ([count, text]) => repeat(text, count)),
  contains: goFunction(["string", "string"], ([part, text]) => text.includes(part)),
  hasPrefix: goFunction(["string", "string"], ([prefix, text]) => text.startsWith(prefix)),
  hasSuffix: goFunction(["string", "string"], ([suffix, text]) => text.endsWith(suffix)),
  replace: goFunction(["string", "string", "string"], ([old, replacement, text], run) =>
    joinWithin(old === "" ? ["", ...split(text, old, run), ""] : split(text, old, run), replacement),
  ),
  plural: goFunction(["string", "string", "int"], ([one, many, count]) => (count === 1n ? one : many)),
  quote: spaced((text) => quote(text)),
  squote: spaced((text) => `'${text}'`),
  cat: spaced((text) => text),

  indent: goFunction(["int", "string"], ([width, text]) => indent(width, text)),
  nindent: goFunction(["int", "string"], ([width, text]) => `\n${indent(width, text)}`),

  split: goFunction(["string", "string"], ([separator, text], run) => numbered(split(text, separator, run))),
  splitn: goFunction(["string", "int", "string"], ([separator, most, text], run) =>
    numbered(split(text, separator, run, Number(most))),
  ),
  splitList: goFunction(
    ["string", "string"],
    ([separator, text], run) => new Slice(split(text, separator, run), "string"),
  ),
  join: goFunction(["string", "data"], ([separator, value]) => joinWithin(stringsOf(value), separator)),
  toStrings: goFunction(["data"], ([value]) => new Slice(stringsOf(value), "string")),
  sortAlpha: goFunction(
    ["data"],
    ([value]) =>
      new Slice(value instanceof Slice ? stringsOf(value).toSorted() : [showValue(value)], "string"),
  ),
};
