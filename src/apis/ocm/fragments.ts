import { derivedOrigin } from "../../core/derived-origin.ts";
import { identityOf } from "../../core/identity.ts";
import { isFragment, type Placed } from "../../model/placed.ts";
import {
  childOf,
  isList,
  isMap,
  sameValue,
  setKey,
  stringAt,
  type Value,
  type ValueMap,
} from "../../core/value.ts";

/**
 * What a destination really holds: its applied objects, with each `musthave` fragment added to the object
 * that it describes. Each field keeps its own origin. Definitions that contradict each other stay apart,
 * so two results with one identity are a conflict.
 */
export function appliedObjects(objects: readonly Placed[]): Placed[] {
  const result: Placed[] = [];
  const places = new Map<string, number[]>();
  for (const next of objects.filter(({ intent }) => intent === "applied")) {
    const { group, kind, namespace, name } = identityOf(next.object);
    const key = [group, kind, namespace, name].join("\n");
    const earlier = (name && places.get(key)) || [];
    const wasAdded = earlier.some((index) => {
      const sum = addUp(result[index] as Placed, next);
      if (sum) result[index] = sum;
      return sum !== undefined;
    });
    if (!wasAdded) places.set(key, [...earlier, result.push(next) - 1]);
  }
  return result;
}

function addUp(a: Placed, b: Placed): Placed | undefined {
  if (sameValue(a.object, b.object)) return isFragment(a) && !isFragment(b) ? b : a;
  if (!isFragment(a) && !isFragment(b)) return undefined;
  const [base, fragment] = isFragment(b) ? [a, b] : [b, a];
  const object = merge(base.object, { ...fragment.object, apiVersion: base.object.apiVersion ?? null });
  if (!isMap(object)) return undefined;
  if (sameValue(object, base.object)) return base;
  if (undoes(base, object)) return undefined;
  const origin = derivedOrigin(object, () => [base, fragment]);
  return { ...base, object, origin, hasTemplates: base.hasTemplates || fragment.hasTemplates };
}

/** `mustonlyhave` takes away again whatever a fragment adds outside `metadata`. */
function undoes({ via, object }: Placed, sum: ValueMap): boolean {
  return (
    via?.complianceType === "mustonlyhave" &&
    !sameValue({ ...sum, metadata: null }, { ...object, metadata: null })
  );
}

/** Undefined when the two disagree on a value. */
function merge(a: Value | undefined, b: Value): Value | undefined {
  if (a === undefined || a === null) return b;
  if (b === null) return a;
  if (isMap(a) && isMap(b)) return mergeMaps(a, b);
  if (isList(a) && isList(b)) return mergeLists(a, b);
  return a === b ? a : undefined;
}

function mergeMaps(a: ValueMap, b: ValueMap): ValueMap | undefined {
  const sum = { ...a };
  for (const [key, value] of Object.entries(b)) {
    const merged = merge(childOf(a, key), value);
    if (merged === undefined) return undefined;
    setKey(sum, key, merged);
  }
  return sum;
}

/** Named items merge in place. Any other is added, unless one that is there already contains it. */
function mergeLists(a: readonly Value[], b: readonly Value[]): Value[] | undefined {
  const sum = [...a];
  for (const item of b) {
    const index = a.findIndex((other) => isSameItem(other, item));
    const merged = index < 0 ? item : merge(sum[index], item);
    if (merged === undefined) return undefined;
    sum[index < 0 ? sum.length : index] = merged;
  }
  return sum;
}

function isSameItem(held: Value, wanted: Value): boolean {
  if (!stringAt(wanted, "name")) return sameValue(merge(held, wanted), held);
  // A User and a Group of one name are two subjects.
  return ["name", "kind", "namespace"].every((field) => childOf(held, field) === childOf(wanted, field));
}
