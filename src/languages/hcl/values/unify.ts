import {
  ANY,
  innerTypes,
  isPrimitiveType,
  sameType,
  type CollectionType,
  type HclType,
  type ObjectType,
} from "./types.ts";

/** The one type to which all of these convert, by OpenTofu's rules, or undefined when there is none. */
export function unify(all: readonly HclType[]): HclType | undefined {
  const types = all.filter((type, i) => i === 0 || !sameType(type, all[i - 1]));
  if (types.length <= 1) return types[0];
  const kinds = new Set(types.map(({ kind }) => kind));
  const hasAny = kinds.delete("any");
  const shape = [...kinds].sort().join();
  if (kinds.size === 1 && !types.some(isPrimitiveType)) return hasAny ? ANY : unifyAlike(types, shape);
  if (kinds.has("object") && kinds.has("tuple")) return undefined;
  return (hasAny ? undefined : unifyMixed(types, shape)) ?? mostGeneral(types);
}

function unifyAlike(types: readonly HclType[], kind: string): HclType | undefined {
  if (kind === "object") return unifyObjects(types as readonly ObjectType[]);
  return kind === "tuple" ? unifyTuples(types) : asCollection(kind as CollectionType["kind"], types);
}

/** Tuples beside lists become one list first, and objects beside maps one map. */
function unifyMixed(types: readonly HclType[], shape: string): HclType | undefined {
  if (shape !== "list,tuple" && shape !== "map,object") return undefined;
  const kind = shape === "list,tuple" ? "list" : "map";
  const structural = types.filter((type) => type.kind !== kind);
  const folded = asCollection(kind, structural);
  return folded && unify([folded, ...types.filter((type) => type.kind === kind)]);
}

function asCollection(kind: CollectionType["kind"], types: readonly HclType[]): HclType | undefined {
  const element = unify(types.flatMap(innerTypes));
  const unified = element && { kind, element };
  return unified && types.every((type) => canConvert(type, unified)) ? unified : undefined;
}

function unifyObjects(types: readonly ObjectType[]): HclType | undefined {
  const names = [...(types[0]?.attributes.keys() ?? [])];
  const alike = types.every(
    ({ attributes }) => attributes.size === names.length && names.every((name) => attributes.has(name)),
  );
  if (!alike) return asCollection("map", types);
  const attributes = new Map<string, HclType>();
  for (const name of names) {
    const unified = unify(types.map((type) => type.attributes.get(name) ?? ANY));
    if (!unified) return undefined;
    attributes.set(name, unified);
  }
  return { kind: "object", attributes };
}

function unifyTuples(types: readonly HclType[]): HclType | undefined {
  const rows = types.map(innerTypes);
  const [first = []] = rows;
  if (rows.some((row) => row.length !== first.length)) return asCollection("list", types);
  const items = first.map((_, i) => unify(rows.map((row) => row[i] ?? ANY)));
  return items.every((item) => item !== undefined) ? { kind: "tuple", items } : undefined;
}

const PREFERENCE = ["string", "number", "bool", "list", "set", "tuple", "map", "object", "any"];

function compareGenerality(a: HclType, b: HclType): number {
  if (a.kind === b.kind && "element" in a && "element" in b) return compareGenerality(a.element, b.element);
  return PREFERENCE.indexOf(a.kind) - PREFERENCE.indexOf(b.kind);
}

function mostGeneral(types: readonly HclType[]): HclType | undefined {
  // Only the best of each kind is tried, so that a long mixed list does not take quadratic time.
  const sorted = types.toSorted(compareGenerality);
  const candidates = sorted.filter((type, i) => type.kind !== sorted[i - 1]?.kind);
  return candidates.find((wanted) => types.every((type) => canConvert(type, wanted)));
}

/** Whether some value of one type converts to the other. */
export function canConvert(from: HclType, to: HclType): boolean {
  if (from === to || from.kind === "any" || to.kind === "any") return true;
  if (isPrimitiveType(to)) {
    return isPrimitiveType(from) && (from.kind === to.kind || from.kind === "string" || to.kind === "string");
  }
  if (to.kind === "object") return fitsObject(from, to);
  return "element" in to ? fitsCollection(from, to) : fitsTuple(from, innerTypes(to));
}

function fitsTuple(from: HclType, items: readonly HclType[]): boolean {
  if (from.kind !== "tuple" || from.items.length !== items.length) return false;
  return from.items.every((item, i) => canConvert(item, items[i] ?? ANY));
}

function fitsCollection(from: HclType, to: CollectionType): boolean {
  const sources = to.kind === "map" ? ["map", "object"] : ["list", "set", "tuple"];
  if (!sources.includes(from.kind)) return false;
  const inner = innerTypes(from);
  if (to.element.kind !== "any" || inner.length === 0) return inner.every((t) => canConvert(t, to.element));
  const element = unify(inner);
  if (element?.kind === "any" && to.kind !== "map") return inner.every(({ kind }) => kind === "any");
  return element !== undefined;
}

function fitsObject(from: HclType, to: ObjectType): boolean {
  return (
    [...to.attributes].every(([name, type]) => {
      const optional = to.optional?.has(name) ?? false;
      if (from.kind === "map") return optional || canConvert(from.element, type);
      const found = from.kind === "object" ? from.attributes.get(name) : undefined;
      return found ? canConvert(found, type) : optional && from.kind === "object";
    }) &&
    (from.kind === "map" || from.kind === "object")
  );
}
