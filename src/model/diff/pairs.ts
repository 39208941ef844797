// The objects of a place that are not the same on both sides.
import { groupBy } from "../../core/groups.ts";
import { objectKey } from "../../core/identity.ts";
import { sameValue } from "../../core/value.ts";
import type { Placed } from "../placed.ts";
import { both, type Both } from "./sides.ts";

/** Every statement of one object, on each side. */
export type Pair = Both<readonly Placed[]>;

export function differingPairs(objects: Pair): Pair[] {
  const byKey = both((side) => groupBy(objects[side], ({ object }) => objectKey(object)));
  const pairs: Pair[] = [];
  for (const key of new Set([...byKey.head.keys(), ...byKey.base.keys()])) {
    const [base, head] = [byKey.base.get(key) ?? [], byKey.head.get(key) ?? []];
    if (base.length !== head.length || base.some((placed, i) => !isSame(placed, head[i] as Placed)))
      pairs.push({ base, head });
  }
  return pairs;
}

function isSame(a: Placed, b: Placed): boolean {
  return a.intent === b.intent && a.via?.terms === b.via?.terms && sameValue(a.object, b.object);
}
