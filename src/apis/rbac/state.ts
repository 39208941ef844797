// The RBAC that a list of objects gives, each part worked out only if it is asked for.
import type { Placed } from "../../model/placed.ts";
import { buildRbac } from "./build.ts";
import { buildGraph, type AccessGraph } from "./graph.ts";
import type { Rbac } from "./model.ts";

export interface RbacState {
  readonly objects: readonly Placed[];
  readonly rbac: Rbac;
  readonly graph: AccessGraph;
}

/** By their first object, so that they go when their fleet does. */
const kept = new WeakMap<Placed, RbacState[]>();
/** Many destinations start with the same object, and each state is large. */
const MOST_KEPT = 16;

export function rbacStateOf(objects: readonly Placed[]): RbacState {
  const isSame = (state: RbacState): boolean =>
    state.objects.length === objects.length && state.objects.every((placed, i) => placed === objects[i]);
  return (objects[0] && kept.get(objects[0])?.find(isSame)) ?? lazyState(objects);
}

/**
 * Also keeps the state for whoever asks next, as `diff` does for the `check` of each side.
 * A lone `check` keeps none, and so holds one destination's at a time.
 */
export function keptRbacStateOf(objects: readonly Placed[]): RbacState {
  const [state, first] = [rbacStateOf(objects), objects[0]];
  if (first) kept.set(first, [...(kept.get(first) ?? []), state].slice(-MOST_KEPT));
  return state;
}

function lazyState(objects: readonly Placed[]): RbacState {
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
