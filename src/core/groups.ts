/** The items of one key: never empty. */
export type Group<T> = [T, ...T[]];

/** Stands in for `Map.groupBy`, which Node 20 lacks. Keys and items keep the order in which they came. */
export function groupBy<T, K = string>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, Group<T>> {
  const groups = new Map<K, Group<T>>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<K, V>(map: Map<K, V[]>, key: K, value: V): void {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}

/** Numbers things by identity, for use in keys. */
export function numbering(): (thing: unknown) => number {
  const numbers = new Map<unknown, number>();
  return (thing) => numbers.get(thing) ?? numbers.set(thing, numbers.size).size - 1;
}

/** Groups the names that are in exactly the same sets. */
export function groupAlike(names: readonly string[], sets: readonly ReadonlySet<string>[]): Group<string>[] {
  const memberships = new Map<string, string>();
  for (const [index, set] of [...new Set(sets)].entries()) {
    for (const name of set) memberships.set(name, `${memberships.get(name) ?? ""}${index},`);
  }
  return [...groupBy(names, (name) => memberships.get(name) ?? "").values()];
}

/** The starts, and all that the edges lead to from them. */
export function closureOf<T>(starts: Iterable<T> | undefined, edges: ReadonlyMap<T, Iterable<T>>): Set<T> {
  const found = new Set(starts);
  for (const each of found) for (const next of edges.get(each) ?? []) found.add(next);
  return found;
}
