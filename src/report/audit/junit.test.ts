import { expect, test } from "vitest";
import { auditedPolicy, auditResult } from "../../../test/support/audit-result.ts";
import { auditJunit } from "./junit.ts";

const POLICIES = [auditedPolicy("roles", []), auditedPolicy("roles", [], { namespace: "other" })];

const outcomes = (result) =>
  [
    ...auditJunit(result).matchAll(/<testcase classname="(.*?)" name="(.*?)"(?:><(failure|error|skipped))?/g),
  ].map(([, suite, name, outcome = "pass"]) => `${suite}, ${name}: ${outcome}`);

test("only Compliant passes, and what is not placed is no test", () => {
  const result = auditResult(POLICIES, { a: "cn", b: "pu", c: "--" });
  expect(outcomes(result)).toEqual([
    "(sources), the audit is complete: pass",
    "a, policies/roles: pass",
    "a, other/roles: failure",
    "b, policies/roles: error",
    "b, other/roles: error",
  ]);
  expect(auditJunit(result)).toContain(
    'name="fleetward audit" tests="5" failures="1" errors="2" skipped="0"',
  );
});

test("a failure has the field, both values, the manager and the line", () => {
  expect(auditJunit(auditResult(POLICIES, { a: "n-" })).replaceAll("&#34;", '"')).toContain(
    'metadata.labels.web: expected "web" (web.yaml:12), found "other", written by web-edit\n',
  );
});

test("an incomplete audit, an error in the sources and a cluster that was not read are errors", () => {
  const result = auditResult(POLICIES, { lost: "--" });
  const finding = { rule: "yaml/syntax", message: "m", hint: "h", file: "a.yaml", line: 1, column: 2 };
  Object.assign(result.summary, { complete: false });
  Object.assign(result.clusters[0], { unreachable: "connection refused" });
  result.findings.push({ ...finding, severity: "error" }, { ...finding, line: 3, severity: "warning" });
  expect(outcomes(result)).toEqual([
    "(sources), the audit is complete: error",
    "(sources), a.yaml:1:2 yaml/syntax: error",
    "(sources), a.yaml:3:2 yaml/syntax: skipped",
    "lost, the cluster can be read: error",
  ]);
});
