// Reads commits and their files, without touching the working tree.
import { spawnSync } from "node:child_process";
import { inertEnvironment, inertly } from "./git.ts";
import { findProgram, type Environment, type ProgramOutcome } from "./programs.ts";

/** The top of a checkout, or a bare repository, and the environment in which to run Git there. */
export interface Repository {
  readonly folder: string;
  readonly env: Environment;
  /** Set when it has no working tree, or is entered from its own folder, as a server's hook does. */
  readonly isBare?: boolean;
  /** Variables that only this repository may be given. */
  readonly ownEnv?: Environment;
}

/** What Git has at a path. */
export interface GitEntry {
  /** From the repository's top, with `/`. */
  readonly path: string;
  /** A folder is listed only when it is lacking. */
  readonly kind: "file" | "link" | "submodule" | "folder";
  readonly id: string;
  /** Git knows its id, but its contents are not at hand. */
  readonly isLacking: boolean;
}

export interface TreeEntry extends GitEntry {
  readonly size: number;
}

/** Replacements and grafts stay in the clone that has them, so no deployer would see what they show. */
const AS_STORED = { GIT_NO_REPLACE_OBJECTS: "1", GIT_GRAFT_FILE: "" };

/** Runs Git with standard input. Names that come from a user go there, where none can be an option. */
function askGit({ folder, env, ownEnv }: Repository, args: readonly string[], input = ""): ProgramOutcome {
  const git = findProgram("git", env);
  if (!git) throw new Error("reading a revision needs git on PATH; install it, or compare two folders");
  const options = {
    cwd: folder,
    env: { ...inertEnvironment(env), ...AS_STORED, ...ownEnv },
    input,
    maxBuffer: Infinity,
  };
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

function linesOf(repository: Repository, args: readonly string[], input: readonly string[] = []): string[] {
  const answer = answerOf(repository, args, input.map((line) => `${line}\n`).join(""));
  return answer.toString().split("\n").filter(Boolean);
}

/** Throws where Git cannot use the repository at all. */
export function isBare(repository: Repository): boolean {
  return linesOf(repository, ["rev-parse", "--is-bare-repository"])[0] === "true";
}

export function isShallow(repository: Repository): boolean {
  return linesOf(repository, ["rev-parse", "--is-shallow-repository"])[0] === "true";
}

/** The commit that a branch, a tag, an id or an expression such as `HEAD~2` names, if it is at hand. */
export function commitOf(repository: Repository, revision: string): string | undefined {
  if (/[\0\r\n]/.test(revision)) return undefined;
  const find = (own: Repository): string | undefined => {
    const { stdout } = askGit(own, ["cat-file", "--batch-check"], `${revision}^{commit}\n`);
    return /^([\da-f]{40,64}) commit \d+\n$/.exec(stdout.toString())?.[1];
  };
  // A shallow clone hides the parent of a commit at its edge, even if another branch brought it.
  return find(repository) ?? find({ ...repository, ownEnv: { ...repository.ownEnv, GIT_SHALLOW_FILE: "" } });
}

/** Takes ids from `commitOf`. In a shallow clone Git's answer may be too old, or be none. */
export function gitMergeBase(repository: Repository, one: string, other: string): string | undefined {
  return askGit(repository, ["merge-base", one, other]).stdout.toString().trim() || undefined;
}

/** The parents of these commits and of their ancestors, for each that is at hand, also past a shallow clone's edge. */
export function ancestryOf(repository: Repository, tips: readonly string[]): Map<string, string[]> {
  const parents = new Map<string, string[]>();
  const walk = ["rev-list", "--parents", "--ignore-missing", "--missing=allow-any", "--stdin"];
  for (let next = tips; next.length > 0;) {
    const rows = linesOf(repository, walk, next).map((line) => line.split(" "));
    const edge = rows.flatMap(([id = "", first]) => (first || parents.has(id) ? [] : id));
    for (const [id = "", ...own] of rows) if (!parents.has(id)) parents.set(id, own);
    for (const [index, bytes] of gitObjectsOf(repository, edge).entries()) {
      const [, lines = ""] = /^tree \w+\n((?:parent \w+\n)*)/.exec(bytes.toString()) ?? [];
      parents.set(edge[index] as string, lines.match(/[\da-f]{40,}/g) ?? []);
    }
    next = edge.flatMap((id) => parents.get(id) ?? []).filter((id) => !parents.has(id));
  }
  return parents;
}

const ENTRY_KINDS: Readonly<Record<string, GitEntry["kind"]>> = {
  "040000": "folder",
  120000: "link",
  160000: "submodule",
};

/** The index. An entry is lacking where Git does not keep it in the working tree, as in a sparse checkout. */
export function indexOf(repository: Repository): GitEntry[] {
  const listing = answerOf(repository, ["ls-files", "-z", "-t", "--stage"]).toString();
  return [...listing.matchAll(/(\S) (\d+) (\w+) \d\t([^\0]*)\0/g)].map(
    ([, tag, mode = "", id = "", path = ""]) => ({
      path,
      id,
      kind: ENTRY_KINDS[mode] ?? "file",
      isLacking: tag === "S",
    }),
  );
}

/** Every file of a commit, given by its id. Undefined when a partial clone lacks even its top folder. */
export function treeOf(repository: Repository, commit: string): TreeEntry[] | undefined {
  // Any other command tries to fetch a missing object, and gives up when it may not.
  const census = ["rev-list", "--objects", "--no-walk", "--no-object-names", "--missing=print", commit];
  const lacking = new Set(
    linesOf(repository, census).flatMap((line) => (line[0] === "?" ? line.slice(1) : [])),
  );
  const entries = entriesBelow(repository, { id: commit, path: "" }, lacking);
  const blobs = (entries ?? []).filter(({ kind, isLacking }) => kind !== "submodule" && !isLacking);
  const ids = blobs.map(({ id }) => id);
  const lines = linesOf(repository, ["cat-file", "--batch-check=%(objectsize)"], ids);
  const sizes = new Map(ids.map((id, index) => [id, Number(lines[index])]));
  return entries?.map((entry) => ({ ...entry, size: sizes.get(entry.id) || 0 }));
}

/** Lists a tree in one go or, where a tree below it is lacking, folder by folder. */
function entriesBelow(
  repository: Repository,
  tree: Pick<GitEntry, "id" | "path">,
  lacking: ReadonlySet<string>,
): GitEntry[] | undefined {
  const list = (...flags: string[]): string | undefined => {
    const { succeeded, stdout } = askGit(repository, ["ls-tree", "-z", "--full-tree", ...flags, tree.id]);
    return succeeded ? stdout.toString() : undefined;
  };
  const listing = lacking.has(tree.id) ? undefined : (list("-r") ?? list());
  if (listing === undefined) return undefined;
  return [...listing.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/g)].flatMap(
    ([, mode = "", id = "", name = ""]) => {
      const path = tree.path ? `${tree.path}/${name}` : name;
      const entry = { path, id, kind: ENTRY_KINDS[mode] ?? "file", isLacking: lacking.has(id) };
      if (entry.kind !== "folder") return entry;
      return entriesBelow(repository, entry, lacking) ?? { ...entry, isLacking: true };
    },
  );
}

/** The contents as they are stored: no filter, textconv or end-of-line conversion is applied. */
export function gitObjectsOf(repository: Repository, ids: readonly string[]): Buffer[] {
  const all = answerOf(repository, ["cat-file", "--batch"], ids.map((id) => `${id}\n`).join(""));
  let end = -1;
  return ids.map((id) => {
    const start = all.indexOf("\n", end + 1) + 1;
    const size = / (\d+)\n$/.exec(all.toString("latin1", end + 1, start))?.[1];
    if (!size) throw new Error(`Git cannot read the object ${id}; run \`git fsck\``);
    end = start + Number(size);
    return all.subarray(start, end);
  });
}

const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";

/** Makes a temporary folder a repository that tracks these paths, so that ignore rules act as in a checkout. */
export function trackOnly({ folder, env }: Repository, entries: readonly GitEntry[]): void {
  const scratch = otherRepository(folder, env);
  answerOf(scratch, ["init", "--quiet", "--template=", "--object-format=sha1"]);
  const lines = entries.map(
    ({ path, kind, id }) =>
      `${kind === "submodule" ? `160000 ${id.slice(0, 40)}` : `100644 ${EMPTY_BLOB}`}\t${path}\0`,
  );
  answerOf(scratch, ["update-index", "-z", "--index-info"], lines.join(""));
}

/** Leaves out the variables that describe the user's repository, such as where a hook finds the pushed objects. */
export function otherRepository(folder: string, env: Environment): Repository {
  const kept = Object.entries(env).filter(([name]) => !/^GIT_(?!CONFIG_)/.test(name));
  return { folder, env: Object.fromEntries(kept) };
}
