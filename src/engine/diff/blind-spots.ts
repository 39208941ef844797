// What one side could not read is missing from it, and must not pass for something that the change removes.
import { extentOf, overlap } from "../../core/extent.ts";
import { objectKey } from "../../core/identity.ts";
import type { RootGap } from "../../model/diff/comparison.ts";
import type { MatchedDestination } from "../../model/diff/rollout.ts";
import { both, opposite, type Both } from "../../model/diff/sides.ts";
import { isLoose, type LoadedFleet } from "../../model/features.ts";
import { inputsOf, type Deployer, type Destination, type Root } from "../../model/fleet.ts";
import type { Placed } from "../../model/placed.ts";
import type { Judges } from "./rollout.ts";

function bearsOn(gap: RootGap, root: Root): boolean {
  return !gap.root || gap.root.path === root.path || inputsOf(root).includes(gap.finding.file);
}

/**
 * Takes whatever the head cannot see to be as it was in the base. What the base cannot see still shows
 * as new, since a gain must not be hidden.
 */
export function seeingPast(
  fleets: Both<LoadedFleet>,
  gaps: Both<readonly RootGap[]>,
  deliverers: Judges["deliverers"],
): (place: MatchedDestination) => MatchedDestination {
  const hidden = both((side) =>
    fleets[opposite(side)].roots.filter((root) => gaps[side].some((gap) => bearsOn(gap, root))),
  );
  const isStray = both((side) => strayTest(hidden[side], fleets[opposite(side)]));
  const roots = new Map(hidden.head.map((root) => [root.path, root]));
  const isHidden = ({ root: path, object, origin }: Pick<Placed, "root" | "object" | "origin">): boolean => {
    const root = roots.get(path);
    // A mistake in one loose file hides nothing of another.
    const isApart = ({ finding, root: own }: RootGap): boolean =>
      own !== undefined &&
      finding.severity === "error" &&
      isLoose(root ?? own, fleets.head.features) &&
      finding.file !== origin([]).file;
    return (
      root !== undefined &&
      gaps.head.some(
        (gap) => bearsOn(gap, root) && !isApart(gap) && overlap(gap.finding.mayHide, [extentOf(object)]),
      )
    );
  };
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
function strayTest(hidden: readonly Root[], other: LoadedFleet): ((placed: Placed) => boolean) | undefined {
  const inputs = new Set(hidden.filter((root) => !isLoose(root, other.features)).flatMap(inputsOf));
  const real = new Set(other.roots.map(({ path }) => path));
  return inputs.size === 0 ? undefined : ({ root, origin }) => !real.has(root) && inputs.has(origin([]).file);
}

function without(destination: Destination, isStray: ((placed: Placed) => boolean) | undefined): Destination {
  return isStray
    ? { ...destination, objects: destination.objects.filter((placed) => !isStray(placed)) }
    : destination;
}
