// The objects of a place that are not the same on both sides.
import { groupBy } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import type { Placed } from "../../model/placed.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import { both, type Both } from "./sides.ts";

/** Every statement of one object, on each side. */
export type Pair = Both<readonly Placed[]>;

const keys = new WeakMap<ValueMap, string>();

export function objectKey(object: ValueMap): string {
  let key = keys.get(object);
  if (key === undefined) {
    const { group, kind, namespace, name } = identityOf(object);
    // Kustomize sets a namespace on these too, and the server ignores it.
    key = [group, kind, kind.startsWith("ClusterRole") ? "" : namespace, name].join("\n");
    keys.set(object, key);
  }
  return key;
}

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
  const fields = ["policy", "template", "complianceType", "remediationAction"] as const;
  return (
    a.intent === b.intent &&
    fields.every((field) => a.via?.[field] === b.via?.[field]) &&
    sameValue(a.object, b.object)
  );
}
