// What one side could not read is missing from it, and must not pass for something that the change removes.
import type { Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import type { Placed } from "../../model/placed.ts";
import type { Delivery } from "../../apis/ocm/placement/model.ts";
import { contentsOf } from "../../apis/ocm/unwrap/unwrap.ts";
import { steadyText } from "../../model/results/fingerprint.ts";
import type { Destination, Fleet, Root } from "../../model/fleet.ts";
import { gapsOf } from "../deliver/destination.ts";
import { inputsOf } from "./changed-files.ts";
import { objectKey } from "./pairs.ts";
import type { Place } from "./places.ts";
import { both, opposite, type Both } from "./sides.ts";

/** A reason why a root, or with no root the whole fleet, is not fully known. */
export interface Gap {
  readonly finding: Finding;
  readonly root?: Root;
}

/** These leave the rendering whole. They are followed policy by policy. */
const AFTER_RENDERING = /^(policy\/templated|placement\/)/;

export function renderingGaps({ roots, findings, destinations }: Fleet): Gap[] {
  // A mistaken waiver is an error that hides nothing.
  const hides = (finding: Finding): boolean =>
    finding.severity === "error" && (destinations[0]?.gaps.includes(finding) ?? true);
  return [
    ...findings.filter(hides).map((finding) => ({ finding })),
    ...roots.flatMap((root) =>
      gapsOf(root)
        .filter(({ rule }) => !AFTER_RENDERING.test(rule))
        .map((finding) => ({ finding, root })),
    ),
  ];
}

/** The gaps that only one side has. */
export function ownGaps(fleets: Both<Fleet>): Both<Gap[]> {
  const keyOf = ({ finding, root }: Gap): string =>
    [root?.path, finding.rule, finding.file, steadyText(finding.message)].join("\n");
  const all = both((side) => renderingGaps(fleets[side]));
  return both((side) => {
    const others = new Set(all[opposite(side)].map(keyOf));
    return all[side].filter((gap) => !others.has(keyOf(gap)));
  });
}

/** The roots of the other side that a side's own gaps may hide. */
function hiddenRoots(gaps: readonly Gap[], other: Fleet): Root[] {
  return other.roots.filter((root) =>
    gaps.some((gap) => !gap.root || gap.root.path === root.path || inputsOf(root).includes(gap.finding.file)),
  );
}

/**
 * Takes whatever the head cannot see to be as it was in the base. What the base cannot see still shows
 * as new, since a gain must not be hidden.
 */
export function seeingPast(fleets: Both<Fleet>, gaps: Both<readonly Gap[]>): (place: Place) => Place {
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
    const arrived = new Set(head.deliveries.map(({ policy }) => policy.name));
    const undecided = new Set(head.possible.map(({ policy }) => policy.name));
    const carried = base.deliveries.filter(
      ({ policy }) => !arrived.has(policy.name) && !undecided.has(policy.name) && isHidden(policy),
    );
    const opaque = new Set([
      ...undecided,
      ...carried.map(({ policy }) => policy.name),
      ...head.deliveries.flatMap(unknownTemplates),
    ]);
    const isOpaque = ({ via }: Placed): boolean =>
      via !== undefined && (opaque.has(via.policy) || opaque.has(`${via.policy}\n${via.template}`));
    if (roots.size === 0 && opaque.size === 0) return { ...place, base, head };
    const present = new Set(head.objects.map(({ object }) => objectKey(object)));
    const kept = base.objects.filter(
      (placed) => !present.has(objectKey(placed.object)) && (isOpaque(placed) || isHidden(placed)),
    );
    return {
      ...place,
      base,
      head: { ...head, objects: [...head.objects, ...kept], deliveries: [...head.deliveries, ...carried] },
    };
  };
}

/** The templates of a policy whose objects only a cluster can work out. */
function unknownTemplates({ policy }: Delivery): string[] {
  return contentsOf(policy)
    .filter(({ entries, unknowns }) => entries.length === 0 && unknowns.length > 0)
    .map(({ object }) => `${policy.name}\n${identityOf(object).name}`);
}

/** When a generator or kustomization cannot be read, its inputs seem to be roots of their own. */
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
