import { identityOf } from "./identity.ts";
import type { Path, ValueMap } from "./value.ts";

/** A set of objects, or of fields in them. An absent part means any, so `{}` is everything. */
export interface Extent {
  readonly group?: string;
  readonly kind?: string;
  readonly namespace?: string;
  readonly name?: string;
  /** A field with all that is below it. The step `*` is any key or item. */
  readonly path?: Path;
}

export const EVERYTHING: readonly Extent[] = [{}];

const NAMING = ["group", "kind", "namespace", "name"] as const;

/** Whether some field lies in both. */
export function overlap(these: readonly Extent[], those: readonly Extent[]): boolean {
  return these.some((one) => those.some((other) => meets(one, other)));
}

function meets(a: Extent, b: Extent): boolean {
  const agrees = (part: (typeof NAMING)[number]): boolean =>
    a[part] === undefined || b[part] === undefined || a[part] === b[part];
  const [one = [], other = []] = [a.path, b.path];
  return (
    NAMING.every(agrees) &&
    one.every((step, i) => i >= other.length || step === other[i] || step === "*" || other[i] === "*")
  );
}

/** One object, or a field of it. A part of its name that is not written may turn out to be any. */
export function extentOf(object: ValueMap, path?: Path): Extent {
  const { apiVersion, group, kind, namespace, name } = identityOf(object);
  return {
    ...(apiVersion && { group }),
    ...(kind && { kind }),
    ...(namespace && { namespace }),
    ...(name && { name }),
    ...(path && { path }),
  };
}

/** Whether an object is of a kind that the extents cover any part of. */
export function isOfKinds(object: ValueMap, extents: readonly Extent[]): boolean {
  return extents.some(
    ({ kind, group }) =>
      (kind === undefined || kind === object.kind) &&
      (group === undefined || group === identityOf(object).group),
  );
}

/** The given fields, or else the whole, of several kinds of one API group. */
export function kindsIn(group: string, kinds: readonly string[], paths?: readonly Path[]): Extent[] {
  return kinds.flatMap((kind) => paths?.map((path) => ({ group, kind, path })) ?? { group, kind });
}

const IDENTITY: readonly Path[] = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];

/** Some fields of several kinds, with those that say which object it is. */
export function fieldsIn(group: string, kinds: readonly string[], paths: readonly Path[]): Extent[] {
  return kindsIn(group, kinds, [...IDENTITY, ...paths]);
}
