// The sets of managedFields. A key is `f:NAME` for a field, `k:KEYS` or `v:VALUE` for an item of a list,
// and `.` for the node itself. A node with no keys is held whole.
import { childOf, isList, isMap, mapAt, sameValue, type Value, type ValueMap } from "../../core/value.ts";

export function isWhole(set: ValueMap): boolean {
  return Object.keys(set).length === 0;
}

/** The part of a set that is about one field or item of a value. */
export function setBelow(
  set: ValueMap | undefined,
  value: Value | undefined,
  step: string | number,
): ValueMap | undefined {
  const item = childOf(value, step);
  const key =
    typeof step === "string" ? `f:${step}` : Object.keys(set ?? {}).find((each) => names(each, item));
  const below = key === undefined ? undefined : childOf(set, key);
  return isMap(below) ? below : undefined;
}

function names(key: string, item: Value | undefined): boolean {
  if (!/^[kv]:/.test(key)) return false;
  const named = JSON.parse(key.slice(2)) as Value;
  if (key.startsWith("v:")) return sameValue(named, item);
  return Object.entries(mapAt(named)).every(([field, value]) => sameValue(value, childOf(item, field)));
}

/** The fields by which the items of a list are told apart, as far as these sets show. */
export function itemKeys(sets: readonly ValueMap[]): string[] {
  const key = sets.flatMap(Object.keys).find((each) => each.startsWith("k:"));
  return key === undefined ? [] : Object.keys(mapAt(JSON.parse(key.slice(2)) as Value));
}

/** A list or map with each of its parts changed, or dropped for undefined. */
function changeParts(value: Value, change: (part: Value, step: string | number) => Value | undefined): Value {
  const changed = (entries: [string | number, Value][]): [string | number, Value][] =>
    entries.flatMap(([step, part]) => {
      const result = change(part, step);
      return result === undefined ? [] : [[step, result]];
    });
  if (isList(value)) return changed([...value.entries()]).map(([, part]) => part);
  return isMap(value) ? Object.fromEntries(changed(Object.entries(value))) : value;
}

/** The part of a value that a set holds. */
export function heldPart(value: Value, set: ValueMap): Value {
  if (isWhole(set)) return value;
  return changeParts(value, (part, step) => {
    const below = setBelow(set, value, step);
    return below && heldPart(part, below);
  });
}

/** A value without what one set holds. What only contains the fields of another, `ours`, stays. */
export function withoutHeld(value: Value, theirs: ValueMap, ours: ValueMap): Value {
  return changeParts(value, (part, step) => {
    const [held, own] = [setBelow(theirs, value, step), setBelow(ours, value, step)];
    if (!held) return part;
    return own && !isWhole(own) ? withoutHeld(part, held, own) : undefined;
  });
}
