import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { isInside } from "../core/paths.ts";
import { ignoredPathsNow, isGitTop } from "./git.ts";
import type { Environment } from "./programs.ts";

/** Which files Git ignores, for one run. Git is asked once for each repository, a submodule being one too. */
export class IgnoredFiles {
  readonly #env: Environment;
  readonly #copies: ReadonlySet<string>;
  readonly #listings = new Map<string, ReadonlySet<string>>();
  readonly #named: readonly string[];

  /** `asked` are the user's own paths, and `copies` are ignored files outside their repository. All are absolute. */
  constructor(env: Environment, asked: readonly string[], copies: ReadonlySet<string> = new Set()) {
    this.#env = env;
    this.#copies = copies;
    this.#named = asked.filter((path) => this.has(path)).map(realOrSame);
  }

  /** Links are not followed. */
  has(path: string): boolean {
    if (this.#copies.has(path)) return true;
    const listing = this.#listingAt(dirname(path));
    if (listing.size === 0) return false;
    // Where the disk takes any letter case, so can a source.
    for (let own = path.toLowerCase(); own !== dirname(own); own = dirname(own))
      if (listing.has(own)) return true;
    return false;
  }

  /** Whether the user named this ignored file, or an ignored folder around it, and so wants it reported on. */
  isNamed(path: string): boolean {
    return this.#named.some((named) => isInside(named, path));
  }

  #listingAt(folder: string): ReadonlySet<string> {
    let listing = this.#listings.get(folder);
    if (listing) return listing;
    if (isGitTop(folder))
      listing = new Set(ignoredPathsNow(folder, this.#env).map((path) => path.toLowerCase()));
    else listing = folder === dirname(folder) ? new Set() : this.#listingAt(dirname(folder));
    this.#listings.set(folder, listing);
    return listing;
  }
}

function realOrSame(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
