// What one side could not read is missing from it, and must not pass for something that the change removes.
import type { Finding } from "../../core/finding.ts";
import type { RootGap } from "../../model/diff/comparison.ts";
import { objectKey } from "../../model/diff/pairs.ts";
import type { MatchedDestination } from "../../model/diff/rollout.ts";
import { both, opposite, type Both } from "../../model/diff/sides.ts";
import { inputsOf, type Deployer, type Destination, type Fleet, type Root } from "../../model/fleet.ts";
import { gapOfError } from "../../model/gap.ts";
import type { Placed } from "../../model/placed.ts";
import { gapsOf } from "../../model/rendered.ts";
import { steadyText } from "../../model/results/fingerprint.ts";
import type { Judges } from "./rollout.ts";

/** These leave the rendering whole. They are followed policy by policy. */
const AFTER_RENDERING = /^(policy\/templated|placement\/)/;

export function renderingGaps({ roots, findings, destinations }: Fleet): RootGap[] {
  // A mistaken waiver is an error that hides nothing.
  const hides = (finding: Finding): boolean =>
    finding.severity === "error" && (destinations[0]?.gaps.includes(gapOfError(finding)) ?? true);
  return [
    ...findings.filter(hides).map((error) => ({ finding: gapOfError(error) })),
    ...roots.flatMap((root) =>
      gapsOf(root)
        .filter(({ rule }) => !AFTER_RENDERING.test(rule))
        .map((finding) => ({ finding, root })),
    ),
  ];
}

/** The gaps that only one side has. */
export function ownGaps(fleets: Both<Fleet>): Both<RootGap[]> {
  const keyOf = ({ finding, root }: RootGap): string =>
    [root?.path, finding.rule, finding.file, steadyText(finding.message)].join("\n");
  const all = both((side) => renderingGaps(fleets[side]));
  return both((side) => {
    const others = new Set(all[opposite(side)].map(keyOf));
    return all[side].filter((gap) => !others.has(keyOf(gap)));
  });
}

/** The roots of the other side that a side's own gaps may hide. */
function hiddenRoots(gaps: readonly RootGap[], other: Fleet): Root[] {
  return other.roots.filter((root) =>
    gaps.some((gap) => !gap.root || gap.root.path === root.path || inputsOf(root).includes(gap.finding.file)),
  );
}

/**
 * Takes whatever the head cannot see to be as it was in the base. What the base cannot see still shows
 * as new, since a gain must not be hidden.
 */
export function seeingPast(
  fleets: Both<Fleet>,
  gaps: Both<readonly RootGap[]>,
  deliverers: Judges["deliverers"],
): (place: MatchedDestination) => MatchedDestination {
  const hidden = both((side) => hiddenRoots(gaps[side], fleets[opposite(side)]));
  const isStray = both((side) => strayTest(hidden[side], fleets[opposite(side)]));
  const roots = new Map(hidden.head.map((root) => [root.path, root]));
  const broken = new Set(gaps.head.map(({ finding }) => finding.file));
  const isTotal = gaps.head.some(({ root }) => !root);
  // Loose files do not depend on one another.
  const isHidden = ({ root, origin }: Pick<Placed, "root" | "origin">): boolean =>
    roots.has(root) && (isTotal || roots.get(root)?.kind !== "manifests" || broken.has(origin([]).file));
  return (place) => {
    const { base, head } = both((side) => without(place[side], isStray[side]));
    const arrived = new Set(head.shipments.map(({ by }) => deployerKey(by)));
    const carried = base.shipments.filter(
      ({ by, isCertain }) => isCertain && !arrived.has(deployerKey(by)) && isHidden(by),
    );
    const senders = new Set(carried.map(({ by }) => deployerKey(by)));
    const tests = [...deliverers.values()].flatMap((each) => each.mayStillSend?.(head) ?? []);
    const isOpaque = (placed: Placed): boolean =>
      (placed.via !== undefined && senders.has(deployerKey(placed.via))) ||
      tests.some((test) => test(placed));
    if (roots.size === 0 && tests.length === 0) return { ...place, base, head };
    const present = new Set(head.objects.map(({ object }) => objectKey(object)));
    const kept = base.objects.filter(
      (placed) => !present.has(objectKey(placed.object)) && (isOpaque(placed) || isHidden(placed)),
    );
    return {
      ...place,
      base,
      head: { ...head, objects: [...head.objects, ...kept], shipments: [...head.shipments, ...carried] },
    };
  };
}

function deployerKey({ deliverer, name }: Pick<Deployer, "deliverer" | "name">): string {
  return `${deliverer}\n${name}`;
}

/** When a root cannot be read, its inputs seem to be roots of their own. */
function strayTest(hidden: readonly Root[], other: Fleet): ((placed: Placed) => boolean) | undefined {
  const inputs = new Set(hidden.filter(({ kind }) => kind !== "manifests").flatMap(inputsOf));
  const real = new Set(other.roots.map(({ path }) => path));
  return inputs.size === 0 ? undefined : ({ root, origin }) => !real.has(root) && inputs.has(origin([]).file);
}

function without(destination: Destination, isStray: ((placed: Placed) => boolean) | undefined): Destination {
  return isStray
    ? { ...destination, objects: destination.objects.filter((placed) => !isStray(placed)) }
    : destination;
}
