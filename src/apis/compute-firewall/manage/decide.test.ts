import { expect, test } from "vitest";
import type { ValueMap } from "../../../core/value.ts";
import { decide } from "./decide.ts";
import { desiredOf, insertBody, type Desired } from "./desired.ts";
import { parseProjectAccess } from "./target.ts";

const target = { project: "host", name: "rule" };
const ALLOW = { sourceRanges: ["10.0.0.0/8"], allow: [{ protocol: "tcp" }] };
const DENY = { sourceRanges: ["10.0.0.0/8"], deny: [{ protocol: "tcp" }] };
const desired = (spec: ValueMap) =>
  desiredOf(
    { metadata: { name: "rule" }, spec: { networkRef: { external: "main" }, ...spec } },
    target,
    () => undefined,
  ) as Desired;

const SSH = [{ protocol: "tcp", ports: ["22"] }];
const LOGS = { logConfig: { metadata: "EXCLUDE_ALL_METADATA" } };
const ACCOUNTS = [{ external: "web@host.iam.gserviceaccount.com" }];
const messageOf = (decision) => decision.message ?? decision.action;

// `live` is what the live rule has beyond the spec. `atAdoption` is held only until the rule is ours.
test.for<{ name: string; spec: ValueMap; live: ValueMap; held?: string; atAdoption?: true }>([
  {
    name: "omitted targets",
    spec: ALLOW,
    live: { targetTags: ["web"] },
    held: "also allow tcp from 10.0.0.0/8 to any instance",
  },
  {
    name: "omitted targets of a deny",
    spec: DENY,
    live: { targetTags: ["web"] },
    held: "also deny",
    atAdoption: true,
  },
  { name: "omitted sources", spec: { allow: ALLOW.allow }, live: ALLOW, held: "also allow" },
  {
    name: "omitted egress destinations",
    spec: { allow: ALLOW.allow, direction: "EGRESS" },
    live: { destinationRanges: ["10.0.0.0/8"] },
    held: "from any instance",
  },
  { name: "omitted senders of a deny", spec: DENY, live: { sourceTags: ["web"] }, held: "stop denying" },
  {
    name: "an omitted disabled",
    spec: ALLOW,
    live: { disabled: true },
    held: "disabled: true",
    atAdoption: true,
  },
  {
    name: "an omitted weak priority",
    spec: ALLOW,
    live: { priority: 2000 },
    held: "strengthen this allow",
    atAdoption: true,
  },
  {
    name: "an omitted strong priority of a deny",
    spec: DENY,
    live: { priority: 0 },
    held: "weaken this deny",
    atAdoption: true,
  },
  { name: "omitted ports", spec: ALLOW, live: { allow: SSH }, held: 'ports: ["22"] for tcp' },
  {
    name: "omitted ports, with the protocol spelt otherwise",
    spec: { ...ALLOW, allow: [{ protocol: "udp" }, { protocol: "6" }] },
    live: { allow: SSH },
    held: 'with ports: ["22"] for 6, which',
  },
  {
    name: "ports omitted from one of two entries",
    spec: { ...ALLOW, allow: [...SSH, { protocol: "tcp" }] },
    live: { allow: [...SSH, { protocol: "tcp", ports: ["80"] }] },
    held: 'ports: ["22","80"]',
  },
  { name: "omitted ports of a deny", spec: DENY, live: { deny: SSH }, held: "also deny", atAdoption: true },
  {
    name: "omitted target accounts",
    spec: ALLOW,
    live: { targetServiceAccounts: ACCOUNTS },
    held: "targetServiceAccounts",
  },
  {
    name: "omitted source accounts",
    spec: { allow: SSH },
    live: { sourceServiceAccounts: ACCOUNTS },
    held: "sourceServiceAccounts",
  },
  {
    name: "omitted ingress destinations",
    spec: ALLOW,
    live: { destinationRanges: ["10.1.0.0/16"] },
    held: "destinationRanges",
  },
  {
    name: "omitted egress sources",
    spec: { allow: SSH, direction: "EGRESS" },
    live: { sourceRanges: ["10.1.0.0/16"] },
    held: "sourceRanges",
  },
  {
    name: "omitted IPv6 destinations of a deny",
    spec: { deny: SSH, direction: "EGRESS" },
    live: { destinationRanges: ["::/0"] },
    held: "stop denying",
  },
  {
    name: "a deny whose ranges give way to tags",
    spec: { deny: SSH, sourceTags: ["a"] },
    live: { sourceRanges: ["10.0.0.0/8"], sourceTags: [] },
    held: "stop denying",
  },
  {
    name: "omitted targets of a disabled rule",
    spec: { ...ALLOW, disabled: true },
    live: { targetTags: ["web"] },
    held: "targetTags",
  },
  {
    name: "omitted logging",
    spec: DENY,
    live: LOGS,
    held: 'logConfig: {"metadata":"EXCLUDE_ALL_METADATA"}, which',
  },
  {
    name: "logging that is turned off",
    spec: { ...ALLOW, enableLogging: false },
    live: { ...LOGS, enableLogging: true },
  },
  { name: "logging that gains metadata", spec: { ...ALLOW, enableLogging: true }, live: LOGS },
  { name: "an omission that narrows", spec: ALLOW, live: { sourceTags: ["web"], priority: 1 } },
  { name: "a widening that is written", spec: { ...ALLOW, targetTags: [] }, live: { targetTags: ["web"] } },
  {
    name: "ports written as none",
    spec: { ...ALLOW, allow: [{ protocol: "tcp", ports: [] }] },
    live: { allow: SSH },
  },
  {
    name: "a further protocol",
    spec: { ...ALLOW, allow: [...SSH, { protocol: "udp" }] },
    live: { allow: SSH },
  },
  { name: "one protocol out of all", spec: ALLOW, live: { allow: [...SSH, { protocol: "all" }] } },
  { name: "no source, on a rule that is open", spec: { allow: SSH }, live: { description: "old" } },
  { name: "an omitted description", spec: ALLOW, live: { description: "old" } },
])("a live rule, and $name", ({ spec, live, held = "update", atAdoption }) => {
  const resource = insertBody(desired({ ...spec, ...live }));
  const [first, later] = [true, false].map((isNew) => decide(desired(spec), { target, resource, isNew }));
  expect(messageOf(first)).toContain(held);
  expect(messageOf(later)).toContain(atAdoption ? "update" : held);
});

test.for<{ name: string; spec: ValueMap; last?: ValueMap; gives: string }>([
  { name: "an allow with no source", spec: { allow: SSH }, gives: 'sourceRanges: ["0.0.0.0/0"] is everyone' },
  {
    name: "an IPv6 allow with no source",
    spec: { allow: SSH, destinationRanges: ["2001:db8::/64"] },
    gives: "open to ::/0",
  },
  { name: "a deny with no source", spec: { deny: SSH }, gives: "create" },
  {
    name: "an allow that had targets",
    spec: ALLOW,
    last: { ...ALLOW, targetTags: ["a"] },
    gives: 'it had targetTags: ["a"]',
  },
  { name: "a deny that had more senders", spec: DENY, last: { ...DENY, sourceTags: ["a"] }, gives: "create" },
])("no live rule, and $name", ({ spec, last, gives }) => {
  const decision = decide(desired(spec), undefined, last);
  expect([decision.action, messageOf(decision)]).toEqual([
    gives === "create" ? gives : "refuse",
    expect.stringContaining(gives),
  ]);
});

test("project access takes exact names and prefixes, and nothing else", () => {
  const may = parseProjectAccess("net=host, team-*=example.com:sandbox-*");
  const asked = [
    ["net", "host"],
    ["team-a", "example.com:sandbox-1"],
    ["net", "host-2"],
    ["team-a", "host"],
    ["my-net", "host"],
  ] as const;
  expect(asked.map(([namespace, project]) => may(namespace, project))).toEqual([
    true,
    true,
    false,
    false,
    false,
  ]);
  for (const text of ["net", "net=", "*-a=b"])
    expect(() => parseProjectAccess(text)).toThrow("NAMESPACE=PROJECT");
  for (const text of ["", " , "]) expect(() => parseProjectAccess(text)).toThrow("needs --allowed-projects");
  expect(parseProjectAccess("*=*")("any", "any")).toBe(true);
});
