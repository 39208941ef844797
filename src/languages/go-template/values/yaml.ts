// Writes YAML exactly as Go's yaml.v3 does. Templates are run over that text, so the choice of quotes,
// the order of keys and each space of indentation decide what they render.
import { isList, isMap, type Path, type Value, type ValueMap } from "../../../core/value.ts";
import { NOT_PLAIN, yamlEscape } from "../../../core/yaml/escapes.ts";
import { looksTyped } from "../../../core/yaml/scalars.ts";

/** From `offset` on, the text stands for the field at `path`: for a string, from its character `inString`. */
interface Mark {
  readonly offset: number;
  readonly path: Path;
  readonly inString?: number;
}

interface Dump {
  text: string;
  readonly marks: Mark[];
  readonly spellNumber: (value: number) => string;
}

export function dumpYaml(value: Value, spellNumber: Dump["spellNumber"] = String): Dump {
  const dump: Dump = { text: "", marks: [], spellNumber };
  writeNode(dump, value, [], "");
  return dump;
}

function isBlock(value: Value): boolean {
  return isList(value) ? value.length > 0 : isMap(value) && Object.keys(value).length > 0;
}

/** Starts where the text ends, and finishes its last line. `indent` is that of a collection's entries. */
function writeNode(dump: Dump, value: Value, path: Path, indent: string): void {
  dump.marks.push({ offset: dump.text.length, path });
  if (typeof value === "string") writeString(dump, value, path, indent || "  ");
  else if (typeof value === "number") dump.text += `${dump.spellNumber(value)}\n`;
  else if (typeof value !== "object" || value === null) dump.text += `${value}\n`;
  else if (!isBlock(value)) dump.text += isList(value) ? "[]\n" : "{}\n";
  else if (isList(value)) {
    for (const [i, item] of value.entries()) {
      dump.text += `${i > 0 ? indent : ""}- `;
      writeNode(dump, item, [...path, i], `${indent}  `);
    }
  } else writeMap(dump, value, path, indent);
}

const LONGEST_SIMPLE_KEY = 128;

function writeMap(dump: Dump, map: ValueMap, path: Path, indent: string): void {
  for (const [i, key] of Object.keys(map).toSorted(naturally).entries()) {
    const [value, inner] = [map[key] ?? null, `${indent}  `];
    dump.text += i > 0 ? indent : "";
    dump.marks.push({ offset: dump.text.length, path: [...path, key] });
    if (Buffer.byteLength(key) > LONGEST_SIMPLE_KEY || key.includes("\n"))
      dump.text += `? ${inlineString(key)}\n${indent}: `;
    else dump.text += `${inlineString(key)}:${isBlock(value) ? `\n${inner}` : " "}`;
    writeNode(dump, value, [...path, key], inner);
  }
}

const SPECIAL = /[^\t\n -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;

function writeString(dump: Dump, text: string, path: Path, indent: string): void {
  if (!text.includes("\n") || SPECIAL.test(text) || / (\n|$)/.test(text)) {
    writeInline(dump, text, path);
    return;
  }
  const keep = text === "\n" || text.endsWith("\n\n") ? "+" : "";
  dump.text += `|${/^[ \n]/.test(text) ? "2" : ""}${text.endsWith("\n") ? keep : "-"}\n`;
  let inString = 0;
  for (const line of text.replace(/\n$/, "").split("\n")) {
    dump.text += line && indent;
    dump.marks.push({ offset: dump.text.length, path, inString });
    dump.text += `${line}\n`;
    inString += line.length + 1;
  }
}

function writeInline(dump: Dump, text: string, path: Path): void {
  const written = inlineString(text);
  let [offset, inString] = [dump.text.length + Number(written !== text), 0];
  for (const line of text.split("\n")) {
    dump.marks.push({ offset, path, inString });
    offset += escapeText(`${line}\n`).length;
    inString += line.length + 1;
  }
  dump.text += `${written}\n`;
}

function inlineString(text: string): string {
  const isTyped = text.length <= 400 && looksTyped(text);
  if (isTyped || SPECIAL.test(text) || /[\t\n]/.test(text)) return `"${escapeText(text)}"`;
  return NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text;
}

const NEEDS_ESCAPE = new RegExp(`${SPECIAL.source}|["\\\\\\t\\n]`, "gu");

function escapeText(text: string): string {
  return text.replace(NEEDS_ESCAPE, yamlEscape);
}

/** Runs of digits compare as numbers. Letters come after other characters, except right after a digit. */
function naturally(a: string, b: string): number {
  let i = 0;
  while (i < a.length && a[i] === b[i]) i++;
  const [x, y] = [a[i], b[i]];
  if (x === undefined || y === undefined) return a.length - b.length;
  const letters = Number(/\p{L}/u.test(x)) - Number(/\p{L}/u.test(y));
  const byCode = x < y ? -1 : 1;
  if (letters !== 0) return /\d/.test(a.charAt(i - 1)) ? -letters : letters;
  const [m, n] = [digitsAt(a, i), digitsAt(b, i)];
  let start = i;
  while (a[start - 1] === "0") start--;
  const lead = /\d/.test(a.charAt(start - 1)) ? "1" : "0";
  return Number(lead + m) - Number(lead + n) || m.length - n.length || byCode;
}

function digitsAt(text: string, from: number): string {
  return /^\d*/.exec(text.slice(from))?.[0] ?? "";
}
