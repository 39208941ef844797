import { fingerprintOf } from "../../model/results/fingerprint.ts";
import type { CheckFinding } from "../../model/results/check.ts";
import type { DiffResult } from "../../model/results/diff.ts";
import { checkFleet } from "../check/check.ts";
import type { Fleet } from "../../model/fleet.ts";
import type { Both } from "./sides.ts";

interface Reviewed {
  readonly findings: DiffResult["findings"];
  readonly coverage: Both<DiffResult["head"]["coverage"]>;
}

/** Each side is the other's baseline, so a finding that spreads to another cluster counts as introduced. */
export async function compareFindings(fleets: Both<Fleet>, isHeadReadable: boolean): Promise<Reviewed> {
  const now = new Date();
  const [before, after] = [await checkFleet(fleets.base, now), await checkFleet(fleets.head, now)];
  const base = before.against(undefined);
  const head = after.against(before.baseline());
  const keys = (findings: readonly CheckFinding[]): Set<string> => new Set(findings.map(fingerprintOf));
  // No baseline excuses a notice about a waiver.
  const notices = keys(base.findings.filter(({ rule }) => /waiver/.test(rule)));
  const lasting = new Set([
    ...after.baseline().map(({ fingerprint }) => fingerprint),
    ...keys([...head.findings, ...head.waived]),
  ]);
  return {
    findings: {
      introduced: head.findings.filter((finding) => !notices.has(fingerprintOf(finding))),
      // Breaking a file hides its findings, and resolves none.
      resolved: isHeadReadable ? base.findings.filter((finding) => !lasting.has(fingerprintOf(finding))) : [],
    },
    coverage: { base: base.summary.coverage, head: head.summary.coverage },
  };
}
