// Without an inventory, a root stands for wherever it is sent, and so does each audience of its deployers.
import { groupBy } from "../../core/groups.ts";
import { objectKey } from "../../core/identity.ts";
import type { MatchedDestination } from "../../model/diff/rollout.ts";
import { both, opposite, type Both, type SideName } from "../../model/diff/sides.ts";
import { isLoose, type LoadedFleet } from "../../model/features.ts";
import type { Destination, Root } from "../../model/fleet.ts";
import { destinationOf, NOWHERE } from "../deliver/destination.ts";
import { environmentPlaces } from "./environments.ts";
import type { Judges } from "./rollout.ts";

/** Roots that hold the same things on the two sides, by path. */
type MatchedRoots = Both<string[]>;

export function placesByRoot(
  fleets: Both<LoadedFleet>,
  deliverers: Judges["deliverers"],
): MatchedDestination[] {
  const own = both((side) =>
    groupBy(fleets[side].destinations, ({ label, audience }) => audience?.root ?? label),
  );
  const deployers = both((side) => groupBy(fleets[side].deployers, ({ root }) => root));
  return matchRoots(fleets).flatMap((roots) => {
    const label = (roots.head.length > 0 ? roots.head : roots.base).join(" and ");
    const held = both((side) => roots[side].map((path) => own[side].get(path) ?? []));
    const audiences = [...deliverers].flatMap(([id, deliverer]) => {
      const theirs = both((side) => roots[side].flatMap((path) => deployers[side].get(path) ?? []));
      const aligned = deliverer.alignAudiences?.(theirs).map(({ name, ...shipments }) => ({
        name,
        ...both((side) =>
          destinationOf({ label: `${label} (${name})`, shipments: shipments[side] }, fleets[side]),
        ),
      }));
      return (
        aligned ??
        byName(both((side) => held[side].flat().filter(({ audience }) => audience?.deliverer === id)))
      );
    });
    const direct = both((side) => held[side].map((all) => all.filter(({ audience }) => !audience)));
    // A side whose root needs one of its variable files has nothing to compare without one.
    const isPlain = Object.values(direct).every((copies) => copies.every(({ length }) => length > 0));
    return [
      ...(isPlain ? directPlaces(label, direct) : []),
      ...environmentPlaces(fleets, roots),
      ...audiences.map(({ name, base, head }) => ({
        base,
        head,
        label: `${label} (${name})`,
        clusters: [],
        isInForce: true,
      })),
    ];
  });
}

/** A config may list one root several times, with other variables. */
function directPlaces(label: string, copies: Both<readonly Destination[][]>): MatchedDestination[] {
  const most = Math.max(...[...copies.base, ...copies.head].map(({ length }) => length));
  return Array.from({ length: most }, (_, i) => ({
    ...both((side) => joined(copies[side].flatMap((each) => each[i] ?? []))),
    label: i > 0 ? `${label} #${i + 1}` : label,
    clusters: [],
    isInForce: true,
    isRoot: true,
  }));
}

export function byName(audiences: Both<readonly Destination[]>): (Both<Destination> & { name: string })[] {
  const named = both((side) => groupBy(audiences[side], ({ audience }) => audience?.name ?? ""));
  return [...new Set([...named.head.keys(), ...named.base.keys()])].map((name) => ({
    name,
    ...both((side) => joined(named[side].get(name) ?? [])),
  }));
}

function joined(parts: readonly Destination[]): Destination {
  const [only, second] = parts;
  // What is worked out for a list of objects is kept by that list.
  const objects = only && !second ? only.objects : parts.flatMap((part) => part.objects);
  return { ...NOWHERE, objects, gaps: parts.flatMap(({ gaps }) => gaps) };
}

/** A root that only one side has joins the root of the other side that gave up, or took over, most of its objects. */
export function matchRoots(fleets: Both<LoadedFleet>): MatchedRoots[] {
  const paths = both((side) => new Set(fleets[side].roots.map(({ path }) => path)));
  const matches = new Map<string, MatchedRoots>();
  for (const path of [...paths.head, ...paths.base])
    matches.set(
      path,
      both((side) => (paths[side].has(path) ? [path] : [])),
    );
  const lone = (side: SideName): string[] =>
    [...paths[side]].filter((path) => !paths[opposite(side)].has(path));
  if (matches.size === paths.base.size && matches.size === paths.head.size) return [...matches.values()];
  const keys = both(
    (side) =>
      new Map(
        fleets[side].roots.map(({ path, objects }) => [
          path,
          new Set(objects.map(({ object }) => objectKey(object))),
        ]),
      ),
  );
  const kinds = new Map([...fleets.base.roots, ...fleets.head.roots].map((root) => [root.path, root]));
  // A root that was there before gains what it takes in. Only loose files may move between their folders.
  const takesIn = (group: MatchedRoots, path: string): boolean =>
    group.base.some((own) => group.head.includes(own)) &&
    ![path, ...group.head].every((each) => isLoose(kinds.get(each) as Root, fleets.head.features));
  const holds = (group: MatchedRoots, side: SideName, key: string): boolean =>
    group[side].some((path) => keys[side].get(path)?.has(key));
  for (const side of ["head", "base"] as const) {
    for (const path of lone(side).filter((each) => matches.get(each)?.[opposite(side)].length === 0)) {
      const own = [...(keys[side].get(path) ?? [])];
      // Two roots that define one object are two environments.
      const scores = [...matches.values()]
        .filter((group) => !own.some((key) => holds(group, side, key)))
        .filter((group) => side === "head" || !takesIn(group, path))
        .map((group) => ({ group, shared: own.filter((key) => holds(group, opposite(side), key)).length }));
      const [best] = scores.filter(({ shared }) => shared > 0).toSorted((a, b) => b.shared - a.shared);
      if (best?.group[side].push(path)) matches.delete(path);
    }
  }
  return [...matches.values()];
}
