// Without an inventory, a selector stands for the clusters that it chooses, on both sides.
import { policiesOf, shipmentOf } from "../../../apis/ocm/delivered.ts";
import { addsClusters, deliveryBy } from "../../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../../apis/ocm/placement/describe.ts";
import type { PlacedPolicy, PlacementRoute } from "../../../apis/ocm/placement/model.ts";
import { formatRequirement, requirementsOf } from "../../../apis/ocm/selectors.ts";
import { groupBy } from "../../../core/groups.ts";
import type { LabelRequirement } from "../../../core/selector.ts";
import { listAt, mapAt, valueAt } from "../../../core/value.ts";
import { both, type Both, type SideName } from "../../../model/diff/sides.ts";
import type { Deployer, Shipment } from "../../../model/fleet.ts";

type Aligned = Both<readonly Shipment[]> & { name: string };

export function alignAudiences(deployers: Both<readonly Deployer[]>): Aligned[] {
  const policies = both((side) =>
    policiesOf({ deployers: deployers[side] }).filter(({ isDisabled }) => !isDisabled),
  );
  return [...selected(policies), ...unbound(policies)];
}

function selected(policies: Both<readonly PlacedPolicy[]>): Aligned[] {
  const routes = [...policies.head, ...policies.base].flatMap((policy) => policy.routes);
  return [...groupBy(routes, ({ selector }) => selector).values()].map(([wanted]) => {
    const arriving = (policy: PlacedPolicy): Shipment[] => {
      const covering = policy.routes.filter((route) => covers(route, wanted));
      const isNarrowedHere =
        covering.some(({ selector }) => selector === wanted.selector) && policy.routes.some(addsClusters);
      return covering.some(addsClusters) || isNarrowedHere ? [shipmentOf(deliveryBy(policy, covering))] : [];
    };
    return { name: wanted.selector, ...both((side) => policies[side].flatMap(arriving)) };
  });
}

/** A policy that neither side binds is taken to be placed from elsewhere. */
function unbound(policies: Both<readonly PlacedPolicy[]>): Aligned[] {
  return [...groupBy([...policies.head, ...policies.base], ({ name }) => name)]
    .filter(([, versions]) => versions.every(({ routes }) => routes.length === 0))
    .map(([name]) => {
      const own = (side: SideName): Shipment[] =>
        policies[side]
          .filter((policy) => policy.name === name)
          .map((policy) => shipmentOf(deliveryBy(policy, [])));
      return { name: `wherever ${name} is placed`, ...both(own) };
    });
}

/** Whether a route reaches every cluster that another does, whatever clusters there are. */
function covers(wide: PlacementRoute, narrow: PlacementRoute): boolean {
  if (wide.selector === narrow.selector || wide.selector === ALL_CLUSTERS) return true;
  const [wanted, given] = [plainTerms(wide), plainTerms(narrow)];
  return (
    wanted !== undefined &&
    given !== undefined &&
    wanted.every((term) => given.some((other) => implies(other, term)))
  );
}

/** The label requirements of a placement that asks for nothing else. */
function plainTerms({ placement, selector }: PlacementRoute): LabelRequirement[] | undefined {
  const spec = mapAt(placement?.object, "spec");
  const [predicate] = listAt(spec, "predicates");
  const terms = requirementsOf(
    spec.clusterSelector ?? valueAt(predicate, "requiredClusterSelector", "labelSelector"),
  );
  return terms.map(formatRequirement).toSorted().join() === selector ? terms : undefined;
}

function implies({ key, operator, values = [] }: LabelRequirement, term: LabelRequirement): boolean {
  const listed = term.values ?? [];
  if (key !== term.key) return false;
  if (term.operator === "In") return operator === "In" && values.every((value) => listed.includes(value));
  if (term.operator === "Exists") return operator === "In" || operator === "Exists";
  if (term.operator !== "NotIn" || operator === "DoesNotExist") return operator === "DoesNotExist";
  if (operator === "In") return !values.some((value) => listed.includes(value));
  return operator === "NotIn" && listed.every((value) => values.includes(value));
}
