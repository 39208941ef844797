// Each environment of a root is compared alone, so that what one already has does not hide what another gains.
import { groupBy } from "../../core/groups.ts";
import type { MatchedDestination } from "../../model/diff/rollout.ts";
import { both, type Both } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import { labelOf, type Root } from "../../model/fleet.ts";
import { destinationOf } from "../deliver/destination.ts";

/** An environment that only one side has is compared with the other side's root as it is without any. */
export function environmentPlaces(
  fleets: Both<LoadedFleet>,
  paths: Both<readonly string[]>,
): MatchedDestination[] {
  const own = both((side) => fleets[side].roots.filter(({ path }) => paths[side].includes(path)));
  const named = [...own.head, ...own.base].filter(({ environment }) => environment?.file);
  return [...groupBy(named, ({ environment }) => environment?.name).entries()].flatMap(([name, [first]]) => {
    const label = labelOf(first);
    const rootsOf = (roots: readonly Root[]): Root[] => {
      const same = roots.filter(({ environment }) => environment?.name === name);
      return same.length > 0 ? same : roots.filter(({ environment }) => !environment?.file);
    };
    const sides = both((side) => destinationOf({ label, roots: rootsOf(own[side]) }, fleets[side]));
    const { clusters: listed, sent } = fleets[own.head.includes(first) ? "head" : "base"];
    const sentTo = sent.filter(({ root }) => root.path === first.path).map(({ to }) => to);
    const clusters = (listed ?? [])
      .map((cluster) => cluster.name)
      .filter((each) => sentTo.some((to) => to?.has(each) ?? true));
    return listed && clusters.length === 0
      ? []
      : { ...sides, label, clusters, isInForce: true, isRoot: !listed };
  });
}
