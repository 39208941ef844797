import { byBytes } from "../../../core/order.ts";
import { hopsOf, ruleSite } from "../../../apis/rbac/chain.ts";
import { isBuiltin, type AccessGraph, type Route } from "../../../apis/rbac/graph.ts";
import type { Reached, Way } from "../../../model/results/access.ts";
import { granted } from "./views.ts";

/** Routes as results, in the order of their subjects. */
export function reached(graph: AccessGraph, found: readonly { way: Way; route: Route }[]): Reached[] {
  return found
    .map(({ way, route }) => ({
      subject: route.subject.id,
      way,
      builtin: isBuiltin(graph, route.subject) && !ruleSite(route.act.proof),
      steps: hopsOf(route).map(({ proof, ...hop }) => ({ ...hop, grants: proof.map(granted) })),
    }))
    .toSorted((a, b) => byBytes(a.subject, b.subject));
}
