// A revision as a temporary folder, so that it is read by the same code as a working tree.
import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { inMebibytes, LIMITS } from "../core/limits.ts";
import { blobContents, commitOf, trackOnly, treeOf, type Repository, type TreeEntry } from "./git-history.ts";
import { isGitTop } from "./git.ts";

/** Git refuses to check these out too. They would lead out of the folder, or into its `.git`. */
const UNSAFE = /(^|[/\\])(\.{0,2}|\.git[. ]*|git~1)([/\\]|$)/i;

/** Writes the files of a commit into an empty folder. `repository.folder` is the repository's top. */
export function checkOut(repository: Repository, commit: string, folder: string): void {
  const entries = treeOf(repository, commit);
  refuseUnfit(entries, commit);
  const submodules = entries.filter(({ kind }) => kind === "submodule");
  const files = entries.filter(({ kind }) => kind !== "submodule");
  // Every folder is made before any link and nothing is overwritten, so no write can pass through a link.
  const folders = [...files.map(({ path }) => dirname(path)), ...submodules.map(({ path }) => path)];
  for (const path of new Set(folders)) mkdirSync(join(folder, path), { recursive: true });
  for (const batch of batchesOf(files.filter(({ size }) => size <= LIMITS.fileBytes))) {
    const contents = blobContents(repository, batch);
    for (const [index, { path, kind }] of batch.entries()) {
      const content = contents[index] as Buffer;
      if (kind === "link") symlinkSync(content, join(folder, path));
      else writeFileSync(join(folder, path), content, { flag: "wx" });
    }
  }
  // Only the size matters of a file that every reader refuses.
  for (const { path, size } of files.filter((entry) => entry.size > LIMITS.fileBytes)) {
    writeFileSync(join(folder, path), "", { flag: "wx" });
    truncateSync(join(folder, path), size);
  }
  for (const submodule of submodules) checkOutSubmodule(repository, submodule, folder);
  trackOnly(
    { ...repository, folder },
    files.map(({ path }) => path),
  );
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
function checkOutSubmodule(repository: Repository, { path, id }: TreeEntry, folder: string): void {
  const own = { ...repository, folder: join(repository.folder, path) };
  const target = join(folder, path);
  if (isGitTop(own.folder) && readdirSync(target).length === 0 && commitOf(own, id))
    checkOut(own, id, target);
}

const NEVER_LISTED = new Set([".git", "node_modules", ".terraform", ".terragrunt-cache"]);

/** The files at or below a path, each with its size or, for a link, its target. Links are not followed. */
export function listFiles(top: string, ignored: ReadonlySet<string>): Map<string, number | string> {
  const found = new Map<string, number | string>();
  function visit(path: string): void {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) found.set(path, readlinkSync(path));
    if (stats?.isFile()) found.set(path, stats.size);
    for (const name of stats?.isDirectory() ? readdirSync(path) : [])
      if (!NEVER_LISTED.has(name) && !ignored.has(join(path, name))) visit(join(path, name));
  }
  visit(top);
  return found;
}
