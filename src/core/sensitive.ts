// Some sources mark values as secret, as Terraform does with `sensitive`. The mark rides on the origin,
// which every later step keeps, so no wrapping, patch or unwrapping can lose it.
import type { Origin, Position, Sourced } from "./origin.ts";
import { isList, isMap, nodesOf, valueAt, type Path, type Scalar, type Value } from "./value.ts";

const markedOrigins = new WeakSet<Origin>();

/** Marks fields, each with all that is below it. */
export function withSensitive<T extends Sourced>(source: T, marked: readonly Path[]): T {
  if (marked.length === 0) return source;
  const keysOf = (path: Path): string[] =>
    Array.from({ length: path.length + 1 }, (_, end) => JSON.stringify(path.slice(0, end)));
  const own = new Set(marked.map((path) => JSON.stringify(path)));
  // A field that cannot be traced is given its parent's position, so parents carry the mark too.
  const parents = new Set(marked.flatMap(keysOf));
  const touches = (path: Path): boolean =>
    parents.has(JSON.stringify(path)) || keysOf(path).some((key) => own.has(key));
  const origin: Origin = (path) =>
    touches(path) ? { ...source.origin(path), isSensitive: true } : source.origin(path);
  markedOrigins.add(origin);
  return { ...source, origin };
}

/** Whether `withSensitive` was the last step to give an object its origin. It needs no position, and so no parsing. */
export function isJustMarked({ origin }: Sourced): boolean {
  return markedOrigins.has(origin);
}

/**
 * The scalars that are secret wherever they go. This looks up the position of every field, so call it only
 * for objects that are about to be shown.
 */
export function sensitivePaths(source: Sourced): Path[] {
  return pathsWhere(source, ({ isSensitive }) => isSensitive);
}

/** Those, and the other scalars that a list of fields must leave out. */
export function unshownPaths(source: Sourced): Path[] {
  return pathsWhere(source, isUnshown);
}

export function isUnshown({ isSensitive, isIgnored }: Position): boolean {
  return isSensitive ?? isIgnored ?? false;
}

function pathsWhere({ object, origin }: Sourced, test: (at: Position) => boolean | undefined): Path[] {
  const paths: Path[] = [];
  for (const [path, value] of nodesOf(object, []))
    if (!isList(value) && !isMap(value) && test(origin(path))) paths.push(path);
  return paths;
}

/** The scalars at some paths, and the keys that lead to them, which may have been computed too. */
export function wordsAt(object: Value, paths: readonly Path[]): string[] {
  return paths.flatMap((path) => [
    String(valueAt(object, ...path) as Scalar),
    ...path.filter((step) => typeof step === "string"),
  ]);
}
