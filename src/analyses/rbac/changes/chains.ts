// Routes to cluster-admin that the change opens. The edit that opens one may lie at any of its hops.
import type { Sourced } from "../../../core/origin.ts";
import { grantSite, hopsOf, ruleSite } from "../../../apis/rbac/chain.ts";
import { isBuiltin, routesToClusterAdmin, type Route } from "../../../apis/rbac/graph.ts";
import type { Evidence } from "../../../apis/rbac/model.ts";
import { causeOf, quotesOf, sideOf, spoken } from "./access.ts";
import { on } from "../../../engine/diff/blame.ts";
import type { Draft } from "../../../engine/diff/draft.ts";
import type { States } from "../../../apis/rbac/rollout-states.ts";
import type { Scene } from "../../../engine/diff/scene.ts";

export function newChains(scene: Scene, { before, live }: States): Draft[] {
  const chains = routesToClusterAdmin(live.graph).filter(
    (route) => route.onward && (!isBuiltin(live.graph, route.subject) || ruleSite(route.act.proof)),
  );
  if (!chains.some(noveltyTest(scene))) return [];
  const known = new Map(routesToClusterAdmin(before.graph).map((route) => [route.subject.id, route]));
  return chains
    .filter(
      ({ subject, isChancy }) => !known.has(subject.id) || (known.get(subject.id)?.isChancy && !isChancy),
    )
    .map((route) => chainOf(route, scene));
}

/** A route that rests on unchanged objects alone was open before, which spares searching the base. */
function noveltyTest({ pairs, stale, borrowed }: Scene): (route: Route) => boolean {
  const touched = new Set<Sourced>([
    ...pairs.flatMap(({ head }) => head),
    ...stale,
    ...(borrowed?.head ?? []),
  ]);
  // Aggregation and stored tokens bear on a route without being among its evidence.
  const isIndirect = pairs.some(({ base, head }) =>
    [...base, ...head].some(({ object }) => object.kind === "ClusterRole" || object.kind === "Secret"),
  );
  return (route) =>
    isIndirect || route.isChancy || quotesOf(evidenceOf(route)).some((source) => touched.has(source));
}

export function evidenceOf(route: Route): Evidence[] {
  return hopsOf(route).flatMap(({ proof }) => proof);
}

function chainOf(route: Route, scene: Scene): Draft {
  return {
    area: "access",
    effect: "gained",
    severity: route.isChancy ? "medium" : "high",
    subject: route.subject.id,
    message: `${spoken(route.subject.id)} ${route.isChancy ? "may be able to" : "can now"} become cluster-admin`,
    at: causeOf(evidenceOf(route), "head", scene),
    chain: hopsOf(route).map(({ proof, ...hop }) => {
      const site = ruleSite(proof) ?? grantSite(proof);
      return { ...hop, at: site && on(sideOf(site.source, scene, "head"), site.source.origin(site.path)) };
    }),
    hint: "break one hop: narrow the permission, or move the powerful account to a namespace of its own",
  };
}
