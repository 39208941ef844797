// Merging a list in which keys are missing or repeated, item for item as Kustomize does it. Kustomize then
// loses items or ignores the patch. So do we, for a repository to build alike in both, but we report it.
// Two of its accidents are not copied, both in lists with several keys: it multiplies an item that has a
// later key but not an earlier one, and an empty item can wipe out the items before it.
import { append } from "../groups.ts";
import { childOf, isMap, withField, type Value, type ValueMap } from "../value.ts";
import { keysInUse, keyText, type KeyedItem, type KeyedMerge } from "./keyed-list.ts";

/** One value for each key of the list. Empty where an item lacks that key. */
type Id = readonly string[];

interface KeyedResult {
  readonly list: Value[];
  /** Items of the patch that had no effect. */
  readonly ignored: readonly KeyedItem[];
  /** Items of the object that are gone, or there twice, though the patch did not ask for it. */
  readonly damaged: readonly KeyedItem[];
}

const idOf = (item: Value, keys: readonly string[]): Id => keys.map((key) => keyText(item, key) ?? "");
const isBlank = (item: Value): boolean => item === null || (isMap(item) && Object.keys(item).length === 0);

interface Slot {
  item: KeyedItem | undefined;
}

/** A list that finds items in constant time, by grouping them on the keys that all of them have. */
class ItemList {
  #slots: Slot[] = [];
  #groups = new Map<string, Slot[]>();
  readonly #keys: readonly string[];
  readonly #groupOf: (id: Id) => string;

  constructor(keys: readonly string[], groupOf: (id: Id) => string, items: readonly KeyedItem[]) {
    [this.#keys, this.#groupOf] = [keys, groupOf];
    for (const item of items) if (!isBlank(item.value)) this.append(item);
  }

  items(): KeyedItem[] {
    return this.#slots.map(({ item }) => item).filter((item) => item !== undefined);
  }

  append(item: KeyedItem): void {
    const slot = { item };
    this.#slots.push(slot);
    append(this.#groups, this.#groupOf(idOf(item.value, this.#keys)), slot);
  }

  clear(): void {
    [this.#slots, this.#groups] = [[], new Map()];
  }

  /** The first item with the given parts of an id. An id without any is only matched literally. */
  find(id: Id): KeyedItem | undefined {
    const isEmpty = id.every((part) => part === "");
    return this.#matching(id, (text, part) => text === part || (part === "" && !isEmpty))[0]?.item;
  }

  /** Here an empty part of the id stands for any value, though not for an absent key. */
  remove(id: Id): void {
    for (const slot of this.#matching(id, covers)) slot.item = undefined;
  }

  removeStartingWith(parts: Id): void {
    for (const slot of this.#matching(parts, (text, part, i) => i >= parts.length || covers(text, part))) {
      slot.item = undefined;
    }
  }

  /** Overwrites what `remove` would remove, or else appends. */
  put(id: Id, item: KeyedItem): void {
    const slots = this.#matching(id, covers);
    for (const slot of slots) slot.item = item;
    if (slots.length === 0) this.append(item);
  }

  #matching(id: Id, fits: (text: string | undefined, part: string, i: number) => boolean): Slot[] {
    const group = this.#groupOf(id);
    const live = this.#groups.get(group)?.filter(({ item }) => item) ?? [];
    this.#groups.set(group, live);
    return (id.some(Boolean) ? live : this.#slots).filter(
      ({ item }) => item && this.#keys.every((key, i) => fits(keyText(item.value, key), id[i] ?? "", i)),
    );
  }
}

function covers(text: string | undefined, part: string): boolean {
  return text !== undefined && (part === "" || text === part);
}

export function mergeFlawedKeys(merge: KeyedMerge): KeyedResult {
  const all = merge.patch === merge.own ? merge.own : [...merge.patch, ...merge.own];
  const keys = keysInUse(merge);
  const isShared = keys.map(
    (key) => merge.keys.length === 1 || all.every(({ value }) => keyText(value, key)),
  );
  const groupOf = (id: Id): string => id.filter((_, i) => isShared[i]).join("\0");
  const ids = [
    ...new Map(all.map(({ value }) => idOf(value, keys)).map((id) => [id.join("\0"), id])).values(),
  ];

  const own = new ItemList(keys, groupOf, merge.own);
  const patch = merge.patch === merge.own ? own : new ItemList(keys, groupOf, merge.patch);
  const result = new ItemList(keys, groupOf, []);
  const outcomes = new Map<KeyedItem, KeyedItem | undefined>();
  for (const id of isShared.every(Boolean) ? ids : completed(ids, groupOf, keys.length < merge.keys.length)) {
    const [ownItem, patchItem] = [own.find(id), patch.find(id)];
    const merged = mergePair(merge, ownItem, patchItem);
    for (const item of [ownItem, patchItem]) if (item) outcomes.set(item, merged);
    if (merged) result.put(id, withId(merged, keys, id));
    else own.remove(id);
  }
  for (const item of own.items()) restore(result, item, keys);
  return summarise(merge, result.items(), outcomes);
}

/** The item that now holds the pair's merged value, or undefined when it is deleted. */
function mergePair(
  merge: KeyedMerge,
  own: KeyedItem | undefined,
  patch: KeyedItem | undefined,
): KeyedItem | undefined {
  const value = own || patch ? merge.mergeItem(own, patch) : undefined;
  const directive = childOf(patch?.value, "$patch");
  // An id can come round twice, and a directive is spent the first time.
  if (patch && directive !== undefined)
    patch.value = withField(patch.value as ValueMap, ["$patch"], undefined);
  const holder = directive === "replace" ? patch : (own ?? patch);
  if (!holder || value === undefined || isBlank(value)) return undefined;
  holder.value = value;
  return holder;
}

/** Gives a partial id the missing parts of one that it otherwise agrees with: 53 becomes 53/UDP. */
function completed(ids: readonly Id[], groupOf: (id: Id) => string, agreeAnyway: boolean): Id[] {
  const cells = ids.map((id) => ({ id }));
  const groups = new Map<string, { id: Id }[]>();
  for (const cell of cells) append(groups, groupOf(cell.id), cell);
  for (const cell of cells) {
    const { id } = cell;
    for (const other of groups.get(groupOf(id)) ?? []) {
      const agrees = agreeAnyway || id.some((part, i) => part === other.id[i]);
      if (!agrees || id.some((part, i) => part && other.id[i] && part !== other.id[i])) continue;
      cell.id = other.id = id.map((part, i) => part || (other.id[i] ?? ""));
    }
  }
  return cells.map(({ id }) => id);
}

function withId(item: KeyedItem, keys: readonly string[], id: Id): KeyedItem {
  for (const [i, key] of keys.entries()) {
    if (id[i] && isMap(item.value) && keyText(item.value, key) === undefined) {
      item.value = withField(item.value, [key], id[i]);
    }
  }
  return item;
}

/** The object's own items are written over the merged ones last. With several keys, that moves them to the end. */
function restore(result: ItemList, item: KeyedItem, keys: readonly string[]): void {
  const present = keys.map((key) => keyText(item.value, key)).filter((text) => text !== undefined);
  if (present.length === 0) result.clear();
  if (present.length < keys.length) {
    // What an item has is taken for its first keys, and decides alone.
    result.removeStartingWith(present);
    result.append(item);
    return;
  }
  if (keys.length > 1) result.remove(present);
  result.put(present, item);
}

function summarise(
  merge: KeyedMerge,
  items: readonly KeyedItem[],
  outcomes: Map<KeyedItem, KeyedItem | undefined>,
): KeyedResult {
  const counts = new Map<KeyedItem | undefined, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  const isAmiss = (item: KeyedItem): boolean => {
    const holder = outcomes.has(item) ? outcomes.get(item) : item;
    return holder !== undefined && counts.get(holder) !== 1;
  };
  return {
    list: items.map(({ value }) => value),
    ignored: merge.patch.filter(isAmiss),
    damaged: merge.own.filter((item) => isAmiss(item) && counts.get(item) !== 1),
  };
}
