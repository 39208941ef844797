import { oncePer } from "../../../core/memo.ts";
import { byBytes } from "../../../core/order.ts";

export type HclType =
  | { readonly kind: "any" | "string" | "number" | "bool" }
  | CollectionType
  | { readonly kind: "tuple"; readonly items: readonly HclType[] }
  | ObjectType;

export interface CollectionType {
  readonly kind: "list" | "set" | "map";
  readonly element: HclType;
}

export interface ObjectType {
  readonly kind: "object";
  readonly attributes: ReadonlyMap<string, HclType>;
  /** Only in type constraints. */
  readonly optional?: ReadonlySet<string>;
}

export const ANY: HclType = { kind: "any" };
export const STRING: HclType = { kind: "string" };
export const NUMBER: HclType = { kind: "number" };
export const BOOL: HclType = { kind: "bool" };

export function listType(element: HclType): CollectionType {
  return { kind: "list", element };
}

export function setType(element: HclType): CollectionType {
  return { kind: "set", element };
}

export function mapType(element: HclType): CollectionType {
  return { kind: "map", element };
}

export function isPrimitiveType({ kind }: HclType): boolean {
  return kind === "string" || kind === "number" || kind === "bool";
}

/** The types directly inside a type. */
export function innerTypes(type: HclType): readonly HclType[] {
  if (type.kind === "tuple") return type.items;
  if (type.kind === "object") return [...type.attributes.values()];
  return "element" in type ? [type.element] : [];
}

const holdsAny = oncePer((type: HclType) => type.kind === "any" || innerTypes(type).some(isOpenType));

/** Whether `any` occurs anywhere in a type. */
export function isOpenType(type: HclType): boolean {
  return !isPrimitiveType(type) && holdsAny(type);
}

export function sameType(a: HclType, b: HclType | undefined): boolean {
  if (a === b) return true;
  if (a.kind !== b?.kind) return false;
  if (a.kind === "object" && b.kind === "object") {
    if (a.attributes.size !== b.attributes.size) return false;
    return [...a.attributes].every(([name, type]) => sameType(type, b.attributes.get(name)));
  }
  const [left, right] = [innerTypes(a), innerTypes(b)];
  return left.length === right.length && left.every((type, i) => sameType(type, right[i]));
}

/** `a list of string`, for messages. Attribute names are left out, since keys can be sensitive. */
export function describeHclType(type: HclType): string {
  if (type.kind === "any") return "a value of any type";
  const of = "element" in type && type.element.kind !== "any" ? ` of ${type.element.kind}` : "";
  return `${type.kind === "object" ? "an" : "a"} ${type.kind}${of}`;
}

export function sortedEntries<T>(map: ReadonlyMap<string, T>): [string, T][] {
  return [...map].sort(([a], [b]) => byBytes(a, b));
}
