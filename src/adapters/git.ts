import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { findProgram, runProgram, type Environment, type Outcome } from "./programs.ts";

/** A repository's own config can name programs, which these settings keep Git from starting. */
const INERT = ["core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never"];

/** Set by Git for its hooks. They would point us at the hook's repository, wherever we run. */
const HOOK_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR|\w+_PATHSPECS)$/;

export function isGitTop(folder: string): boolean {
  return existsSync(join(folder, ".git"));
}

/**
 * Runs a Git command that only reads. The folder is given as the working directory, never as an argument.
 * Commands that read files of the working tree, such as `status` and `diff`, would run filters: avoid them.
 */
async function runGit(
  folder: string,
  args: readonly string[],
  env: Environment,
): Promise<Outcome | undefined> {
  const git = findProgram("git", env);
  if (!git) return undefined;
  return runProgram(git, inertly(args), { cwd: folder, env: inertEnvironment(env) });
}

function inertly(args: readonly string[]): string[] {
  return ["--no-pager", ...INERT.flatMap((setting) => ["-c", setting]), ...args];
}

function inertEnvironment(env: Environment): Environment {
  const inherited = Object.entries(env).filter(([name]) => !HOOK_VARIABLES.test(name));
  // Older versions fetch what a partial clone lacks, by any protocol that the repository's config allows.
  const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", ...offline };
}

/** The ignored files and folders of a repository, as absolute paths. Undefined when Git cannot tell. */
export async function ignoredPaths(top: string, env: Environment): Promise<Set<string> | undefined> {
  const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
  const outcome = await runGit(top, args, env);
  if (!outcome?.succeeded) return undefined;
  const names = outcome.stdout.toString().split("\0").filter(Boolean);
  return new Set(names.map((name) => resolve(top, name)));
}

/** Whether Git would ignore a path, which need not exist. Being absolute, it cannot pass for pathspec magic. */
export async function isIgnored(top: string, path: string, env: Environment): Promise<boolean> {
  return (await runGit(top, ["check-ignore", "--quiet", "--", resolve(path)], env))?.succeeded === true;
}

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

/** As `runGit`, with standard input. Names that come from a user go there, where none can be an option. */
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
export function contentsOf(repository: Repository, entries: readonly TreeEntry[]): Buffer[] {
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
