// Traffic in words and plain data, for reports.
import { formatAddress, formatRanges, INTERNET, PRIVATE } from "../../../core/addresses.ts";
import { intersect, spansOf, type Bound, type Intervals } from "../../../core/intervals.ts";
import {
  ACCOUNT_PREFIX,
  TAG,
  type Flow,
  type Label,
  type RuleReference,
  type VmInstance,
} from "../../../model/traffic.ts";
import type { FirewallRule } from "../model.ts";
import { formatServices, serviceAt, wholeProtocol } from "../services.ts";
import type { Box } from "./boxes.ts";
import type { Ends, Plane } from "./plane.ts";

export function ruleReferenceTo({ name, allows, priority, source }: FirewallRule): RuleReference {
  return { name, action: allows ? "allow" : "deny", priority, ...source.origin(["metadata", "name"]) };
}

export function flowOf(
  { direction, family }: Plane,
  ends: Ends,
  [sources, destinations, services]: Box,
): Flow {
  const isIngress = direction === "INGRESS";
  const sender = instanceWith(isIngress ? ends.senders : ends.targets);
  const receiver = instanceWith(isIngress ? ends.targets : []);
  const likely = (isInstance: boolean): Intervals => (isInstance ? PRIVATE : INTERNET)[family];
  const tcp = intersect(services, wholeProtocol(6));
  return {
    direction,
    source: { ranges: formatRanges(sources), ...sender },
    destination: { ranges: formatRanges(destinations), ...receiver },
    services: formatServices(services),
    example: {
      direction,
      ...serviceAt(Number(member(tcp.length > 0 ? tcp : services, [6 * 65_536 + 22, 7 * 65_536]))),
      source: {
        ip: formatAddress(member(sources, likely(!isIngress || ends.senders.length > 0))),
        ...sender,
      },
      destination: { ip: formatAddress(member(destinations, likely(isIngress))), ...receiver },
    },
  };
}

/** A member of a set, from the preferred part if it has one. A range's own address is passed over. */
function member(set: Intervals, preferred: Intervals): Bound {
  const [start, end] = spansOf(intersect(set, preferred))[0] ?? spansOf(set)[0] ?? [0, 0];
  const next = typeof start === "bigint" ? start + 1n : start + 1;
  return BigInt(start) % 256n === 0n && next < end ? next : start;
}

function instanceWith(labels: readonly Label[]): VmInstance {
  const named = (prefix: string): string[] =>
    labels.filter((label) => label.startsWith(prefix)).map((label) => label.slice(prefix.length));
  const [tags, [serviceAccount]] = [named(TAG), named(ACCOUNT_PREFIX)];
  return { ...(tags.length > 0 ? { tags } : {}), ...(serviceAccount ? { serviceAccount } : {}) };
}

/** The same flow, showing all that is known of both instances, and not only what one direction's rules see. */
export function withAllLabels(flow: Flow, sender: readonly Label[], receiver: readonly Label[]): Flow {
  const [from, to, { example }] = [instanceWith(sender), instanceWith(receiver), flow];
  return {
    ...flow,
    source: { ...flow.source, ...from },
    destination: { ...flow.destination, ...to },
    example: {
      ...example,
      source: { ...example.source, ...from },
      destination: { ...example.destination, ...to },
    },
  };
}
