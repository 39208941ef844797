// What the two arguments of `diff` stand for.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { repositoryOf } from "../../adapters/files.ts";
import { commitOf, isShallow, mergeBaseOf, type Repository } from "../../adapters/git-history.ts";
import { isGitTop } from "../../adapters/git.ts";
import type { Environment } from "../../adapters/programs.ts";

export interface Wanted {
  readonly base: string;
  /** The default is the working tree. */
  readonly head?: string;
  /** False compares with `base` itself, and not with the commit at which `head` left it. */
  readonly mergeBase?: boolean;
}

/** A commit, a folder or, with neither, the working tree. */
export interface Version {
  readonly name: string;
  readonly commit?: string;
  readonly folder?: string;
}

const DEEPEN =
  "this clone is shallow: run `git fetch --unshallow`, or set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)";

export function versionsOf(wanted: Wanted, cwd: string, env: Environment): { base: Version; head: Version } {
  const repository = { folder: repositoryOf(cwd, cwd), env };
  const base = versionOf(wanted.base, cwd, repository);
  const head = wanted.head === undefined ? { name: "working tree" } : versionOf(wanted.head, cwd, repository);
  if (!base.commit || head.folder || wanted.mergeBase === false) return { base, head };
  const tip = head.commit ?? commitOf(repository, "HEAD");
  const commit = tip && mergeBaseOf(repository, base.commit, tip);
  if (commit) return { base: { ...base, commit }, head };
  const advice = isShallow(repository) ? DEEPEN : "add --no-merge-base to compare them as they are";
  throw new Error(`${base.name} and ${wanted.head ?? "HEAD"} have no commit in common; ${advice}`);
}

function versionOf(name: string, cwd: string, repository: Repository): Version {
  const folder = resolve(cwd, name);
  const isFolder = name !== "" && statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true;
  // No name of a revision starts or ends like this, so Git need not even be installed.
  if (isFolder && (/^[./]|\/$/.test(name) || !isGitTop(repository.folder))) return { name, folder };
  if (!isGitTop(repository.folder))
    throw new Error(`${name} is no folder, and outside a Git repository it can be no revision`);
  const commit = commitOf(repository, name);
  if (commit && isFolder)
    throw new Error(`${name} is both a folder and a revision; write ./${name} or ${name}~0`);
  if (commit) return { name, commit };
  if (isFolder) return { name, folder };
  throw new Error(`${name} is neither a folder nor a revision; ${adviceFor(name, repository)}`);
}

function adviceFor(name: string, repository: Repository): string {
  if (/\w\.\.\.?\w/.test(name)) return "write the two ends of a range as two arguments";
  if (!commitOf(repository, "HEAD")) return "the current branch has no commit yet";
  const fetching = "check the spelling, or fetch it first";
  return isShallow(repository) ? `${fetching}; ${DEEPEN}` : fetching;
}
