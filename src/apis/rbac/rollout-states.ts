// The three states of a place's RBAC.
import type { Placed } from "../../model/placed.ts";
import { storedName } from "./admit.ts";
import { keptRbacStateOf, rbacStateOf, type RbacState } from "./state.ts";
import { differingPairs } from "../../engine/diff/pairs.ts";
import type { Rollout } from "../../engine/diff/rollout.ts";

export interface States {
  /** Whether anything that bears on access differs. */
  readonly differ: boolean;
  readonly before: RbacState;
  /** What the head would give a new cluster. */
  readonly declared: RbacState;
  /** What a cluster of the base ends up with. It is `declared` itself where nothing stays behind. */
  readonly live: RbacState;
}

export function statesOf({
  base,
  head,
  live,
  leftovers,
  pairs,
  borrowed = { base: [], head: [] },
}: Rollout): States {
  const bears = (placed: Placed): boolean =>
    placed.intent === "applied" &&
    (storedName(placed) !== undefined || placed.object.type === "kubernetes.io/service-account-token");
  const declared = keptRbacStateOf([...head.objects, ...borrowed.head]);
  return {
    differ: [...pairs, ...differingPairs(borrowed)].some(
      (pair) => pair.base.some(bears) || pair.head.some(bears),
    ),
    before: keptRbacStateOf([...base.objects, ...borrowed.base]),
    declared,
    live: leftovers.length > 0 ? rbacStateOf([...live, ...borrowed.head]) : declared,
  };
}
