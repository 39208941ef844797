import { groupBy } from "../../core/groups.ts";
import { identityOf, objectKey } from "../../core/identity.ts";
import { LIMITS } from "../../core/limits.ts";
import { oncePer } from "../../core/memo.ts";
import type { Sourced } from "../../core/origin.ts";
import { sameValue } from "../../core/value.ts";
import type { Unpacked } from "../../model/deliverer.ts";
import type { LoadedFleet } from "../../model/features.ts";
import type { Destination, Root, Shipment } from "../../model/fleet.ts";
import { gapAt, tidyGaps, type Gap } from "../../model/gap.ts";
import type { Placed } from "../../model/placed.ts";
import { gapsOf } from "../../model/rendered.ts";
import { coverageOf, isHarmless, withDeployers } from "../gaps.ts";

export interface DestinationContents extends Pick<Destination, "label" | "audience"> {
  readonly clusters?: readonly string[];
  /** The roots that are sent here directly. */
  readonly roots?: readonly Root[];
  readonly shipments?: readonly Shipment[];
  readonly gaps?: readonly Gap[];
  readonly isInForce?: boolean;
  /** Set where other things may arrive although nothing is wrong. */
  readonly isPart?: boolean;
}

/** The same values at every destination, so that a caller can tell that it has seen one. */
const directObjects = oncePer((root: Root): readonly Placed[] =>
  root.objects.map(({ object, origin }) => ({
    object,
    origin,
    intent: "applied",
    root: root.path,
    ...(root.environment && { environment: root.environment.name }),
  })),
);

export function destinationOf(
  {
    label,
    audience,
    clusters = [],
    roots = [],
    shipments = [],
    isInForce = true,
    isPart,
    ...rest
  }: DestinationContents,
  { deliverers, features }: Pick<LoadedFleet, "deliverers" | "features">,
): Destination {
  const unpacked = unpackAll(roots.flatMap(directObjects), shipments, deliverers);
  const gaps = tidyGaps([...(rest.gaps ?? []), ...roots.flatMap(gapsOf), ...unpacked.gaps]);
  const coverage: Destination["coverage"] = (dependsOn) =>
    coverageOf(gaps, withDeployers(dependsOn, features), isPart);
  const isComplete = !isPart && gaps.every((gap) => isHarmless(gap, features));
  return {
    label,
    audience,
    clusters,
    isInForce,
    objects: unpacked.objects,
    shipments,
    gaps,
    isComplete,
    coverage,
  };
}

export const NOWHERE: Destination = {
  label: "",
  clusters: [],
  objects: [],
  shipments: [],
  gaps: [],
  isComplete: true,
  isInForce: true,
  coverage: () => coverageOf([], []),
};

/** Opens the shipments, then whatever they held that acts where it stands, until nothing is left to open. */
function unpackAll(
  direct: readonly Placed[],
  arrived: readonly Shipment[],
  deliverers: LoadedFleet["deliverers"],
): Unpacked {
  let [objects, fresh, shipments] = [direct, direct, arrived];
  const gaps: Gap[] = [];
  for (let depth = 0; fresh.length + shipments.length > 0; depth++) {
    if (depth === LIMITS.deliveryDepth) return { objects, gaps: [...gaps, tooDeep(fresh[0] as Placed)] };
    const here = { fresh, beside: objects };
    const parts = [...deliverers].flatMap(
      ([id, each]) =>
        each.unpack?.({ ...here, shipments: shipments.filter(({ by }) => by.deliverer === id) }) ?? [],
    );
    [fresh, shipments] = [parts.flatMap((part) => part.objects), []];
    for (const part of parts) for (const gap of part.gaps) gaps.push(gap);
    if (fresh.length > 0) objects = [...objects, ...fresh];
  }
  return { objects, gaps };
}

export function tooDeep({ origin }: Sourced): Gap {
  const problem = {
    rule: "source/limit",
    message: `deployers send one another past the limit of ${LIMITS.deliveryDepth} levels, so the rest is not followed`,
    hint: "look for a deployer that sends a new one each time, or flatten the chain",
  };
  return gapAt(origin([]), problem, { cause: "unsupported" });
}

/** What a place really holds: its applied objects, once each, with the parts that deployers add. */
export function heldOf(objects: readonly Placed[], deliverers: LoadedFleet["deliverers"]): Placed[] {
  const applied = objects.filter(({ intent }) => intent === "applied");
  const summed = [...deliverers.values()].reduce((all, each) => each.addUp?.(all) ?? all, applied);
  const alike = groupBy(summed, ({ object }) => objectKey(object));
  return summed.filter((placed) => {
    const twins = identityOf(placed.object).name ? alike.get(objectKey(placed.object)) : undefined;
    return (twins?.find(({ object }) => sameValue(object, placed.object)) ?? placed) === placed;
  });
}
