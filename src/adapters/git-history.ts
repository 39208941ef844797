// Reads commits and their files, without touching the working tree.
import { spawnSync } from "node:child_process";
import { inertEnvironment, inertly } from "./git.ts";
import { findProgram, type Environment, type Outcome } from "./programs.ts";

/** A folder inside a repository, and the environment in which to run Git there. */
export interface Repository {
  readonly folder: string;
  readonly env: Environment;
}

export interface TreeEntry {
  /** From the repository's top, with `/`. */
  readonly path: string;
  readonly kind: "file" | "link" | "submodule";
  readonly id: string;
  readonly size: number;
}

/** Runs Git with standard input. Names that come from a user go there, where none can be an option. */
function askGit({ folder, env }: Repository, args: readonly string[], input = ""): Outcome {
  const git = findProgram("git", env);
  if (!git) throw new Error("reading a revision needs git on PATH; install it, or compare two folders");
  const options = { cwd: folder, env: inertEnvironment(env), input, maxBuffer: Infinity };
  const { status, stdout, stderr, error } = spawnSync(git, inertly(args), options);
  if (error && status === null)
    throw new Error(`${git} could not be run: ${error.message}`, { cause: error });
  return { succeeded: status === 0, stdout, stderr: stderr.toString() };
}

function answerOf(repository: Repository, args: readonly string[], input?: string): Buffer {
  const { succeeded, stdout, stderr } = askGit(repository, args, input);
  if (!succeeded) throw new Error(`git ${args[0]} failed: ${stderr.trim().split("\n")[0]}`);
  return stdout;
}

/** The commit that a branch, a tag, an id or an expression such as `HEAD~2` names. */
export function commitOf(repository: Repository, revision: string): string | undefined {
  if (/[\0\r\n]/.test(revision)) return undefined;
  const answer = answerOf(repository, ["cat-file", "--batch-check"], `${revision}^{commit}\n`);
  return /^([\da-f]{40,64}) commit \d+\n$/.exec(answer.toString())?.[1];
}

/** Takes ids from `commitOf`. Undefined when the history at hand has no common commit. */
export function mergeBaseOf(repository: Repository, one: string, other: string): string | undefined {
  return askGit(repository, ["merge-base", one, other]).stdout.toString().trim() || undefined;
}

export function isShallow(repository: Repository): boolean {
  return askGit(repository, ["rev-parse", "--is-shallow-repository"]).stdout.toString().trim() === "true";
}

/** The tracked files that a sparse checkout leaves out, from `repository.folder`. */
export function sparseFiles(repository: Repository): string[] {
  const entries = answerOf(repository, ["ls-files", "-z", "-t"]).toString().split("\0");
  return entries.filter((entry) => entry.startsWith("S ")).map((entry) => entry.slice(2));
}

const ENTRY_KINDS: Readonly<Record<string, TreeEntry["kind"]>> = { 120000: "link", 160000: "submodule" };

const PARTIAL_CLONE =
  "this clone lacks files of that revision, and diff fetches nothing: clone without --filter, or run `git fetch --refetch --no-filter`";

/** Every file of a commit, given by its id. */
export function treeOf(repository: Repository, commit: string): TreeEntry[] {
  const { succeeded, stdout } = askGit(repository, ["ls-tree", "-r", "-z", "-l", "--full-tree", commit]);
  if (!succeeded) throw new Error(PARTIAL_CLONE);
  return stdout
    .toString()
    .split("\0")
    .filter(Boolean)
    .map((line) => {
      const [, mode = "", id = "", size, path = ""] = /^(\d+) \w+ (\w+) +(\d+|-)\t(.*)$/s.exec(line) ?? [];
      if (!size) throw new Error(PARTIAL_CLONE);
      return { path, id, kind: ENTRY_KINDS[mode] ?? "file", size: Number(size) || 0 };
    });
}

/** The contents as they are stored: no filter, textconv or end-of-line conversion is applied. */
export function blobContents(repository: Repository, entries: readonly TreeEntry[]): Buffer[] {
  const all = answerOf(repository, ["cat-file", "--batch"], entries.map(({ id }) => `${id}\n`).join(""));
  let end = -1;
  return entries.map(({ size }) => {
    const start = all.indexOf("\n", end + 1) + 1;
    if (!all.toString("latin1", end + 1, start).endsWith(` blob ${size}\n`)) throw new Error(PARTIAL_CLONE);
    end = start + size;
    return all.subarray(start, end);
  });
}

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** Makes a temporary folder a repository that tracks these paths, so that ignore rules act as in a checkout. */
export function trackOnly({ folder, env }: Repository, paths: readonly string[]): void {
  const own = Object.entries(env).filter(([name]) => !name.startsWith("GIT_"));
  const scratch = { folder, env: Object.fromEntries(own) };
  answerOf(scratch, ["init", "--quiet", "--template=", "--object-format=sha1"]);
  const lines = paths.map((path) => `100644 ${EMPTY_BLOB}\t${path}\0`);
  answerOf(scratch, ["update-index", "-z", "--index-info"], lines.join(""));
}
