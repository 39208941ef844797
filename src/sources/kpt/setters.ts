// kpt's apply-setters. Its marks are comments, which parsing drops, so the text is rewritten before it is
// parsed, and every offset is mapped back to the file.
import { writeJson } from "../../core/json.ts";
import { fileSource, lastAtOrBefore, type TextSource } from "../../core/text-source.ts";
import { isList, type Value } from "../../core/value.ts";
import { readYaml } from "../../core/yaml/read.ts";

export type Setters = ReadonlyMap<string, string>;

const MARK = /(?:^|\s)# kpt-set: /;
/** What stands before a line's value: its indentation, dashes and key. */
const LEAD = /^ *(?:- +)*(?:(?:"[^"]*"|'[^']*'|[^\s"'[{].*?):(?: +|$))?/;
const OPENS_BLOCK = /^[|>][-+\d]*\s*(#|$)/;
const REFERENCE = /\$\{([^}]*)\}/g;

export function applySetters(source: TextSource, setters: Setters): TextSource {
  if (setters.size === 0 || !source.text.includes("# kpt-set:")) return source;
  const lines = source.text.split("\n");
  const rewritten = [...lines];
  // Where the new value starts in each line that changed.
  const cuts = new Map<number, number>();
  for (let index = 0; index < lines.length; index++) {
    const line = readLine(lines[index] ?? "");
    const next = newValue(line, setters);
    // Marks inside a block of text are part of that text.
    if (next === undefined && !line.isBlock) continue;
    const end = line.isBlock || line.opensList ? endOfValue(lines, index, line) : index;
    if (next !== undefined) {
      rewritten.fill("", index + 1, end + 1)[index] = `${line.lead.trimEnd()} ${next}`;
      cuts.set(index, line.lead.length);
    }
    index = end;
  }
  return mappedBack(source, lines, rewritten, cuts);
}

function mappedBack(
  source: TextSource,
  lines: readonly string[],
  rewritten: readonly string[],
  cuts: ReadonlyMap<number, number>,
): TextSource {
  const [before, after] = [lineStarts(lines), lineStarts(rewritten)];
  return {
    text: rewritten.join("\n"),
    positionAt(offset) {
      const line = lastAtOrBefore(after, offset);
      const column = Math.min(offset - (after[line] ?? 0), cuts.get(line) ?? Infinity);
      return source.positionAt((before[line] ?? 0) + column);
    },
  };
}

function lineStarts(lines: readonly string[]): number[] {
  let next = 0;
  return lines.map((line) => (next += line.length + 1) - line.length - 1);
}

/** The last line of the block or list that a line opens. A list's dashes may stand right under its key. */
function endOfValue(lines: readonly string[], start: number, { lead, opensList: isListed }: Line): number {
  const depth = /[^ -]/.test(lead) ? lead.search(/[^ -]/) : lead.lastIndexOf("-");
  let end = start;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const indent = line.search(/\S/);
    if (indent < 0 || (isListed && line[indent] === "#")) continue;
    if (indent <= depth && !(isListed && indent === depth && /^\s*-(\s|$)/.test(line))) break;
    end = index;
  }
  return end;
}

/** `LEAD VALUE # kpt-set: PATTERN` */
interface Line {
  readonly lead: string;
  readonly value: string;
  /** Empty without a mark. */
  readonly pattern: string;
  readonly opensList: boolean;
  readonly isBlock: boolean;
}

function readLine(text: string): Line {
  const [code = "", mark = ""] = text.trimStart().startsWith("#") ? [] : text.trimEnd().split(MARK);
  const lead = LEAD.exec(code)?.[0] ?? "";
  const value = code.slice(lead.length).trim();
  const opensList = value === "" && lead.trimEnd().endsWith(":");
  // A mark on the continuation of a long value has nothing of its own to set.
  const pattern = lead.trim() === "" ? "" : mark.trim();
  return { lead, value, pattern, opensList, isBlock: OPENS_BLOCK.test(value) };
}

/** The YAML that takes a marked value's place; undefined if it stays. */
function newValue(line: Line, setters: Setters): string | undefined {
  const names = Array.from(line.pattern.matchAll(REFERENCE), ([, name = ""]) => name);
  if (!names.some((name) => setters.has(name))) return undefined;
  if (!line.opensList && !line.value.startsWith("[")) return newScalar(line, names, setters);
  const list = parse(setters.get(names[0] ?? "") ?? "", "kustomize") ?? [];
  return isList(list) ? writeJson(list).replaceAll(/\n */g, " ") : undefined;
}

function newScalar(
  { value, pattern, isBlock }: Line,
  names: readonly string[],
  setters: Setters,
): string | undefined {
  const old = parse(value, "verbatim");
  const kept = names.every((name) => setters.has(name))
    ? new Map<string, string>()
    : valuesIn(typeof old === "string" ? old : "", pattern);
  if (!kept) return undefined;
  const text = pattern.replaceAll(REFERENCE, (_, name: string) => setters.get(name) ?? kept.get(name) ?? "");
  // Quoted text stays text, while a plain value takes the type of its new content.
  const staysPlain = !isBlock && !/^["']/.test(value) && /^-?[\w.][\w./+-]*$/.test(text);
  return staysPlain ? text : JSON.stringify(text);
}

function parse(text: string, dialect: "kustomize" | "verbatim"): Value | undefined {
  return readYaml(fileSource("", text), dialect).documents[0]?.object;
}

/** Reads the setters' present values out of a field, for those that the package does not set. */
function valuesIn(text: string, pattern: string): Map<string, string> | undefined {
  const [first = "", ...parts] = pattern.split(REFERENCE);
  if (!text.startsWith(first)) return undefined;
  const values = new Map<string, string>();
  let rest = text.slice(first.length);
  // From the right, so that an earlier setter takes as much as it can, as in kpt.
  for (let index = parts.length - 2; index >= 0; index -= 2) {
    const [name = "", after = ""] = parts.slice(index);
    if (!rest.endsWith(after)) return undefined;
    rest = rest.slice(0, rest.length - after.length);
    const between = parts[index - 1];
    const found = between === undefined ? 0 : rest.lastIndexOf(between);
    if (found < 0) return undefined;
    const start = found + (between?.length ?? 0);
    values.set(name, rest.slice(start));
    rest = rest.slice(0, start);
  }
  return values;
}
