// What ties a report to the sources and the snapshots that it was made from.
import { join } from "node:path";
import { digestOf } from "../../adapters/cluster-readers/format.ts";
import {
  commitOf,
  gitObjectsOf,
  treeOf,
  type GitEntry,
  type Repository,
} from "../../adapters/git-history.ts";
import { isGitTop } from "../../adapters/git.ts";
import type { Environment } from "../../adapters/programs.ts";
import { orNothing } from "../../core/files.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import { VERSION } from "../../core/version.ts";
import type { Root } from "../../model/fleet.ts";
import type { AuditResult, ClusterAudit } from "../../model/results/audit.ts";
import type { Survey } from "./survey.ts";

type Evidence = AuditResult["evidence"];

export function evidenceOf({ fleet, time, env }: Survey, clusters: readonly ClusterAudit[]): Evidence {
  const saved = clusters.flatMap(({ name, snapshot }) => (snapshot ? `${name} ${snapshot.digest}\n` : []));
  return {
    time: time.toISOString(),
    fleetwardVersion: VERSION,
    ...revisionOf(fleet.roots, env),
    ...(saved.length > 0 && { snapshotDigest: digestOf(saved.toSorted(byBytes).join("")) }),
  };
}

function revisionOf(
  roots: readonly Root[],
  env: Environment,
): Pick<Evidence, "commit" | "uncommittedChanges"> {
  const folder = roots[0]?.files.root;
  if (!folder || !isGitTop(folder) || roots.some((root) => root.files.root !== folder)) return {};
  const repository = { folder, env };
  try {
    const commit = commitOf(repository, "HEAD");
    const tree = commit ? treeOf(repository, commit) : undefined;
    // The report names no commit rather than one that it cannot vouch for.
    if (!tree || tree.some(({ isLacking }) => isLacking)) return {};
    return { commit, uncommittedChanges: differsFrom(tree, repository, roots) };
  } catch {
    // Git is not installed, or refuses the repository.
    return {};
  }
}

/** Compares what was read with the commit's own bytes, since `git status` would run the repository's filters. */
function differsFrom(tree: readonly GitEntry[], repository: Repository, roots: readonly Root[]): boolean {
  const tracked = new Map(tree.map((entry) => [join(repository.folder, entry.path), entry]));
  const read = new Map<string, Uint8Array>();
  for (const { inputs, files } of roots) {
    for (const path of inputs) {
      if (orNothing(() => files.kind(path)) === "file") read.set(files.realPath(path), files.readBytes(path));
    }
  }
  const isSource = (path: string): boolean =>
    path.endsWith("fleetward.yaml") || roots.some(({ location }) => isInside(location, path));
  for (const [path] of [...tracked].filter(
    ([each, { kind }]) => kind === "file" && !read.has(each) && isSource(each),
  )) {
    const bytes = orNothing(() => roots[0]?.files.readBytes(path));
    if (!bytes) return true;
    if (path.endsWith("fleetward.yaml")) read.set(path, bytes);
  }
  const entries = [...read.keys()].flatMap((path) => tracked.get(path) ?? []);
  if (entries.length < read.size) return true;
  const stored = gitObjectsOf(
    repository,
    entries.map(({ id }) => id),
  );
  const digest = (bytes: Uint8Array = new Uint8Array()): string =>
    digestOf(Buffer.from(bytes).toString("latin1"));
  return [...read.values()].some((bytes, index) => digest(bytes) !== digest(stored[index]));
}
