// What a snapshot puts in the place of secret values.
import { HIDDEN, wholeOrHidden } from "../../core/masking.ts";
import { oncePer } from "../../core/memo.ts";
import { isList, type Path, type Value, type ValueMap } from "../../core/value.ts";

/** How a value starts that a snapshot holds only a keyed digest of. */
export const SEALED = "(sealed) ";

/** A cluster's object with each scalar hidden that is, or holds, a secret. */
export const withoutCredentials = oncePer((object: ValueMap): Value =>
  wholeOrHidden(object, (_, path) => isSecretsAnnotation(object, path)),
);

/** Many tools keep a copy of what they applied in an annotation, each in an encoding of its own. */
export function isSecretsAnnotation({ kind }: ValueMap, path: Path): boolean {
  return kind === "Secret" && path[0] === "metadata" && path[1] === "annotations";
}

/** Whether a snapshot has put something in the place of this text, or of a text in this list. */
export function isWithheld(value: Value): boolean {
  if (isList(value)) return value.some(isWithheld);
  return typeof value === "string" && (value === HIDDEN || value.startsWith(SEALED));
}
