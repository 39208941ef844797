// Sentences that every format of `check` shares.
import { formatPosition } from "../../core/origin.ts";
import { counted, someOf } from "../../core/words.ts";
import type { CheckFinding, CheckResult, Related } from "../../model/results/check.ts";

const RELATED_SHOWN = 12;

/** What follows a finding's message, a line each: its evidence, its other wordings and its reach. */
function detailLines({ related = [], variants = [], roots, clusters }: CheckFinding): string[] {
  return [
    ...related
      .slice(0, RELATED_SHOWN)
      .map((step, i) => `${related.length > 1 ? `${i + 1}.` : "see:"} ${describeRelated(step)}`),
    ...(related.length > RELATED_SHOWN ? [`and ${related.length - RELATED_SHOWN} more (-o json)`] : []),
    ...variants.slice(0, 3).map((variant) => `also: ${variant}`),
    ...(variants.length > 3 ? [`also: ${variants.length - 3} more like it`] : []),
    ...(clusters.length > 0 ? [`on ${counted(clusters.length, "cluster")}: ${someOf(clusters)}`] : []),
    ...(roots.length > 1 ? [`in ${roots.length} roots: ${someOf(roots)}`] : []),
  ];
}

function describeRelated({ message, assumption, file, line = 1, column = 1 }: Related): string {
  const place = file === undefined ? "" : ` (${formatPosition({ file, line, column })})`;
  return `${message}${place}${assumption ? `; assumes: ${assumption}` : ""}`;
}

/** The message, the details and the fix, for formats that have one field for them all. */
export function messageLines(finding: CheckFinding): string[] {
  return [finding.message, ...detailLines(finding), `fix: ${finding.hint}`];
}

function rootsLine({ roots }: CheckResult): string {
  const parts = (["complete", "partial", "failed"] as const).flatMap((wanted) => {
    const count = roots.filter(({ status }) => status === wanted).length;
    return count > 0 ? `${count} ${wanted}` : [];
  });
  const total = roots.reduce((sum, { objects }) => sum + objects, 0);
  return roots.length === 0 ? "none" : `${roots.length}: ${parts.join(", ")}; ${counted(total, "object")}`;
}

function skippedLine({ skipped }: CheckResult): string {
  const total = skipped.reduce((sum, { files }) => sum + files.length, 0);
  const reasons = skipped.map(({ reason, files }) => `${files.length} ${reason}`);
  return total === 0 ? "nothing" : `${counted(total, "file")}: ${reasons.join(", ")}`;
}

export function resultLine({ summary, waived, baselined, roots }: CheckResult): string {
  const found = [counted(summary.error, "error"), counted(summary.warning, "warning")];
  if (summary.info > 0) found.push(counted(summary.info, "note"));
  const setAside = Object.entries({ baselined, waived })
    .filter(([, findings]) => findings.length > 0)
    .map(([how, findings]) => `${findings.length} ${how}`);
  if (summary.unusedBaselineEntries > 0)
    setAside.push(`${summary.unusedBaselineEntries} in the baseline no longer found`);
  const unread = roots.filter(({ status }) => status !== "complete").length;
  const caveat = {
    complete: "",
    partial: `${unread > 0 ? counted(unread, "root") : "some parts"} not fully analysed, so there may be more`,
    none: "nothing was analysed",
  }[summary.coverage];
  return [found.join(", "), setAside.join(", "), caveat].filter(Boolean).join("; ");
}

/** A line for each root that is not complete. */
function gapLines({ roots }: CheckResult): string[] {
  return roots
    .filter(({ status }) => status !== "complete")
    .map(({ path, status, reasons }) => `${status} ${path}: ${someOf(reasons)}`);
}

/** What was and was not analysed, which every format states. `mostGaps` limits the roots that it names. */
export function coverageLines(result: CheckResult, mostGaps = 10): string[] {
  const gaps = gapLines(result);
  const more = gaps.length > mostGaps ? [`and ${gaps.length - mostGaps} more (--explain)`] : [];
  return [
    `Roots    ${rootsLine(result)}`,
    ...[...gaps.slice(0, mostGaps), ...more].map((line) => `         ${line}`),
    `Skipped  ${skippedLine(result)}`,
    `Result   ${resultLine(result)}`,
  ];
}
