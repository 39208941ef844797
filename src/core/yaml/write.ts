import { dump, FAILSAFE_SCHEMA, Type, type DumpOptions } from "js-yaml";
import type { Value } from "../value.ts";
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

function spell(value: unknown): string {
  if (typeof value !== "number" || Number.isFinite(value)) return String(value);
  if (Number.isNaN(value)) return ".nan";
  return value > 0 ? ".inf" : "-.inf";
}

// One type does both jobs: it prints every scalar but strings, and marks the strings that look like one.
const nonString = new Type("tag:yaml.org,2002:non-string", {
  kind: "scalar",
  resolve: needsQuotes,
  predicate: (value: unknown) => value === null || !(typeof value === "string" || typeof value === "object"),
  represent: spell,
});

const WORD = /^[A-Za-z][\w./-]*$/;

// Most keys and values are such words. Printing them as they are skips the library's search of every
// character for a scalar style, which is half of its time.
const word = new Type("tag:yaml.org,2002:word", {
  kind: "scalar",
  resolve: () => false,
  predicate: (value: unknown) => typeof value === "string" && WORD.test(value) && !needsQuotes(value),
});

const OPTIONS: DumpOptions = {
  schema: FAILSAFE_SCHEMA.extend({ implicit: [word, nonString] }),
  // Folding would break the templates that Open Cluster Management evaluates line by line.
  lineWidth: -1,
  noRefs: true,
  noCompatMode: true,
  sortKeys: true,
};

/** One document, which kubectl and Kustomize both read back as the same value. */
export function writeYaml(value: Value): string {
  return dump(value, OPTIONS);
}

export function writeYamlDocuments(values: readonly Value[]): string {
  return values.map((value) => `---\n${writeYaml(value)}`).join("");
}
