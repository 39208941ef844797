import { childOf, type Value } from "../value.ts";
import { scalarText } from "./quoting.ts";

export interface KeyedItem {
  value: Value;
  /** Its place in the list that it was written in. */
  readonly index: number;
}

export interface KeyedMerge {
  readonly keys: readonly string[];
  readonly own: readonly KeyedItem[];
  /** The same array as `own` when the patch brings the whole list. */
  readonly patch: readonly KeyedItem[];
  /** Undefined deletes the item. */
  mergeItem(own: KeyedItem | undefined, patch: KeyedItem | undefined): Value | undefined;
}

/** Keys are compared as text, so 80 matches "80". A null is as good as an empty string. */
export function keyText(item: Value, key: string): string | undefined {
  const value = childOf(item, key);
  if (value === undefined) return undefined;
  return typeof value === "object" ? "" : scalarText(value);
}

/** A key that no item has, as `protocol` often is, plays no part. */
export function keysInUse({ keys, own, patch }: KeyedMerge): readonly string[] {
  if (keys.length === 1) return keys;
  const isIn = (items: readonly KeyedItem[], key: string): boolean =>
    items.some(({ value }) => keyText(value, key));
  const used = keys.filter((key) => isIn(own, key) || isIn(patch, key));
  return used.length > 0 ? used : keys;
}

/**
 * Merges lists whose items all have whole and distinct keys; undefined for any others. The patch's items
 * come first, except that with several keys the object's own items keep their order, after the new ones.
 */
export function mergeSoundKeys(merge: KeyedMerge): Value[] | undefined {
  const keys = keysInUse(merge);
  const own = byId(merge.own, keys);
  const patch = byId(merge.patch, keys);
  if (!own || !patch) return undefined;
  const list: Value[] = [];
  const add = (value: Value | undefined): void => {
    if (value !== undefined) list.push(value);
  };
  patch.forEach((item, id) => {
    if (keys.length > 1 && own.has(id)) return;
    add(merge.mergeItem(own.get(id), item));
    own.delete(id);
  });
  own.forEach((item, id) => add(merge.mergeItem(item, patch.get(id))));
  return list;
}

/** True only of a list that a merge would leave as it is. It may be false of such a list too. */
export function hasSoundKeys(items: readonly Value[], keys: readonly string[]): boolean {
  const ids = items.map((item) => wholeId(item, keys));
  return !ids.includes("") && (ids.length < 2 || new Set(ids).size === ids.length);
}

/** Empty when a part is missing. */
function wholeId(item: Value, keys: readonly string[]): string {
  let id = "";
  for (const key of keys) {
    const text = keyText(item, key);
    if (!text) return "";
    id = id ? `${id}\0${text}` : text;
  }
  return id;
}

function byId(items: readonly KeyedItem[], keys: readonly string[]): Map<string, KeyedItem> | undefined {
  const found = new Map<string, KeyedItem>();
  for (const item of items) {
    const id = wholeId(item.value, keys);
    // Kustomize mishandles an item that asks to be replaced, much as it does a repeated key.
    if (!id || found.has(id) || childOf(item.value, "$patch") === "replace") return undefined;
    found.set(id, item);
  }
  return found;
}
