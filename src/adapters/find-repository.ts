// Which repository a revision is looked up in.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { repositoryOf } from "./files.ts";
import { indexOf, isBare, type Repository } from "./git-history.ts";
import { isGitTop } from "./git.ts";
import type { Environment } from "./programs.ts";

/**
 * The repository around the working directory, or the one that `GIT_DIR` names. Git sets that for hooks, which may
 * have changed folder since, so a checkout gives way only to a bare repository, and not when its files are wanted.
 */
export function findRepository(cwd: string, env: Environment, wantsFiles: boolean): Repository | undefined {
  const around = repositoryAround(cwd, env);
  const folder = env.GIT_DIR ? resolve(cwd, env.GIT_DIR) : undefined;
  if (folder && isGitFolder(folder)) {
    const named = { folder, env, isBare: true, ownEnv: { GIT_DIR: folder } };
    if (!around || around.isBare || (!wantsFiles && isBare(named))) return named;
  }
  // Git is always asked, so that a repository which it refuses is reported in its words.
  return around && { ...around, isBare: isBare(around) || around.isBare };
}

function repositoryAround(cwd: string, env: Environment): Repository | undefined {
  const top = repositoryOf(cwd, cwd);
  const checkout = isGitTop(top) ? { folder: top, env } : undefined;
  for (
    let folder = cwd;
    folder !== checkout?.folder && folder !== dirname(folder);
    folder = dirname(folder)
  ) {
    // Committed files could pose as a repository, and so choose what they are compared with.
    if (isGitFolder(folder) && !(checkout && tracks(checkout, join(folder, "HEAD"))))
      return { folder, env, isBare: true };
  }
  return checkout;
}

function tracks(checkout: Repository, file: string): boolean {
  return indexOf(checkout).some(({ path }) => join(checkout.folder, path) === file);
}

function isGitFolder(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => existsSync(join(folder, name)));
}
