// The flags that point a command at what clusters hold, live or saved.
import type { Command } from "commander";
import { loadFleet } from "../engine/load.ts";
import type { Fleet } from "../model/fleet.ts";
import type { ClustersRequest } from "../cluster/snapshot/clusters.ts";
import { addClusterFlags, clusterRequest } from "./cluster-flags.ts";
import { repeated } from "./common-flags.ts";
import { sourceRequest } from "./source-flags.ts";
import type { Terminal } from "./terminal.ts";

export function addStateFlags(command: Command): Command {
  command.option("--snapshot <DIR>", "a saved cluster, or a folder of them (repeatable)", repeated);
  return addClusterFlags(command, "many");
}

export function stateRequest(command: Command, terminal: Terminal): ClustersRequest {
  return {
    ...clusterRequest(command, terminal),
    snapshots: command.opts<{ snapshot?: string[] }>().snapshot,
  };
}

/** The fleet that the sources describe; or, with `--snapshot` or `--context`, the access that clusters grant now. */
export async function sourcesOrState(
  paths: readonly string[],
  command: Command,
  terminal: Terminal,
): Promise<Fleet> {
  const { snapshot, context, kubeconfig, clusters } = command.opts<Record<string, unknown>>();
  if (!snapshot && !context) {
    if (kubeconfig !== undefined)
      throw new Error("--kubeconfig reads nothing by itself; name a cluster with --context");
    return loadFleet(await sourceRequest(paths, command, terminal));
  }
  if (paths.length > 0 || clusters !== undefined)
    throw new Error(
      "--snapshot and --context answer for clusters in place of the sources; leave out paths and --clusters",
    );
  return (await import("../cluster/snapshot/access.ts")).loadClusterAccess(stateRequest(command, terminal));
}
