import { oncePer } from "../../core/memo.ts";
import { sameValue } from "../../core/value.ts";
import type { Deliverer } from "../../model/deliverer.ts";
import type { Comparer } from "../../model/diff/comparison.ts";
import { differingPairs, type Pair } from "../../model/diff/pairs.ts";
import type { Fate, MatchedDestination, Retention, Rollout } from "../../model/diff/rollout.ts";
import type { Destination } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";

const REFUSED: Retention = {
  cause: "now defines it in a way that cannot be applied or evaluated",
  fix: "correct the new definition; `fleetward check` says how",
};

export interface Judges {
  readonly deliverers: ReadonlyMap<string, Deliverer>;
  /** The deliverers too. */
  readonly comparers: readonly Comparer[];
}

export function rollOut(place: MatchedDestination, judges: Judges): Rollout {
  const pairs = differingPairs({ base: place.base.objects, head: place.head.objects });
  const fateOf = fateFinder(place.head, judges);
  const fates = pairs.flatMap((pair) =>
    pair.base
      .filter(({ intent }) => intent === "applied")
      .map((placed) => ({ placed, fate: fateOf(placed, pair) })),
  );
  const leftovers = fates.flatMap(({ fate }) => (typeof fate === "object" ? fate : []));
  return {
    ...place,
    pairs,
    leftovers,
    stale: new Set(leftovers.map(({ placed }) => placed)),
    pruned: fates.filter(({ fate }) => fate === "pruned").map(({ placed }) => placed),
    live: [...leftovers.map(({ placed }) => placed), ...place.head.objects],
  };
}

function fateFinder(head: Destination, { deliverers, comparers }: Judges): (old: Placed, pair: Pair) => Fate {
  const fatesBy = oncePer((deliverer: Deliverer) => deliverer.fatesAt?.(head));
  const isRefused = (placed: Placed): boolean => comparers.some((each) => each.refuses?.(placed));
  const byDeployer = (old: Placed, pair: Pair): Fate => {
    const applied = pair.head.filter(({ intent }) => intent === "applied");
    if (applied.some(({ object }) => sameValue(object, old.object))) return "replaced";
    if (applied.length > 0 && applied.every(isRefused)) return { placed: old, why: REFUSED };
    // A source that is sent directly is taken to be synced with pruning.
    const deliverer = old.via && deliverers.get(old.via.deliverer);
    return (deliverer && fatesBy(deliverer)?.(old, pair)) ?? "replaced";
  };
  return (old, pair) =>
    comparers.reduce((fate, each) => each.outlasts?.(old, pair.head, fate) ?? fate, byDeployer(old, pair));
}
