// What a gap means for each answer. Everything follows from one test: could it hide what the answer depends on?
import { extentOf, overlap, type Extent } from "../core/extent.ts";
import type { Finding } from "../core/finding.ts";
import { identityOf } from "../core/identity.ts";
import { oncePer } from "../core/memo.ts";
import type { Sourced } from "../core/origin.ts";
import { isMap, nodesOf, type Path, type Value } from "../core/value.ts";
import type { Coverage } from "../model/coverage.ts";
import type { Features } from "../model/features.ts";
import { findingOfGap, type Gap, type Unseen } from "../model/gap.ts";
import type { CheckFinding } from "../model/results/check.ts";
import type { Level } from "../model/results/diff.ts";
import type { Row } from "../model/row.ts";

/** `isPart` says that other things may arrive although nothing is wrong. */
export function coverageOf(gaps: readonly Gap[], dependsOn: readonly Extent[], isPart = false): Coverage {
  const bearing = gaps.filter(({ mayHide }) => overlap(mayHide, dependsOn));
  return { gaps: bearing, isPart, isComplete: bearing.length === 0 && !isPart } as unknown as Coverage;
}

/** What a deployer sends may be anything, so every answer depends on the deployers too. */
export function withDeployers(dependsOn: readonly Extent[], { deliverers }: Features): Extent[] {
  return [...dependsOn, ...deliverers.flatMap(({ reads = [] }) => reads)];
}

const readsOf = oncePer((features: Features): readonly Extent[] => {
  const rows: Row<unknown>[] = Object.values(features).flat();
  return rows.flatMap(({ reads = [] }) => reads);
});

/** A review depends on whole objects, and on every field that a row reads. What overlaps neither fails nothing. */
export function isHarmless({ mayHide }: Pick<Unseen, "mayHide">, features: Features): boolean {
  return mayHide.every(({ path }) => path !== undefined) && !overlap(mayHide, readsOf(features));
}

/** A gap as `check` reports it. */
export function reportedGap(
  gap: Gap,
  features: Features,
): Finding & Pick<CheckFinding, "unknown" | "cause" | "harmless" | "closedBy"> {
  const { cause, closedBy } = gap;
  const finding = { ...findingOfGap(gap), unknown: true, cause } as const;
  if (gap.severity === "error") return finding;
  return isHarmless(gap, features)
    ? { ...finding, severity: "info", harmless: true }
    : { ...finding, severity: "warning", ...(closedBy && { closedBy }) };
}

/** How `diff` ranks a change in or to what was not evaluated. */
export function levelOfUnseen(unseen: Pick<Unseen, "mayHide">, features: Features): Level {
  return isHarmless(unseen, features) ? "low" : "high";
}

/**
 * The objects that may be printed or sent: none that lacks a value, and none that holds such an object. Nor a
 * wrapper that lacks some of its objects, since its deployer would prune those or stop enforcing them.
 */
export function wholeObjects<T extends Sourced>(all: readonly T[], gaps: readonly Gap[]): readonly T[] {
  if (gaps.length === 0) return all;
  const objects = all.filter(({ origin }) => !origin(["kind"]).lacksParts);
  const lacking = gaps
    .flatMap(({ mayHide }) => mayHide)
    .filter(({ path, name }) => path && name !== undefined);
  if (lacking.length === 0) return objects;
  const isLacking = ([, value]: readonly [Path, Value]): boolean =>
    isMap(value) &&
    identityOf(value).name !== "" &&
    value.kind !== undefined &&
    overlap(lacking, [extentOf(value)]);
  return objects.filter(({ object }) => ![...nodesOf(object, [])].some(isLacking));
}
