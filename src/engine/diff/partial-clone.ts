// What a partial clone lacks of a revision stops `diff` only if an answer depends on it.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { GitEntry } from "../../adapters/git-history.ts";
import type { Files } from "../../core/files.ts";
import { isInside } from "../../core/paths.ts";

export function lackingError(what: string, revision: string): Error {
  return new Error(
    `this clone lacks ${what} of ${revision}, and diff fetches nothing: clone without --filter, or run \`git fetch --refetch --no-filter\``,
  );
}

/** Remembers the first lacking thing that an answer depended on. Readers would take an error for a mistake in a source. */
export class Lacking {
  readonly #revision: string;
  readonly #files: ReadonlyMap<string, GitEntry>;
  /** Folders and links, which could hold or lead to anything. */
  readonly #ways: readonly (readonly [string, GitEntry])[];
  #needed: GitEntry | undefined;

  constructor(entries: ReadonlyMap<string, GitEntry>, revision: string) {
    const lacking = [...entries].filter(([, { kind, isLacking }]) => isLacking && kind !== "submodule");
    const ways = lacking.filter(([, { kind }]) => kind !== "file");
    // A link that seems to lead nowhere may lead into one of those.
    const dangling = ways.length > 0 ? [...entries].filter(([path]) => !existsSync(path)) : [];
    this.#revision = revision;
    this.#files = new Map(lacking);
    this.#ways = [...ways, ...dangling];
  }

  /** Sources are looked for everywhere below this path. */
  search(path: string): void {
    const real = realOf(path);
    this.#needed ??= this.#ways.find(([way]) => isInside(way, real) || isInside(real, way))?.[1];
  }

  watch(files: Files, matters: (path: string) => boolean = () => true): Files {
    if (this.#files.size === 0) return files;
    const noting =
      <T>(ask: (path: string) => T, isRead = false) =>
      (path: string): T => {
        if (matters(path) && (isRead || this.#ways.length > 0)) this.#note(realOf(path), isRead);
        return ask(path);
      };
    return {
      ...files,
      kind: noting((path) => files.kind(path)),
      realPath: noting((path) => files.realPath(path)),
      list: noting((path) => files.list(path)),
      read: noting((path) => files.read(path), true),
      readBytes: noting((path) => files.readBytes(path), true),
    };
  }

  refuseNeeded(): void {
    if (this.#needed) throw lackingError(this.#needed.path, this.#revision);
  }

  #note(real: string, isRead: boolean): void {
    this.#needed ??= this.#ways.find(([way]) => isInside(way, real))?.[1];
    if (isRead) this.#needed ??= this.#files.get(real);
  }
}

/** With the links resolved in the part of it that exists. */
export function realOf(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(realOf(dirname(path)), basename(path));
}
