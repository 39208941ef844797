// Turns `--snapshot` and `--context` into clusters that can be opened, one at a time.
import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { fileProblem, type Files } from "../../core/files.ts";
import { groupBy } from "../../core/groups.ts";
import { DATA_FILE } from "../../core/manifests.ts";
import { byBytes } from "../../core/order.ts";
import { inWords } from "../../core/words.ts";
import type { Fleet } from "../../model/fleet.ts";
import { openFiles } from "../files.ts";
import type { ConnectionRequest } from "../kube/connection.ts";
import type { ClientOptions } from "../kube/transport.ts";
import { INDEX_FILE } from "./format.ts";
import { unreachable, type Reader } from "./reader.ts";
import { clusterNameIn, openSaved } from "./saved.ts";
import { snapshotKey } from "./sealing.ts";

export interface ClustersRequest extends Omit<ConnectionRequest, "context">, ClientOptions {
  /** Each is one cluster's folder, or a folder of such. */
  readonly snapshots?: readonly string[];
  readonly contexts?: readonly string[];
}

export interface GivenCluster {
  readonly name: string;
  readonly source: "live" | "snapshot";
  /** A cluster that cannot be read opens as `unreachable`. */
  open(): Promise<Reader>;
}

/** With neither snapshots nor contexts, every cluster of the inventory, live. */
export function givenClusters(request: ClustersRequest, inventory: Fleet["inventory"]): GivenCluster[] {
  const { snapshots = [], contexts = [], cwd } = request;
  const key = snapshotKey(request.env);
  const live = (name: string, context: string): GivenCluster => ({
    name,
    source: "live",
    open: async () => (await import("./live.ts")).openLive({ ...request, context }),
  });
  if (snapshots.length + contexts.length === 0)
    return (inventory ?? []).map(({ name, kubeContext }) => live(name, kubeContext));
  const folders = new Set(snapshots.flatMap((path) => foldersOf(path, cwd, inventory)));
  const clusters = [
    ...[...folders].map((folder) => saved(folder, cwd, key)),
    ...contexts.flatMap((context) => {
      const listed = inventory?.filter(({ kubeContext }) => kubeContext === context) ?? [];
      return listed.length > 0 ? listed.map(({ name }) => live(name, context)) : live(context, context);
    }),
  ];
  const twice = [...groupBy(clusters, ({ name }) => name).values()].find((group) => group.length > 1);
  if (twice)
    throw new Error(`the cluster ${twice[0].name} is given twice; keep one snapshot or context for it`);
  return clusters;
}

function isFolder(path: string): boolean {
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}

function hasIndex(folder: string): boolean {
  return existsSync(join(folder, INDEX_FILE));
}

function foldersOf(given: string, cwd: string, inventory: Fleet["inventory"]): string[] {
  const folder = resolve(cwd, given);
  if (!given || !isFolder(folder))
    throw new Error(
      `the snapshot "${given}" is not a folder; take one with \`fleetward snapshot --out DIR\``,
    );
  if (hasIndex(folder)) return [folder];
  const entries = readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .toSorted(byBytes)
    .map((name) => join(folder, name));
  const inner = entries.filter(isFolder);
  if (inner.some(hasIndex)) return inner;
  const isListed = (path: string): boolean =>
    inventory?.some(({ name }) => name === basename(path).replace(DATA_FILE, "")) ?? false;
  const parts = entries.filter((path) => inner.includes(path) || DATA_FILE.test(path));
  const named = parts.filter(isListed);
  if (isListed(folder) || named.length < 2) return [folder];
  if (parts.length === inner.length) return inner;
  throw new Error(
    `the snapshot "${given}" holds ${inWords(named.map((path) => basename(path)))}, which are named after clusters; give each cluster a folder, and leave no manifest beside them`,
  );
}

function saved(given: string, cwd: string, key: string | undefined): GivenCluster {
  const folder = realpathSync.native(given);
  // Made anew each time, since it keeps what it learns, and there may be thousands of folders.
  const files = (): Files => openFiles(folder, realpathSync.native(cwd));
  const isIndexed = hasIndex(folder);
  return {
    name: (isIndexed && clusterNameIn(folder, files)) || basename(given),
    source: "snapshot",
    async open() {
      try {
        return isIndexed
          ? openSaved(folder, files(), key)
          : (await import("./plain.ts")).openPlain(folder, files());
      } catch (error) {
        return unreachable(fileProblem(error).message);
      }
    },
  };
}
