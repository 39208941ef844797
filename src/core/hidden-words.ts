// A secret that names something, such as a subject, can turn up in any sentence of any report. So the analyses
// work on real values, the sources note here which of those are secret, and a result loses them as it leaves.
import { toBase64 } from "./encodings.ts";

/** From this length a word is hidden inside others too. Hiding a shorter one there would spell it out. */
const DISTINCTIVE = 8;
/** How much of a word a message that cuts it short, with `…`, is taken to keep. */
const LEAST_KEPT = 20;

/** The fields of results that say where and what a finding is. They quote no source. */
const OWN_FIELDS = new Set("file files otherFiles unreadFiles roots rule clusters fingerprint".split(" "));
/** The fields of results that hold a source's data, of which the keys may be secret too. */
const DATA_FIELDS = new Set(["before", "after"]);

/** The first half of an IPv4 address, or the first two groups of an IPv6 one, then the rest with any length. */
const ADDRESS =
  /(?<![\w.:])(?:(\d+\.\d+\.)\d+\.\d+|([\da-f]{1,4}:[\da-f]{1,4}:)[\da-f]*:[\da-f:]*)(?:\/\d+)?/g;

interface Index {
  /** By their first two characters, longest first. */
  readonly words: ReadonlyMap<string, readonly string[]>;
  readonly networks: ReadonlySet<string | undefined>;
}

/** The secret words of one run. Each is shown as `(hidden N)`, so that two of them stay two. */
export class HiddenWords {
  readonly #sensitive = new Set<string>();
  readonly #ignored = new Set<string>();
  readonly #open = new Set<string>();
  readonly #committed = new Set<string>();
  readonly #numbers = new Map<string, number>();
  #index: Index | undefined;

  get isEmpty(): boolean {
    return this.#sensitive.size + this.#ignored.size === 0;
  }

  /** Words that a source calls sensitive, wherever it keeps them. */
  addSensitive(words: Iterable<string>): void {
    this.#add(this.#sensitive, words);
  }

  /** Words that come from files that Git ignores. */
  addIgnored(words: Iterable<string>): void {
    this.#add(this.#ignored, words);
  }

  /** Words of files that Git does not ignore. That an ignored file has them too makes them no secret. */
  addCommitted(words: Iterable<string>): void {
    this.#add(this.#committed, words);
  }

  /** Words that everyone knows, and that a report cannot do without. */
  addOpen(words: Iterable<string>): void {
    this.#add(this.#open, words);
  }

  #add(set: Set<string>, words: Iterable<string>): void {
    for (const word of words) set.add(word);
    this.#index = undefined;
  }

  /** A copy of a result without the secret words. With none, it is the result itself. */
  conceal<T>(result: T): T {
    if (this.isEmpty) return result;
    // A large result shares its parts, and so does the copy.
    const copies = new Map<unknown, unknown>();
    const visit = (value: unknown, isData: boolean): unknown => {
      if (!copies.has(value)) copies.set(value, copy(value, isData));
      return copies.get(value);
    };
    const copy = (value: unknown, isData: boolean): unknown => {
      if (typeof value === "string") return this.#text(value);
      if (Array.isArray(value)) return value.map((item) => visit(item, isData));
      if (typeof value !== "object" || value === null) return value;
      const entries = Object.entries(value).map(([key, item]) => {
        if (isData) return [this.#text(key), visit(item, true)];
        const isOwn = OWN_FIELDS.has(key) && [item].flat().every((each) => typeof each === "string");
        return [key, isOwn ? item : visit(item, DATA_FIELDS.has(key))];
      });
      return Object.fromEntries(entries);
    };
    return visit(result, false) as T;
  }

  #text(text: string): string {
    const { words, networks } = (this.#index ??= this.#indexed());
    let [result, copied] = ["", 0];
    for (let at = 0; at < text.length; at++) {
      const candidates = [
        ...(words.get(text.slice(at, at + 2)) ?? []),
        ...(words.get(text.charAt(at)) ?? []),
      ];
      const length = candidates.reduce((found, word) => found || matchedLength(word, text, at), 0);
      if (length === 0) continue;
      const word = text.slice(at, at + length);
      result += text.slice(copied, at) + (this.#open.has(word) ? word : this.#label(word));
      copied = at + length;
      at = copied - 1;
    }
    result += text.slice(copied);
    // Ranges are merged and cut, and an example picks one address, so what is near a secret one is hidden too.
    return networks.size === 0
      ? result
      : result.replace(ADDRESS, (address, v4?: string, v6?: string) =>
          networks.has(v4 ?? v6) && !this.#isKnown(address) ? this.#label(address) : address,
        );
  }

  #isKnown(word: string): boolean {
    return this.#open.has(word) || (this.#committed.has(word) && !this.#sensitive.has(word));
  }

  #label(word: string): string {
    if (!this.#numbers.has(word)) this.#numbers.set(word, this.#numbers.size + 1);
    return `(hidden ${this.#numbers.get(word)})`;
  }

  #indexed(): Index {
    const isSecret = (word: string): boolean => /[\p{L}\p{N}]/u.test(word) && !this.#isKnown(word);
    const secrets = [...this.#sensitive, ...this.#ignored].filter(isSecret);
    const spellings = new Set(secrets.flatMap(spellingsOf).filter(isSecret));
    // An open word such as `cluster-admin` stays whole, though a part of it is some secret.
    const compounds = [...this.#open].filter((word) => /\W/.test(word));
    const words = new Map<string, string[]>();
    for (const word of [...spellings, ...compounds].toSorted((a, b) => b.length - a.length)) {
      const start = word.slice(0, 2);
      if (!words.get(start)?.push(word)) words.set(start, [word]);
    }
    const addresses = secrets.flatMap((word) => [...word.matchAll(ADDRESS)].filter(([all]) => all === word));
    return { words, networks: new Set(addresses.map(([, v4, v6]) => v4 ?? v6)) };
  }
}

/** Messages trim and quote a value, and spell the user `system:serviceaccount:A:B` as `ServiceAccount/A/B`. */
function spellingsOf(word: string): string[] {
  const parts = /^system:serviceaccounts?:(.+)/.exec(word)?.[1]?.split(":") ?? [];
  const encoded = word.length >= DISTINCTIVE && word.length < 1000 ? [toBase64(word)] : [];
  return [word, word.trim(), JSON.stringify(word).slice(1, -1), ...parts, ...encoded];
}

/** How much of the text, from `at`, is this word. */
function matchedLength(word: string, text: string, at: number): number {
  if (!text.startsWith(word, at)) return cutLength(word, text, at);
  const [before, after] = [
    text.slice(Math.max(0, at - 20), at),
    text.slice(at + word.length, at + word.length + 200),
  ];
  // A finding is of no use without its file.
  if (/^[\w./-]*\.(?:ya?ml|json|tf|tofu|tfvars):\d/.test(after)) return 0;
  if (word.length >= DISTINCTIVE) return word.length;
  if (/[\p{L}\p{N}]$/u.test(before) || /^[\p{L}\p{N}]/u.test(after)) return 0;
  // `a` and `12` are also how sentences are made, so they count only where a name stands.
  const isSlight = /^(?:.{1,2}|\d{3})$/.test(word);
  return !isSlight || text === word || /(?:[a-z]\/|"|(?:User|Group) )$/.test(before) ? word.length : 0;
}

function cutLength(word: string, text: string, at: number): number {
  if (word.length <= LEAST_KEPT || !text.startsWith(word.slice(0, LEAST_KEPT), at)) return 0;
  const end = text.indexOf("…", at);
  return end > at && word.startsWith(text.slice(at, end)) ? end - at : 0;
}
