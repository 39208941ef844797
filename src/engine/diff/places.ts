// Lines up the destinations of the two sides.
import { groupBy } from "../../core/groups.ts";
import type { MatchedDestination } from "../../model/diff/rollout.ts";
import { both, type Both } from "../../model/diff/sides.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import { destinationOf, NOWHERE } from "../deliver/destination.ts";
import { deliver } from "../deliver/rounds.ts";
import { environmentPlaces } from "./environments.ts";
import { byName, matchRoots, placesByRoot } from "./matched-roots.ts";
import type { Judges } from "./rollout.ts";

/** Whether only one side can name clusters, although both have sources. */
export function isInventoryOneSided({ base, head }: Both<Fleet>): boolean {
  return (
    !base.clusters !== !head.clusters &&
    [base, head].every((fleet) => fleet.clusters || fleet.roots.length > 0)
  );
}

/** The two fleets in terms that both have: clusters, or else roots and selectors. */
export async function comparable(fleets: Both<LoadedFleet>): Promise<Both<LoadedFleet>> {
  if (!isInventoryOneSided(fleets)) return fleets;
  const byRoot = async (fleet: LoadedFleet): Promise<LoadedFleet> => {
    const sent = fleet.roots.map((root) => ({ root, to: undefined }));
    const unlisted = {
      inventory: undefined,
      focus: undefined,
      only: undefined,
      now: 0,
      gaps: [],
      isPart: false,
    };
    return {
      ...fleet,
      ...(await deliver({ ...unlisted, features: fleet.features, sent })),
      clusters: undefined,
    };
  };
  return { base: await byRoot(fleets.base), head: await byRoot(fleets.head) };
}

export function placesOf(fleets: Both<LoadedFleet>, deliverers: Judges["deliverers"]): MatchedDestination[] {
  if (!fleets.base.clusters && !fleets.head.clusters) return placesByRoot(fleets, deliverers);
  const indexes = both(
    (side) =>
      new Map(fleets[side].destinations.flatMap(({ clusters }, i) => clusters.map((name) => [name, i]))),
  );
  const names = [
    ...new Set([...(fleets.head.clusters ?? []), ...(fleets.base.clusters ?? [])].map(({ name }) => name)),
  ];
  const groups = groupBy(names, (name) => `${indexes.base.get(name)},${indexes.head.get(name)}`);
  const listed = [...groups.values()].map((clusters) => ({
    label: clusters.length > 1 ? `${clusters[0]} and ${clusters.length - 1} more` : clusters[0],
    clusters,
    isInForce: true,
    ...both((side) => fleets[side].destinations[indexes[side].get(clusters[0]) ?? -1] ?? NOWHERE),
  }));
  const isUnlisted = ({ audience, isInForce }: Destination): boolean => audience !== undefined && isInForce;
  const unlisted = byName(both((side) => fleets[side].destinations.filter(isUnlisted)));
  return [
    ...listed,
    ...matchRoots(fleets).flatMap((roots) => environmentPlaces(fleets, roots)),
    ...unlisted.map(({ name, ...sides }) => ({ ...sides, label: name, clusters: [], isInForce: true })),
  ];
}

/** What the sources that reach no cluster hold on both sides. It grants nothing, but its edits are still listed. */
export function unsentPlaces(
  { base, head }: Both<LoadedFleet>,
  sent: readonly MatchedDestination[],
): MatchedDestination[] {
  if (!base.clusters && !head.clusters) return [];
  const used = new Set(
    sent.flatMap((place) => [...place.base.objects, ...place.head.objects].map(({ root }) => root)),
  );
  const paths = new Set(
    [...base.roots, ...head.roots].map(({ path }) => path).filter((path) => !used.has(path)),
  );
  return [...paths].map((path) => {
    const label = `${path} (sent to no cluster)`;
    const at = (fleet: LoadedFleet): Destination =>
      destinationOf({ label, roots: fleet.roots.filter((root) => root.path === path) }, fleet);
    return { label, clusters: [], isInForce: false, base: at(base), head: at(head) };
  });
}
