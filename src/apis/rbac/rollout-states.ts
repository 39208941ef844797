// The three states of a place's RBAC.
import { oncePer } from "../../core/memo.ts";
import type { DestinationDiff, FleetDiff } from "../../model/diff/comparison.ts";
import { differingPairs } from "../../model/diff/pairs.ts";
import type { Rollout } from "../../model/diff/rollout.ts";
import { both, type Both, type SideName } from "../../model/diff/sides.ts";
import type { Fleet } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import { isRejected, storedName } from "./admit.ts";
import { borrowedBy } from "./borrowed.ts";
import { rbacStateAt, rbacStateOf, type RbacState } from "./state.ts";

export interface States {
  /** Whether anything that bears on access differs. */
  readonly differ: boolean;
  /** Roles and accounts of other roots that the bindings here name. */
  readonly borrowed: Both<readonly Placed[]>;
  readonly before: RbacState;
  /** What the head would give a new cluster. */
  readonly declared: RbacState;
  /** What a cluster of the base ends up with. It is `declared` itself where nothing stays behind. */
  readonly live: RbacState;
}

/** Kept with the place, since several analyses ask. */
export const statesIn = oncePer(({ fleets }: FleetDiff) =>
  oncePer((place: DestinationDiff) => statesOf(place, fleets)),
);

function statesOf({ base, head, live, leftovers, pairs, isRoot }: Rollout, fleets: Both<Fleet>): States {
  const sides = { base, head };
  const borrowed = both((side) => (isRoot ? borrowedBy(sides[side], fleets[side]) : []));
  // Of the rejected objects only the edited ones count, and only in the head: correcting one is a gain too.
  const edited = new Set(pairs.flatMap((pair) => pair.head));
  const isMeant = (placed: Placed): boolean => edited.has(placed);
  const stateOf = (side: SideName): RbacState => {
    const objects = [...sides[side].objects, ...borrowed[side]];
    const isAsChecked = (isRoot || fleets[side].clusters !== undefined) && !objects.some(isRejected);
    return isAsChecked ? rbacStateAt(sides[side], fleets[side]) : rbacStateOf(objects, isMeant);
  };
  const bears = (placed: Placed): boolean =>
    placed.intent === "applied" &&
    (storedName(placed) !== undefined || placed.object.type === "kubernetes.io/service-account-token");
  const declared = stateOf("head");
  return {
    differ: [...pairs, ...differingPairs(borrowed)].some(
      (pair) => pair.base.some(bears) || pair.head.some(bears),
    ),
    borrowed,
    before: stateOf("base"),
    declared,
    live: leftovers.length > 0 ? rbacStateOf([...live, ...borrowed.head], isMeant) : declared,
  };
}
