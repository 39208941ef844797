// Gaps that come, go or change. One that the change does not touch is not a change.
import { groupBy } from "../../core/groups.ts";
import type { FleetDiff, RootGap } from "../../model/diff/comparison.ts";
import { unknownChange, type RawChange } from "../../model/diff/raw-change.ts";
import { both, on, type Both, type SideName, type SidePosition } from "../../model/diff/sides.ts";
import { isLoose, type Features, type LoadedFleet } from "../../model/features.ts";
import type { Destination, Fleet } from "../../model/fleet.ts";
import type { Gap } from "../../model/gap.ts";
import { combine, gapsOf } from "../../model/rendered.ts";
import { steadyText } from "../../model/results/fingerprint.ts";
import { matchRoots } from "./matched-roots.ts";

export interface GapEdits {
  /** Those that only one side has. */
  readonly own: Both<readonly RootGap[]>;
  /** Those that both have, alike or not. */
  readonly lasting: readonly Both<RootGap>[];
}

/** A deliverer tells what becomes of the gaps that it finds, so these are the ones that sources state. */
function renderingGaps({ roots, sent, findings, destinations }: Fleet): RootGap[] {
  // A mistaken waiver is an error that hides nothing.
  const hides = (gap: Gap): boolean => destinations[0]?.gaps.some((other) => isSameGap(other, gap)) ?? true;
  return [
    ...gapsOf({ findings, gaps: [] })
      .filter(hides)
      .map((finding) => ({ finding })),
    ...roots.flatMap((root, index) => {
      const { gaps } = combine([sent[index]?.root ?? {}, ...(root.facts ?? [])]);
      return gapsOf({ findings: root.findings, gaps }).map((finding) => ({ finding, root }));
    }),
  ];
}

export function isSameGap(a: Gap, b: Gap): boolean {
  return a.rule === b.rule && a.line === b.line && a.file === b.file;
}

/** Pairs the gaps of the two sides: first those that are alike, then those of one rule in one file. */
export function gapEdits(fleets: Both<LoadedFleet>): GapEdits {
  const homes = homesOf(fleets);
  const homeOf = ({ root }: RootGap): string => homes.get(root?.path ?? "") ?? "";
  const keys: ((gap: RootGap) => unknown[] | undefined)[] = [
    ({ finding, root }) => [root?.path, finding.file, steadyText(finding.message), finding.basis],
    ({ finding }) => (finding.basis === undefined ? undefined : [finding.basis]),
    ({ finding, root }) => (finding.severity === "error" ? undefined : [root?.path, finding.file]),
  ];
  const own = both((side) => new Set(renderingGaps(fleets[side])));
  const lasting: Both<RootGap>[] = [];
  for (const partsOf of keys) {
    const keyOf = (gap: RootGap): string | undefined =>
      partsOf(gap)?.concat(homeOf(gap), gap.finding.rule).join("\n");
    const waiting = groupBy(own.base, keyOf);
    waiting.delete(undefined);
    for (const head of own.head) {
      const base = waiting.get(keyOf(head))?.shift();
      if (base && own.base.delete(base) && own.head.delete(head)) lasting.push({ base, head });
    }
  }
  return { own: both((side) => [...own[side]]), lasting };
}

/** A name for each root that outlasts a move. With an inventory, its clusters say where it goes. */
function homesOf(fleets: Both<LoadedFleet>): Map<string, string> {
  const matched = fleets.base.clusters || fleets.head.clusters ? [] : matchRoots(fleets);
  return new Map(
    matched.flatMap(({ base, head }, index) => [...base, ...head].map((path) => [path, `${index}`])),
  );
}

interface Touched extends RootGap {
  readonly side: SideName;
  readonly at: SidePosition;
  readonly what: string;
  readonly clusters?: readonly string[];
}

export function gapChanges({ own, lasting }: GapEdits, diff: FleetDiff, features: Features): RawChange[] {
  const lone = (side: SideName, what: string): Touched[] =>
    own[side].map((gap) => ({ ...gap, side, what, at: causeOf(side, gap, diff) }));
  const touched = [
    ...lone("head", "cannot be read in full after this change, so more may change than is listed"),
    ...lone("base", "could not be read in full before this change, so what it held then is unknown"),
    ...lasting.flatMap((pair) => editOf(pair, diff, features) ?? []),
  ];
  // With a basis, a gap is the same in every root that includes it, and so is told once, by its file.
  const subjectOf = ({ finding, root }: Touched): string =>
    finding.basis === undefined && root ? root.path : finding.file;
  const groups = groupBy(touched, (gap) => [gap.root?.path, subjectOf(gap), gap.what].join("\n"));
  return [...groups.values()].map((same) => {
    const [first] = same;
    const { side, at, what, root, finding } = first;
    return unknownChange(subjectOf(first), at, `${subjectOf(first)} ${what}`, {
      mayHide: same.flatMap((gap) => gap.finding.mayHide),
      details: same.map((gap) => ({ message: gap.finding.message, at: on(side, gap.finding) })),
      hint: side === "head" ? finding.hint : undefined,
      clusters: first.clusters ?? diff.clustersOf(root),
      label: subjectOf(first) === root?.path ? undefined : root?.path,
    });
  });
}

function causeOf(side: SideName, { finding, root }: RootGap, { blame }: FleetDiff): SidePosition {
  const own = on(side, finding);
  return finding.basis === undefined ? own : blame.cause([[own]], root?.path ?? "", own);
}

/** Undefined when the hidden part is the same on both sides, and goes to the same clusters. */
function editOf({ base, head }: Both<RootGap>, diff: FleetDiff, features: Features): Touched | undefined {
  const { finding, root } = head;
  const what = "changed, and part of it cannot be evaluated on either side";
  const edited = finding.basis === undefined ? editedInput(head, diff, features) : undefined;
  const touched = {
    ...head,
    finding: { ...finding, mayHide: [...finding.mayHide, ...base.finding.mayHide] },
    side: "head",
    what,
  } as const;
  if (edited) return { ...touched, at: edited };
  if (finding.basis !== base.finding.basis) return { ...touched, at: causeOf("head", head, diff) };
  const reaches = ({ gaps }: Destination, gap: Gap): boolean => gaps.some((other) => isSameGap(other, gap));
  const clusters = diff.places
    .filter((place) => reaches(place.base, base.finding) !== reaches(place.head, finding))
    .flatMap((place) => place.clusters);
  const resent = clusters.length > 0 && diff.blame.inConfig([root?.path ?? ""]);
  return resent
    ? { ...touched, at: resent, clusters, what: "goes to other clusters, and part of it cannot be evaluated" }
    : undefined;
}

/** Without a basis, any input of the root may change what a gap hides. Loose files do not depend on one another. */
function editedInput(
  { finding, root }: RootGap,
  { blame }: FleetDiff,
  features: Features,
): SidePosition | undefined {
  if (!root) return blame.inConfig([]);
  const file = blame
    .changedInputs(root.path)
    .find((each) => !isLoose(root, features) || each === finding.file);
  return file === undefined ? undefined : blame.firstEdit(file);
}
