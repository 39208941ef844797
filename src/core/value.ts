/**
 * Data read from YAML, JSON or HCL. An integer is a `bigint` only when a `number` cannot hold it.
 * Aliases make nodes shared, so values are never changed in place.
 */
export type Value = Scalar | readonly Value[] | ValueMap;
export type Scalar = string | number | bigint | boolean | null;
export interface ValueMap {
  readonly [key: string]: Value;
}

/** The keys and list indexes that lead to a field. */
export type Path = readonly (string | number)[];

export function isList(value: unknown): value is readonly Value[] {
  return Array.isArray(value);
}

export function isMap(value: unknown): value is ValueMap {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** One step down. Inherited keys such as `constructor` are not data, so they are not found. */
export function childOf(value: Value | undefined, step: string | number): Value | undefined {
  if (typeof step === "number") return isList(value) ? value[step] : undefined;
  return isMap(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(value: Value | undefined, ...path: Path): Value | undefined {
  let found = value;
  for (const step of path) found = childOf(found, step);
  return found;
}

export function stringAt(value: Value | undefined, ...path: Path): string | undefined {
  const found = valueAt(value, ...path);
  return typeof found === "string" ? found : undefined;
}

/** The map at a path; empty when something else is there. */
export function mapAt(value: Value | undefined, ...path: Path): ValueMap {
  const found = valueAt(value, ...path);
  return isMap(found) ? found : {};
}

/** The list at a path; empty when something else is there. */
export function listAt(value: Value | undefined, ...path: Path): readonly Value[] {
  const found = valueAt(value, ...path);
  return isList(found) ? found : [];
}

/** The strings of a list. Any other item is passed over. */
export function stringsAt(value: Value | undefined, ...path: Path): string[] {
  return listAt(value, ...path).filter((item) => typeof item === "string");
}

/** Sets a key on a map under construction. Plain assignment would take `__proto__` for the prototype. */
export function setKey(map: Record<string, Value>, key: string, value: Value): void {
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}

/** A copy with one field set, or removed when `value` is undefined. Missing maps on the way are created. */
export function withField(map: ValueMap, path: Path, value: Value | undefined): ValueMap {
  return replaced(map, path, value) as ValueMap;
}

function replaced(node: Value | undefined, path: Path, value: Value | undefined): Value | undefined {
  const [step, ...rest] = path;
  if (step === undefined) return value;
  const child = replaced(childOf(node, step), rest, value);
  if (typeof step === "number") return listAt(node).with(step, child ?? null);
  const copy: Record<string, Value> = { ...mapAt(node) };
  if (child === undefined) delete copy[step];
  else setKey(copy, step, child);
  return copy;
}

/** Drops the fields that are undefined, so that optional ones can be written in place. */
export function definedFields(fields: Readonly<Record<string, Value | undefined>>): ValueMap {
  const map: Record<string, Value> = {};
  for (const key of Object.keys(fields)) {
    const value = fields[key];
    if (value !== undefined) setKey(map, key, value);
  }
  return map;
}

/** Equality that ignores the order of keys, but not of list items. */
export function sameValue(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, i) => sameValue(item, b[i]));
  if (!isMap(a) || !isMap(b)) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => sameValue(a[key], childOf(b, key)));
}

/** Text that is equal exactly when the values are, for use as a `Map` key. */
export function fingerprint(value: Value): string {
  if (isList(value)) return `[${value.map(fingerprint).join()}]`;
  if (!isMap(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const keys = Object.keys(value).toSorted();
  return `{${keys.map((key) => `${JSON.stringify(key)}:${fingerprint(value[key] ?? null)}`).join()}}`;
}

/** A value and then everything below it, each with its path, which starts with `path`. */
export function* nodesOf(value: Value, path: Path): Generator<readonly [Path, Value]> {
  yield [path, value];
  const children = isList(value) ? value.entries() : Object.entries(isMap(value) ? value : {});
  for (const [step, child] of children) yield* nodesOf(child, [...path, step]);
}

/** What a value is, in words for a message. It never includes the value, which may be a secret. */
export function describeType(value: unknown): string {
  if (value === null || value === undefined) return "nothing";
  if (isList(value)) return "a list";
  if (isMap(value)) return "a map";
  return typeof value === "bigint" ? "a number" : `a ${typeof value}`;
}

/** Spells a path as users know it from kubectl: `rules[2].verbs`. */
export function formatPath(path: Path): string {
  return path.map((step, i) => (typeof step === "number" ? `[${step}]` : i ? `.${step}` : step)).join("");
}
