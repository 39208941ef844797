// A source may give an object without the fields that it could not evaluate. As with sensitive values, the mark
// rides on the origin, so that no rule takes such a field for one that was forgotten.
import type { Sourced } from "./origin.ts";
import type { Path } from "./value.ts";

/** Marks absent fields, each with all that would be below it. */
export function withUnknown(source: Sourced, absent: readonly Path[]): Sourced {
  if (absent.length === 0) return source;
  const isAbsent = (path: Path): boolean => absent.some((mark) => mark.every((step, i) => step === path[i]));
  return {
    ...source,
    origin: (path) => (isAbsent(path) ? { ...source.origin(path), isUnknown: true } : source.origin(path)),
  };
}
