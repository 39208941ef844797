import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LIMITS } from "../../core/limits.ts";
import type { Tree, TreeFile } from "../../apis/pass-secret/tree.ts";
import type { Git } from "./git.ts";
import { ObjectReader } from "./objects.ts";
import { fetchError, SHALLOW, withAccess, type Remote } from "./remote.ts";

const FETCHED = "refs/fleetward/fetched";
const ACCEPTED = "refs/fleetward/accepted";
const LINK_MODE = "120000";

/** A bare copy of a store's branch. Nothing is checked out, so no link or hook in it can reach the disk. */
export class Clone {
  readonly git: Git;
  readonly objects: ObjectReader;
  readonly #remote: Remote;
  #isSetUp = false;

  constructor(git: Git, remote: Remote) {
    this.git = git;
    this.objects = new ObjectReader(git);
    this.#remote = remote;
  }

  /** Gives the remote's latest commit, or throws a `StoreError`. */
  async fetch(): Promise<string> {
    if (!this.#isSetUp) await this.#setUp();
    const { url, branch } = this.#remote;
    const args = ["-c", "gc.autoDetach=false", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
    const { succeeded, stderr } = await withAccess(this.#remote, (env) =>
      this.git.attempt([...args, "--", url, `+refs/heads/${branch}:${FETCHED}`], env),
    );
    this.#isSetUp = succeeded;
    // Git only warns when it leaves a shallow remote's branch unfetched.
    if (!succeeded || SHALLOW.test(stderr)) throw fetchError(stderr);
    return (await this.git.output("rev-parse", "--verify", FETCHED)).trim();
  }

  /** The full id of a commit, given its first digits; undefined when the clone does not have it. */
  async find(commit: string): Promise<string | undefined> {
    if (!/^[\da-f]{7,40}$/i.test(commit)) return undefined;
    const { succeeded, stdout } = await this.git.attempt(["rev-parse", "--verify", `${commit}^{commit}`]);
    return succeeded ? stdout.toString().trim() : undefined;
  }

  /** The commits that `to` has and `from` has not. */
  async between(from: string, to: string): Promise<string[]> {
    return (await this.git.output("rev-list", to, `^${from}`)).split("\n").filter(Boolean);
  }

  /** Lists a commit's files, and keeps them from being collected after a force-push. */
  async use(commit: string): Promise<Tree> {
    await this.git.output("update-ref", ACCEPTED, commit);
    const tree = new Map<string, TreeFile>();
    for (const line of (await this.git.output("ls-tree", "-r", "-l", "-z", commit)).split("\0")) {
      const [, mode, blob = "", digits, path] = /^(\d+) blob (\w+) +(\d+)\t(.*)$/s.exec(line) ?? [];
      const size = Number(digits);
      if (path === undefined || (mode === LINK_MODE && size > LIMITS.storePathLength)) continue;
      const link = mode === LINK_MODE ? (await this.objects.read(blob)).toString() : undefined;
      tree.set(path, { blob, size, link });
    }
    return tree;
  }

  async #setUp(): Promise<void> {
    const { directory } = this.git;
    mkdirSync(directory, { recursive: true, mode: 0o700 });
    // A git that was killed leaves its locks, and every later one would stop at them.
    for (const path of readdirSync(directory, { recursive: true, encoding: "utf8" })) {
      if (path.endsWith(".lock")) rmSync(join(directory, path), { force: true });
    }
    await this.git.output("init", "--quiet", "--bare", "--template=");
  }
}
