import { errorAt, tidyFindings, type Finding } from "../core/finding.ts";
import { groupBy } from "../core/groups.ts";
import { startOf } from "../core/origin.ts";
import type { ValueMap } from "../core/value.ts";
import { ocmKindOf } from "../apis/ocm/kinds.ts";
import type { PlacedPolicy } from "../apis/ocm/placement/model.ts";
import { contentsOf } from "../apis/ocm/unwrap/unwrap.ts";
import { skippedFiles } from "./coverage.ts";
import { withStatus } from "./discover/root.ts";
import type { Destination, Fleet, Root } from "../model/fleet.ts";
import { placeByCluster } from "../delivery/ocm/by-cluster.ts";
import { placeBySelector } from "../delivery/ocm/by-selector.ts";
import { selectClusters } from "../model/cluster-filter.ts";
import { hubObjects } from "./deliver/destination.ts";
import { loadHubResolver } from "../delivery/ocm/hub-templates.ts";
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
export async function loadFleet(request: FleetRequest): Promise<Fleet> {
  return fleetOf(await readSources(request, true), request.clusters, request.focus);
}

export async function fleetOf(sources: Sources, selector?: string, focus?: string): Promise<Fleet> {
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
        resolve: await loadHubResolver(sent),
        focus,
      })
    : placeBySelector(roots, gaps);
  const variants = variantsAt(destinations);
  const policiesByRoot = groupBy(policies, ({ root }) => root);
  return {
    roots: roots.map((root) => withPolicyGaps(root, policiesByRoot.get(root.path) ?? [], variants)),
    sent,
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

type Variants = ReadonlyMap<ValueMap, ReadonlySet<PlacedPolicy>>;

/** The forms in which each written Policy reaches clusters, once its hub templates are filled in. */
function variantsAt(destinations: readonly Destination[]): Variants {
  const variants = new Map<ValueMap, Set<PlacedPolicy>>();
  for (const { policy } of destinations.flatMap(({ deliveries }) => deliveries)) {
    const written = policy.written ?? policy.object;
    variants.set(written, (variants.get(written) ?? new Set()).add(policy));
  }
  return variants;
}

/** Templates, undecided placements and cloud rules leave a root's output whole, but not the picture of what it does. */
function withPolicyGaps(root: Root, policies: readonly PlacedPolicy[], variants: Variants): Root {
  const templates = hubObjects(root)
    .filter(({ object }) => ocmKindOf(object) === "Policy" || ocmKindOf(object) === "ConfigurationPolicy")
    .flatMap((source) => [...(variants.get(source.object) ?? [source])])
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
