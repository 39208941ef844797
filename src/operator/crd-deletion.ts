import { isDeleted } from "../core/identity.ts";
import { stringAt, type ValueMap } from "../core/value.ts";

/**
 * Whether a deleted object may be going with its CRD. One that is forced out leaves its objects, marked or
 * about to be, to the next CRD of that name. Times are whole seconds, so a tie proves no order.
 */
export function mayGoWithCrd(object: ValueMap, crd: ValueMap | undefined): boolean {
  if (!crd || isDeleted(crd)) return true;
  const installed = timeOf(crd, "creationTimestamp");
  return !(
    timeOf(object, "creationTimestamp") >= installed && timeOf(object, "deletionTimestamp") > installed
  );
}

function timeOf(object: ValueMap, field: string): number {
  return Date.parse(stringAt(object, "metadata", field) ?? "");
}
