// Keeps credentials from being committed.
import { existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { isGitTop, runGit } from "./git.ts";
import { makeOutputFolder, realLocation } from "./output-path.ts";
import type { Environment } from "./programs.ts";
import { createFile } from "./whole-file.ts";

/** The top of the Git checkout that holds a path, which need not exist. */
export function checkoutOf(path: string): string | undefined {
  for (let folder = realLocation(path); ; folder = dirname(folder)) {
    if (isGitTop(folder)) return folder;
    if (folder === dirname(folder)) return undefined;
  }
}

/** Whether `git add` would take any of these files of one folder. Throws if no `.gitignore` could stop that. */
export async function wouldBeAdded(
  folder: string,
  names: readonly string[],
  env: Environment,
): Promise<boolean> {
  const top = checkoutOf(folder);
  if (!top) return false;
  const paths = names.map((name) => join(realLocation(folder), name));
  const listed = await runGit(top, ["--literal-pathspecs", "ls-files", "-z", "--", ...paths], env);
  if (!listed?.succeeded)
    throw new Error(
      `Git cannot say whether ${folder} would be committed; check that \`git status\` works there, or name a folder outside the repository with --out`,
    );
  const [tracked] = listed.stdout.toString().split("\0");
  if (tracked)
    throw new Error(
      `Git tracks ${join(top, tracked)}, so no credential is written there; run \`git rm --cached\` on it, or choose another folder with --out`,
    );
  // It prints a line for each path that is ignored, and quotes a line break in a name.
  const ignored = await runGit(top, ["check-ignore", "--no-index", "--", ...paths], env);
  return ignored?.stdout.toString().split("\n").filter(Boolean).length !== paths.length;
}

/** Whether every file below a folder, if any, passes a test of its path from there, spelt with `/`. */
export function holdsOnly(top: string, isAllowed: (name: string) => boolean, folder = top): boolean {
  if (!existsSync(folder)) return true;
  if (!statSync(folder).isDirectory() || isGitTop(folder)) return false;
  return readdirSync(folder, { withFileTypes: true }).every((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory()
      ? holdsOnly(top, isAllowed, path)
      : isAllowed(relative(top, path).replaceAll(sep, "/"));
  });
}

/** Has Git ignore all of a folder. The deepest `.gitignore` wins, so none above can undo it. */
export function ignoreFolder(folder: string): void {
  makeOutputFolder(folder, 0o700);
  createFile(join(folder, ".gitignore"), "*\n");
}
