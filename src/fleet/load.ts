import { errorAt, tidyFindings, type Finding } from "../core/finding.ts";
import { startOf } from "../core/origin.ts";
import { ocmKindOf } from "../domain/policy/kinds.ts";
import type { PlacedPolicy } from "../domain/policy/placement/model.ts";
import { contentsOf } from "../domain/policy/unwrap/unwrap.ts";
import { skippedFiles } from "./coverage.ts";
import { withStatus } from "./discover/root.ts";
import type { Fleet, Root } from "./model.ts";
import { placeByCluster } from "./place/by-cluster.ts";
import { placeBySelector } from "./place/by-selector.ts";
import { selectClusters } from "./place/cluster-filter.ts";
import { groupBy, hubObjects } from "./place/destination.ts";
import { readSources, type SourceRequest, type Sources } from "./sources.ts";

export interface FleetRequest extends SourceRequest {
  /** Cluster names and label requirements, in kubectl's syntax. */
  readonly clusters?: string;
}

/**
 * Finds the roots, renders them, and works out what each cluster is sent. Mistakes in the sources come back
 * as findings. It rejects only when `clusters` is malformed or matches none.
 */
export async function loadFleet(request: FleetRequest): Promise<Fleet> {
  return fleetOf(await readSources(request, true), request.clusters);
}

export async function fleetOf(sources: Sources, selector?: string): Promise<Fleet> {
  const { sent, configs, isPart } = sources;
  const inventory = configs[0]?.clusters;
  const own = [...sources.findings, ...furtherConfigs(sources)];
  const gaps = [
    ...configs.flatMap((config) => config.gaps),
    ...own.filter(({ severity }) => severity === "error"),
  ];
  // A config that could not be read has said so, which helps more than a complaint about the flag.
  const isUnreadable = !inventory && configs.some((config) => config.gaps.length > 0);
  const chosen = selector === undefined || isUnreadable ? undefined : selectClusters(selector, inventory);
  const roots = sent.map(({ root }) => root);
  const { destinations, policies } = inventory
    ? placeByCluster({
        sent,
        inventory,
        only: chosen?.map(({ name }) => name),
        gaps,
        isPart,
        now: Date.now(),
      })
    : placeBySelector(roots, gaps);
  const policiesByRoot = groupBy(policies, ({ root }) => root);
  return {
    roots: roots.map((root) => withPolicyGaps(root, policiesByRoot.get(root.path) ?? [])),
    skipped: await skippedFiles(sources),
    clusters: chosen ?? inventory,
    inventory,
    destinations,
    policies,
    waivers: configs.flatMap(({ waivers }) => waivers),
    accessModels: sources.accessModels,
    findings: tidyFindings([...configs.flatMap(({ findings }) => findings), ...own]),
  };
}

/** Templates, undecided placements and cloud rules leave a root's output whole, but not the picture of what it does. */
function withPolicyGaps(root: Root, policies: readonly PlacedPolicy[]): Root {
  const templates = hubObjects(root)
    .filter(({ object }) => ocmKindOf(object) === "Policy" || ocmKindOf(object) === "ConfigurationPolicy")
    .flatMap(contentsOf);
  const decisions = policies.flatMap(({ routes }) => routes.map(({ decision }) => decision));
  const parts = [root, ...templates, ...(root.cloud ? [root.cloud] : [])];
  return withStatus({
    ...root,
    findings: parts.flatMap(({ findings }) => findings),
    unknowns: [...parts, ...decisions].flatMap(({ unknowns }) => unknowns),
  });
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
