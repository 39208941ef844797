import { SEVERITIES } from "../../core/finding.ts";
import { byBytes } from "../../core/order.ts";
import type { CheckFinding } from "../../report/check/result.ts";

type Group = [CheckFinding, ...CheckFinding[]];

/** Joins the findings that say the same of the same line and object. */
export function mergeRepeats(findings: readonly CheckFinding[]): CheckFinding[] {
  const key = (f: CheckFinding): string =>
    [lineKey(f), f.message, f.object?.kind, f.object?.namespace, f.object?.name].join("\n");
  return groups(findings.toSorted(worstFirst), key).map(joined);
}

/**
 * Reports a line once, though overlays may rename its object and so reword the message. Findings
 * within one root and cluster stay apart: they are different mistakes, as in a `for_each`.
 */
export function mergeVariants(findings: readonly CheckFinding[]): CheckFinding[] {
  const merged = groups(findings.toSorted(worstFirst), lineKey).flatMap(([first, ...others]) => {
    const isApart = (other: CheckFinding): boolean =>
      other.message !== first.message && sharesPlace(first, other);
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
  return mayOverlap(a.roots, b.roots) && mayOverlap(a.clusters, b.clusters);
}

function mayOverlap(a: readonly string[], b: readonly string[]): boolean {
  const names = new Set(a);
  return a.length === 0 || b.length === 0 || b.some((name) => names.has(name));
}

function groups(findings: readonly CheckFinding[], keyOf: (finding: CheckFinding) => string): Group[] {
  const found = new Map<string, Group>();
  for (const finding of findings) {
    const key = keyOf(finding);
    const group = found.get(key);
    if (group) group.push(finding);
    else found.set(key, [finding]);
  }
  return [...found.values()];
}

function joined(group: Group): CheckFinding {
  const union = (field: "roots" | "clusters"): string[] =>
    [...new Set(group.flatMap((finding) => finding[field]))].toSorted();
  return { ...group[0], roots: union("roots"), clusters: union("clusters") };
}

function worstFirst(a: CheckFinding, b: CheckFinding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (a.file === b.file ? 0 : byBytes(a.file, b.file)) ||
    a.line - b.line ||
    a.column - b.column
  );
}
