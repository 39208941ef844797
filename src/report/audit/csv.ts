import { printable } from "../terminal-text.ts";
import { controlsOf, controlStanding, type Control, type Standing } from "./controls.ts";
import type { AuditedPolicy, AuditResult, ClusterAudit, PolicyVerdict } from "../../model/results/audit.ts";

interface Row {
  readonly cluster: ClusterAudit;
  readonly control: Control;
  readonly standing: keyof typeof OUTCOMES;
  readonly policy: AuditedPolicy;
  readonly verdict: PolicyVerdict | undefined;
}

const OUTCOMES = { Compliant: "pass", NonCompliant: "fail", Unknown: "unknown", NotPlaced: "not-placed" };

/** Users' sheets refer to these by name and by place: add new ones at the end. */
const COLUMNS: Readonly<Record<string, (row: Row, result: AuditResult) => string | boolean | undefined>> = {
  cluster: ({ cluster }) => cluster.name,
  control: ({ control }) => control.id,
  control_title: ({ control }) => control.title,
  control_result: ({ standing }) => OUTCOMES[standing],
  control_is_default: ({ policy }) => policy.controls.default,
  standards: ({ policy }) => policy.standards.values.join(", "),
  policy_namespace: ({ policy }) => policy.namespace,
  policy: ({ policy }) => policy.name,
  policy_result: ({ verdict }) => verdict?.compliant ?? "NotPlaced",
  remediation: ({ verdict }) => verdict?.remediationAction,
  reasons: ({ cluster, verdict }, { causes }) =>
    cluster.unreachable ?? verdict?.causes.map((index) => causes[index]?.message).join(" | "),
  source: ({ policy }) => `${policy.file}:${policy.line}`,
  audit_is_complete: (_, { summary }) => summary.complete,
  audited_at: (_, { evidence }) => evidence.time,
  commit: (_, { evidence }) => evidence.commit,
  uncommitted_changes: (_, { evidence }) => evidence.uncommittedChanges,
  snapshot_taken_at: ({ cluster }) => cluster.snapshot?.takenAt,
  snapshot_digest: ({ cluster }) => cluster.snapshot?.digest,
};

/** RFC 4180, with a row for each cluster, control and policy. Each row stands alone as evidence. */
export function auditCsv(result: AuditResult): string {
  const controls = controlsOf(result.policies);
  const columns = Object.values(COLUMNS);
  const lines = result.clusters.flatMap((cluster) =>
    rowsOf(cluster, controls, result).map((row) =>
      columns.map((read) => cell(String(read(row, result) ?? ""))).join(","),
    ),
  );
  return `${[Object.keys(COLUMNS).join(","), ...lines].join("\r\n")}\r\n`;
}

function rowsOf(cluster: ClusterAudit, controls: readonly Control[], result: AuditResult): Row[] {
  const verdicts = new Map(cluster.policies.map((verdict) => [verdict.policy, verdict]));
  return controls.flatMap((control) => {
    const standings = control.policies.map(
      (index): Standing => verdicts.get(index)?.compliant ?? "NotPlaced",
    );
    const standing = controlStanding(standings, result.summary);
    return control.policies.flatMap((index) => {
      const policy = result.policies[index];
      return policy ? { cluster, control, standing, policy, verdict: verdicts.get(index) } : [];
    });
  });
}

/** Where the list separator is a semicolon, a spreadsheet starts a new cell there too, quotes or not. */
const FORMULA_START = /(^|;)(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])/g;

function cell(text: string): string {
  const inert = printable(text).replaceAll(FORMULA_START, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
