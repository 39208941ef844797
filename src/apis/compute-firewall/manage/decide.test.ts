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

test.for<{ name: string; spec: ValueMap; live: ValueMap; held?: string }>([
  {
    name: "omitted targets",
    spec: ALLOW,
    live: { targetTags: ["web"] },
    held: "also allow tcp from 10.0.0.0/8 to any instance",
  },
  { name: "omitted targets of a deny", spec: DENY, live: { targetTags: ["web"] }, held: "also deny" },
  { name: "omitted sources", spec: { allow: ALLOW.allow }, live: ALLOW, held: "also allow" },
  {
    name: "omitted egress destinations",
    spec: { allow: ALLOW.allow, direction: "EGRESS" },
    live: { destinationRanges: ["10.0.0.0/8"] },
    held: "from any instance",
  },
  { name: "omitted senders of a deny", spec: DENY, live: { sourceTags: ["web"] }, held: "stop denying" },
  { name: "an omitted disabled", spec: ALLOW, live: { disabled: true }, held: "disabled: true" },
  { name: "an omitted weak priority", spec: ALLOW, live: { priority: 2000 }, held: "strengthen this allow" },
  {
    name: "an omitted strong priority of a deny",
    spec: DENY,
    live: { priority: 0 },
    held: "weaken this deny",
  },
  { name: "an omission that narrows", spec: ALLOW, live: { sourceTags: ["web"], priority: 1 } },
  { name: "a widening that is written", spec: { ...ALLOW, targetTags: [] }, live: { targetTags: ["web"] } },
  { name: "an omitted description", spec: ALLOW, live: { description: "old" } },
])("adoption with $name", ({ spec, live, held }) => {
  const resource = insertBody(desired({ ...spec, ...live }));
  const [first, later] = [true, false].map((isNew) => decide(desired(spec), { target, resource, isNew }));
  expect(first?.action).toBe(held ? "refuse" : "update");
  expect(first && "message" in first ? first.message : "").toContain(held ?? "");
  expect(later?.action).toBe("update");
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
});
