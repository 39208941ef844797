// What ties a report to the sources and the snapshots that it was made from.
import { join } from "node:path";
import { commitOf, contentsOf, treeOf, type Repository } from "../../adapters/git-history.ts";
import { isGitTop } from "../../adapters/git.ts";
import { byBytes } from "../../core/order.ts";
import { isInside } from "../../core/paths.ts";
import { VERSION } from "../../core/version.ts";
import type { AuditResult, ClusterAudit } from "../../model/results/audit.ts";
import { orNothing } from "../discover/repository.ts";
import type { Root } from "../../model/fleet.ts";
import { digestOf } from "../../cluster/snapshot/format.ts";
import type { Survey } from "./survey.ts";

type Evidence = AuditResult["evidence"];

export function evidenceOf({ fleet, time }: Survey, clusters: readonly ClusterAudit[]): Evidence {
  const saved = clusters.flatMap(({ name, snapshot }) => (snapshot ? `${name} ${snapshot.digest}\n` : []));
  return {
    time: time.toISOString(),
    fleetwardVersion: VERSION,
    ...revisionOf(fleet.roots),
    ...(saved.length > 0 && { snapshotDigest: digestOf(saved.toSorted(byBytes).join("")) }),
  };
}

function revisionOf(roots: readonly Root[]): Pick<Evidence, "commit" | "uncommittedChanges"> {
  const context = roots[0]?.context;
  if (
    !context ||
    !isGitTop(context.files.root) ||
    roots.some((root) => root.context.files.root !== context.files.root)
  )
    return {};
  const repository = { folder: context.files.root, env: context.env };
  try {
    const commit = commitOf(repository, "HEAD");
    return commit ? { commit, uncommittedChanges: differsFrom(commit, repository, roots) } : {};
  } catch {
    // Without git, or in a clone that lacks files, the report names no commit rather than one that it cannot vouch for.
    return {};
  }
}

/** Compares what was read with the commit's own bytes, since `git status` would run the repository's filters. */
function differsFrom(commit: string, repository: Repository, roots: readonly Root[]): boolean {
  const tracked = new Map(
    treeOf(repository, commit).map((entry) => [join(repository.folder, entry.path), entry]),
  );
  const read = new Map<string, Uint8Array>();
  for (const {
    inputs,
    context: { files },
  } of roots) {
    for (const path of inputs) {
      if (orNothing(() => files.kind(path)) === "file") read.set(files.realPath(path), files.readBytes(path));
    }
  }
  const isSource = (path: string): boolean =>
    path.endsWith("fleetward.yaml") || roots.some(({ location }) => isInside(location, path));
  for (const [path] of [...tracked].filter(
    ([each, { kind }]) => kind === "file" && !read.has(each) && isSource(each),
  )) {
    const bytes = orNothing(() => roots[0]?.context.files.readBytes(path));
    if (!bytes) return true;
    if (path.endsWith("fleetward.yaml")) read.set(path, bytes);
  }
  const entries = [...read.keys()].flatMap((path) => tracked.get(path) ?? []);
  if (entries.length < read.size) return true;
  const stored = contentsOf(repository, entries);
  const digest = (bytes: Uint8Array = new Uint8Array()): string =>
    digestOf(Buffer.from(bytes).toString("latin1"));
  return [...read.values()].some((bytes, index) => digest(bytes) !== digest(stored[index]));
}
