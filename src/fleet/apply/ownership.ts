// Who holds which field, read from an object's managedFields.
import { ApiError } from "../../adapters/kube/errors.ts";
import { childOf, isMap, listAt, mapAt, sameValue, stringAt, type ValueMap } from "../../core/value.ts";
import { FIELD_MANAGER } from "./model.ts";

/** The names under which kubectl and Terraform's providers create objects. Hand edits have others. */
const PREDECESSOR =
  /^(kubectl(-client-side-apply|-create|-last-applied)?|before-first-apply|HashiCorp|Terraform|terraform-provider-.*)$/;

interface Conflict {
  readonly manager: string;
  readonly field: string;
  /** The manager wrote the field with a plain update, and never asked to own it as an apply does. */
  readonly isUpdate: boolean;
}

function entriesOf(object: ValueMap | undefined): ValueMap[] {
  return listAt(object, "metadata", "managedFields").filter(isMap);
}

function isOurs(entry: ValueMap): boolean {
  return entry.manager === FIELD_MANAGER && entry.operation === "Apply" && !entry.subresource;
}

/** The set of fields that our applies hold; undefined if there has been none. */
export function ownFields(object: ValueMap | undefined): ValueMap | undefined {
  const entry = entriesOf(object).find(isOurs);
  return entry && mapAt(entry, "fieldsV1");
}

export function conflictsIn(error: unknown): Conflict[] {
  const causes = error instanceof ApiError ? error.causes : [];
  return causes
    .filter(({ reason }) => reason === "FieldManagerConflict")
    .map(({ field, message }) => ({
      field: field.replace(/^\./, ""),
      manager: /"(.*?)"(?: |$)/.exec(message)?.[1] ?? message,
      isUpdate: /" using /.test(message),
    }));
}

/** Whether the conflicts only come from our meeting an object that kubectl or Terraform made. */
export function isFirstTakeover(conflicts: readonly Conflict[], live: ValueMap | undefined): boolean {
  return (
    !ownFields(live) && conflicts.every(({ manager, isUpdate }) => isUpdate && PREDECESSOR.test(manager))
  );
}

/**
 * Applying a value that is already there only shares the field, so that our next change to it would
 * conflict and our removing it would do nothing. This gives the managedFields in which kubectl and
 * Terraform have let go of our fields, and of no others, with the managers that did.
 */
export function handOver(applied: ValueMap): { readonly from: string[]; readonly managedFields: ValueMap[] } {
  const ours = ownFields(applied) ?? {};
  const from = new Set<string>();
  const managedFields = entriesOf(applied).flatMap((entry) => {
    const manager = stringAt(entry, "manager") ?? "";
    if (!PREDECESSOR.test(manager) || entry.subresource) return [entry];
    const fieldsV1 = without(mapAt(entry, "fieldsV1"), ours);
    if (!sameValue(fieldsV1, mapAt(entry, "fieldsV1"))) from.add(manager);
    return Object.keys(fieldsV1).length > 0 ? [{ ...entry, fieldsV1 }] : [];
  });
  return { from: [...from], managedFields };
}

/** In a field set, an empty node is a member itself, and one with children is if it has the key `.`. */
function without(theirs: ValueMap, ours: ValueMap): ValueMap {
  const spelt = (node: ValueMap): ValueMap => (Object.keys(node).length > 0 ? node : { ".": {} });
  const kept = Object.entries(theirs).flatMap(([key, node]) => {
    const taken = childOf(ours, key);
    if (!isMap(taken)) return [[key, node] as const];
    const rest = key === "." ? {} : without(spelt(mapAt(node)), spelt(taken));
    if (Object.keys(rest).length === 0) return [];
    return [[key, sameValue(rest, { ".": {} }) ? {} : rest] as const];
  });
  return Object.fromEntries(kept);
}
