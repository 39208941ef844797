// Where each cluster's snapshot goes, and what becomes of the one before it.
import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { checkWritable, makeOutputFolder, realLocation } from "../../adapters/output-path.ts";
import { replaceFiles, textAt } from "../../adapters/whole-file.ts";
import { jsonDocument } from "../../core/json.ts";
import { INDEX_FILE, OBJECTS_FILE } from "./format.ts";
import type { Recording } from "./record.ts";

/** Below a cluster's folder, where only an audit that names it looks. */
export const LAST_REACHED = "last-reached";

/** The index goes last, as it describes the objects. */
const FILES = [OBJECTS_FILE, INDEX_FILE];

export function folderOf(out: string, cluster: string): string {
  // A context's name may hold slashes and colons, as an ARN does.
  const escaped = (odd: string): string => Buffer.from(odd).toString("hex").replaceAll(/../g, "%$&");
  return join(out, cluster.replaceAll(/^\.|[^\w.-]/gu, escaped));
}

/** Throws unless each cluster has a folder of its own, in which nothing but a snapshot would be replaced. */
export function checkFolders(clusters: readonly string[], out: string, cwd: string): void {
  const owners = new Map<string, string>();
  for (const cluster of clusters) {
    const folder = resolve(cwd, folderOf(out, cluster));
    checkFolder(folder);
    if (existsSync(join(folder, LAST_REACHED))) checkFolder(join(folder, LAST_REACHED));
    // Some file systems ignore letter case.
    const place = realLocation(folder).toLowerCase();
    if (owners.has(place))
      throw new Error(
        `the snapshots of ${owners.get(place)} and ${cluster} would share a folder; take them into separate ones`,
      );
    owners.set(place, cluster);
  }
}

function checkFolder(folder: string): void {
  for (const path of FILES.map((name) => join(folder, name))) {
    checkWritable(path);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats && !(stats.isFile() && existsSync(join(folder, INDEX_FILE))))
      throw new Error(
        `${path} is not part of a snapshot, so it is not replaced; move it, or choose another folder`,
      );
  }
}

/**
 * A cluster that is out of reach must not be audited by what it held before. Yet one run with the wrong
 * kubeconfig must not destroy that either, so it is set aside until the cluster is next reached.
 */
export function saveSnapshot(folder: string, { index, lines }: Recording): void {
  const aside = join(folder, LAST_REACHED);
  const isReached = index.unreachable === undefined;
  // What is saved of an unreachable cluster has no objects, and so never takes the place of a real one.
  const kept = !isReached && textAt(join(folder, OBJECTS_FILE)) ? FILES : [];
  makeOutputFolder(kept.length > 0 ? aside : folder, 0o700);
  replaceFiles(
    [
      ...kept.map((name) => [join(aside, name), textAt(join(folder, name)) ?? ""] as const),
      [join(folder, OBJECTS_FILE), lines],
      [join(folder, INDEX_FILE), jsonDocument(index)],
    ],
    0o600,
  );
  if (!isReached || !hasLastReached(folder)) return;
  for (const name of FILES) rmSync(join(aside, name), { force: true });
  if (readdirSync(aside).length === 0) rmdirSync(aside);
}

export function hasLastReached(folder: string): boolean {
  return existsSync(join(folder, LAST_REACHED, INDEX_FILE));
}
