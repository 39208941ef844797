// The analysis against trying every packet, on small random rule sets. The oracle shares no code with it.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseRange } from "../../../core/addresses.ts";
import { startOf } from "../../../core/origin.ts";
import { labelsOfInstance } from "../../../model/traffic.ts";
import { parseEndpoint } from "../question.ts";
import { readRule } from "../read-rule.ts";
import { EVERY_SERVICE, parseService } from "../services.ts";
import { verdictChanges } from "./changes.ts";
import { deadRules } from "./dead-rules.ts";
import { planesOf, reach, reachable } from "./reach.ts";

// Each range with the samples that it holds. The samples stand for every region that the ranges tell apart.
const V4 = { "0.0.0.0/0": [0, 1, 2], "10.0.0.0/8": [1, 2], "10.0.0.0/9": [1], "10.128.0.0/9": [2] };
const V6 = { "::/0": [3, 4, 5], "2001:db8::/32": [4, 5], "2001:0DB8:0::/33": [4], "2001:db8:8000::/33": [5] };
const HOLDS: Record<string, number[]> = { ...V4, ...V6 };
const ADDRESSES = ["9.9.9.9", "10.0.0.1", "10.200.0.1", "2600::1", "2001:db8::1", "2001:db8:8000::1"];
const TRAFFIC = ["tcp/22", "tcp/80", "tcp/443", "esp"];
const SERVICES = [
  { entry: { protocol: "all" }, holds: TRAFFIC },
  { entry: { protocol: "6" }, holds: TRAFFIC.slice(0, 3) },
  { entry: { protocol: "tcp", ports: ["22"] }, holds: ["tcp/22"] },
  { entry: { protocol: "TCP", ports: ["22-80"] }, holds: ["tcp/22", "tcp/80"] },
  { entry: { protocol: "tcp", ports: ["23-80"] }, holds: ["tcp/80"] },
];
const TAGS = ["tag:a", "tag:b"];
const ACCOUNTS = ["sa:x@example.com", "sa:y@example.com"];
const INSTANCES = [[], ["tag:a"], ["tag:b"], TAGS].flatMap((tags) => [
  tags,
  ...ACCOUNTS.map((account) => [...tags, account]),
]);

interface Plain {
  ingress: boolean;
  allows: boolean;
  priority: number;
  service: (typeof SERVICES)[number];
  from: string[];
  to: string[];
  targets: string[];
  senders: string[];
}

interface Packet {
  ingress: boolean;
  from: number;
  to: number;
  service: string;
  target: string[];
  sender: string[];
}

function rulesIn(ingress: boolean, most: number) {
  const rarely = (items: string[]) => fc.oneof(fc.constant([]), fc.constant([]), fc.subarray(items));
  const rule = fc
    .tuple(fc.constantFrom<object>(V4, V4, V6), fc.constantFrom(TAGS, ACCOUNTS))
    .chain(([ranges, labels]) =>
      fc.record({
        ingress: fc.constant(ingress),
        allows: fc.boolean(),
        priority: fc.integer({ min: 0, max: 3 }),
        service: fc.constantFrom(...SERVICES),
        from: fc.subarray(Object.keys(ranges), { maxLength: 2 }),
        to: rarely(Object.keys(ranges)),
        targets: fc.subarray(labels),
        senders: ingress ? rarely(labels) : fc.constant([]),
      }),
    );
  return fc.array(rule, { minLength: 2, maxLength: most, size: "max" }) as fc.Arbitrary<Plain[]>;
}

const PACKETS = [true, false].map((ingress) =>
  [0, 1, 2, 3, 4, 5].flatMap((from) =>
    (from < 3 ? [0, 1, 2] : [3, 4, 5]).flatMap((to) =>
      TRAFFIC.flatMap((service) =>
        INSTANCES.flatMap((target) =>
          (ingress ? INSTANCES : [[]]).map((sender): Packet => ({
            ingress,
            from,
            to,
            service,
            target,
            sender,
          })),
        ),
      ),
    ),
  ),
) as [Packet[], Packet[]];

function matches(rule: Plain, packet: Packet, tagsMatchIpv6 = false) {
  if (!rule.service.holds.includes(packet.service)) return false;
  const ranges = [...rule.from, ...rule.to];
  const isEither = [tagsMatchIpv6, ranges.length === 0, rule.senders.length > 0].every(Boolean);
  const holds = (list: string[], address: number) => list.some((range) => HOLDS[range]!.includes(address));
  const isFrom =
    rule.from.length + rule.senders.length === 0 ||
    holds(rule.from, packet.from) ||
    rule.senders.some((label) => packet.sender.includes(label));
  return (
    rule.ingress === packet.ingress &&
    (isEither || ranges.some((range) => range in V6) === packet.from >= 3) &&
    isFrom &&
    (rule.to.length === 0 || holds(rule.to, packet.to)) &&
    (rule.targets.length === 0 || rule.targets.some((label) => packet.target.includes(label)))
  );
}

const rank = (rule: Plain) => rule.priority * 2 + Number(rule.allows);

function isAllowed(rules: Plain[], packet: Packet, tagsMatchIpv6 = false) {
  let best: Plain | undefined;
  for (const rule of rules)
    if ((!best || rank(rule) < rank(best)) && matches(rule, packet, tagsMatchIpv6)) best = rule;
  return best ? best.allows : !packet.ingress;
}

function read(rules: Plain[]) {
  const selectors = (end: string, labels: string[]) => ({
    [`${end}Tags`]: labels.filter((label) => TAGS.includes(label)).map((label) => label.slice(4)),
    [`${end}ServiceAccounts`]: labels
      .filter((label) => ACCOUNTS.includes(label))
      .map((label) => ({ external: label.slice(3) })),
  });
  return rules.map((rule, index) => {
    const spec = {
      networkRef: { external: "main" },
      direction: rule.ingress ? "INGRESS" : "EGRESS",
      priority: rule.priority,
      [rule.allows ? "allow" : "deny"]: [rule.service.entry as never],
      sourceRanges: rule.from,
      destinationRanges: rule.to,
      ...selectors("target", rule.targets),
      ...selectors("source", rule.senders),
    };
    return readRule({ object: { metadata: { name: `r${index}` }, spec }, origin: () => startOf("rules") })
      .rule!;
  });
}

const memo = new Map<string, boolean>();

function inRange(text: string, sample: number) {
  const key = `${text} ${sample}`;
  const [first = "", last = first] = text.split("-");
  if (!memo.has(key)) {
    const { family, span } = parseRange(ADDRESSES[sample]!)!;
    const [low, high] = [parseRange(first)!, parseRange(last)!];
    memo.set(key, low.family === family && low.span[0] <= span[0] && span[0] < high.span[1]);
  }
  return memo.get(key);
}

function inServices(text: string, service: string) {
  const [, low, high] = /^protocols (\d+)-(\d+)$/.exec(text) ?? [];
  const [start, end] = low ? [Number(low) * 65_536, (Number(high) + 1) * 65_536] : parseService(text)!;
  const [point] = parseService(service)!;
  return start <= point && point < end;
}

/** The sample packets of a flow, with exactly its labels or with any further ones too. */
function samplesOf(flow: Parameters<typeof labelled>[0], packets: Packet[], exactly: boolean) {
  const [target, sender] = labelled(flow);
  const fits = (wanted: string[], has: string[]) =>
    wanted.every((label) => has.includes(label)) && (!exactly || has.length === wanted.length);
  const services = TRAFFIC.filter((service) => flow.services.some((text) => inServices(text, service)));
  return packets.filter(
    (packet) =>
      fits(target, packet.target) &&
      fits(sender, packet.sender) &&
      services.includes(packet.service) &&
      flow.source.ranges.some((range) => inRange(range, packet.from)) &&
      flow.destination.ranges.some((range) => inRange(range, packet.to)),
  );
}

function labelled({
  direction,
  source,
  destination,
}: ReturnType<typeof reach>["parts"][number] | ReturnType<typeof verdictChanges>["changes"][number]) {
  return (
    direction === "INGRESS"
      ? [labelsOfInstance(destination), labelsOfInstance(source)]
      : [labelsOfInstance(source), []]
  ) as [string[], string[]];
}

describe.for([
  { name: "ingress", ingress: true, packets: PACKETS[0], numRuns: 30 },
  { name: "egress", ingress: false, packets: PACKETS[1], numRuns: 80 },
])("$name", ({ ingress, packets, numRuns }) => {
  test("dead rules are exactly those that can go, in the order given", () => {
    const seen = { shadowed: 0, redundant: 0 };
    const property = fc.property(rulesIn(ingress, 8), (plain) => {
      const of = (rule: { name: string }) => plain[Number(rule.name.slice(1))]!;
      const readingsOf = (rule: Plain) =>
        [...rule.from, ...rule.to].some((range) => range in V6) ? [false, true] : [false];
      const holdsFor = (rule: Plain, claim: (packet: Packet, reading: boolean) => boolean) =>
        readingsOf(rule).every((reading) =>
          packets.every((packet) => !matches(rule, packet) || claim(packet, reading)),
        );
      const isCoveredBy = (rule: Plain, others: Plain[]) =>
        holdsFor(rule, (packet, reading) =>
          others.some(
            (other) => other !== rule && rank(other) <= rank(rule) && matches(other, packet, reading),
          ),
        );
      const isIdle = (rule: Plain, all: Plain[]) => {
        const rest = all.filter((other) => other !== rule);
        return holdsFor(
          rule,
          (packet, reading) => isAllowed(all, packet, reading) === isAllowed(rest, packet, reading),
        );
      };
      let left = plain;
      for (const { rule, kind, by } of deadRules(read(plain))) {
        seen[kind]++;
        expect(isIdle(of(rule), left)).toBe(true);
        expect(isCoveredBy(of(rule), kind === "shadowed" ? by.map((other) => of(other!)) : left)).toBe(
          kind === "shadowed",
        );
        left = left.filter((other) => other !== of(rule));
      }
      expect(left.filter((rule) => isIdle(rule, left))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns });
    expect(Math.min(seen.shadowed, seen.redundant)).toBeGreaterThan(10);
  });

  test("opened and closed traffic is all that changes, and nothing else", () => {
    let total = 0;
    const property = fc.property(rulesIn(ingress, 7), (plain) => {
      const [before, after] = [plain.slice(1), plain.slice(0, -1)];
      const { changes } = verdictChanges(read(before), read(after));
      const effectOn = (packet: Packet) =>
        isAllowed(before, packet) === isAllowed(after, packet)
          ? "none"
          : isAllowed(after, packet)
            ? "opened"
            : "closed";
      const missed = new Set(packets.filter((packet) => effectOn(packet) !== "none"));
      for (const change of changes) {
        expect([...new Set(samplesOf(change, packets, true).map(effectOn))]).toEqual([change.effect]);
        for (const packet of samplesOf(change, [...missed], false))
          if (effectOn(packet) === change.effect) missed.delete(packet);
        const { source, destination, protocol, port, direction } = change.example;
        const [from, to] = [source, destination].map((end) =>
          parseEndpoint([end.ip, ...labelsOfInstance(end)].join()),
        );
        const question = {
          from: from!,
          to: to!,
          services: parseService(port === undefined ? protocol : `${protocol}/${port}`)!,
          directions: [direction],
        };
        const verdicts = [before, after].map(
          (rules) => reach(planesOf(read(rules)), question).parts[0]?.allowed,
        );
        expect(verdicts).toEqual(change.effect === "opened" ? [false, true] : [true, false]);
      }
      total += changes.length;
      expect([...missed]).toEqual([]);
    });
    fc.assert(property, { seed: 2, numRuns });
    expect(total).toBeGreaterThan(50);
  });
});

test("instance to instance needs both directions, and is unknown where tags may match IPv6", () => {
  const seen = new Set<string>();
  const asked = fc.array(fc.constantFrom(...PACKETS[0]), { minLength: 40, maxLength: 40 });
  const property = fc.property(rulesIn(true, 6), rulesIn(false, 3), asked, (ingress, egress, packets) => {
    const planes = planesOf(read([...ingress, ...egress]));
    for (const packet of packets) {
      const isSent = isAllowed(egress, { ...packet, ingress: false, target: packet.sender, sender: [] });
      const [strict, loose] = [false, true].map((reading) => isSent && isAllowed(ingress, packet, reading));
      const { verdict } = reach(planes, {
        from: parseEndpoint([ADDRESSES[packet.from], ...packet.sender].join()),
        to: parseEndpoint([ADDRESSES[packet.to], ...packet.target].join()),
        services: parseService(packet.service)!,
        directions: ["EGRESS", "INGRESS"],
      });
      expect(verdict).toBe(strict !== loose ? "unknown" : strict ? "allowed" : "denied");
      seen.add(verdict);
    }
  });
  fc.assert(property, { seed: 3, numRuns: 150 });
  expect(seen.size).toBe(3);
});

test("the list of what a source reaches is complete, and holds nothing that is denied", () => {
  const packets = PACKETS[0].filter(({ sender }) => sender.length === 0);
  const property = fc.property(rulesIn(true, 7), (plain) => {
    const { parts } = reachable(planesOf(read(plain)), parseEndpoint("0.0.0.0/0,::/0"), EVERY_SERVICE);
    const listed = new Set(parts.flatMap((part) => samplesOf(part, packets, false)));
    expect(packets.filter((packet) => isAllowed(plain, packet) && !listed.has(packet))).toEqual([]);
    expect(
      parts.flatMap((part) => samplesOf(part, packets, true)).filter((packet) => !isAllowed(plain, packet)),
    ).toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});
