// Traffic in words and plain data, for reports.
import type { Position } from "../../../core/origin.ts";
import { someOf } from "../../../core/words.ts";
import { formatAddress, formatRanges, INTERNET, PRIVATE } from "../addresses.ts";
import { intersect, spansOf, type Bound, type Intervals } from "../intervals.ts";
import { ACCOUNT, TAG, type Direction, type FirewallRule, type Label } from "../model.ts";
import { formatServices, serviceAt, wholeProtocol } from "../services.ts";
import type { Box } from "./boxes.ts";
import type { Ends, Plane } from "./plane.ts";

interface Instance {
  readonly tags?: readonly string[];
  readonly serviceAccount?: string;
}

interface FlowEnd extends Instance {
  /** Addresses, CIDR ranges and `FIRST-LAST`. */
  readonly ranges: readonly string[];
}

/** In the shape of a `reach --batch` question. */
export interface Packet {
  readonly direction: Direction;
  readonly protocol: string;
  readonly port?: number;
  readonly source: Instance & { readonly ip: string };
  readonly destination: Instance & { readonly ip: string };
}

/** Packets between instances with just these tags and accounts. Further tags may bring other rules in. */
export interface Flow {
  readonly direction: Direction;
  readonly source: FlowEnd;
  readonly destination: FlowEnd;
  /** Such as `tcp/22`, `udp/1000-2000`, `icmp` and `all`. */
  readonly services: readonly string[];
  readonly example: Packet;
}

/** A rule as reports name it. */
export interface RuleReference extends Position {
  readonly name: string;
  readonly action: "allow" | "deny";
  readonly priority: number;
}

export function referenceTo({ name, allows, priority, source }: FirewallRule): RuleReference {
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

function instanceWith(labels: readonly Label[]): Instance {
  const named = (prefix: string): string[] =>
    labels.filter((label) => label.startsWith(prefix)).map((label) => label.slice(prefix.length));
  const [tags, [serviceAccount]] = [named(TAG), named(ACCOUNT)];
  return { ...(tags.length > 0 ? { tags } : {}), ...(serviceAccount ? { serviceAccount } : {}) };
}

export function labelsOf({ tags = [], serviceAccount }: Instance): Label[] {
  return [
    ...tags.map((tag) => TAG + tag),
    ...(serviceAccount ? [ACCOUNT + serviceAccount.toLowerCase()] : []),
  ];
}

/** `tcp/22 from 10.0.0.0/8 to tag:bastion`. */
export function describeFlow({ direction, source, destination, services }: Flow): string {
  const from = describeEnd(source, direction === "EGRESS");
  return `${someOf(services, 6)} from ${from} to ${describeEnd(destination, direction === "INGRESS")}`;
}

const WHOLE = new Set(["0.0.0.0/0", "::/0"]);
const INTERNET_NAMES = new Map([
  [formatRanges(INTERNET[4]).join(), "the internet"],
  [formatRanges(INTERNET[6]).join(), "the IPv6 internet"],
]);

function describeEnd(end: FlowEnd, isInstance: boolean): string {
  const ranges = INTERNET_NAMES.get(end.ranges.join()) ?? someOf(end.ranges, 4);
  const who = labelsOf(end).join("+") || (isInstance ? "any instance" : "");
  if (!who) return ranges;
  return WHOLE.has(ranges) ? who + (ranges === "::/0" ? " (IPv6)" : "") : `${who} at ${ranges}`;
}

/** The same flow, showing all that is known of both instances, and not only what one direction's rules see. */
export function labelled(flow: Flow, sender: readonly Label[], receiver: readonly Label[]): Flow {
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
