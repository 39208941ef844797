import { SEVERITIES } from "../../core/finding.ts";
import { groupBy, type Group } from "../../core/groups.ts";
import { oncePer } from "../../core/memo.ts";
import { byBytes } from "../../core/order.ts";
import { formatPosition } from "../../core/origin.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import type { Echo } from "../../model/row.ts";

export function withoutEchoes(findings: readonly CheckFinding[], echoes: readonly Echo[]): CheckFinding[] {
  const alike = groupBy(findings, (finding) => `${lineKey(finding)}\n${finding.severity}`);
  const byPlace = groupBy(
    Array.from(alike.values(), ([first]) => first),
    formatPosition,
  );
  return findings.filter(
    (finding) => !byPlace.get(formatPosition(finding))?.some((other) => outweighs(other, finding, echoes)),
  );
}

function outweighs(other: CheckFinding, finding: CheckFinding, echoes: readonly Echo[]): boolean {
  const lead = SEVERITIES.indexOf(finding.severity) - SEVERITIES.indexOf(other.severity);
  return echoes.some(
    ([first, second]) =>
      (first.test(other.rule) && second.test(finding.rule) && lead >= 0) ||
      (second.test(other.rule) && first.test(finding.rule) && lead > 0),
  );
}

/** Joins the findings that say the same of the same line and object. */
export function mergeRepeats(findings: readonly CheckFinding[]): CheckFinding[] {
  const key = (f: CheckFinding): string =>
    [lineKey(f), f.message, f.object?.kind, f.object?.namespace, f.object?.name].join("\n");
  return [...groupBy(findings.toSorted(worstFirst), key).values()].map(joined);
}

/**
 * Reports a line once, though overlays may rename its object, and one setting may reach several kinds.
 * Findings on one kind within one root and cluster stay apart: they are different mistakes, as in a `for_each`.
 */
export function mergeVariants(findings: readonly CheckFinding[]): CheckFinding[] {
  const byLine = groupBy(findings.toSorted(worstFirst), lineKey);
  const merged = [...byLine.values()].flatMap(([first, ...others]) => {
    const isApart = (other: CheckFinding): boolean =>
      other.message !== first.message &&
      other.object?.kind === first.object?.kind &&
      sharesPlace(first, other);
    const elsewhere = others.filter((other) => !isApart(other));
    const variants = [...new Set(elsewhere.map(({ message }) => message))].filter((m) => m !== first.message);
    return [
      { ...joined([first, ...elsewhere]), ...(variants.length > 0 ? { variants } : {}) },
      ...others.filter(isApart),
    ];
  });
  return merged.toSorted(worstFirst);
}

function lineKey({ file, line, column, rule }: CheckFinding): string {
  return [file, line, column, rule].join("\n");
}

function sharesPlace(a: CheckFinding, b: CheckFinding): boolean {
  return (
    mayOverlap(a.environments ?? NONE, b.environments ?? NONE) &&
    mayOverlap(a.roots, b.roots) &&
    mayOverlap(a.clusters, b.clusters)
  );
}

function mayOverlap(a: readonly string[], b: readonly string[]): boolean {
  const names = new Set(a);
  return a.length === 0 || b.length === 0 || b.some((name) => names.has(name));
}

function joined(group: Group<CheckFinding>): CheckFinding {
  const union = (field: "roots" | "clusters" | "subjects" | "environments"): readonly string[] =>
    group.map((finding) => finding[field] ?? NONE).reduce(unionOf, NONE);
  const subjects = group[0].subjects && { subjects: union("subjects") };
  const environments = group[0].environments && { environments: union("environments") };
  return { ...group[0], roots: union("roots"), clusters: union("clusters"), ...subjects, ...environments };
}

const NONE: readonly string[] = [];
const unionWith = oncePer((sorted: readonly string[]) =>
  oncePer((more: readonly string[]): readonly string[] => [...new Set([...sorted, ...more])].toSorted()),
);

/** Remembered, because thousands of findings share the same few lists of thousands of clusters. */
function unionOf(sorted: readonly string[], more: readonly string[]): readonly string[] {
  return more.length === 0 || more === sorted ? sorted : unionWith(sorted)(more);
}

function worstFirst(a: CheckFinding, b: CheckFinding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    Number(a.unknown ?? false) - Number(b.unknown ?? false) ||
    (a.file === b.file ? 0 : byBytes(a.file, b.file)) ||
    a.line - b.line ||
    a.column - b.column
  );
}
