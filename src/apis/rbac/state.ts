// The RBAC that a list of objects gives, each part worked out only if it is asked for.
import { oncePer } from "../../core/memo.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import { isRejected } from "./admit.ts";
import { borrowedBy } from "./borrowed.ts";
import { buildRbac } from "./build.ts";
import { buildGraph, type AccessGraph } from "./graph.ts";
import type { Rbac } from "./model.ts";

export interface RbacState {
  readonly objects: readonly Placed[];
  readonly rbac: Rbac;
  readonly graph: AccessGraph;
  /** Frees what was worked out, since each state is large. Asking again works it out anew. */
  release(): void;
}

/** One for each destination, with what it borrows, so that `diff` and the `check` of each side share it. */
export function rbacStateAt({ objects }: Destination, fleet: Fleet): RbacState {
  return statesIn(fleet)(objects);
}

/** By the list of objects, because `diff` wraps that list in destinations of its own. */
const statesIn = oncePer((fleet: Fleet) =>
  oncePer((objects: readonly Placed[]) => rbacStateOf([...objects, ...borrowedBy({ objects }, fleet)])),
);

/** A review counts the objects that `isMeant` picks even where the server would reject them. */
export function rbacStateOf(
  objects: readonly Placed[],
  isMeant: (placed: Placed) => boolean = () => true,
): RbacState {
  let rbac: Rbac | undefined;
  let graph: AccessGraph | undefined;
  return {
    objects,
    get rbac() {
      return (rbac ??= buildRbac(
        objects,
        objects.filter((placed) => isRejected(placed) && isMeant(placed)),
      ));
    },
    get graph() {
      return (graph ??= buildGraph(this.rbac));
    },
    release() {
      [rbac, graph] = [undefined, undefined];
    },
  };
}
