import { identityOf, isDeleted } from "../../../core/identity.ts";
import type { Sourced } from "../../../core/origin.ts";
import { matchesSelector } from "../../../core/selector.ts";
import { stringAt, stringsAt, valueAt } from "../../../core/value.ts";
import { ocmKindOf } from "../kinds.ts";
import { selectorOf } from "../selectors.ts";
import type { ManagedCluster } from "./model.ts";

const SET_LABEL = "cluster.open-cluster-management.io/clusterset";

export interface Candidates {
  readonly clusters: readonly ManagedCluster[];
  /** Bound sets whose members nothing tells. */
  readonly unknownSets: readonly string[];
}

/** Gives the clusters that a Placement may choose from. */
export function candidateFinder(
  hub: readonly Sourced[],
  clusters: readonly ManagedCluster[],
): (placement: Sourced) => Candidates {
  const bindings = hub.filter(({ object }) => ocmKindOf(object) === "ManagedClusterSetBinding");
  const sets = hub.filter(({ object }) => ocmKindOf(object) === "ManagedClusterSet");
  const alive = clusters.filter(({ exported }) => !isDeleted(exported));
  const known = new Map<string, ReadonlySet<ManagedCluster> | undefined>();

  function members(name: string): ReadonlySet<ManagedCluster> | undefined {
    if (known.has(name)) return known.get(name);
    const set = sets.find(({ object }) => identityOf(object).name === name);
    const found = membersOf(name, set, alive);
    known.set(name, found && new Set(found));
    return known.get(name);
  }

  function among(names: readonly string[]): Candidates {
    return {
      clusters: alive.filter((cluster) => names.some((name) => members(name)?.has(cluster))),
      unknownSets: names.filter((name) => !members(name)),
    };
  }

  return ({ object }) => {
    const wanted = stringsAt(object, "spec", "clusterSets");
    // Sources that bind no set at all leave that to the hub's installer.
    if (bindings.length === 0)
      return wanted.length > 0 && wanted.every(members)
        ? among(wanted)
        : { clusters: alive, unknownSets: [] };
    const bound = bindings
      .filter((binding) => identityOf(binding.object).namespace === identityOf(object).namespace)
      .map((binding) => stringAt(binding.object, "spec", "clusterSet") ?? "");
    return among(bound.filter((name) => wanted.length === 0 || wanted.includes(name)));
  };
}

function membersOf(
  name: string,
  set: Sourced | undefined,
  clusters: readonly ManagedCluster[],
): readonly ManagedCluster[] | undefined {
  const rule = valueAt(set?.object, "spec", "clusterSelector");
  if (stringAt(rule, "selectorType") === "LabelSelector") {
    const written = valueAt(rule, "labelSelector");
    const selector = selectorOf(written);
    return written ? clusters.filter(({ labels }) => matchesSelector(selector, labels)) : [];
  }
  // Every hub has these two: `global` holds all clusters, and `default` those in no other set.
  if (!set && name === "global") return clusters;
  const labelled = clusters.filter(({ labels }) => (labels[SET_LABEL] ?? "default") === name);
  return set || name === "default" || labelled.length > 0 ? labelled : undefined;
}
