import { Address6 } from "ip-address";
import { fromSpans, spansOf, subtract, type Bound, type Interval, type Intervals } from "./intervals.ts";

export type Family = 4 | 6;
export const FAMILIES: readonly Family[] = [4, 6];

export type Addresses = Readonly<Record<Family, Intervals>>;

export const EVERY_ADDRESS: Addresses = { 4: [0, 2 ** 32], 6: [0n, 1n << 128n] };

export interface Range {
  readonly family: Family;
  readonly span: Interval;
  /** The address has bits set beyond the prefix. They are left out of `span`. */
  readonly hasHostBits: boolean;
}

// No leading zeros, which some programs read as octal.
const OCTET = /^(0|[1-9]\d{0,2})$/;
const BITS = { 4: 32, 6: 128 } as const;

/** An address, or one with a prefix length. */
export function parseRange(text: string): Range | undefined {
  const [written = "", prefix, surplus] = text.split("/");
  const family = written.includes(":") ? 6 : 4;
  const address = family === 6 ? parseIpv6(written) : parseIpv4(written);
  if (address === undefined || surplus !== undefined) return undefined;
  if (prefix !== undefined && (!OCTET.test(prefix) || Number(prefix) > BITS[family])) return undefined;
  const hostBits = BITS[family] - Number(prefix ?? BITS[family]);
  const span = spanAround(address, hostBits);
  return { family, span, hasHostBits: span[0] !== address };
}

function spanAround(address: Bound, hostBits: number): Interval {
  if (typeof address === "number") {
    const start = address - (address % 2 ** hostBits);
    return [start, start + 2 ** hostBits];
  }
  const size = 1n << BigInt(hostBits);
  return [address - (address % size), address - (address % size) + size];
}

function parseIpv4(text: string): number | undefined {
  const octets = text.split(".");
  if (octets.length !== 4 || !octets.every((octet) => OCTET.test(octet) && Number(octet) < 256))
    return undefined;
  return octets.reduce((sum, octet) => sum * 256 + Number(octet), 0);
}

function parseIpv6(text: string): bigint | undefined {
  // The library also takes zones, which mean nothing to a firewall.
  return /^[\da-f:.]{2,45}$/i.test(text) && Address6.isValid(text) ? new Address6(text).bigInt() : undefined;
}

export function addressesOf(ranges: readonly Range[]): Addresses {
  const of = (family: Family): Intervals =>
    fromSpans(ranges.filter((range) => range.family === family).map(({ span }) => span));
  return { 4: of(4), 6: of(6) };
}

/** For ranges written in this program. */
export function knownAddresses(...texts: readonly string[]): Addresses {
  return addressesOf(texts.map((text) => parseRange(text) as Range));
}

export function formatAddress(address: Bound): string {
  if (typeof address === "bigint") return Address6.fromBigInt(address).correctForm();
  return [24, 16, 8, 0].map((shift) => (address >>> shift) & 255).join(".");
}

/** Each span as an address, a CIDR range or, where neither fits, `FIRST-LAST`. */
export function formatRanges(set: Intervals): string[] {
  return spansOf(set).map(([start, end]) => {
    const size = BigInt(end) - BigInt(start);
    if (size === 1n) return formatAddress(start);
    const hostBits = size.toString(2).length - 1;
    if (size === 1n << BigInt(hostBits) && BigInt(start) % size === 0n)
      return `${formatAddress(start)}/${BITS[typeof start === "bigint" ? 6 : 4] - hostBits}`;
    return `${formatAddress(start)}-${formatAddress(typeof end === "bigint" ? end - 1n : end - 1)}`;
  });
}

/** Addresses that instances have inside a VPC. */
export const PRIVATE = knownAddresses(
  "10.0.0.0/8",
  "100.64.0.0/10",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "fc00::/7",
);

const UNROUTED = knownAddresses("0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3");

export const INTERNET: Addresses = {
  4: subtract(subtract(EVERY_ADDRESS[4], PRIVATE[4]), UNROUTED[4]),
  6: knownAddresses("2000::/3")[6],
};
