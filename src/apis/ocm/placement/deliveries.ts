import { stringAt } from "../../../core/value.ts";
import type { Gap } from "../../../model/gap.ts";
import type { Delivery, PlacedPolicy, PlacementRoute } from "./model.ts";

export interface Arrivals {
  readonly deliveries: readonly Delivery[];
  /** Policies that arrive only if a doubtful placement chooses the cluster. */
  readonly possible: readonly Delivery[];
  readonly gaps: readonly Gap[];
}

/** What one cluster gets. */
export function arrivalsAt(cluster: string, policies: readonly PlacedPolicy[]): Arrivals {
  const [deliveries, possible, gaps]: [Delivery[], Delivery[], Gap[]] = [[], [], []];
  for (const policy of policies.filter(({ isDisabled }) => !isDisabled)) {
    const routes = policy.routes.filter(({ excluded }) => !excluded.has(cluster));
    const sure = routes.filter(({ decision }) => decision.chosen.has(cluster));
    const unsure = routes.filter(({ decision }) => decision.doubtful.has(cluster));
    if (sure.some(addsClusters)) deliveries.push(deliveryBy(policy, sure));
    else if (unsure.some(addsClusters)) possible.push(deliveryBy(policy, [...sure, ...unsure]));
    else continue;
    // A doubtful route changes nothing where a certain one already does all that it could.
    const certain = sure.filter((route) => !unsure.includes(route));
    const isSettled = (route: PlacementRoute): boolean =>
      certain.some(addsClusters) && (!route.enforces || certain.some(({ enforces }) => enforces));
    gaps.push(...unsure.filter((route) => !isSettled(route)).flatMap(({ decision }) => decision.gaps));
  }
  return { deliveries: distinct(deliveries), possible, gaps };
}

/** A source that goes to several hubs still sends each policy to a cluster once. */
function distinct(deliveries: readonly Delivery[]): Delivery[] {
  const strongest = new Map<PlacedPolicy["object"], Delivery>();
  for (const delivery of deliveries) {
    if (strongest.get(delivery.policy.object)?.remediationAction !== "enforce")
      strongest.set(delivery.policy.object, delivery);
  }
  return [...strongest.values()];
}

/** A policy as it arrives by the given routes. An override raises it to `enforce`; nothing lowers it. */
export function deliveryBy(policy: PlacedPolicy, routes: readonly PlacementRoute[]): Delivery {
  const own = stringAt(policy.object, "spec", "remediationAction")?.toLowerCase();
  if (own === "enforce" || routes.some(({ enforces }) => enforces))
    return { policy, remediationAction: "enforce" };
  return { policy, remediationAction: own ? "inform" : undefined };
}

export function addsClusters({ isRestricted }: PlacementRoute): boolean {
  return !isRestricted;
}
