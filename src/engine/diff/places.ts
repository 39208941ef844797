// Lines up the destinations of the two sides.
import { groupBy } from "../../core/groups.ts";
import type { Placed } from "../../model/placed.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import { placeBySelector } from "../../delivery/ocm/by-selector.ts";
import { destinationOf } from "../deliver/destination.ts";
import { placesBySelector } from "./selector-places.ts";
import { both, type Both } from "./sides.ts";

/** Clusters that are sent the same on each side. Without an inventory: a root, or a selector of its policies. */
export interface Place extends Both<Destination> {
  readonly label: string;
  readonly clusters: readonly string[];
  /** Roles and accounts of other roots that the bindings here name. */
  readonly borrowed?: Both<readonly Placed[]>;
}

const NOWHERE = destinationOf({ label: "" });

/** Whether only one side can name clusters, although both have sources. */
export function isInventoryOneSided({ base, head }: Both<Fleet>): boolean {
  return (
    !base.clusters !== !head.clusters &&
    [base, head].every((fleet) => fleet.clusters || fleet.roots.length > 0)
  );
}

/** The two fleets in terms that both have: clusters, or else roots and selectors. */
export function comparable(fleets: Both<Fleet>): Both<Fleet> {
  if (!isInventoryOneSided(fleets)) return fleets;
  return both((side) => ({
    ...fleets[side],
    ...placeBySelector(fleets[side].roots, []),
    clusters: undefined,
  }));
}

export function placesOf(fleets: Both<Fleet>): Place[] {
  if (!fleets.base.clusters && !fleets.head.clusters) return placesBySelector(fleets);
  const indexes = both(
    (side) =>
      new Map(fleets[side].destinations.flatMap(({ clusters }, i) => clusters.map((name) => [name, i]))),
  );
  const names = [
    ...new Set([...(fleets.head.clusters ?? []), ...(fleets.base.clusters ?? [])].map(({ name }) => name)),
  ];
  const groups = groupBy(names, (name) => `${indexes.base.get(name)},${indexes.head.get(name)}`);
  return [...groups.values()].map((clusters) => ({
    label: clusters.length > 1 ? `${clusters[0]} and ${clusters.length - 1} more` : clusters[0],
    clusters,
    ...both((side) => fleets[side].destinations[indexes[side].get(clusters[0]) ?? -1] ?? NOWHERE),
  }));
}

/** What the sources that reach no cluster hold on both sides. It grants nothing, but its edits are still listed. */
export function unsentPlaces({ base, head }: Both<Fleet>, sent: readonly Place[]): Place[] {
  if (!base.clusters && !head.clusters) return [];
  const used = new Set(
    sent.flatMap((place) => [...place.base.objects, ...place.head.objects].map(({ root }) => root)),
  );
  const paths = new Set(
    [...base.roots, ...head.roots].map(({ path }) => path).filter((path) => !used.has(path)),
  );
  return [...paths].map((path) => {
    const label = `${path} (sent to no cluster)`;
    const at = ({ roots }: Fleet): Destination =>
      destinationOf({ label, roots: roots.filter((root) => root.path === path) });
    return { label, clusters: [], base: at(base), head: at(head) };
  });
}
