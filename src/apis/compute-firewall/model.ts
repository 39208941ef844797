import type { Addresses } from "../../core/addresses.ts";
import type { Finding } from "../../core/finding.ts";
import type { Intervals } from "../../core/intervals.ts";
import type { Sourced } from "../../core/origin.ts";
import type { Direction, Label } from "../../model/traffic.ts";

export const DIRECTIONS: readonly Direction[] = ["INGRESS", "EGRESS"];

/** A rule with its defaults filled in and its lists merged, so that equivalent rules are equal. */
export interface FirewallRule {
  readonly name: string;
  readonly allows: boolean;
  readonly direction: Direction;
  readonly priority: number;
  readonly disabled: boolean;
  /** Sorted. None means every instance. */
  readonly targets: readonly Label[];
  /** Sorted. Senders that match whatever their address. */
  readonly senders: readonly Label[];
  readonly sources: Addresses;
  readonly destinations: Addresses;
  readonly services: Intervals;
  /** It names senders and no range, and Google does not say whether such a rule matches IPv6. */
  readonly mayMatchIpv6: boolean;
  readonly description: string;
  /** `logConfig.metadata`, if it logs. */
  readonly logging: string | undefined;
  /** In the shape of a ComputeFirewall, whatever it was written as. */
  readonly source: Sourced;
}

/** The rules that act together on one VPC network. */
export interface RuleSet {
  /** `projects/PROJECT/global/networks/NAME`, or the name alone when no source states a project. */
  readonly network: string;
  /** Set when the sources hold several networks that may only share a name: says which one this is. */
  readonly scope: string | undefined;
  readonly rules: readonly FirewallRule[];
  /** The allows that cannot be applied or read in full, as far as they can be read. They decide no answer. */
  readonly meant: readonly FirewallRule[];
  /** Why rules may be missing. */
  readonly gaps: readonly Finding[];
}

/** Equal for rules that treat every packet alike, in any rule set. */
export function trafficKey(rule: FirewallRule): string {
  const { allows, direction, priority, disabled, targets, senders, sources, destinations, services } = rule;
  const sets = [sources[4], sources[6], destinations[4], destinations[6], services].map(String);
  return JSON.stringify([allows, direction, priority, disabled, targets, senders, sets]);
}
