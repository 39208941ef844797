// Why a policy is not Compliant: across the fleet, and for one cell of a matrix.
import type {
  AuditCause,
  AuditResult,
  CauseType,
  ClusterAudit,
  FieldDifference,
  PolicyVerdict,
} from "../../../model/results/audit.ts";
import { STANDINGS } from "../../audit/controls.ts";
import { h, type Content, type Element } from "../element.ts";
import {
  badge,
  code,
  facts,
  folded,
  labelled,
  names,
  notice,
  place,
  quantity,
  quiet,
  table,
  tag,
  type Tone,
} from "../parts.ts";
import type { Column, Grid } from "./grid.ts";
import { TONES, WORDS } from "./matrix.ts";

const CAUSE_TONES: Readonly<Record<CauseType, Tone>> = {
  missing: "bad",
  mismatch: "bad",
  forbidden: "bad",
  error: "bad",
  unknown: "unknown",
  pending: "warn",
  note: "info",
};

const WORST_FIRST: readonly Tone[] = ["bad", "unknown", "warn", "info"];

interface SharedCause {
  readonly cause: AuditCause;
  readonly clusters: readonly string[];
}

/** The causes behind the cells of a grid of policies: the worst first, and then the most widespread. */
export function causesIn({ columns, rows }: Grid, { causes }: AuditResult, standing?: string): SharedCause[] {
  const shown = new Set(columns.map(({ index }) => index));
  const clusters = causes.map(() => new Set<string>());
  for (const { cluster } of rows) {
    const verdicts = cluster.policies.filter(
      ({ policy, compliant }) => shown.has(policy) && (!standing || compliant === standing),
    );
    for (const index of verdicts.flatMap((verdict) => verdict.causes)) clusters[index]?.add(cluster.name);
  }
  const rank = ({ cause }: SharedCause): number => WORST_FIRST.indexOf(CAUSE_TONES[cause.type]);
  return causes
    .map((cause, index) => ({ cause, clusters: [...(clusters[index] ?? [])] }))
    .filter((shared) => shared.clusters.length > 0)
    .toSorted((a, b) => rank(a) - rank(b) || b.clusters.length - a.clusters.length);
}

export function causeCard({ cause, clusters }: SharedCause, policy?: string): Element {
  const { type, template, message, fields, enforcing, upstream, hint } = cause;
  const tone = CAUSE_TONES[type];
  return h(
    "article",
    { class: `card ${tone}` },
    h(
      "p",
      { class: "meta" },
      badge(tone, type),
      policy && h("b", {}, policy),
      template !== policy && template && tag(`template ${template}`),
      place(cause),
    ),
    h("h3", {}, message),
    fields.length > 0 &&
      table(["Field", "Expected", "Actual", "Last written by", "Source"], fields.map(fieldRow)),
    names("cluster", clusters),
    labelled("Enforcing", enforcing && `would ${enforcing} the object`),
    labelled("A hub", upstream && `would say ${upstream.compliant}: ${upstream.reason}`),
    labelled("Fix", hint),
  );
}

function fieldRow(field: FieldDifference): Content[] {
  const shown = (value: string | undefined): Content =>
    value === undefined ? h("i", {}, "absent") : code(value);
  return [
    code(field.path),
    shown(field.expected),
    shown(field.actual),
    field.manager ?? h("i", {}, "not recorded"),
    place(field),
  ];
}

/** All that is known of some policies on one cluster, worst first. */
export function cellDetail(result: AuditResult, cluster: ClusterAudit, policies: readonly Column[]): Content {
  const { source, snapshot, unreachable } = cluster;
  const verdicts = new Map(cluster.policies.map((verdict) => [verdict.policy, verdict]));
  const rank = ({ index }: Column): number =>
    STANDINGS.indexOf(verdicts.get(index)?.compliant ?? "NotPlaced");
  return [
    facts([
      ["Read from", source === "live" ? "the live cluster" : "a snapshot"],
      ["Taken", snapshot?.takenAt],
      ["Snapshot digest", snapshot && code(snapshot.digest)],
    ]),
    unreachable !== undefined && notice("unknown", "This cluster could not be read.", unreachable),
    policies
      .toSorted((a, b) => rank(a) - rank(b))
      .map((column) => policyDetail(result, column, verdicts.get(column.index))),
  ];
}

function policyDetail(
  result: AuditResult,
  { index, label }: Column,
  verdict: PolicyVerdict | undefined,
): Content {
  const policy = result.policies[index];
  const standing = verdict?.compliant ?? "NotPlaced";
  const absence = policy?.disabled ? "The policy is disabled." : "The policy is not placed on this cluster.";
  return h(
    "section",
    {},
    h(
      "p",
      { class: "meta" },
      badge(TONES[standing], WORDS.policies[standing]),
      h("b", {}, label),
      verdict && tag(verdict.remediationAction),
      policy && place(policy),
    ),
    verdict ? verdictDetail(result, verdict) : quiet(absence),
  );
}

function verdictDetail(result: AuditResult, { causes, relatedObjects }: PolicyVerdict): Content {
  const objects = relatedObjects.map(({ compliant, kind, namespace, name }) => [
    badge(TONES[compliant], compliant),
    kind,
    namespace,
    name === "-" ? h("i", {}, "no object matched") : code(name),
  ]);
  const list = table(["Verdict", "Kind", "Namespace", "Name"], objects);
  return [
    causes.flatMap((index) => result.causes[index] ?? []).map((cause) => causeCard({ cause, clusters: [] })),
    objects.length > 0 &&
      (causes.length > 0 ? folded(`${quantity(objects.length, "object")} examined`, list) : list),
  ];
}
