// The gaps of a run, by cause, and the one command that deals with them.
import { groupBy } from "../../core/groups.ts";
import { counted } from "../../core/words.ts";
import type { GapCause } from "../../model/gap.ts";
import { isRiskyGap, type CheckFinding, type CheckResult } from "../../model/results/check.ts";

const CAUSES: Readonly<Record<GapCause, string>> = {
  unfetched: "not fetched",
  unset: "without a value",
  template: "filled in by a template",
  encrypted: "encrypted",
  unreadable: "unreadable",
  outside: "outside the repository",
  skipped: "skipped in a deployed folder",
  unsupported: "of a kind that is not evaluated",
  undecided: "decided by a hub or a cluster",
};

const BASELINE = "fleetward-baseline.json";

export function gapLines({ findings }: CheckResult): string[] {
  const causes = [...groupBy(findings.filter(isRiskyGap), ({ cause = "unreadable" }) => cause)]
    .toSorted(([, a], [, b]) => b.length - a.length)
    .map(([cause, gaps]) => `${gaps.length} ${CAUSES[cause]}, in ${filesOf(gaps)}`);
  const harmless = findings.filter((finding) => finding.harmless).length;
  return [...causes, ...(harmless > 0 ? [`${harmless} harmless, which can hide no grant`] : [])];
}

function filesOf(gaps: readonly CheckFinding[]): string {
  const files = new Set(gaps.map(({ file }) => file));
  return files.size === 1 ? [...files].join() : counted(files.size, "file");
}

/** `again` is the command that was run. Undefined when no gap fails it. */
export function nextStep({ findings }: CheckResult, again: string): string | undefined {
  const open = findings.filter(isRiskyGap);
  if (open.length === 0) return undefined;
  const flags = new Set(open.map(({ closedBy }) => closedBy));
  return flags.has(undefined)
    ? `to accept today's gaps and findings, and fail only on new ones with --baseline: ${again} --write-baseline ${BASELINE}`
    : `to close the gaps: ${again} ${[...flags].join(" ")}`;
}
