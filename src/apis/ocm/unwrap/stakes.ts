// What is at stake in a policy that cannot be followed. Only one that is enforced changes a cluster.
import type { Extent } from "../../../core/extent.ts";
import { oncePer } from "../../../core/memo.ts";
import type { Sourced } from "../../../core/origin.ts";
import { mapAt } from "../../../core/value.ts";
import type { Gap } from "../../../model/gap.ts";
import { extentsOf } from "../../../model/placed.ts";
import { ocmKindOf } from "../kinds.ts";
import { deliveryBy } from "../placement/deliveries.ts";
import type { Delivery, PlacedPolicy } from "../placement/model.ts";
import { contentsOf, remediationOf, type PolicyTemplate } from "./contents.ts";

export function isEnforcing(template: PolicyTemplate, override: Delivery["remediationAction"]): boolean {
  const action = remediationOf(template.object, override);
  // A templated action could turn out to be either, and the review must see the stronger.
  return action === "enforce" || action.includes("{{");
}

const informing = oncePer((gap: Gap): Gap => ({ ...gap, mayHide: [] }));

export function gapsOfTemplate(
  template: PolicyTemplate,
  override: Delivery["remediationAction"],
): readonly Gap[] {
  return isEnforcing(template, override) ? template.gaps : template.gaps.map(informing);
}

/** The policy's action where it is strongest. */
export function strongestAction(
  policy: Sourced & Partial<Pick<PlacedPolicy, "routes">>,
): Delivery["remediationAction"] {
  if (ocmKindOf(policy.object) !== "Policy") return undefined;
  return deliveryBy(policy as PlacedPolicy, policy.routes ?? []).remediationAction;
}

/** All that its templates may hide. */
export function hiddenIn(policy: Sourced, action = strongestAction(policy)): Extent[] {
  return contentsOf(policy).flatMap((template) =>
    gapsOfTemplate(template, action).flatMap(({ mayHide }) => mayHide),
  );
}

/** All that it may create, change or delete where it arrives. */
export function enforcedBy(policy: Sourced, action = strongestAction(policy)): Extent[] {
  const written = contentsOf(policy)
    .filter((template) => isEnforcing(template, action))
    .flatMap(({ object, entries }) =>
      ocmKindOf(object) === "ConfigurationPolicy"
        ? entries.map((entry) => mapAt(entry.object, "objectDefinition"))
        : [object],
    );
  return [...written.flatMap((object) => extentsOf(object)), ...hiddenIn(policy, action)];
}
