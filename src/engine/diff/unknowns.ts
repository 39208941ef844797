// What changed and could not be evaluated, beyond single objects and policies.
import { posix } from "node:path";
import { groupBy } from "../../core/groups.ts";
import type { DestinationDiff, RootGap } from "../../model/diff/comparison.ts";
import { unknownChange, type RawChange } from "../../model/diff/raw-change.ts";
import { on, type Blame, type Both, type SideName, type SidePosition } from "../../model/diff/sides.ts";
import type { Fleet, Root } from "../../model/fleet.ts";
import { gapsOf } from "../../model/rendered.ts";
import { CONFIG_NAME } from "../discover/file-types.ts";
import { renderingGaps } from "./blind-spots.ts";
import { textOf } from "./changed-files.ts";
import type { Side } from "./sides.ts";

/** The clusters that a root's objects reach on either side, or would if it could be read. */
export function reachOf(root: Root | undefined, places: readonly DestinationDiff[]): string[] {
  const reaches = ({ objects, gaps }: DestinationDiff["head"]): boolean =>
    objects.some((placed) => placed.root === root?.path) ||
    gaps.some((gap) => root !== undefined && gapsOf(root).includes(gap));
  return places
    .filter(({ base, head }) => !root || reaches(base) || reaches(head))
    .flatMap(({ clusters }) => clusters);
}

/** Roots that one side cannot read in full; and roots that neither can, whose files or clusters changed. */
export function unreadRoots(
  fleets: Both<Fleet>,
  own: Both<readonly RootGap[]>,
  places: readonly DestinationDiff[],
  blame: Blame,
): RawChange[] {
  const byRoot = (gaps: readonly RootGap[]): [RootGap, ...RootGap[]][] => [
    ...groupBy(gaps, ({ root }) => root?.path ?? "").values(),
  ];
  const describe = (
    side: SideName,
    gaps: readonly [RootGap, ...RootGap[]],
    message: string,
    at?: SidePosition,
  ): RawChange => {
    const [{ root, finding }] = gaps;
    const subject = root?.path ?? finding.file;
    return unknownChange(subject, at ?? on(side, finding), `${subject} ${message}`, {
      severity: side === "head" && gaps.some((gap) => gap.finding.severity === "error") ? "high" : "medium",
      details: gaps.map((gap) => ({ message: gap.finding.message, at: on(side, gap.finding) })),
      hint: side === "head" ? finding.hint : undefined,
      clusters: reachOf(root, places),
    });
  };
  const told = new Set([...own.base, ...own.head].map(({ root }) => root?.path));
  const lasting = byRoot(renderingGaps(fleets.head)).flatMap((gaps) => {
    const [{ root }] = gaps;
    if (told.has(root?.path)) return [];
    // Loose files do not depend on one another.
    const edited = blame
      .changedInputs(root?.path ?? "")
      .find((file) => root?.kind !== "manifests" || gaps.some(({ finding }) => finding.file === file));
    const at = edited
      ? blame.firstEdit(edited)
      : !root || isResent(root, gaps, places)
        ? blame.inConfig([root?.path ?? ""])
        : undefined;
    return at ? describe("head", gaps, "changed, and part of it cannot be evaluated on either side", at) : [];
  });
  return [
    ...byRoot(own.head).map((gaps) =>
      describe("head", gaps, "cannot be read in full after this change, so more may change than is listed"),
    ),
    ...byRoot(own.base).map((gaps) =>
      describe("base", gaps, "could not be read in full before this change, so what it held then is unknown"),
    ),
    ...lasting,
  ];
}

/** Whether it reaches some cluster on one side only. */
function isResent(
  root: Root,
  [{ finding }]: readonly [RootGap, ...RootGap[]],
  places: readonly DestinationDiff[],
): boolean {
  const reaches = ({ gaps }: DestinationDiff["head"]): boolean =>
    gaps.some(({ file, rule }) => file === finding.file && rule === finding.rule);
  return root.status !== "complete" && places.some(({ base, head }) => reaches(base) !== reaches(head));
}

const MAY_BE_DEPLOYED = /^(templates that|symbolic links|other Git|variable files)/;

/** Changed files that no source reads, yet that some other tool may deploy. */
export function skippedSources(files: readonly string[], sides: Both<Side>, blame: Blame): RawChange[] {
  const skipped = Object.values(sides)
    .flatMap(({ fleet }) => fleet.skipped)
    .filter(({ reason }) => MAY_BE_DEPLOYED.test(reason));
  const reasons = new Map(skipped.flatMap(({ reason, files: paths }) => paths.map((path) => [path, reason])));
  const reasonFor = (path: string): string | undefined => {
    const isChart = Object.values(sides).some(
      (side) => textOf(side, posix.join(path, "Chart.yaml")) !== undefined,
    );
    return (
      reasons.get(path) ??
      (isChart ? "Helm charts" : /^\.*$/.test(path) ? undefined : reasonFor(posix.dirname(path)))
    );
  };
  return files.flatMap((file) => {
    const isConfig = posix.basename(file) === CONFIG_NAME;
    const reason = isConfig ? `configs of other folders; add -f ${posix.dirname(file)}` : reasonFor(file);
    return reason
      ? unknownChange(
          file,
          blame.firstEdit(file),
          `${file} changed, and is among the files that are not read: ${reason}`,
          { severity: isConfig ? "medium" : "low" },
        )
      : [];
  });
}
