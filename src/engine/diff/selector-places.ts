// Without an inventory, a root stands for wherever it is sent, and a selector for the clusters that it chooses.
import { groupBy } from "../../core/groups.ts";
import type { LabelRequirement } from "../../core/selector.ts";
import { listAt, mapAt, valueAt } from "../../core/value.ts";
import { addsClusters, deliveryBy } from "../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../apis/ocm/placement/describe.ts";
import type { Delivery, PlacedPolicy, Route } from "../../apis/ocm/placement/model.ts";
import { formatRequirement, requirementsOf } from "../../apis/ocm/selectors.ts";
import { borrowedBy } from "../../apis/rbac/borrowed.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import { destinationOf } from "../deliver/destination.ts";
import { objectKey } from "./pairs.ts";
import type { Place } from "./places.ts";
import { both, opposite, type Both, type SideName } from "./sides.ts";

/** Roots that hold the same things on the two sides, by path. */
type Kin = Both<string[]>;

export function placesBySelector(fleets: Both<Fleet>): Place[] {
  const byLabel = both((side) => groupBy(fleets[side].destinations, ({ label }) => label));
  const byRoot = both((side) => groupBy(fleets[side].policies, ({ root }) => root));
  return kinOf(fleets).flatMap((kin) => {
    const label = (kin.head.length > 0 ? kin.head : kin.base).join(" and ");
    // A config may list one root several times, with other variables.
    const copies = both((side) => kin[side].map((path) => byLabel[side].get(path) ?? []));
    const most = Math.max(...[...copies.base, ...copies.head].map(({ length }) => length));
    const direct = Array.from({ length: most }, (_, i): Place => {
      const own = both((side) => joined(copies[side].flatMap((each) => each[i] ?? [])));
      const borrowed = both((side) => borrowedBy(own[side], fleets[side]));
      return { ...own, label: i > 0 ? `${label} #${i + 1}` : label, clusters: [], borrowed };
    });
    const policies = both((side) =>
      kin[side].flatMap((path) => byRoot[side].get(path) ?? []).filter(({ isDisabled }) => !isDisabled),
    );
    return [...direct, ...selected(label, policies), ...unbound(label, policies)];
  });
}

function joined(parts: readonly Destination[]): Destination {
  const [only, second] = parts;
  // What is worked out for a list of objects is kept by that list.
  const objects = only && !second ? only.objects : parts.flatMap((part) => part.objects);
  return { ...destinationOf({ label: "" }), objects };
}

/** A root that only one side has joins the root of the other side that gave up, or took over, most of its objects. */
export function kinOf(fleets: Both<Fleet>): Kin[] {
  const paths = both((side) => new Set(fleets[side].roots.map(({ path }) => path)));
  const kin = new Map<string, Kin>();
  for (const path of [...paths.head, ...paths.base])
    kin.set(
      path,
      both((side) => (paths[side].has(path) ? [path] : [])),
    );
  const lone = (side: SideName): string[] =>
    [...paths[side]].filter((path) => !paths[opposite(side)].has(path));
  if (kin.size === paths.base.size && kin.size === paths.head.size) return [...kin.values()];
  const keys = both(
    (side) =>
      new Map(
        fleets[side].roots.map(({ path, objects }) => [
          path,
          new Set(objects.map(({ object }) => objectKey(object))),
        ]),
      ),
  );
  const holds = (group: Kin, side: SideName, key: string): boolean =>
    group[side].some((path) => keys[side].get(path)?.has(key));
  for (const side of ["head", "base"] as const) {
    for (const path of lone(side).filter((each) => kin.get(each)?.[opposite(side)].length === 0)) {
      const own = [...(keys[side].get(path) ?? [])];
      // Two roots that define one object are two environments.
      const scores = [...kin.values()]
        .filter((group) => !own.some((key) => holds(group, side, key)))
        .map((group) => ({ group, shared: own.filter((key) => holds(group, opposite(side), key)).length }));
      const [best] = scores.filter(({ shared }) => shared > 0).toSorted((a, b) => b.shared - a.shared);
      if (best?.group[side].push(path)) kin.delete(path);
    }
  }
  return [...kin.values()];
}

function selected(root: string, policies: Both<readonly PlacedPolicy[]>): Place[] {
  const routes = [...policies.head, ...policies.base].flatMap((policy) => policy.routes);
  return [...groupBy(routes, ({ selector }) => selector).values()].map(([wanted]) => {
    const label = `${root} (${wanted.selector})`;
    const arriving = (policy: PlacedPolicy): Delivery[] => {
      const covering = policy.routes.filter((route) => covers(route, wanted));
      const isNarrowedHere =
        covering.some(({ selector }) => selector === wanted.selector) && policy.routes.some(addsClusters);
      return covering.some(addsClusters) || isNarrowedHere ? [deliveryBy(policy, covering)] : [];
    };
    return {
      label,
      clusters: [],
      ...both((side) => destinationOf({ label, deliveries: policies[side].flatMap(arriving) })),
    };
  });
}

/** A policy that neither side binds is taken to be placed from elsewhere. */
function unbound(root: string, policies: Both<readonly PlacedPolicy[]>): Place[] {
  return [...groupBy([...policies.head, ...policies.base], ({ name }) => name)]
    .filter(([, versions]) => versions.every(({ routes }) => routes.length === 0))
    .map(([name]) => {
      const label = `${root} (wherever ${name} is placed)`;
      const own = (side: SideName): Delivery[] =>
        policies[side].filter((policy) => policy.name === name).map((policy) => deliveryBy(policy, []));
      return { label, clusters: [], ...both((side) => destinationOf({ label, deliveries: own(side) })) };
    });
}

/** Whether a route reaches every cluster that another does, whatever clusters there are. */
function covers(wide: Route, narrow: Route): boolean {
  if (wide.selector === narrow.selector || wide.selector === ALL_CLUSTERS) return true;
  const [wanted, given] = [plainTerms(wide), plainTerms(narrow)];
  return (
    wanted !== undefined &&
    given !== undefined &&
    wanted.every((term) => given.some((other) => implies(other, term)))
  );
}

/** The label requirements of a placement that asks for nothing else. */
function plainTerms({ placement, selector }: Route): LabelRequirement[] | undefined {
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
