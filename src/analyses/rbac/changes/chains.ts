// Routes to cluster-admin that the change opens. The edit that opens one may lie at any of its hops.
import { causeOf, evidenceAlong, sideOf, sourcesBehind, spoken } from "../../../apis/rbac/blame.ts";
import { grantSite, hopsOf, ruleSite } from "../../../apis/rbac/chain.ts";
import { isBuiltin, routesToClusterAdmin, type Route } from "../../../apis/rbac/graph.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import type { Sourced } from "../../../core/origin.ts";
import type { DestinationDiff } from "../../../model/diff/comparison.ts";
import type { RawChange } from "../../../model/diff/raw-change.ts";
import { on } from "../../../model/diff/sides.ts";

export function newChains(place: DestinationDiff, { before, live, borrowed }: States): RawChange[] {
  const chains = routesToClusterAdmin(live.graph).filter(
    (route) => route.onward && (!isBuiltin(live.graph, route.subject) || ruleSite(route.act.proof)),
  );
  if (!chains.some(noveltyTest(place, borrowed.head))) return [];
  const known = new Map(routesToClusterAdmin(before.graph).map((route) => [route.subject.id, route]));
  return chains
    .filter(
      ({ subject, isChancy }) => !known.has(subject.id) || (known.get(subject.id)?.isChancy && !isChancy),
    )
    .map((route) => chainOf(route, place));
}

/** A route that rests on unchanged objects alone was open before, which spares searching the base. */
function noveltyTest(
  { pairs, stale }: DestinationDiff,
  borrowed: readonly Sourced[],
): (route: Route) => boolean {
  const touched = new Set<Sourced>([...pairs.flatMap(({ head }) => head), ...stale, ...borrowed]);
  // Aggregation and stored tokens bear on a route without being among its evidence.
  const isIndirect = pairs.some(({ base, head }) =>
    [...base, ...head].some(({ object }) => object.kind === "ClusterRole" || object.kind === "Secret"),
  );
  return (route) =>
    isIndirect || route.isChancy || sourcesBehind(evidenceAlong(route)).some((source) => touched.has(source));
}

function chainOf(route: Route, place: DestinationDiff): RawChange {
  return {
    area: "access",
    effect: "gained",
    severity: route.isChancy ? "medium" : "high",
    subject: route.subject.id,
    message: `${spoken(route.subject.id)} ${route.isChancy ? "may be able to" : "can now"} become cluster-admin`,
    at: causeOf(evidenceAlong(route), "head", place),
    chain: hopsOf(route).map(({ proof, ...hop }) => {
      const site = ruleSite(proof) ?? grantSite(proof);
      return { ...hop, at: site && on(sideOf(site.source, place, "head"), site.source.origin(site.path)) };
    }),
    hint: "break one hop: narrow the permission, or move the powerful account to a namespace of its own",
  };
}
