// Finds what a root's objects took from files that Git ignores. Kustomize does not say where a value came from,
// so that goes by the text as well as by the origin.
import { decodeBase64 } from "./encodings.ts";
import type { Sourced } from "./origin.ts";
import { isList, isMap, nodesOf, type Path } from "./value.ts";

export interface IgnoredContent {
  /** As positions spell them. */
  readonly files: ReadonlySet<string>;
  /** Their bytes, one after another. */
  readonly bytes: Buffer;
  readonly phrases: ReadonlySet<string>;
  /** The phrases of the root's other files. */
  readonly committed: ReadonlySet<string>;
}

/**
 * The keys and values of a text, be it YAML, JSON, HCL, a file of variables or a broken one of these. A sentence
 * stays in one piece, so that its words do not count.
 */
export function phrasesOf(text: string): string[] {
  return text
    .split(/(?:^|\s)#.*|:(?=\s)|(?<="):|^ *- |\$\{|[\n\r=,"'[\]{}()]/m)
    .map((phrase) => phrase.trim())
    .filter(Boolean);
}

/** The scalars that are marked already, are written in an ignored file, or hold some of one. */
export function ignoredPathsIn({ object, origin }: Sourced, content: IgnoredContent): Path[] {
  const paths: Path[] = [];
  for (const [path, value] of nodesOf(object, [])) {
    if (isList(value) || isMap(value)) continue;
    const { file, isSensitive } = origin(path);
    if (isSensitive || content.files.has(file) || isTaken(String(value), path, content)) paths.push(path);
  }
  return paths;
}

function isTaken(text: string, path: Path, { bytes, phrases, committed }: IgnoredContent): boolean {
  if (text === "" || path.length === 1) return false;
  if (path[0] === "data" && bytes.includes(`${path[1]}=${text}`)) return true;
  if (committed.has(text)) return false;
  const decoded = decodeBase64(text);
  if (bytes.includes(text) || (decoded && decoded.length > 3 && bytes.includes(decoded))) return true;
  // Variables and replacements put a value in the middle of another.
  const isOwn = (word: string): boolean => phrases.has(word) && !committed.has(word);
  return [...phrasesOf(text), ...text.split(/[\s/:@]+/), ...text.split(/[^\p{L}\p{N}]+/u)].some(isOwn);
}
