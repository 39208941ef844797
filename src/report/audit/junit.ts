import { formatPosition } from "../../core/origin.ts";
import type {
  AuditCause,
  AuditResult,
  ClusterAudit,
  Compliance,
  FieldDifference,
} from "../../model/results/audit.ts";
import { junitXml, type TestCase, type TestSuite } from "../junit.ts";
import { policyLabels } from "./policy-labels.ts";

/** Viewers count a skipped test as no trouble, so a verdict that is still open is an error. */
const OUTCOMES = {
  Compliant: undefined,
  NonCompliant: "failure",
  Pending: "error",
  Unknown: "error",
} as const satisfies Record<Compliance, TestCase["outcome"]>;

/** A suite for each cluster, with a test for each policy that is placed on it. */
export function auditJunit(result: AuditResult): string {
  const labels = policyLabels(result.policies);
  const suites = [
    sourceSuite(result),
    ...result.clusters.map((cluster) => clusterSuite(cluster, result.causes, labels)),
  ];
  return junitXml("fleetward audit", suites, result.evidence.time);
}

function sourceSuite({ summary, findings, evidence }: AuditResult): TestSuite {
  const stamp = Object.entries(evidence).flatMap(([key, value]) =>
    value === undefined ? [] : `${key}: ${value}`,
  );
  const coverage: TestCase = summary.complete
    ? { name: "the audit is complete", lines: stamp }
    : {
        name: "the audit is complete",
        outcome: "error",
        lines: ["policies may be missing, or none was evaluated", ...stamp],
      };
  const cases = findings.map((finding): TestCase => ({
    name: `${formatPosition(finding)} ${finding.rule}`,
    outcome: finding.severity === "error" ? "error" : "skipped",
    lines: [`${finding.severity}: ${finding.message}`, `fix: ${finding.hint}`],
  }));
  // No cluster can have this name.
  return { name: "(sources)", cases: [coverage, ...cases] };
}

function clusterSuite(
  cluster: ClusterAudit,
  causes: readonly AuditCause[],
  labels: readonly string[],
): TestSuite {
  const cases = cluster.policies.map(({ name, policy, compliant, causes: indexes }): TestCase => {
    const own = indexes.flatMap((index) => causes[index] ?? []);
    const reason = own.find(({ type }) => type !== "note")?.message;
    const headline = compliant === "Compliant" ? [] : [reason ? `${compliant}: ${reason}` : compliant];
    return {
      name: labels[policy] ?? name,
      outcome: OUTCOMES[compliant],
      lines: [...headline, ...own.flatMap(causeLines)],
    };
  });
  if (cluster.unreachable !== undefined)
    cases.unshift({ name: "the cluster can be read", outcome: "error", lines: [cluster.unreachable] });
  return { name: cluster.name, cases };
}

function causeLines({ file, line, type, message, fields, enforcing, upstream, hint }: AuditCause): string[] {
  const details = [
    ...fields.map(fieldLine),
    enforcing && `enforcing would ${enforcing} the object`,
    upstream && `a hub would say ${upstream.compliant}: ${upstream.reason}`,
    hint && `fix: ${hint}`,
  ];
  // A cluster that cannot be read is a cause without a line.
  const place = file ? `${file}:${line}: ` : "";
  return [`${place}${type}: ${message}`, ...details.flatMap((text) => (text ? `  ${text}` : []))];
}

function fieldLine({
  path,
  expected = "nothing",
  actual = "nothing",
  manager,
  file,
  line,
}: FieldDifference): string {
  return `${path}: expected ${expected} (${file}:${line}), found ${actual}${manager ? `, written by ${manager}` : ""}`;
}
