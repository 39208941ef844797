import type { Finding } from "../../../core/finding.ts";
import { stringAt } from "../../../core/value.ts";
import type { Delivery, PlacedPolicy, Route } from "./model.ts";

export interface Arrivals {
  readonly deliveries: readonly Delivery[];
  /** Policies that arrive only if a doubtful placement chooses the cluster. */
  readonly possible: readonly Delivery[];
  readonly unknowns: readonly Finding[];
}

/** What one cluster gets. */
export function arrivalsAt(cluster: string, policies: readonly PlacedPolicy[]): Arrivals {
  const [deliveries, possible, unknowns]: [Delivery[], Delivery[], Finding[]] = [[], [], []];
  for (const policy of policies.filter(({ isDisabled }) => !isDisabled)) {
    const routes = policy.routes.filter(({ excluded }) => !excluded.has(cluster));
    const sure = routes.filter(({ decision }) => decision.chosen.has(cluster));
    const unsure = routes.filter(({ decision }) => decision.doubtful.has(cluster));
    if (sure.some(addsClusters)) deliveries.push(deliveryBy(policy, sure));
    else if (unsure.some(addsClusters)) possible.push(deliveryBy(policy, [...sure, ...unsure]));
    else continue;
    // A doubtful route changes nothing where a certain one already does all that it could.
    const certain = sure.filter((route) => !unsure.includes(route));
    const isSettled = (route: Route): boolean =>
      certain.some(addsClusters) && (!route.enforces || certain.some(({ enforces }) => enforces));
    unknowns.push(
      ...unsure.filter((route) => !isSettled(route)).flatMap(({ decision }) => decision.unknowns),
    );
  }
  return { deliveries, possible, unknowns };
}

/** A policy as it arrives by the given routes. An override raises it to `enforce`; nothing lowers it. */
export function deliveryBy(policy: PlacedPolicy, routes: readonly Route[]): Delivery {
  const own = stringAt(policy.object, "spec", "remediationAction")?.toLowerCase();
  if (own === "enforce" || routes.some(({ enforces }) => enforces))
    return { policy, remediationAction: "enforce" };
  return { policy, remediationAction: own ? "inform" : undefined };
}

export function addsClusters({ isRestricted }: Route): boolean {
  return !isRestricted;
}
