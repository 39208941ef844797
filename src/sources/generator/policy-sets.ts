import { byBytes } from "../../core/order.ts";
import { causedBy, within, type Origin, type Sourced } from "../../core/origin.ts";
import { POLICY_SET_API } from "./api.ts";
import type { GeneratorConfig } from "./config-schema.ts";
import { settingOrigin, type GeneratorPlan } from "./plan.ts";

export interface PlannedSet {
  /** Only a name, for a set that exists because a policy mentions it. */
  readonly written: NonNullable<GeneratorConfig["policySets"]>[number];
  readonly origin: Origin;
  /** Each member, with where it was made one. */
  readonly members: Map<string, Origin>;
}

/** Declared sets, then implied ones by first mention. Membership may be written on either side. */
export function planSets({ config, origin, policies }: GeneratorPlan): PlannedSet[] {
  const sets = new Map<string, PlannedSet>();
  for (const [index, written] of (config.policySets ?? []).entries()) {
    const own = within(origin, "policySets", index);
    const members = new Map(written.policies?.map((name, i) => [name, within(own, "policies", i)]));
    if (!sets.has(written.name)) sets.set(written.name, { written, origin: own, members });
  }
  for (const policy of policies) {
    for (const [index, name] of policy.settings.policySets.entries()) {
      const mention = causedBy(settingOrigin(policy, "policySets"), index);
      const set = sets.get(name) ?? {
        written: { name },
        origin: mention,
        members: new Map<string, Origin>(),
      };
      set.members.set(policy.name, mention);
      sets.set(name, set);
    }
  }
  return [...sets.values()].filter(({ written }) => written.name !== "");
}

export function policySet({ written, origin, members }: PlannedSet, namespace: string): Sourced {
  const policies = [...members.keys()].toSorted(byBytes);
  return {
    object: {
      apiVersion: POLICY_SET_API,
      kind: "PolicySet",
      metadata: { name: written.name, namespace },
      spec: { description: written.description ?? "", policies },
    },
    origin: ([, field, index]) => {
      const member = field === "policies" ? members.get(policies[Number(index)] ?? "") : undefined;
      return (member ?? origin)([]);
    },
  };
}
