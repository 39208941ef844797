import { expect, test } from "vitest";
import { formatPath, type ValueMap } from "../../core/value.ts";
import { readSpec } from "./manage/desired.ts";

const SOUND = {
  networkRef: { external: "main" },
  sourceRanges: ["10.0.0.0/8"],
  allow: [{ protocol: "tcp" }],
};
const service = (protocol: string, ...ports: string[]) => ({ allow: [{ protocol, ports }] });

test.for<[ValueMap, ...string[]]>([
  [{}],
  [{ ...service("SCTP", "0-65535"), priority: 0, destinationRanges: ["10.0.0.1"] }],
  [
    { sourceRanges: ["010.0.0.1", "10.0.0.0/33", "fe80::1%eth0", "10.0.0.0/", "10.0.0"] },
    ...[0, 1, 2, 3, 4].map((i) => `invalid-range sourceRanges[${i}]`),
  ],
  [{ sourceRanges: ["2001:db8::1/64"] }, "host-bits sourceRanges[0]"],
  [{ destinationRanges: ["::/0"] }, "invalid-range sourceRanges"],
  [{ ...service("icmp"), sourceRanges: ["::/0"] }, "invalid-service allow[0].protocol"],
  [service("0"), "invalid-service allow[0].protocol"],
  [service("constructor"), "invalid-service allow[0].protocol"],
  [service("all", "22"), "invalid-service allow[0].ports"],
  [
    service("tcp", "80-20", "65536", "80,443"),
    ...[0, 1, 2].map((i) => `invalid-service allow[0].ports[${i}]`),
  ],
  [{ deny: [{ protocol: "udp" }] }, "invalid-rule deny"],
  [{ allow: [] }, "invalid-rule "],
  [{ priority: 65_536 }, "invalid-rule priority"],
  [{ priority: 65_535 }, "last-priority priority"],
  [{ direction: "ingress" }, "invalid-rule direction"],
  [{ direction: "EGRESS", sourceTags: ["web"] }, "invalid-selector sourceTags"],
  [
    { targetTags: ["web"], sourceServiceAccounts: [{ external: "a@example.com" }] },
    "invalid-selector sourceServiceAccounts",
  ],
  [
    { targetServiceAccounts: [{ external: "web" }, { external: "a@example.com", name: "a" }] },
    "invalid-selector targetServiceAccounts[0]",
    "invalid-rule targetServiceAccounts[1]",
  ],
  [{ targetTags: ["Web"] }, "invalid-selector targetTags[0]"],
  [{ sourceTags: Array.from({ length: 31 }, (_, i) => `t${i}`) }, "too-many sourceTags"],
  [{ sourceRanges: [] }, "empty-source sourceRanges"],
  [{ sourceRanges: [], sourceTags: ["web"] }],
  [{ sourceRanges: "10.0.0.0/8" }, "wrong-type sourceRanges"],
  [
    { enableLogging: false, logConfig: { metadata: "ALL" } },
    "invalid-rule logConfig.metadata",
    "invalid-rule enableLogging",
  ],
])("%j", ([fields, ...expected]) => {
  const { flaws } = readSpec("rule", { ...SOUND, ...fields });
  expect(flaws.map(({ kind, path }) => `${kind} ${formatPath(path.slice(1))}`)).toEqual(expected);
});

test("a name that only Kubernetes accepts is a flaw, but the rule is still analysed", () => {
  expect(readSpec("1st.rule", SOUND)).toMatchObject({
    rule: { allows: true },
    flaws: [{ kind: "invalid-name" }],
  });
});
