// What an answer about traffic leaves out.
import { FAMILIES, INTERNET } from "../../core/addresses.ts";
import { overlaps, type Interval } from "../../core/intervals.ts";
import { ACCOUNT_PREFIX, type Label } from "../../model/traffic.ts";
import type { FirewallRule } from "./model.ts";
import { isComputeFirewall } from "./names.ts";
import { addressesAt, type Question } from "./question.ts";
import { parseService } from "./services.ts";
import { isOpenByOmission } from "./spec-checks.ts";
import { isToMetadataServer } from "./traffic/reach.ts";

export const OUTSIDE_THE_MODEL =
  "firewall policies that are not in the sources, routes, NAT, load balancers and the instances' own firewalls";

/** Where Google treats traffic in its own way, whatever the rules say. */
export function notesOn(question: Question): string[] {
  const { from, to, services, directions } = question;
  const asksOnly = (text: string): boolean => String(services) === String(parseService(text) as Interval);
  const isOutward =
    directions.join() === "EGRESS" &&
    FAMILIES.some((family) => overlaps(addressesAt(to, family), INTERNET[family]));
  const isToItself =
    from.addresses &&
    to.addresses &&
    FAMILIES.every((family) => String(addressesAt(from, family)) === String(addressesAt(to, family)));
  const notes: [unknown, string][] = [
    [isToMetadataServer(question), "an instance can always reach its metadata server"],
    [isToItself, "an instance's traffic to itself is always allowed"],
    [isOutward && asksOnly("tcp/25"), "Google blocks TCP 25 to external addresses for most projects"],
    [
      directions.includes("INGRESS") && ["udp/68", "udp/546"].some(asksOnly),
      "Google blocks incoming DHCP offers",
    ],
    [
      from.labels.length > 0 && directions.includes("INGRESS"),
      "a sender's tags and account count only on its primary interface, towards internal addresses",
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, note]) => note);
}

/** For the rules that decide an answer: a spec with no source is taken at its widest. */
export function notesOnRules(rules: readonly FirewallRule[]): string[] {
  return rules
    .filter((rule) => isComputeFirewall(rule.source.object) && isOpenByOmission(rule))
    .map(
      ({ name }) =>
        `${name} has no source and counts as open to everyone, but fleetward's controller neither creates nor opens such a rule`,
    );
}

/** Accounts that rules name by reference, and whose email the sources do not give. */
export function unresolvedAccounts(labels: Iterable<Label>): Label[] {
  return [...labels].filter((label) => label.startsWith(ACCOUNT_PREFIX) && label.includes("/"));
}
