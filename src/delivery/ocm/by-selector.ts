// Without an inventory each root is its own hub, and a selector stands for the clusters that it would choose.
import { shipmentOf } from "../../apis/ocm/delivered.ts";
import { addsClusters, deliveryBy } from "../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../apis/ocm/placement/describe.ts";
import type { Delivery, PlacedPolicy, PlacementRoute } from "../../apis/ocm/placement/model.ts";
import { groupBy } from "../../core/groups.ts";
import type { Audience, Routing, Sender } from "../../model/deliverer.ts";
import { policiesAt } from "./policies.ts";

export function routeToSelectors(senders: readonly Sender[]): Routing {
  // A policy that is sent on to several selectors is found in each.
  const policies = [...groupBy(policiesAt(senders, [], 0), ({ object }) => object).values()].map(
    ([first]) => first,
  );
  return {
    deployers: policies,
    loads: [],
    audiences: [...selected(policies), ...unplacedAudiences(policies)],
  };
}

function selected(policies: readonly PlacedPolicy[]): Audience[] {
  const active = policies.filter(({ isDisabled, routes }) => !isDisabled && routes.some(addsClusters));
  const selectors = new Set(active.flatMap(({ routes }) => routes.map(({ selector }) => selector)));
  return [...selectors].map((selector) => {
    // What goes to all clusters also goes to those of any selector.
    const covers = (route: PlacementRoute): boolean =>
      route.selector === selector || route.selector === ALL_CLUSTERS;
    const deliveries = active.flatMap((policy) => {
      const routes = policy.routes.filter(covers);
      // A restricted binding's override is reviewed where it would take effect.
      return routes.length > 0 &&
        (routes.some(addsClusters) || routes.some((route) => route.selector === selector))
        ? [deliveryBy(policy, routes)]
        : [];
    });
    const gaps = deliveries.flatMap(({ policy }) =>
      policy.routes.filter(covers).flatMap(({ decision }) => decision.gaps),
    );
    // A cluster may match other selectors too, and get their policies.
    const isPart = deliveries.length < active.length;
    const shipments = deliveries.map((delivery) => shipmentOf(delivery));
    return { root: active[0]?.root ?? "", name: selector, shipments, gaps, isPart, isInForce: true };
  });
}

/** An audience for each policy that reaches no other. They share no cluster, so they cannot conflict. */
export function unplacedAudiences(policies: readonly PlacedPolicy[], isPlaced = isBound): Audience[] {
  return policies
    .filter((policy) => !isPlaced(policy))
    .map((policy) => {
      const gaps = policy.routes.flatMap(({ decision }) => decision.gaps);
      const why = policy.isDisabled ? "disabled" : gaps.length > 0 ? "placement unknown" : "not placed";
      // A disabled policy is reviewed like any other, but does nothing.
      const delivery: Delivery = policy.isDisabled
        ? { policy, remediationAction: "inform" }
        : deliveryBy(policy, policy.routes);
      return {
        root: policy.root,
        name: `${policy.name}, ${why}`,
        shipments: [shipmentOf(delivery)],
        gaps,
        isPart: true,
        isInForce: false,
      };
    });
}

function isBound({ isDisabled, routes }: PlacedPolicy): boolean {
  return !isDisabled && routes.some(addsClusters);
}
