import { dump, FAILSAFE_SCHEMA, Type, type DumpOptions } from "js-yaml";
import { isList, isMap, type Value, type ValueMap } from "../value.ts";
import { BOOLEANS, NULLS, parseNumber, startsLikeNumber, WORD_BOOLEANS } from "./scalars.ts";

/** Dates, base-60 numbers and odd integers, which some YAML reader or other would retype. */
const NUMBER_LIKE =
  /^(\d{4}-\d\d?-\d\d?($|[Tt ])|[-+]?[\d_]+(:[\d_]+)+(\.[\d_]*)?$|[-+]?0[xXoObB][-+\w]+$|[-+]?[\d_]*\.?[\d_]+\.?([eE][-+]?\d+)?$)/;
const SPECIAL_WORDS = new Set([...NULLS, ...BOOLEANS.keys(), ...WORD_BOOLEANS.keys(), "<<", "="]);

function needsQuotes(text: string): boolean {
  if (!startsLikeNumber(text)) return text.length <= 5 && SPECIAL_WORDS.has(text);
  // Very long digit strings are quoted unseen, to keep the patterns cheap.
  return text.length > 400 || NUMBER_LIKE.test(text) || parseNumber(text) !== undefined;
}

/** Marks the strings that would be read back as something else. */
const lookalike = new Type("tag:yaml.org,2002:lookalike", { kind: "scalar", resolve: needsQuotes });

const OPTIONS: DumpOptions = {
  schema: FAILSAFE_SCHEMA.extend({ implicit: [lookalike] }),
  // Folding would break the templates that Open Cluster Management evaluates line by line.
  lineWidth: -1,
  noRefs: true,
  noCompatMode: true,
};

/** Most keys and values are such words, whose style needs no search. */
const WORD = /^[A-Za-z][\w./-]*$/;

/** YAML wants `?` before a longer key. */
const LONGEST_PLAIN_KEY = 1024;

const isWord = (text: string): boolean => WORD.test(text) && !needsQuotes(text);

/** `newline` is a line break with the indentation of a block scalar's lines. */
function spellText(text: string, newline: string): string {
  if (isWord(text)) return text;
  return dump(text, OPTIONS).slice(0, -1).replaceAll("\n  ", newline);
}

function spellKey(key: string): string {
  if (isWord(key)) return key;
  // Only in a map does the library know that this is a key, which must stay on one line.
  const pair = dump({ [key]: "x" }, OPTIONS);
  return pair.startsWith("? ") ? pair.slice("? ".length, -"\n: x\n".length) : pair.slice(0, -": x\n".length);
}

function spellOther(value: number | bigint | boolean | null): string {
  if (typeof value !== "number" || Number.isFinite(value)) return String(value);
  if (Number.isNaN(value)) return ".nan";
  return value > 0 ? ".inf" : "-.inf";
}

/**
 * Lays out maps and lists exactly as js-yaml does, and leaves the quoting to it. Its own `dump` examines
 * every word character by character, which takes a large generator run past its target in `bench/`.
 * `newline` is a line break with the indentation of the node; its first line is already begun.
 */
function writeNode(value: Value, newline: string): string {
  if (typeof value === "string") return spellText(value, newline);
  if (typeof value !== "object" || value === null) return spellOther(value);
  return isList(value) ? writeList(value, newline) : writeMap(value, newline);
}

function writeList(list: readonly Value[], newline: string): string {
  const inner = `${newline}  `;
  let text = "";
  for (const item of list) text += `${text && newline}- ${writeNode(item ?? null, inner)}`;
  return text || "[]";
}

function writeMap(map: ValueMap, newline: string): string {
  const inner = `${newline}  `;
  let text = "";
  for (const key of Object.keys(map).toSorted()) {
    const value = map[key];
    if (value === undefined) continue;
    const name = spellKey(key);
    const body = writeNode(value, inner);
    if (text !== "") text += newline;
    if (name.length > LONGEST_PLAIN_KEY) text += `? ${name}${newline}: ${body}`;
    else text += isBlock(value, body) ? `${name}:${inner}${body}` : `${name}: ${body}`;
  }
  return text || "{}";
}

function isBlock(value: Value, written: string): boolean {
  return isList(value) ? value.length > 0 : isMap(value) && written !== "{}";
}

/** One document, which kubectl and Kustomize both read back as the same value. */
export function writeYaml(value: Value): string {
  return `${writeNode(value, typeof value === "string" ? "\n  " : "\n")}\n`;
}

export function writeYamlDocuments(values: readonly Value[]): string {
  // Joining makes one string of a document's many pieces, which can then be freed before the next is begun.
  return values.map((value) => ["---", writeYaml(value)].join("\n")).join("");
}
