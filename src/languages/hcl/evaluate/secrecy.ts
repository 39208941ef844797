import { oncePer } from "../../../core/memo.ts";
import type { TextSource } from "../../../core/text-source.ts";
import type { Expression } from "../syntax/ast.ts";
import { toData } from "../values/data.ts";
import { isMapping, isSequence, markedIf, type HclValue } from "../values/value.ts";

const fileOf = oncePer((source: TextSource): string => source.positionAt(0).file);

/** Sees the value of each expression, and notes the sensitive ones, since text that they go into may be parsed. */
export class SecretWatch {
  /** Files whose content counts as sensitive, as positions spell them. `nonsensitive()` has no say over those. */
  readonly secretFiles: ReadonlySet<string>;
  readonly sensitive = new Set<string>();
  /** What `nonsensitive()` gave. */
  readonly released = new Set<string>();
  readonly #seen = new WeakSet<object>();

  constructor(secretFiles: ReadonlySet<string> = new Set()) {
    this.secretFiles = secretFiles;
  }

  see(node: Expression, given: HclValue): HclValue {
    const isRelease = node.kind === "call" && node.name.endsWith("nonsensitive");
    const isSecret = this.secretFiles.size > 0 && (isRelease || this.secretFiles.has(fileOf(node.source)));
    const value = markedIf(isSecret, given);
    if (value.sensitive) {
      // Marking copies a collection, but not its parts.
      const parts = isSequence(value) ? value.items : isMapping(value) ? value.entries : value;
      if (!this.#seen.has(parts)) noteWords(value, this.sensitive);
      this.#seen.add(parts);
    } else if (isRelease) noteWords(value, this.released);
    return value;
  }
}

function noteWords(value: HclValue, words: Set<string>): void {
  if (isSequence(value)) for (const item of value.items) noteWords(item, words);
  else if (isMapping(value)) for (const [key, item] of value.entries) noteWords(item, words.add(key));
  else if (value.kind === "string" || value.kind === "number") words.add(String(toData(value) as string));
}
