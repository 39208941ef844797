// A revision as a temporary folder, so that it is read by the same code as a working tree.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { inMebibytes, LIMITS } from "../core/limits.ts";
import {
  commitOf,
  gitObjectsOf,
  indexOf,
  otherRepository,
  trackOnly,
  treeOf,
  type GitEntry,
  type Repository,
  type TreeEntry,
} from "./git-history.ts";
import { isGitTop } from "./git.ts";

/** Git refuses to check these out too. They would lead out of the folder, or into its `.git`. */
const UNSAFE = /(^|[/\\])(\.{0,2}|\.git[. ]*|git~1)([/\\]|$)/i;

/**
 * Writes the files of a commit into an empty folder, and lists them with those of its submodules. A lacking file or
 * link holds its id instead, and a lacking folder is empty. Undefined when the top folder is lacking.
 */
export function checkOut(repository: Repository, commit: string, folder: string): GitEntry[] | undefined {
  const entries = treeOf(repository, commit);
  if (!entries) return undefined;
  refuseUnfit(entries, commit);
  const isFile = ({ kind }: GitEntry): boolean => kind === "file" || kind === "link";
  // Every folder is made before any link and nothing is overwritten, so no write can pass through a link.
  for (const path of new Set(entries.map((entry) => (isFile(entry) ? dirname(entry.path) : entry.path))))
    mkdirSync(join(folder, path), { recursive: true });
  const files = entries.filter(isFile);
  writeFiles(repository, files, folder);
  const all = entries.flatMap((entry) =>
    entry.kind === "submodule" ? checkOutSubmodule(repository, entry, folder) : entry,
  );
  trackOnly(
    { ...repository, folder },
    entries.filter((entry) => isFile(entry) || entry.kind === "submodule"),
  );
  return all;
}

function writeFiles(repository: Repository, files: readonly TreeEntry[], folder: string): void {
  function write({ path, kind }: GitEntry, content: Buffer | string): void {
    if (kind === "link") symlinkSync(content, join(folder, path));
    else writeFileSync(join(folder, path), content, { flag: "wx" });
  }
  for (const entry of files.filter(({ isLacking }) => isLacking)) write(entry, entry.id);
  for (const batch of batchesOf(
    files.filter(({ size, isLacking }) => !isLacking && size <= LIMITS.fileBytes),
  )) {
    const contents = gitObjectsOf(
      repository,
      batch.map(({ id }) => id),
    );
    for (const [index, entry] of batch.entries()) write(entry, contents[index] as Buffer);
  }
  // Only the size matters of a file that every reader refuses.
  for (const { path, size } of files.filter((entry) => entry.size > LIMITS.fileBytes)) {
    writeFileSync(join(folder, path), "", { flag: "wx" });
    truncateSync(join(folder, path), size);
  }
}

function refuseUnfit(entries: readonly TreeEntry[], commit: string): void {
  const unsafe = entries.find(({ path }) => UNSAFE.test(path));
  if (unsafe) throw new Error(`commit ${commit} holds the path ${unsafe.path}, which cannot be checked out`);
  const total = entries.reduce((sum, { size }) => sum + (size > LIMITS.fileBytes ? 0 : size), 0);
  if (total > LIMITS.revisionBytes) {
    const limit = inMebibytes(LIMITS.revisionBytes);
    throw new Error(`commit ${commit} is larger than the limit of ${limit}; compare two folders instead`);
  }
}

function batchesOf(entries: readonly TreeEntry[]): TreeEntry[][] {
  const batches: TreeEntry[][] = [];
  let room = -1;
  for (const entry of entries) {
    if (entry.size > room) {
      batches.push([]);
      room = LIMITS.fileBytes;
    }
    batches.at(-1)?.push(entry);
    room -= entry.size;
  }
  return batches;
}

/** One that is not checked out, or lacks the commit, stays an empty folder, as it does in a fresh clone. */
function checkOutSubmodule(repository: Repository, entry: GitEntry, folder: string): GitEntry[] {
  const [own, target] = [submoduleOf(repository, entry), join(folder, entry.path)];
  const isAtHand = own && readdirSync(target).length === 0 && commitOf(own, entry.id);
  const inner = isAtHand ? checkOut(own, entry.id, target) : undefined;
  return [{ ...entry, isLacking: !inner }, ...within(entry, inner ?? [])];
}

function submoduleOf({ folder, env, isBare }: Repository, { path }: GitEntry): Repository | undefined {
  return !isBare && isGitTop(join(folder, path)) ? otherRepository(join(folder, path), env) : undefined;
}

function within(submodule: GitEntry, entries: readonly GitEntry[]): GitEntry[] {
  return entries.map((entry) => ({ ...entry, path: `${submodule.path}/${entry.path}` }));
}

/**
 * What the files of a working tree do not tell: those that a sparse checkout leaves out, and the commits of
 * submodules. One of those is lacking unless it is checked out at that commit.
 */
export function beyondFiles(repository: Repository): GitEntry[] {
  return indexOf(repository).flatMap((entry) => {
    if (entry.kind !== "submodule")
      return entry.isLacking && !existsSync(join(repository.folder, entry.path)) ? entry : [];
    const own = submoduleOf(repository, entry);
    const commit = own && commitOf(own, "HEAD");
    return [{ ...entry, isLacking: commit !== entry.id }, ...within(entry, commit ? beyondFiles(own) : [])];
  });
}

const NEVER_LISTED = new Set([".git", "node_modules", ".terraform", ".terragrunt-cache"]);

/** The files at or below a path, each with its size or, for a link, its target. Links are not followed. */
export function listFiles(top: string, ignored: ReadonlySet<string>): Map<string, number | string> {
  const found = new Map<string, number | string>();
  function visit(path: string): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return;
    if (stats.isSymbolicLink()) found.set(path, readlinkSync(path));
    if (stats.isFile()) found.set(path, stats.size);
    const names = stats.isDirectory() ? readdirSync(path) : [];
    if (path !== top && names.includes(".git") && isLinkedWorktree(path)) return;
    for (const name of names)
      if (!NEVER_LISTED.has(name) && !ignored.has(join(path, name))) visit(join(path, name));
  }
  visit(top);
  return found;
}

/** One that `git worktree add` put inside another checkout is no part of that. */
function isLinkedWorktree(folder: string): boolean {
  const mark = join(folder, ".git");
  const gitFolder = lstatSync(mark).isFile() && /^gitdir: (.+)/.exec(readFileSync(mark, "utf8"))?.[1];
  return Boolean(gitFolder && existsSync(resolve(folder, gitFolder, "commondir")));
}
