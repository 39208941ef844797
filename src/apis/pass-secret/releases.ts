// Several releases of the operator can share a cluster. Each is known by its namespace.
import { stringAt, type ValueMap } from "../../core/value.ts";

/** On a PassSecret or a grant: the namespace of the release that has taken it. */
export const SERVED_BY = "fleetward.dev/served-by";

export function recordedRelease(object: ValueMap | undefined): string | undefined {
  return stringAt(object, "metadata", "annotations", SERVED_BY) || undefined;
}
