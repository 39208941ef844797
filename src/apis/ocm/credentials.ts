// Where the objects of a cluster keep secret values, and what a snapshot puts in their place.
import { HIDDEN } from "../../core/masking.ts";
import { isList, type Path, type Value, type ValueMap } from "../../core/value.ts";
import { LAST_APPLIED } from "../../core/well-known.ts";

/** How a value starts that a snapshot holds only a keyed digest of. */
export const SEALED = "(sealed) ";

const ANNOTATIONS = ["metadata", "annotations"];
const ANY_ITEM = -1;
const COPY = [...ANNOTATIONS, LAST_APPLIED];

const CREDENTIALS = new Map<unknown, readonly Path[]>([
  // Many tools keep a copy of what they applied in an annotation, each in an encoding of its own.
  ["Secret", [["data"], ["stringData"], ANNOTATIONS]],
  ["Route", [["spec", "tls", "key"], COPY]],
  ["OAuthClient", [["secret"], ["additionalSecrets"], COPY]],
  ["OAuthAccessToken", [["authorizeToken"], ["refreshToken"], COPY]],
  // With `recordDiff: InStatus`, a diff quotes a Secret.
  ["ConfigurationPolicy", [["status", "relatedObjects", ANY_ITEM, "properties", "diff"]]],
]);

/** Whether a field is a credential, or is part of one. */
export function isCredential({ kind }: ValueMap, path: Path): boolean {
  return (
    CREDENTIALS.get(kind)?.some((start) => start.every((step, i) => step === path[i] || step === ANY_ITEM)) ??
    false
  );
}

/** Whether a snapshot has put something in the place of this text, or of a text in this list. */
export function isWithheld(value: Value): boolean {
  if (isList(value)) return value.some(isWithheld);
  return typeof value === "string" && (value === HIDDEN || value.startsWith(SEALED));
}
