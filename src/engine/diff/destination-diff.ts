import { moveOf, type DestinationDiff } from "../../model/diff/comparison.ts";
import type { MatchedDestination, Move } from "../../model/diff/rollout.ts";
import { both, linesOf, on, opposite, type Blame, type Both } from "../../model/diff/sides.ts";
import type { Fleet } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import { rollOut, type Judges } from "./rollout.ts";

export function destinationDiffer(
  fleets: Both<Fleet>,
  blame: Blame,
  judges: Judges,
): (place: MatchedDestination) => DestinationDiff {
  const finders = [...judges.deliverers].map(([id, each]) => [id, each.moveFinder?.(fleets, blame)] as const);
  return (place) => {
    const moves = new Map(finders.map(([id, find]) => [id, find?.(place) ?? new Map<string, Move>()]));
    const sent = both((side) => new Set(place[side].objects.map(({ root }) => root)));
    const causeOf: DestinationDiff["causeOf"] = (side, sites) => {
      const sources = sites.map(({ source }) => source as Placed);
      const [first] = sites;
      if (!first) return undefined;
      const moved = sources.map(({ via }) => moveOf(moves, via)).find(Boolean);
      const root = sources.find((source) => !source.via && !sent[opposite(side)].has(source.root))?.root;
      const redirected = root === undefined ? undefined : blame.inConfig([...place.clusters, root]);
      const suspects = sites.map(({ source, path }) => linesOf(side, source, path));
      return (
        moved?.at ??
        redirected ??
        blame.cause(suspects, (first.source as Placed).root, on(side, first.source.origin(first.path)))
      );
    };
    return { ...rollOut(place, judges), moves, causeOf };
  };
}
