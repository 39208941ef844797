import type { Finding, Severity } from "../../core/finding.ts";
import type { Position } from "../../core/origin.ts";
import type { GapCause } from "../gap.ts";

/** `namespace` is empty for an object without one. */
interface ObjectName {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

/** A hop of a chain, or the other side of a conflict. What is built into Kubernetes has no position. */
export interface Related extends Partial<Position> {
  readonly message: string;
  /** Who takes this hop. */
  readonly subject?: string;
  readonly assumption?: string;
}

export interface CheckFinding extends Finding {
  readonly object?: ObjectName;
  /** The paths of the roots in which it was found. */
  readonly roots: readonly string[];
  /** Where a root has several: those in which it was found. */
  readonly environments?: readonly string[];
  /** Empty without an inventory. */
  readonly clusters: readonly string[];
  /** Everyone who holds what an RBAC rule reports. The message may name only some. */
  readonly subjects?: readonly string[];
  readonly related?: readonly Related[];
  /** How the same rule words the same line in other roots or on other clusters. */
  readonly variants?: readonly string[];
  /** Marks a part that could not be evaluated, as opposed to a mistake. */
  readonly unknown?: true;
  /** Why it could not. */
  readonly cause?: GapCause;
  /** Marks a gap that is confined to values which no analysis reads. It fails nothing. */
  readonly harmless?: true;
  /** The flag that closes the gap, where one does. */
  readonly closedBy?: string;
}

export interface WaivedFinding extends CheckFinding {
  readonly waiver: { readonly reason: string; readonly until: string };
}

export interface RootCoverage {
  readonly path: string;
  /** A root is listed once for each of its variable files, and as `defaults` without any. */
  readonly environment?: string;
  readonly kind: string;
  readonly status: "complete" | "partial" | "failed";
  readonly reasons: readonly string[];
  readonly objects: number;
}

/** What `check -o json` prints, and what every other format is made from. */
export interface CheckResult {
  /** Worst first, then in reading order. */
  readonly findings: readonly CheckFinding[];
  readonly roots: readonly RootCoverage[];
  readonly skipped: readonly { readonly reason: string; readonly files: readonly string[] }[];
  readonly waived: readonly WaivedFinding[];
  readonly baselined: readonly CheckFinding[];
  readonly summary: Readonly<Record<Severity, number>> & {
    /** Entries that match no finding. Until they are removed, they would excuse its return. */
    readonly unusedBaselineEntries: number;
    /** `partial` and `none` mean that an absence of findings proves nothing. */
    readonly coverage: "complete" | "partial" | "none";
  };
}

/** Whether it is a gap that could hide something that matters. */
export function isRiskyGap({ unknown, harmless }: CheckFinding): boolean {
  return unknown === true && !harmless;
}
