import { readDeclared } from "../../../apis/compute-firewall/declared.ts";
import { deletionPolicy, isPaused } from "../../../apis/compute-firewall/manage/annotations.ts";
import { isComputeFirewall } from "../../../apis/compute-firewall/names.ts";
import { covering, type Comparison, type FleetDiff } from "../../../model/diff/comparison.ts";
import type { Fate, Retention } from "../../../model/diff/rollout.ts";
import { versionsPresent } from "../../../model/diff/sides.ts";
import { isFragment, type Placed } from "../../../model/placed.ts";
import { isFirewallPolicy, policyChanges } from "../policies.ts";
import { cloudRuleEdits } from "./cloud-rules.ts";
import { explainedByTraffic } from "./explained.ts";
import { refusedFirewallEdits } from "./fixed-fields.ts";
import { trafficChanges } from "./traffic.ts";

export function compareFirewalls(diff: FleetDiff): Comparison {
  return {
    changesAt: (place) => [...refusedFirewallEdits(place), ...policyChanges(place)],
    changes: () => [...trafficChanges(diff), ...cloudRuleEdits(diff.fleets, diff.blame)],
    explains(versions) {
      const present = versionsPresent(versions);
      if (present.every(isFirewallPolicy)) return covering("spec");
      return present.some(({ object }) => isComputeFirewall(object))
        ? explainedByTraffic(present)
        : undefined;
    },
  };
}

export function isUnreadableRule(placed: Placed): boolean {
  return isComputeFirewall(placed.object) && !isFragment(placed) && !readDeclared([placed], [])[0]?.rule;
}

const ABANDONED: Retention = {
  cause: "gave it the deletion policy abandon, which keeps the rule in the cloud",
  fix: "first roll out the object without that annotation, then make this change",
};

const PAUSED: Retention = {
  cause: "paused it, or misspelt an annotation, so its deletion waits",
  fix: "first roll out the object with that annotation removed or corrected, then make this change",
};

export function keptRule(old: Placed, now: readonly Placed[], fate: Fate): Fate {
  const isGone = typeof fate !== "object" && !now.some(({ intent }) => intent === "applied");
  if (!isGone || !isComputeFirewall(old.object)) return fate;
  const { abandons, mistake } = deletionPolicy(old.object);
  if (abandons) return { placed: old, why: ABANDONED };
  return isPaused(old.object) || mistake ? { placed: old, why: PAUSED } : fate;
}
