import type { Command } from "commander";
import { counted } from "../core/words.ts";
import { prepareSurvey } from "../engine/audit/survey.ts";
import { snapshotKey } from "../cluster/snapshot/sealing.ts";
import { takeSnapshots } from "../cluster/snapshot/take.ts";
import { formatFinding } from "../report/findings-text.ts";
import { printable } from "../report/terminal-text.ts";
import { addClusterFlags, clusterRequest } from "./cluster-flags.ts";
import { examples } from "./command.ts";
import { pathsArgument } from "./common-flags.ts";
import { withProgress } from "./progress.ts";
import { addClustersFlag, addSourceFlags, sourceRequest } from "./source-flags.ts";
import type { ExitCode, Terminal } from "./terminal.ts";

export function define(command: Command): void {
  command
    .description(
      "Saves what the sources' policies read on live clusters, and their RBAC. Secret values are left out, " +
        "or kept as digests under the key in FLEETWARD_SNAPSHOT_KEY.",
    )
    .addArgument(pathsArgument())
    .requiredOption("--out <DIR>", "where to put a folder for each cluster")
    .option("--hub <CLUSTER>", "the given cluster that answers the lookups of hub templates");
  addSourceFlags(addClustersFlag(addClusterFlags(command, "many"))).addHelpText(
    "after",
    examples(
      ["Save every cluster of fleetward.yaml", "fleetward snapshot --out ../snapshots"],
      ["Audit them later, offline", "fleetward audit --snapshot ../snapshots"],
      ["Ask who could read Secrets", "fleetward who-can list secrets -A --snapshot ../snapshots"],
    ),
  );
}

export async function run(command: Command, terminal: Terminal): Promise<ExitCode> {
  const { out, hub } = command.opts<{ out: string; hub?: string }>();
  const sources = await sourceRequest(command.args, command, terminal);
  const prepared = await prepareSurvey({ ...sources, ...clusterRequest(command, terminal), hub });
  // The hub is saved even where --clusters leaves it out, since the others cannot be audited without it.
  const survey = {
    ...prepared,
    clusters: [...new Set([...prepared.clusters, ...(prepared.hub ? [prepared.hub] : [])])],
  };
  // With no sources at all, a snapshot still serves can-i, who-can and check.
  const gaps = survey.plan.gaps.filter(({ rule }) => command.args.length > 0 || rule !== "source/no-root");
  for (const gap of gaps) terminal.err(formatFinding(gap, terminal.hasColor("stderr")));
  if (survey.policies.length === 0)
    terminal.err("warning: the sources hold no policy, so only RBAC is saved\n");
  const destination = { out, cwd: terminal.cwd, key: snapshotKey(terminal.env) };
  const progress = { label: "Saving clusters", total: survey.clusters.length };
  const taken = await withProgress(terminal, progress, (advance) =>
    takeSnapshots(survey, destination, advance),
  );
  for (const { name, folder, objects, lastReached, failures } of taken) {
    const saved = objects === undefined ? "saved as unreachable" : counted(objects, "object");
    const earlier = lastReached ? `; its earlier snapshot is in ${lastReached}` : "";
    terminal.out(`${printable(`${name}: ${saved} in ${folder}${earlier}`)}\n`);
    for (const failure of failures) terminal.err(`warning: ${printable(`${name}: ${failure}`)}\n`);
  }
  return gaps.length > 0 || taken.some(({ failures }) => failures.length > 0) ? 1 : 0;
}
