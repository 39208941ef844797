// Which policies the sources hold, and which of them reach a cluster.
import { tidyFindings, warningAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { ValueMap } from "../../core/value.ts";
import type { Arrival } from "../../compliance/policy/policies.ts";
import { slipsInObject } from "../../compliance/configuration-policy/slips.ts";
import { because, together, type Verdict } from "../../model/verdict.ts";
import { ocmKindOf } from "../../apis/ocm/kinds.ts";
import { arrivalsAt, deliveryBy } from "../../apis/ocm/placement/deliveries.ts";
import { ALL_CLUSTERS } from "../../apis/ocm/placement/describe.ts";
import type { HubObject, PlacedPolicy, Route } from "../../apis/ocm/placement/model.ts";
import { placePolicies } from "../../apis/ocm/placement/routes.ts";
import type { Fleet } from "../../model/fleet.ts";
import { gapsOf, hubObjects } from "../deliver/destination.ts";

export interface Plan {
  /** Every Policy and bare ConfigurationPolicy. */
  readonly policies: readonly HubObject[];
  /** Every Policy and PolicySet, by `KIND/NAMESPACE/NAME`. */
  readonly declared: ReadonlyMap<string, ValueMap>;
  /** What may hide policies. */
  readonly gaps: readonly Finding[];
  arrivalsAt(cluster: string): Arrival[];
}

/** These are about what a policy does, which an audit finds out on each cluster. */
const SETTLED_BY_AUDIT = /^(policy|placement|template)\//;

export function planAudit(fleet: Fleet): Plan {
  const hub = fleet.roots.flatMap(hubObjects);
  const ofKind = (...kinds: readonly unknown[]): HubObject[] =>
    hub.filter(({ object }) => kinds.includes(ocmKindOf(object)));
  const bare = ofKind("ConfigurationPolicy").map((policy) => ({ policy }));
  const listed = new Set(fleet.inventory?.map(({ name }) => name));
  const withoutInventory = placePolicies(hub, [], 0);
  const isBound = ofKind("PlacementBinding").length > 0;
  const everywhere = withoutInventory
    .filter(({ isDisabled }) => !isDisabled)
    .map((policy) => deliveryBy(policy, []));
  const placed = (cluster: string): Arrival[] =>
    arrivals(
      cluster,
      listed.has(cluster) ? fleet.policies : withoutInventory.map((policy) => unlisted(policy, cluster)),
    );
  const gaps = [
    ...fleet.findings.filter(({ severity }) => severity === "error"),
    ...fleet.roots.flatMap(gapsOf),
    ...ofKind("Policy", "PolicySet", "PlacementBinding", "Placement", "PlacementRule").flatMap(slipsInObject),
  ];
  return {
    policies: ofKind("Policy", "ConfigurationPolicy"),
    declared: new Map(
      ofKind("Policy", "PolicySet").map(({ object }) => {
        const { kind, namespace, name } = identityOf(object);
        return [`${kind}/${namespace}/${name}`, object];
      }),
    ),
    gaps: tidyFindings(gaps.filter(({ rule }) => !SETTLED_BY_AUDIT.test(rule))),
    arrivalsAt: (cluster) => [...bare, ...(isBound ? placed(cluster) : everywhere)],
  };
}

function arrivals(cluster: string, policies: readonly PlacedPolicy[]): Arrival[] {
  const strongest = new Map<ValueMap, Arrival>();
  for (const policy of policies) {
    const {
      deliveries: [sure],
      possible: [unsure],
      unknowns,
    } = arrivalsAt(cluster, [policy]);
    const earlier = strongest.get(policy.object);
    // A source that goes to several hubs holds each policy once for each.
    if (sure && (!earlier || earlier.doubt || sure.remediationAction === "enforce"))
      strongest.set(policy.object, sure);
    else if (unsure && !earlier)
      strongest.set(policy.object, { ...unsure, doubt: together(unknowns.map(doubtOf)) });
  }
  return [...strongest.values()];
}

function doubtOf(finding: Finding): Verdict {
  return because("unknown", finding, {
    message: `it may not be placed here: ${finding.message}`,
    hint: finding.hint,
  });
}

/** Without its labels, only a placement that takes every cluster is sure to choose this one. */
function unlisted(policy: PlacedPolicy, cluster: string): PlacedPolicy {
  const [it, none] = [new Set([cluster]), new Set<string>()];
  const decide = ({ selector, placement, binding }: Route): Route["decision"] => {
    if (selector === ALL_CLUSTERS) return { chosen: it, doubtful: none, unknowns: [] };
    const unknown = warningAt((placement ?? binding).origin([]), {
      rule: "snapshot/unlisted-cluster",
      message: `it goes to ${selector}, and no inventory lists this cluster`,
      hint: "list the cluster with its labels in fleetward.yaml",
    });
    return { chosen: none, doubtful: it, unknowns: [unknown] };
  };
  return { ...policy, routes: policy.routes.map((route) => ({ ...route, decision: decide(route) })) };
}
