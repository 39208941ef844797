import type { Severity } from "../../core/finding.ts";
import type { CheckResult } from "../../report/check/result.ts";
import type { Fleet } from "../model.ts";
import { collectFindings } from "./collect.ts";
import { mergeRepeats, mergeVariants } from "./merge.ts";

export async function checkFleet(fleet: Fleet): Promise<CheckResult> {
  const findings = mergeVariants(mergeRepeats(await collectFindings(fleet)));
  const count = (wanted: Severity): number => findings.filter(({ severity }) => severity === wanted).length;
  return {
    findings,
    roots: fleet.roots.map(({ path, kind, status, reasons, objects }) => ({
      path,
      kind,
      status,
      reasons,
      objects: objects.length,
    })),
    skipped: fleet.skipped,
    waived: [],
    baselined: [],
    summary: {
      error: count("error"),
      warning: count("warning"),
      info: count("info"),
      coverage: coverageOf(fleet),
    },
  };
}

function coverageOf({ roots }: Fleet): CheckResult["summary"]["coverage"] {
  if (!roots.some(({ objects, kind }) => objects.length > 0 || kind === "pass-store")) return "none";
  return roots.every(({ status }) => status === "complete") ? "complete" : "partial";
}
