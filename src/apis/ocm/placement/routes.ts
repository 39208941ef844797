import { extentOf } from "../../../core/extent.ts";
import { append } from "../../../core/groups.ts";
import { identityKey, identityOf, qualifiedNameOf } from "../../../core/identity.ts";
import { fingerprint, listAt, stringAt, stringsAt, valueAt, type Value } from "../../../core/value.ts";
import { gapAt } from "../../../model/gap.ts";
import { OCM, ocmKindOf } from "../kinds.ts";
import { enforcedBy } from "../unwrap/stakes.ts";
import { candidateFinder } from "./cluster-sets.ts";
import { decidePlacement, decidePlacementRule } from "./decide.ts";
import { describePlacement } from "./describe.ts";
import type { Decision, HubObject, ManagedCluster, PlacedPolicy, PlacementRoute } from "./model.ts";

const NOBODY: ReadonlySet<string> = new Set();

/** Follows the bindings of one hub to its policies. `now` decides whether timed tolerations still hold. */
export function placePolicies(
  hub: readonly HubObject[],
  inventory: readonly ManagedCluster[],
  now: number,
): PlacedPolicy[] {
  const index = new Map(hub.map((source) => [keyOf(source), source]));
  const decide = decider(hub, inventory, now);
  const everyone = new Set(inventory.map(({ name }) => name));
  const routes = new Map<string, PlacementRoute[]>();
  for (const binding of hub.filter(({ object }) => ocmKindOf(object) === "PlacementBinding")) {
    const { object } = binding;
    const near = (kind = "", name = ""): string =>
      identityKey({ ...identityOf(object), group: "", kind, name });
    const name = stringAt(object, "placementRef", "name");
    const placement = index.get(near(stringAt(object, "placementRef", "kind"), name));
    const route = {
      binding,
      placement,
      selector: placement ? describePlacement(placement.object) : `placement ${name}`,
      decision: placement ? decide(placement) : absentPlacement(binding, everyone),
      enforces: stringAt(object, "bindingOverrides", "remediationAction")?.toLowerCase() === "enforce",
      isRestricted: object.subFilter === "restricted",
    };
    const members = listAt(object, "subjects").flatMap((subject) =>
      membersOf(subject, (set) => index.get(near("PolicySet", set))),
    );
    for (const [member, excluded] of members) append(routes, near("Policy", member), { ...route, excluded });
  }
  return hub
    .filter(({ object }) => ocmKindOf(object) === "Policy")
    .map((policy) => ({
      ...policy,
      deliverer: OCM,
      name: qualifiedNameOf(policy.object),
      isDisabled: valueAt(policy.object, "spec", "disabled") === true,
      routes: routes.get(keyOf(policy)) ?? [],
    }))
    .map((policy) => ({
      ...policy,
      routes: policy.routes.map((route) => withStakes(route, policy)),
      selectors: policy.routes.filter(({ placement }) => placement).map(({ selector }) => selector),
    }));
}

/** A placement that cannot be decided hides only what its policy does. */
function withStakes(route: PlacementRoute, policy: PlacedPolicy): PlacementRoute {
  const { decision } = route;
  if (decision.gaps.length === 0) return route;
  const mayHide = [extentOf(policy.object), ...enforcedBy(policy)];
  return { ...route, decision: { ...decision, gaps: decision.gaps.map((gap) => ({ ...gap, mayHide })) } };
}

function keyOf({ object }: HubObject): string {
  return identityKey({ ...identityOf(object), group: "" });
}

/** The policies that a binding's subject stands for, each with the clusters that it is withheld from. */
function membersOf(
  subject: Value,
  findSet: (name: string) => HubObject | undefined,
): [string, ReadonlySet<string>][] {
  const [kind, name = ""] = [stringAt(subject, "kind"), stringAt(subject, "name")];
  if (kind !== "PolicySet") return kind === "Policy" ? [[name, NOBODY]] : [];
  const spec = findSet(name)?.object.spec;
  return stringsAt(spec, "policies").map((member) => {
    const excluded = listAt(spec, "exclusions")
      .filter((exclusion) => stringAt(exclusion, "policyName") === member)
      .flatMap((exclusion) => listAt(exclusion, "clusterNames"));
    return [member, new Set(excluded.filter((cluster) => typeof cluster === "string"))];
  });
}

/** A generator writes one placement for each policy, mostly alike, so equal ones are decided once. */
function decider(
  hub: readonly HubObject[],
  inventory: readonly ManagedCluster[],
  now: number,
): (placement: HubObject) => Decision {
  const candidatesOf = candidateFinder(hub, inventory);
  const certain = new Map<string, Decision>();
  return (placement) => {
    const { kind, namespace } = identityOf(placement.object);
    const key = fingerprint([kind, namespace, placement.object.spec ?? null]);
    const decision =
      certain.get(key) ??
      (kind === "Placement"
        ? decidePlacement(placement, candidatesOf(placement), inventory, now)
        : decidePlacementRule(placement, inventory));
    // Doubts point at their own placement's lines.
    if (decision.gaps.length === 0) certain.set(key, decision);
    return decision;
  };
}

function absentPlacement({ object, origin }: HubObject, everyone: ReadonlySet<string>): Decision {
  const [kind, name] = ["kind", "name"].map((field) => stringAt(object, "placementRef", field) ?? "");
  const unknown = gapAt(
    origin(["placementRef", "name"]),
    {
      rule: "placement/not-in-sources",
      message: `${kind || "Placement"} ${name} is not in the sources, so the clusters that it chooses are unknown`,
      hint: "correct the name, or add it to the sources; one that is created at run time cannot be followed",
    },
    { cause: "undecided" },
  );
  return { chosen: NOBODY, doubtful: everyone, gaps: [unknown] };
}
