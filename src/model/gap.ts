import { EVERYTHING, type Extent } from "../core/extent.ts";
import { findingAt, tidyFindings, type Finding, type Problem } from "../core/finding.ts";
import { groupBy, type Group } from "../core/groups.ts";
import { oncePer } from "../core/memo.ts";
import { formatPosition, type Position } from "../core/origin.ts";

/** Why something was not evaluated. Reports group gaps by it, since one step closes all of a cause. */
export type GapCause =
  /** It lies at an address that was not asked. */
  | "unfetched"
  /** It needs a value that was not given, or that only a deployment has. */
  | "unset"
  /** Something fills it in later. */
  | "template"
  | "encrypted"
  /** It has a mistake, or the file is absent or only a pointer. */
  | "unreadable"
  /** It lies outside the repository. */
  | "outside"
  /** Discovery passed over it, in a folder that is deployed. */
  | "skipped"
  /** It needs a program, or is of a kind, that fleetward does not run or read. */
  | "unsupported"
  /** Only a hub or a cluster can decide it. */
  | "undecided";

/** What a feature knows of the part that it could not evaluate. */
export interface Unseen {
  readonly cause: GapCause;
  /** Everything, unless less is proved. A `path` says that the object is there, and lacks only that field. */
  readonly mayHide: readonly Extent[];
  /**
   * All that is known of it, such as a version, its values or a digest of its bytes, and never a line number.
   * While this stays the same, so does the hidden part. Without it, any input of the root may change that.
   */
  readonly basis?: string;
  /** The flag that closes it, where one does. */
  readonly closedBy?: string;
  /** Set when the fault is the machine's and not the sources': a program is not installed. */
  readonly lacksProgram?: boolean;
}

/**
 * Something that a deployer would send, or might, and that was not evaluated. Features only state gaps:
 * `engine/gaps.ts` decides what each means for an answer.
 */
export interface Gap extends Finding, Unseen {}

export function gapAt(at: Position, problem: Problem, unseen: Partial<Unseen> & Pick<Unseen, "cause">): Gap {
  return { ...findingAt("warning", at, problem), mayHide: EVERYTHING, ...unseen };
}

/** After a mistake, objects may be missing. */
export const gapOfError = oncePer((error: Finding): Gap => ({
  cause: "unreadable",
  mayHide: EVERYTHING,
  ...error,
}));

/** The finding alone, as results show it. */
export function findingOfGap(gap: Finding): Finding {
  return findingAt(gap.severity, gap, gap);
}

/** Puts gaps in reading order. Those that say the same of one line become one, which hides what any of them may. */
export function tidyGaps(gaps: readonly Gap[]): Gap[] {
  const alike = groupBy(new Set(gaps), (gap) => [formatPosition(gap), gap.rule, gap.message].join("\n"));
  return tidyFindings([...alike.values()].map((same) => (same.length === 1 ? same[0] : joined(same))));
}

function joined(same: Group<Gap>): Gap {
  const bases = same.map(({ basis }) => basis);
  return {
    ...same[0],
    mayHide: [...new Set(same.flatMap(({ mayHide }) => mayHide))],
    basis: bases.includes(undefined) ? undefined : [...new Set(bases)].join("\n"),
  };
}

/** Numbers the gaps that one file has several of in the same words, so that each can be accepted alone. */
export function toldApart(gaps: readonly Gap[]): Gap[] {
  const places = new Map<string, string[]>();
  return gaps.map((gap) => {
    const key = [gap.file, gap.rule, gap.message].join("\n");
    const seen = [...new Set([...(places.get(key) ?? []), formatPosition(gap)])];
    places.set(key, seen);
    const count = seen.indexOf(formatPosition(gap)) + 1;
    return count > 1 ? { ...gap, message: `${gap.message} (${count})` } : gap;
  });
}
