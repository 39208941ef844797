import type { FieldChange } from "../core/field-diff.ts";
import { HIDDEN } from "../core/masking.ts";
import { paint, printable } from "../core/terminal-text.ts";
import { formatPath, isList, isMap, type Value } from "../core/value.ts";

/** One changed field, as a `-` line for what goes and a `+` line for what comes. */
export function fieldChangeLines({ path, before, after }: FieldChange, color: boolean): string[] {
  const line = (sign: string, text: string): string => printable(`${sign} ${formatPath(path)}: ${text}`);
  if (before === HIDDEN && after === HIDDEN) return [paint("yellow", line("~", HIDDEN), color)];
  const [old, now] = differingLines(before, after) ?? [inlined(before), inlined(after)];
  return [
    ...old.map((text) => paint("red", line("-", text), color)),
    ...now.map((text) => paint("green", line("+", text), color)),
  ];
}

/** Of two texts of many lines, such as a ConfigMap's files, only the part between their common ends. */
function differingLines(
  before: Value | undefined,
  after: Value | undefined,
): [string[], string[]] | undefined {
  if (typeof before !== "string" || typeof after !== "string" || !before.includes("\n")) return undefined;
  const [old, now] = [before.split("\n"), after.split("\n")];
  const shortest = Math.min(old.length, now.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old[head] === now[head]) head++;
  while (head + tail < shortest && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const middle = (lines: string[]): string[] =>
    lines.slice(head, lines.length - tail).map((text, index) => `line ${head + index + 1}: ${text}`);
  return [middle(old), middle(now)];
}

function inlined(value: Value | undefined): string[] {
  return value === undefined ? [] : [inline(value)];
}

function inline(value: Value): string {
  if (isList(value)) return `[${value.map(inline).join(", ")}]`;
  if (isMap(value)) {
    const fields = Object.entries(value).map(([key, item]) => `${key}: ${inline(item)}`);
    return `{${fields.join(", ")}}`;
  }
  return typeof value === "string" && value !== HIDDEN ? JSON.stringify(value) : String(value);
}
