import type { Severity } from "../../core/finding.ts";
import type { HiddenWords } from "../../core/hidden-words.ts";
import type { CheckFinding, CheckResult } from "../../model/results/check.ts";
import type { Fleet } from "../../model/fleet.ts";
import { applyBaseline, baselineOf, type Baseline } from "./baseline.ts";
import { collectFindings } from "./collect.ts";
import { mergeRepeats, mergeVariants, withoutEchoes } from "./merge.ts";
import { applyWaivers } from "./waivers.ts";

/** A finished analysis, with its waivers applied. */
export interface Review {
  against(baseline: Baseline | undefined): CheckResult;
  /** The baseline that accepts today's findings. */
  baseline(hidden?: HiddenWords): Baseline;
}

export async function checkFleet(loaded: Fleet, now: Date): Promise<Review> {
  const { findings: all, roots } = await collectFindings(loaded);
  const fleet = { ...loaded, roots };
  // Waivers and baselines name objects, so they act before one line's variants are folded together.
  const { open, waived, notices } = applyWaivers(mergeRepeats(withoutEchoes(all)), fleet, now);
  return {
    baseline: (hidden) => baselineOf(open, hidden),
    against(baseline) {
      const { fresh, baselined, unused } = applyBaseline(open, baseline);
      const findings = mergeVariants([...fresh, ...notices]);
      return {
        findings,
        roots: fleet.roots.map(({ path, kind, status, reasons, objects, cloud }) => ({
          path,
          kind,
          status,
          reasons,
          objects: objects.length + (cloud?.objects.length ?? 0),
        })),
        skipped: fleet.skipped,
        waived,
        baselined: mergeVariants(baselined),
        summary: { ...countBySeverity(findings), unusedBaselineEntries: unused, coverage: coverageOf(fleet) },
      };
    },
  };
}

function countBySeverity(findings: readonly CheckFinding[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, info: 0 };
  for (const { severity } of findings) counts[severity] += 1;
  return counts;
}

function coverageOf({ roots, destinations }: Fleet): CheckResult["summary"]["coverage"] {
  const holdsAny = ({ objects, cloud, kind }: Fleet["roots"][number]): boolean =>
    objects.length + (cloud?.objects.length ?? 0) > 0 || kind === "pass-store";
  if (!roots.some(holdsAny)) return "none";
  const isWhole =
    roots.every(({ status }) => status === "complete") && destinations.every(({ gaps }) => gaps.length === 0);
  return isWhole ? "complete" : "partial";
}
