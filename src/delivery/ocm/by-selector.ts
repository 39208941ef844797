// Without an inventory each root is its own hub, and a selector stands for the clusters that it would choose.
import type { Finding } from "../../core/finding.ts";
import { addsClusters, deliveryBy } from "../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../apis/ocm/placement/describe.ts";
import type { PlacedPolicy, Route } from "../../apis/ocm/placement/model.ts";
import { placePolicies } from "../../apis/ocm/placement/routes.ts";
import type { Destination, Root } from "../../model/fleet.ts";
import {
  destinationOf,
  dormant,
  gapsOf,
  hubObjects,
  type Placing,
} from "../../engine/deliver/destination.ts";

export function placeBySelector(roots: readonly Root[], gaps: readonly Finding[]): Placing {
  const parts = roots.map((root) => {
    const policies = placePolicies(hubObjects(root), [], 0);
    const own = destinationOf({ label: root.path, roots: [root], gaps });
    const inherited = [...gaps, ...gapsOf(root)];
    return {
      policies,
      destinations: [own, ...selected(root.path, policies, inherited), ...unplaced(policies, inherited)],
    };
  });
  return {
    destinations: parts.flatMap(({ destinations }) => destinations),
    policies: parts.flatMap(({ policies }) => policies),
  };
}

function selected(path: string, policies: readonly PlacedPolicy[], gaps: readonly Finding[]): Destination[] {
  const active = policies.filter(({ isDisabled, routes }) => !isDisabled && routes.some(addsClusters));
  const selectors = new Set(active.flatMap(({ routes }) => routes.map(({ selector }) => selector)));
  return [...selectors].map((selector) => {
    // What goes to all clusters also goes to those of any selector.
    const covers = (route: Route): boolean => route.selector === selector || route.selector === ALL_CLUSTERS;
    const deliveries = active.flatMap((policy) => {
      const routes = policy.routes.filter(covers);
      // A restricted binding's override is reviewed where it would take effect.
      return routes.length > 0 &&
        (routes.some(addsClusters) || routes.some((route) => route.selector === selector))
        ? [deliveryBy(policy, routes)]
        : [];
    });
    const unknowns = deliveries.flatMap(({ policy }) =>
      policy.routes.filter(covers).flatMap(({ decision }) => decision.unknowns),
    );
    // A cluster may match other selectors too, and get their policies.
    const isPart = deliveries.length < active.length;
    return destinationOf({
      label: `${path} (${selector})`,
      deliveries,
      gaps: [...gaps, ...unknowns],
      isPart,
    });
  });
}

/** A destination for each policy that reaches no other. They share no cluster, so they cannot conflict. */
export function unplaced(
  policies: readonly PlacedPolicy[],
  gaps: readonly Finding[],
  isPlaced = isBound,
): Destination[] {
  return policies
    .filter((policy) => !isPlaced(policy))
    .map((policy) => {
      const unknowns = policy.routes.flatMap(({ decision }) => decision.unknowns);
      const why = policy.isDisabled ? "disabled" : unknowns.length > 0 ? "placement unknown" : "not placed";
      return destinationOf({
        label: `${policy.root} (${policy.name}, ${why})`,
        deliveries: [policy.isDisabled ? dormant(policy) : deliveryBy(policy, policy.routes)],
        gaps: [...gaps, ...unknowns],
        isPart: true,
      });
    });
}

function isBound({ isDisabled, routes }: PlacedPolicy): boolean {
  return !isDisabled && routes.some(addsClusters);
}
