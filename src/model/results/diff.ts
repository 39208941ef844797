// What `diff -o json` prints, and what every other format is made from.
import type { Position } from "../../core/origin.ts";
import type { Path, Value } from "../../core/value.ts";
import type { CheckFinding, Related } from "./check.ts";

export type Area = "access" | "traffic" | "secrets" | "policy" | "object";

/** `retained`: the sources drop something that stays live. `unknown`: it changed, but cannot be evaluated. */
export type Effect = "gained" | "lost" | "retained" | "changed" | "unknown";

export type Level = "high" | "medium" | "low";

/** Worst first. */
export const LEVELS: readonly Level[] = ["high", "medium", "low"];

/** One step of a route to cluster-admin, at the rule that allows it. The last step has no `becomes`. */
export interface Hop extends Partial<Position> {
  readonly subject: string;
  readonly action: string;
  readonly becomes?: string;
  readonly assumption?: string;
}

/** A field of an object. It is new without `before`, and gone without `after`. Secret values are masked. */
export interface ChangedField {
  readonly path: Path;
  readonly before?: Value;
  readonly after?: Value;
}

export interface Change extends Position {
  readonly area: Area;
  readonly effect: Effect;
  readonly severity: Level;
  /** Who or what it is about: an RBAC subject, a network, a store entry, a policy, an object or a file. */
  readonly subject: string;
  /** Empty without an inventory, and for what no cluster is sent. */
  readonly clusters: readonly string[];
  /** In words: the clusters and the labels that single them out, or else roots and selectors. May be empty. */
  readonly where: string;
  /** A whole sentence, which names the subject. */
  readonly message: string;
  /** The side that `file` and `line` refer to: `base` for a line that the change removes. */
  readonly side: "base" | "head";
  /** Further lines, such as each permission, the bindings behind it, or an example packet. */
  readonly details: readonly Related[];
  /** What to do about it. Every `retained` change has one. */
  readonly hint?: string;
  readonly chain?: readonly Hop[];
  readonly fields?: readonly ChangedField[];
}

export interface ComparedSide {
  /** The revision or folder as it was given, or `working tree`. */
  readonly name: string;
  /** The commit that was read. For the base, that is the merge base. */
  readonly commit?: string;
  /** `partial` and `none` mean that some or all of this side could not be evaluated. */
  readonly coverage: "complete" | "partial" | "none";
}

export interface DiffResult {
  readonly base: ComparedSide;
  readonly head: ComparedSide;
  /** Worst first. */
  readonly changes: readonly Change[];
  /** The findings of `check` that only one side has. Those resolved have positions in the base. */
  readonly findings: {
    readonly introduced: readonly CheckFinding[];
    readonly resolved: readonly CheckFinding[];
  };
  /** Files that differ but are part of no source on either side. */
  readonly unreadFiles: readonly string[];
  /** Files of the sources that differ, and that no change points to. */
  readonly otherFiles: readonly string[];
  readonly summary: Readonly<Record<Level, number>> & {
    /** How many of the changes have the effect `unknown`. */
    readonly unknown: number;
    /** The clusters of either side, and those that a change names. Absent without an inventory. */
    readonly clusters?: { readonly total: number; readonly changed: number };
  };
}
