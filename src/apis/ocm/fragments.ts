import { derivedOrigin } from "../../core/derived-origin.ts";
import { identityKey, identityOf } from "../../core/identity.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import { isFragment, type Placed } from "../../model/placed.ts";
import { addedTo } from "./comparison/enforce.ts";
import { carrierOf } from "./delivered.ts";

/**
 * What a destination really holds: its applied objects, with each `musthave` fragment added to the object
 * that it describes. Each field keeps its own origin. Definitions that contradict each other stay apart,
 * so two results with one identity are a conflict.
 */
export function appliedObjects(objects: readonly Placed[]): Placed[] {
  const result: Placed[] = [];
  const places = new Map<string, number[]>();
  for (const next of objects.filter(({ intent }) => intent === "applied")) {
    const identity = identityOf(next.object);
    const key = identityKey(identity);
    const earlier = (identity.name && places.get(key)) || [];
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
  const object = addedTo(base.object, { ...fragment.object, apiVersion: base.object.apiVersion ?? null });
  if (!object) return undefined;
  if (sameValue(object, base.object)) return base;
  if (undoes(base, object)) return undefined;
  const origin = derivedOrigin(object, () => [base, fragment]);
  return { ...base, object, origin, hasTemplates: base.hasTemplates || fragment.hasTemplates };
}

/** `mustonlyhave` takes away again whatever a fragment adds outside `metadata`. */
function undoes(placed: Placed, sum: ValueMap): boolean {
  const { object } = placed;
  return (
    carrierOf(placed)?.complianceType === "mustonlyhave" &&
    !sameValue({ ...sum, metadata: null }, { ...object, metadata: null })
  );
}
