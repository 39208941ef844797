// Firewall policies, which decide before or after a network's own rules. They are not evaluated, and so are gaps.
import { kindsIn, type Extent } from "../../core/extent.ts";
import type { Problem } from "../../core/finding.ts";
import type { Position } from "../../core/origin.ts";
import { gapAt, type Gap } from "../../model/gap.ts";
import { COMPUTE_GROUP } from "./names.ts";

const KINDS = [
  "ComputeFirewallPolicy",
  "ComputeNetworkFirewallPolicy",
  "ComputeRegionNetworkFirewallPolicy",
  "ComputeOrganizationSecurityPolicy",
];

/** Config Connector's kinds. They also stand for the policies of Terraform and of listings. */
export const FIREWALL_POLICIES: readonly Extent[] = kindsIn(
  COMPUTE_GROUP,
  KINDS.flatMap((kind) => [kind, `${kind}Rule`, `${kind}Association`]),
);

function unanalysedPolicy(name: string): Problem {
  return {
    rule: "firewall/not-analysed",
    message: `${name} is part of a firewall policy, which may overrule the rules of a network and is not analysed`,
    hint: "review the policy by hand, or with Google's Connectivity Tests",
  };
}

export function policyGap(name: string, at: Position, basis?: string): Gap {
  return gapAt(at, unanalysedPolicy(name), { cause: "unsupported", mayHide: FIREWALL_POLICIES, basis });
}
