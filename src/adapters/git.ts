import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { findProgram, runProgram, type Environment, type ProgramOutcome } from "./programs.ts";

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
export async function runGit(
  folder: string,
  args: readonly string[],
  env: Environment,
): Promise<ProgramOutcome | undefined> {
  const git = findProgram("git", env);
  if (!git) return undefined;
  return runProgram(git, inertly(args), { cwd: folder, env: inertEnvironment(env) });
}

export function inertly(args: readonly string[]): string[] {
  return ["--no-pager", ...INERT.flatMap((setting) => ["-c", setting]), ...args];
}

export function inertEnvironment(env: Environment): Environment {
  const inherited = Object.entries(env).filter(([name]) => !HOOK_VARIABLES.test(name));
  // Older versions fetch what a partial clone lacks, by any protocol that the repository's config allows.
  const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" };
  return { ...Object.fromEntries(inherited), GIT_OPTIONAL_LOCKS: "0", ...offline };
}

const LIST_IGNORED = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];

/** The ignored files and folders of a repository, as absolute paths. Undefined when Git cannot tell. */
export async function ignoredPaths(top: string, env: Environment): Promise<Set<string> | undefined> {
  const outcome = await runGit(top, LIST_IGNORED, env);
  return outcome?.succeeded ? new Set(pathsIn(outcome.stdout, top)) : undefined;
}

/** The same for a caller that cannot wait. It gives none when Git cannot tell. */
export function ignoredPathsNow(top: string, env: Environment): string[] {
  const git = findProgram("git", env);
  const options = { cwd: top, env: inertEnvironment(env), maxBuffer: Infinity };
  const outcome = git === undefined ? undefined : spawnSync(git, inertly(LIST_IGNORED), options);
  return outcome?.status === 0 ? pathsIn(outcome.stdout, top) : [];
}

function pathsIn(listing: Buffer, top: string): string[] {
  const names = listing.toString().split("\0").filter(Boolean);
  return names.map((name) => resolve(top, name));
}

/** Whether Git would ignore a path, which need not exist. Being absolute, it cannot pass for pathspec magic. */
export async function isIgnored(top: string, path: string, env: Environment): Promise<boolean> {
  return (await runGit(top, ["check-ignore", "--quiet", "--", resolve(path)], env))?.succeeded === true;
}

/** The commit that the index names for each submodule, checked out or not, by absolute path. */
export async function submodulesOf(top: string, env: Environment): Promise<Map<string, string>> {
  if (!isGitTop(top) || !existsSync(join(top, ".gitmodules"))) return new Map();
  const lines = (await runGit(top, ["ls-files", "-z", "--stage"], env))?.stdout.toString().split("\0") ?? [];
  return new Map(
    lines.flatMap((line) => {
      const [, commit, name] = /^160000 (\w{40})[^\t]*\t(.+)/s.exec(line) ?? [];
      return commit && name ? [[resolve(top, name), commit]] : [];
    }),
  );
}
