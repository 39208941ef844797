import type { Severity } from "../../core/finding.ts";
import { HiddenWords } from "../../core/hidden-words.ts";
import { everyRow, type LoadedFleet } from "../../model/features.ts";
import { combine } from "../../model/rendered.ts";
import type { CheckFinding, CheckResult } from "../../model/results/check.ts";
import { rootKindOf } from "../../model/source.ts";
import { isHarmless } from "../gaps.ts";
import { applyBaseline, baselineOf, withPresentSeverities, type Baseline } from "./baseline.ts";
import { collectFindings } from "./collect.ts";
import { mergeRepeats, mergeVariants, withoutEchoes } from "./merge.ts";
import { applyWaivers } from "./waivers.ts";

/** A finished analysis, with its waivers applied. */
export interface CheckedFleet {
  against(baseline: Baseline | undefined): CheckResult;
  /** The baseline that accepts today's findings. */
  baseline(hidden?: HiddenWords): Baseline;
}

export async function checkFleet(loaded: LoadedFleet, now: Date): Promise<CheckedFleet> {
  const { findings: all, roots } = await collectFindings(loaded);
  const fleet = { ...loaded, roots };
  const rows = everyRow(fleet.features);
  const echoes = rows.flatMap((row) => row.echoes ?? []);
  // Waivers and baselines name objects, so they act before one line's variants are folded together.
  const { open, waived, notices } = applyWaivers(mergeRepeats(withoutEchoes(all, echoes)), fleet, now);
  return {
    baseline: (hidden) => baselineOf(open, hidden),
    against(baseline) {
      const { fresh, baselined, unused } = applyBaseline(
        open,
        baseline && withPresentSeverities(baseline, rows),
      );
      const findings = mergeVariants([...fresh, ...notices]);
      return {
        findings,
        roots: fleet.roots.map(({ path, kind, status, reasons, objects, facts = [], environment }) => ({
          path,
          ...(environment && { environment: environment.name }),
          kind,
          status,
          reasons,
          objects: combine([{ objects }, ...facts]).objects.length,
        })),
        skipped: fleet.skipped.map(({ reason, files }) => ({ reason, files })),
        waived,
        baselined: mergeVariants(baselined),
        summary: {
          ...countBySeverity(findings),
          unusedBaselineEntries: unused,
          coverage: coverageWord(fleet),
        },
      };
    },
  };
}

function countBySeverity(findings: readonly CheckFinding[]): Record<Severity, number> {
  const counts = { error: 0, warning: 0, info: 0 };
  for (const { severity } of findings) counts[severity] += 1;
  return counts;
}

function coverageWord({ roots, destinations, features }: LoadedFleet): CheckResult["summary"]["coverage"] {
  const holdsAny = ({ objects, gaps, facts = [], kind }: LoadedFleet["roots"][number]): boolean =>
    objects.length + gaps.length > 0 ||
    facts.some((fact) => fact.objects?.length) ||
    features.sources.some((row) => row.givesOnlyFacts && rootKindOf(row) === kind);
  if (!roots.some(holdsAny)) return "none";
  const isWhole =
    roots.every(({ status }) => status === "complete") &&
    destinations.every(({ gaps }) => gaps.every((gap) => isHarmless(gap, features)));
  return isWhole ? "complete" : "partial";
}
