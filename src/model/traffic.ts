// Packets and flows, as answers give them and reports word them.
import { formatRanges, INTERNET } from "../core/addresses.ts";
import type { Position } from "../core/origin.ts";
import { someOf } from "../core/words.ts";

export type Direction = "INGRESS" | "EGRESS";

/** What selects instances: `tag:NAME` or `sa:EMAIL`. An instance has any tags, and at most one account. */
export type Label = string;

export const TAG = "tag:";
export const ACCOUNT_PREFIX = "sa:";

export interface VmInstance {
  readonly tags?: readonly string[];
  readonly serviceAccount?: string;
}

interface FlowEnd extends VmInstance {
  /** Addresses, CIDR ranges and `FIRST-LAST`. */
  readonly ranges: readonly string[];
}

/** In the shape of a `reach --batch` question. */
export interface Packet {
  readonly direction: Direction;
  readonly protocol: string;
  readonly port?: number;
  readonly source: VmInstance & { readonly ip: string };
  readonly destination: VmInstance & { readonly ip: string };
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

export function labelsOfInstance({ tags = [], serviceAccount }: VmInstance): Label[] {
  return [
    ...tags.map((tag) => TAG + tag),
    ...(serviceAccount ? [ACCOUNT_PREFIX + serviceAccount.toLowerCase()] : []),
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
  const who = labelsOfInstance(end).join("+") || (isInstance ? "any instance" : "");
  if (!who) return ranges;
  return WHOLE.has(ranges) ? who + (ranges === "::/0" ? " (IPv6)" : "") : `${who} at ${ranges}`;
}

export function describeSet({ network, scope }: { network: string; scope: string | undefined }): string {
  return scope === undefined ? network : `${network} (${scope})`;
}
