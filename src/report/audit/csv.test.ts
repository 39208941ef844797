import { expect, test } from "vitest";
import { auditedPolicy, auditResult } from "../../../test/support/audit-result.ts";
import { auditCsv } from "./csv.ts";

function records(result) {
  const [names, ...rows] = auditCsv(result)
    .trimEnd()
    .split("\r\n")
    .map((line) => line.split(","));
  return rows.map((row) => Object.fromEntries(row.map((value, i) => [names[i], value])));
}

test("has a row for each cluster, control and policy", () => {
  const policies = [auditedPolicy("roles", ["ac-06", "SC-7"]), auditedPolicy("bindings", ["AC-6"])];
  const rows = records(auditResult(policies, { a: "cn", b: "-p" }));
  expect(
    rows.map((row) =>
      [row.cluster, row.control, row.control_result, row.policy, row.policy_result].join(" "),
    ),
  ).toEqual([
    "a AC-6 fail roles Compliant",
    "a AC-6 fail bindings NonCompliant",
    "a SC-7 pass roles Compliant",
    "b AC-6 unknown roles NotPlaced",
    "b AC-6 unknown bindings Pending",
    "b SC-7 not-placed roles NotPlaced",
  ]);
});

test("a row carries its evidence", () => {
  const result = auditResult([auditedPolicy("agent", ["CM-2 Baseline Configuration"])], { a: "n" });
  expect(records(result)).toEqual([
    {
      cluster: "a",
      control: "CM-2",
      control_title: "Baseline Configuration",
      control_result: "fail",
      control_is_default: "true",
      standards: "NIST SP 800-53",
      policy_namespace: "policies",
      policy: "agent",
      policy_result: "NonCompliant",
      remediation: "inform",
      reasons: "Deployment web is mismatch",
      source: "generator.yaml:7",
      audit_is_complete: "true",
      audited_at: result.evidence.time,
      commit: result.evidence.commit,
      uncommitted_changes: "false",
      snapshot_taken_at: result.clusters[0].snapshot.takenAt,
      snapshot_digest: result.clusters[0].snapshot.digest,
    },
  ]);
});

test.for([
  ["=1+1", "'=1+1"],
  ["+1", "'+1"],
  ["-1", "'-1"],
  ["@SUM(A1)", "'@SUM(A1)"],
  ["  =1", "'  =1"],
  ["\uff1d1", "'\uff1d1"],
  ["\t=1\r\n=2", String.raw`\u0009=1\u000d\u000a=2`],
  ["a;=1", `"a;'=1"`],
  ['a,"b"', '"a,""b"""'],
  ["prod-1", "prod-1"],
])("writes %j as text", ([name, cell]) => {
  const [, row] = auditCsv(auditResult([auditedPolicy("p", ["AC-6"])], { [name]: "c" })).split("\r\n");
  expect(row.split(",AC-6,")[0]).toBe(cell);
});
