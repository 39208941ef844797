// What the two arguments of `diff` stand for.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { findRepository } from "../../adapters/find-repository.ts";
import {
  ancestryOf,
  commitOf,
  gitMergeBase,
  isShallow,
  type Repository,
} from "../../adapters/git-history.ts";
import type { Environment } from "../../adapters/programs.ts";
import { provenMergeBase } from "./merge-base.ts";

export interface WantedRevisions {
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
  /** Where the commit is from. The working tree has it when it is compared with a commit. */
  readonly repository?: Repository;
  /** Set on a head that is an ancestor of the base. */
  readonly isRollback?: boolean;
}

const DEEPEN =
  "this clone is shallow: run `git fetch --unshallow`, or set fetch-depth: 0 (GitHub) or GIT_DEPTH: 0 (GitLab)";

export function versionsOf(
  wanted: WantedRevisions,
  cwd: string,
  env: Environment,
): { base: Version; head: Version } {
  let found: Repository | undefined;
  const find = (): Repository | undefined => (found ??= findRepository(cwd, env, wanted.head === undefined));
  const base = versionOf(wanted.base, cwd, find);
  const head = wanted.head === undefined ? workingTreeFor(base) : versionOf(wanted.head, cwd, find);
  const { commit, repository } = base;
  if (!commit || !repository || head.folder || wanted.mergeBase === false) return { base, head };
  const tip = head.commit ?? commitOf(repository, "HEAD");
  const fork = mergeBaseOf(repository, [commit, tip], `${base.name} and ${wanted.head ?? "HEAD"}`);
  // Their merge base is the head itself, which would be compared with itself.
  if (fork === head.commit && fork !== commit) return { base, head: { ...head, isRollback: true } };
  return { base: { ...base, commit: fork }, head };
}

function workingTreeFor({ name, repository }: Version): Version {
  if (!repository?.isBare) return { name: "working tree", repository };
  throw new Error(`a bare repository has no working tree to compare ${name} with; name a second revision`);
}

function mergeBaseOf(
  repository: Repository,
  [one, other]: readonly [string, string | undefined],
  names: string,
): string {
  if (other && isShallow(repository)) {
    const parents = ancestryOf(repository, [one, other]);
    const proven = provenMergeBase(parents, one, other);
    if (proven && parents.has(proven)) return proven;
    throw new Error(`the history at hand does not prove where ${names} parted; ${DEEPEN}`);
  }
  const commit = other && gitMergeBase(repository, one, other);
  if (commit) return commit;
  throw new Error(`${names} have no commit in common; add --no-merge-base to compare them as they are`);
}

function versionOf(name: string, cwd: string, find: () => Repository | undefined): Version {
  const folder = resolve(cwd, name);
  const isFolder = name !== "" && statSync(folder, { throwIfNoEntry: false })?.isDirectory() === true;
  // No name of a revision starts or ends like this, so Git need not even be installed.
  const repository = isFolder && /^[./]|\/$/.test(name) ? undefined : find();
  const commit = repository && commitOf(repository, name);
  if (!commit) {
    if (isFolder) return { name, folder };
    throw new Error(
      repository
        ? `${name} is neither a folder nor a revision; ${adviceFor(name, repository)}`
        : `${name} is no folder, and outside a Git repository it can be no revision`,
    );
  }
  if (isFolder && !repository.isBare)
    throw new Error(`${name} is both a folder and a revision; write ./${name} or ${name}~0`);
  return { name, commit, repository };
}

function adviceFor(name: string, repository: Repository): string {
  if (/\w\.\.\.?\w/.test(name)) return "write the two ends of a range as two arguments";
  if (/^0{40,}$/.test(name))
    return "a hook is given zeros for a branch that is new or deleted: name another branch";
  if (!repository.isBare && !commitOf(repository, "HEAD")) return "the current branch has no commit yet";
  const fetching = "check the spelling, or fetch it first";
  return isShallow(repository) ? `${fetching}; ${DEEPEN}` : fetching;
}
