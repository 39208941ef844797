import { errorAt, tidyFindings, type Finding } from "../core/finding.ts";
import { startOf } from "../core/origin.ts";
import { selectClusters } from "../model/cluster-filter.ts";
import type { LoadedFleet } from "../model/features.ts";
import type { Root } from "../model/fleet.ts";
import { gapOfError, tidyGaps } from "../model/gap.ts";
import { combine, gapsOf, type Rendered } from "../model/rendered.ts";
import { skippedFiles } from "./coverage.ts";
import { deliver } from "./deliver/rounds.ts";
import { withStatus } from "./discover/root.ts";
import { coverageOf, withDeployers } from "./gaps.ts";
import { readSources, type SourceRequest, type Sources } from "./sources.ts";

export interface FleetRequest extends SourceRequest {
  /** Cluster names and label requirements, in kubectl's syntax. */
  readonly clusters?: string;
  /** For a question about one cluster: hub templates are filled in for it alone, however many others there are. */
  readonly focus?: string;
}

/**
 * Finds the roots, renders them, and works out what each cluster is sent. Mistakes in the sources come back
 * as findings. It rejects only when `clusters` is malformed or matches none.
 */
export async function loadFleet(request: FleetRequest): Promise<LoadedFleet> {
  return fleetOf(
    await readSources({ ...request, isReview: !request.isSending }, true),
    request.clusters,
    request.focus,
  );
}

export async function fleetOf(sources: Sources, selector?: string, focus?: string): Promise<LoadedFleet> {
  const { sent, configs, isPart } = sources;
  const inventory = configs[0]?.clusters;
  const own = [...sources.findings, ...furtherConfigs(sources)];
  const gaps = [
    ...configs.flatMap((config) => config.gaps),
    ...own.filter(({ severity }) => severity === "error").map(gapOfError),
  ];
  // A config that could not be read has said so, which helps more than a complaint about the flag.
  const isUnreadable = !inventory && configs.some((config) => config.gaps.length > 0);
  const chosen = selector === undefined || isUnreadable ? undefined : selectClusters(selector, inventory);
  const only = chosen && new Set(chosen.map(({ name }) => name));
  const { features, secrecy } = sources;
  const context = { inventory, sent, now: Date.now(), focus: focus === undefined ? only : new Set([focus]) };
  const delivered = await deliver({ ...context, features, only, gaps, isPart });
  const reviewers = [...delivered.deliverers.values()].flatMap((each) => each.reviewer?.(delivered) ?? []);
  const roots = sent
    .map(({ root }) =>
      reviewed(
        root,
        reviewers.map((review) => review(root)),
      ),
    )
    .map((root) => withStatus(root, features));
  return {
    features,
    secrecy,
    ...delivered,
    roots,
    coverage: (dependsOn) =>
      coverageOf(
        tidyGaps([...gaps, ...roots.flatMap(gapsOf), ...delivered.destinations.flatMap((each) => each.gaps)]),
        withDeployers(dependsOn, features),
        isPart,
      ),
    sent,
    skipped: await skippedFiles(sources),
    clusters: chosen ?? inventory,
    inventory,
    waivers: configs.flatMap(({ waivers }) => waivers),
    findings: tidyFindings([...configs.flatMap(({ findings }) => findings), ...own]),
  };
}

/** What is unknown of a root's deployers and facts leaves its output whole, but not the picture of what it does. */
function reviewed(root: Root, notes: readonly Partial<Rendered>[]): Root {
  const { findings, gaps } = combine([root, ...notes, ...(root.facts ?? [])]);
  return { ...root, findings, gaps };
}

function furtherConfigs({ configs: [first, ...others] }: Sources): Finding[] {
  return others.map(({ shown }) =>
    errorAt(startOf(shown), {
      rule: "config/several-fleets",
      message: `one run reads one fleet, and the clusters of ${first?.shown} are already in use`,
      hint: "run once for each fleetward.yaml",
    }),
  );
}
