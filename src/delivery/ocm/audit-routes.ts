// Which policies the sources hold, and which of them reach a cluster.
import { DEFAULT_CONTROLS } from "../../apis/ocm/controls.ts";
import { carrierOf, hubObjects, policiesOf } from "../../apis/ocm/delivered.ts";
import { mistakesInPolicy } from "../../apis/ocm/field-mistakes.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { arrivalsAt, deliveryBy } from "../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../apis/ocm/placement/describe.ts";
import type {
  HubObject,
  ManagedCluster,
  PlacedPolicy,
  PlacementRoute,
} from "../../apis/ocm/placement/model.ts";
import { placePolicies } from "../../apis/ocm/placement/routes.ts";
import { madeAtRunTime } from "../../apis/ocm/unwrap/unwrap.ts";
import { tidyFindings, type Finding } from "../../core/finding.ts";
import { groupBy } from "../../core/groups.ts";
import type { Sourced } from "../../core/origin.ts";
import { stringAt, valueAt } from "../../core/value.ts";
import type { Lookup } from "../../model/cluster-view.ts";
import type { Arrival, PolicyRouting } from "../../model/evaluator.ts";
import type { Fleet } from "../../model/fleet.ts";
import { gapAt } from "../../model/gap.ts";
import type { Annotation } from "../../model/results/audit.ts";
import { because, together, type Verdict } from "../../model/verdict.ts";
import { withNameLabel } from "./by-cluster.ts";
import { hubLookups } from "./hub-lookups.ts";

export function policyRouting(fleet: Fleet): PolicyRouting {
  const hub = fleet.roots.flatMap(hubObjects);
  const ofKind = (...kinds: readonly unknown[]): HubObject[] =>
    hub.filter(({ object }) => kinds.includes(ocmKindOf(object)));
  const listed = new Map(fleet.inventory?.map((cluster) => [cluster.name, withNameLabel(cluster)]));
  const withoutInventory = placePolicies(hub, [], 0);
  const isBound = ofKind("PlacementBinding").length > 0;
  const everywhere = withoutInventory
    .filter(({ isDisabled }) => !isDisabled)
    .map((policy) => deliveryBy(policy, []));
  const written = policiesOf(fleet).filter(({ via }) => !via);
  const placed = (cluster: string): Arrival[] =>
    arrivals(
      cluster,
      listed.has(cluster) ? written : withoutInventory.map((policy) => unlisted(policy, cluster)),
    );
  const lookups = hubOf(fleet);
  const nested = fleet.destinations
    .flatMap(({ objects }) => objects)
    .filter((each) => each.intent === "applied" && carrierOf(each) && ocmKindOf(each.object) === "Policy");
  const routes = groupBy(withoutInventory, ({ object }) => object);
  const gaps = [
    ...nested.map(madeAtRunTime),
    ...ofKind("Policy", "PolicySet", "PlacementBinding", "Placement", "PlacementRule").flatMap(
      mistakesInPolicy,
    ),
  ];
  return {
    policies: ofKind("Policy"),
    gaps,
    siteAt: (name) => ({
      cluster: { name, labels: listed.get(name)?.labels },
      hub: (policy) => lookups(policy, listed.get(name) ?? { name, labels: {} }),
      arrivals: isBound ? placed(name) : everywhere,
    }),
    placersOf: ({ object }) =>
      (routes.get(object) ?? [])
        .flatMap((policy) => policy.routes)
        .flatMap(({ binding, placement }) => [binding, placement ?? binding]),
    describe,
  };
}

/** Stands in for a hub that is not given, where the sources settle a lookup. */
function hubOf({ roots, sent }: Fleet): (policy: Sourced, cluster: ManagedCluster) => Lookup {
  const byPolicy = new Map(
    roots.flatMap((root) => {
      const answer = hubLookups(sent, root.path);
      return hubObjects(root).map(({ object }) => [object, answer] as const);
    }),
  );
  return (policy, cluster) => (query) => {
    const answer = byPolicy.get(policy.object)?.(query, cluster);
    return answer?.status === "found"
      ? answer
      : { status: "unknown", cause: "only the hub can answer this; name it with --hub" };
  };
}

function describe({ object }: Sourced): ReturnType<PolicyRouting["describe"]> {
  const annotation = (field: "standards" | "categories" | "controls"): Annotation => {
    const text =
      stringAt(object, "metadata", "annotations", `policy.open-cluster-management.io/${field}`) ?? "";
    const values = text
      .split(",")
      .map((value) => value.trim())
      .filter(Boolean);
    return { values, default: values.join() === DEFAULT_CONTROLS[field].join() };
  };
  return {
    disabled: object.kind === "Policy" && valueAt(object, "spec", "disabled") === true,
    standards: annotation("standards"),
    categories: annotation("categories"),
    controls: annotation("controls"),
  };
}

/** Policy by policy, so that each gets just the gaps of its own placement. Several hubs may hold one. */
function arrivals(cluster: string, policies: readonly PlacedPolicy[]): Arrival[] {
  return [...groupBy(policies, ({ object }) => object).values()].flatMap((copies): Arrival | [] => {
    const {
      deliveries: [sure],
      possible: [unsure],
      gaps,
    } = arrivalsAt(cluster, copies);
    return sure ?? (unsure ? { ...unsure, gap: together(tidyFindings(gaps).map(mayNotArrive)) } : []);
  });
}

function mayNotArrive(finding: Finding): Verdict {
  return because("unknown", finding, {
    message: `it may not be placed here: ${finding.message}`,
    hint: finding.hint,
  });
}

/** Without its labels, only a placement that takes every cluster is sure to choose this one. */
function unlisted(policy: PlacedPolicy, cluster: string): PlacedPolicy {
  const [it, none] = [new Set([cluster]), new Set<string>()];
  const decide = ({ selector, placement, binding }: PlacementRoute): PlacementRoute["decision"] => {
    if (selector === ALL_CLUSTERS) return { chosen: it, doubtful: none, gaps: [] };
    const unknown = gapAt(
      (placement ?? binding).origin([]),
      {
        rule: "snapshot/unlisted-cluster",
        message: `it goes to ${selector}, and no inventory lists this cluster`,
        hint: "list the cluster with its labels in fleetward.yaml",
      },
      { cause: "undecided" },
    );
    return { chosen: none, doubtful: it, gaps: [unknown] };
  };
  return { ...policy, routes: policy.routes.map((route) => ({ ...route, decision: decide(route) })) };
}
