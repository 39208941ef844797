// The objects of firewall policies among what clusters are sent.
import { FIREWALL_POLICIES, policyGap } from "../../apis/compute-firewall/policies.ts";
import { digestOfValue } from "../../core/digest.ts";
import { isOfKinds } from "../../core/extent.ts";
import { describeObject, objectId } from "../../core/identity.ts";
import { sameValue } from "../../core/value.ts";
import type { DestinationDiff } from "../../model/diff/comparison.ts";
import { changedFields } from "../../model/diff/fields.ts";
import type { RawChange } from "../../model/diff/raw-change.ts";
import { both, on } from "../../model/diff/sides.ts";
import type { Destination } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import type { Placed } from "../../model/placed.ts";

export function isFirewallPolicy({ object, intent }: Placed): boolean {
  return intent === "applied" && isOfKinds(object, FIREWALL_POLICIES);
}

export function gapOfPolicy({ object, origin }: Placed): Gap {
  return policyGap(describeObject(object), origin([]), digestOfValue(object.spec ?? null));
}

export function policiesIn(destinations: readonly Destination[]): Placed[] {
  return [...new Set(destinations.flatMap(({ objects }) => objects.filter(isFirewallPolicy)))];
}

/** Any change to one may open any traffic: so may taking away a deny. */
export function policyChanges(place: DestinationDiff): RawChange[] {
  return place.pairs.flatMap((pair): RawChange | [] => {
    const { base, head } = both((side) => pair[side].find(isFirewallPolicy));
    const source = head ?? base;
    if (!source || (base && head && sameValue(base.object.spec, head.object.spec))) return [];
    const [side, what] = head
      ? (["head", base ? "changes" : "is new"] as const)
      : (["base", "is deleted"] as const);
    const { message, hint } = gapOfPolicy(source);
    return {
      area: "traffic",
      effect: "unknown",
      severity: "high",
      subject: objectId(source.object),
      message: `${describeObject(source.object)} ${what}, and what that opens or closes is not known`,
      at:
        place.causeOf(
          side,
          [["spec"], []].map((path) => ({ source, path })),
        ) ?? on(side, source.origin([])),
      details: [{ message }],
      ...(base && head && { fields: changedFields({ base, head }) }),
      hint,
    };
  });
}
