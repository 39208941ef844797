import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Environment } from "./programs.ts";

export interface Absent {
  /** Files that a sparse checkout leaves out. */
  readonly sparse: readonly string[];
  /** The folders of submodules that are not checked out. */
  readonly submodules: readonly string[];
  /** The checkout may be sparse, and Git could not say what it lacks. */
  readonly isUnsure?: boolean;
}

const SPARSE_PATTERNS = ".git/info/sparse-checkout";
const SUBMODULE_MODE = "160000";

/** What the repository holds and its working tree lacks, though nobody deleted it. Paths are absolute. */
export async function absentPaths(top: string, env: Environment): Promise<Absent> {
  if (!mayBePartial(top)) return { sparse: [], submodules: [] };
  const { runGit } = await import("./git.ts");
  const outcome = await runGit(top, ["ls-files", "-z", "-t", "--stage"], env);
  const entries = (outcome?.stdout.toString() ?? "").split("\0").flatMap((line) => {
    const [, tag, mode, name] = /^(\S) (\d+) [^\t]*\t(.+)/s.exec(line) ?? [];
    return name === undefined ? [] : [{ tag, isModule: mode === SUBMODULE_MODE, path: resolve(top, name) }];
  });
  const isEmpty = (path: string): boolean => !isFolder(path) || readdirSync(path).length === 0;
  return {
    isUnsure: !outcome?.succeeded && existsSync(join(top, SPARSE_PATTERNS)),
    sparse: entries.filter(({ tag, path }) => tag === "S" && !existsSync(path)).map(({ path }) => path),
    submodules: entries.filter(({ isModule, path }) => isModule && isEmpty(path)).map(({ path }) => path),
  };
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

/** Spares an ordinary clone the start of a program. In a linked worktree, only Git knows where to look. */
function mayBePartial(top: string): boolean {
  const own = join(top, ".git");
  if (!isFolder(own)) return existsSync(own);
  return existsSync(join(top, SPARSE_PATTERNS)) || existsSync(join(top, ".gitmodules"));
}
