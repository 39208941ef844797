import { byBytes } from "../../core/order.ts";
import { hopsOf, ruleSite } from "../../domain/rbac/chain.ts";
import { isBuiltin, type AccessGraph, type Route } from "../../domain/rbac/graph.ts";
import type { Reached, Way } from "../../report/access/result.ts";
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
