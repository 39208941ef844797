import { lstatSync, mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { isGitTop } from "./git.ts";

/**
 * Throws if a path inside a Git checkout passes through a symbolic link there. A pull request can commit
 * one under the name of CI's report, and would then choose which file is overwritten.
 */
export function refuseLinkedOutput(path: string): void {
  let link: string | undefined;
  for (let part = resolve(path); part !== dirname(part); part = dirname(part)) {
    if (isLink(part)) link = part;
    if (link && isGitTop(dirname(part)))
      throw new Error(
        `${link} is a symbolic link in a repository, so nothing is written there; name the real path`,
      );
  }
}

/** Creates a folder that the user named for output, with its parents. */
export function makeOutputFolder(path: string, mode?: number): void {
  refuseLinkedOutput(path);
  try {
    mkdirSync(path, { recursive: true, mode });
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const why = code === "EEXIST" || code === "ENOTDIR" ? "a file is in the way" : code;
    throw new Error(`the folder ${path} cannot be created (${why})`, { cause });
  }
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    // Whatever is wrong with the path, writing to it will say so.
    return false;
  }
}
