// Some sources mark values as secret, as Terraform does with `sensitive`. The mark rides on the origin,
// which every later step keeps, so no wrapping, patch or unwrapping can lose it.
import type { Sourced } from "./origin.ts";
import { childOf, isList, isMap, type Path, type Value } from "./value.ts";

/** Marks fields, each with all that is below it. */
export function withSensitive(source: Sourced, marked: readonly Path[]): Sourced {
  if (marked.length === 0) return source;
  // A field that cannot be traced is given its parent's position, so parents carry the mark too.
  const touches = (path: Path): boolean =>
    marked.some((mark) => mark.every((step, i) => i >= path.length || step === path[i]));
  return {
    object: source.object,
    origin: (path) => (touches(path) ? { ...source.origin(path), isSensitive: true } : source.origin(path)),
  };
}

/**
 * The scalars that must be masked wherever a Secret's data is. This looks up the position of every field,
 * so call it only for objects that are about to be shown.
 */
export function sensitivePaths({ object, origin }: Sourced): Path[] {
  const below = (value: Value | undefined, path: Path): Path[] => {
    if (!isList(value) && !isMap(value)) return origin(path).isSensitive ? [path] : [];
    const steps = isList(value) ? [...value.keys()] : Object.keys(value);
    return steps.flatMap((step) => below(childOf(value, step), [...path, step]));
  };
  return below(object, []);
}
