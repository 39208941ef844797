// The three states of a place's RBAC, each worked out only if it is asked for.
import type { Placed } from "../../core/placed.ts";
import { storedName } from "../../domain/rbac/admit.ts";
import { buildRbac } from "../../domain/rbac/build.ts";
import { buildGraph, type AccessGraph } from "../../domain/rbac/graph.ts";
import type { Rbac } from "../../domain/rbac/model.ts";
import { differingPairs } from "./pairs.ts";
import type { Rollout } from "./rollout.ts";

export interface State {
  readonly objects: readonly Placed[];
  readonly rbac: Rbac;
  readonly graph: AccessGraph;
}

export interface States {
  /** Whether anything that bears on access differs. */
  readonly differ: boolean;
  readonly before: State;
  /** What the head would give a new cluster. */
  readonly declared: State;
  /** What a cluster of the base ends up with. It is `declared` itself where nothing stays behind. */
  readonly live: State;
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
  const declared = stateOf([...head.objects, ...borrowed.head]);
  return {
    differ: [...pairs, ...differingPairs(borrowed)].some(
      (pair) => pair.base.some(bears) || pair.head.some(bears),
    ),
    before: stateOf([...base.objects, ...borrowed.base]),
    declared,
    live: leftovers.length > 0 ? stateOf([...live, ...borrowed.head]) : declared,
  };
}

function stateOf(objects: readonly Placed[]): State {
  let rbac: Rbac | undefined;
  let graph: AccessGraph | undefined;
  return {
    objects,
    get rbac() {
      return (rbac ??= buildRbac(objects));
    },
    get graph() {
      return (graph ??= buildGraph(this.rbac));
    },
  };
}
