// A protocol and a destination port are one number, so that a rule's services are one set of intervals.
import { spansOf, type Interval, type Intervals } from "../../core/intervals.ts";

const PORTS = 65_536;

export const PROTOCOLS: ReadonlyMap<string, number> = new Map(
  Object.entries({ icmp: 1, ipip: 4, tcp: 6, udp: 17, esp: 50, ah: 51, sctp: 132 }),
);

const NAMES = new Map([...PROTOCOLS].map(([name, number]) => [number, name]));

/** Protocol 0, IPv6's hop-by-hop header, cannot be named in a rule. */
export const EVERY_SERVICE: Interval = [PORTS, 256 * PORTS];

export type Protocol = number | "all";

export function parseProtocol(text: string): Protocol | undefined {
  const name = text.toLowerCase();
  if (name === "all") return name;
  return /^\d{1,3}$/.test(name) && Number(name) >= 1 && Number(name) <= 255
    ? Number(name)
    : PROTOCOLS.get(name);
}

export function hasPorts(protocol: Protocol): boolean {
  return protocol === 6 || protocol === 17 || protocol === 132;
}

export function wholeProtocol(protocol: Protocol): Interval {
  return protocol === "all" ? EVERY_SERVICE : [protocol * PORTS, (protocol + 1) * PORTS];
}

/** `N` or `N-M`. */
export function parsePorts(protocol: number, text: string): Interval | undefined {
  const [, first, last = first] = /^(\d{1,5})(?:-(\d{1,5}))?$/.exec(text) ?? [];
  const [low, high] = [Number(first), Number(last)];
  return low <= high && high < PORTS ? [protocol * PORTS + low, protocol * PORTS + high + 1] : undefined;
}

/** As gcloud writes one, `tcp:22`, or with a slash. */
export function parseService(text: string): Interval | undefined {
  const [name = "", ports, surplus] = text.split(/[/:]/);
  const protocol = parseProtocol(name);
  if (protocol === undefined || surplus !== undefined) return undefined;
  if (ports === undefined) return wholeProtocol(protocol);
  return hasPorts(protocol) ? parsePorts(Number(protocol), ports) : undefined;
}

export function serviceAt(point: number): { protocol: string; port?: number } {
  const protocol = Math.floor(point / PORTS);
  return { protocol: nameOf(protocol), ...(hasPorts(protocol) ? { port: point % PORTS } : {}) };
}

function nameOf(protocol: number): string {
  return NAMES.get(protocol) ?? String(protocol);
}

/** Such as `tcp/20-80`, `udp`, `protocols 18-255` and `all`. */
export function formatServices(set: Intervals): string[] {
  return spansOf(set).flatMap(([start, end]) => formatSpan(Number(start), Number(end)));
}

function formatSpan(start: number, end: number): string[] {
  if (start >= end) return [];
  if (start === EVERY_SERVICE[0] && end === EVERY_SERVICE[1]) return ["all"];
  const protocol = Math.floor(start / PORTS);
  const whole = start % PORTS === 0 ? Math.floor((end - start) / PORTS) : 0;
  if (whole > 0) {
    const text = whole === 1 ? nameOf(protocol) : `protocols ${protocol}-${protocol + whole - 1}`;
    return [text, ...formatSpan(start + whole * PORTS, end)];
  }
  const stop = Math.min(end, (protocol + 1) * PORTS);
  const ports = stop - start === 1 ? start % PORTS : `${start % PORTS}-${(stop - 1) % PORTS}`;
  return [`${nameOf(protocol)}/${ports}`, ...formatSpan(stop, end)];
}
