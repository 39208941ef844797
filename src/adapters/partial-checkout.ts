import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { runGit } from "./git.ts";
import type { Environment } from "./programs.ts";

const SPARSE_PATTERNS = ".git/info/sparse-checkout";

/** The absolute paths of the files that a sparse checkout leaves out. If Git cannot tell which, the top itself. */
export async function sparsePaths(top: string, env: Environment): Promise<string[]> {
  const hasPatterns = existsSync(join(top, SPARSE_PATTERNS));
  // Spares an ordinary clone the start of a program. In a linked worktree, only Git knows where to look.
  if (!hasPatterns && !statSync(join(top, ".git"), { throwIfNoEntry: false })?.isFile()) return [];
  const outcome = await runGit(top, ["ls-files", "-z", "-t"], env);
  if (!outcome?.succeeded) return hasPatterns ? [top] : [];
  const lines = outcome.stdout.toString().split("\0");
  return lines
    .flatMap((line) => (line.startsWith("S ") ? resolve(top, line.slice(2)) : []))
    .filter((path) => !existsSync(path));
}
