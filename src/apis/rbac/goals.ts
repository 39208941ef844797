// The questions that are asked of the graph.
import { CLUSTER_WIDE, describePermission, type AccessRequest } from "../../model/access.ts";
import { evidenceFor, namespaceOf } from "./authorize.ts";
import { routesTo, type AccessGraph, type Goal, type Route } from "./graph.ts";
import { allOf, findProofs, named, ownGrantsIn } from "./holder.ts";
import type { Act } from "./moves.ts";
import { anyOf, entersPods, proxiesNodes, READ_SECRETS, runsPods, WRITE } from "./powers.ts";
import { probe } from "./probe.ts";

/** One subject's way to something. */
export interface AccessRoute {
  /** `direct`: by its own permission. `workload`: through a pod. `indirect`: by becoming someone else first. */
  readonly way: "direct" | "workload" | "indirect";
  readonly route: Route;
}

export function routesToRequest(graph: AccessGraph, request: AccessRequest): AccessRoute[] {
  const scope = namespaceOf(request);
  const attain: Goal["attain"] = (holder) => {
    const proof = allOf(evidenceFor(ownGrantsIn(holder, scope), request)[0]);
    return proof && { action: `may ${describePermission(proof[0].rule)}`, proof };
  };
  return routesTo(graph, { scope, attain }).map((route) => ({
    way: route.onward ? "indirect" : "direct",
    route,
  }));
}

/** Everyone who can learn what a Secret holds. `list` and `watch` return its contents as `get` does. */
export function secretReaders(
  graph: AccessGraph,
  secret: { namespace: string; name: string },
): AccessRoute[] {
  const scope = secret.namespace;
  const throughPods = new Set<Act>();
  const attain: Goal["attain"] = (holder) => {
    const own = findProofs(holder, READ_SECRETS, scope).filter(
      ({ grant }) => grant.subject.id === holder.subject.id,
    );
    const reading = allOf(named(own, secret.name));
    if (reading) return { action: "reads the Secret", proof: reading };
    const running = runsPods(holder, scope);
    const entering = entersPods(holder, scope) ?? proxiesNodes(holder, CLUSTER_WIDE);
    const act = running
      ? {
          action: "runs a pod that mounts the Secret",
          assumption: "admission accepts the pod",
          proof: running,
        }
      : entering && {
          action: "enters a pod",
          assumption: "it uses the Secret",
          isChancy: true,
          proof: entering,
        };
    if (act) throughPods.add(act);
    return act;
  };
  return routesTo(graph, { scope, attain }).map((route) => {
    const way = throughPods.has(route.act) ? "workload" : "direct";
    return { way: route.onward ? "indirect" : way, route };
  });
}

/** Everyone who can create or change objects of one resource in a namespace. */
export function writersOf(
  graph: AccessGraph,
  target: { group: string; resource: string; namespace: string },
  act: Omit<Act, "proof">,
): Route[] {
  const writes = anyOf(probe(WRITE, target.group, target.resource));
  const attain: Goal["attain"] = (holder) => {
    const proof = writes(holder, target.namespace);
    return proof && { ...act, proof };
  };
  return routesTo(graph, { scope: target.namespace, attain });
}
