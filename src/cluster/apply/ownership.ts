// Who holds which field, read from an object's managedFields.
import { ApiError } from "../../adapters/kube/errors.ts";
import {
  childOf,
  isMap,
  listAt,
  mapAt,
  sameValue,
  stringAt,
  withField,
  type ValueMap,
} from "../../core/value.ts";
import { FIELD_MANAGER } from "./model.ts";

/** The names under which kubectl and Terraform's providers create objects. Hand edits have others. */
const PREDECESSOR =
  /^(kubectl(-client-side-apply|-create|-last-applied)?|before-first-apply|HashiCorp|Terraform|terraform-provider-.*)$/;

const CONTROL_PLANE = /^(kube-controller-manager|kube-scheduler|clusterrole-aggregation-controller)$/;

const BOOKKEEPING = ["managedFields", "resourceVersion", "generation", "uid", "creationTimestamp"];

export interface Conflict {
  readonly manager: string;
  readonly field: string;
  /** The manager wrote the field with a plain update, and never asked to own it as an apply does. */
  readonly isUpdate: boolean;
}

export function entriesOf(object: ValueMap | undefined): ValueMap[] {
  return listAt(object, "metadata", "managedFields").filter(isMap);
}

function isOurs(entry: ValueMap): boolean {
  return entry.manager === FIELD_MANAGER && entry.operation === "Apply" && !entry.subresource;
}

/** What other people and tools have written. The control plane only fills in what follows from that. */
export function othersEntries(object: ValueMap): ValueMap[] {
  return entriesOf(object).filter(
    (entry) => !isOurs(entry) && !entry.subresource && !CONTROL_PLANE.test(stringAt(entry, "manager") ?? ""),
  );
}

/** The set of fields that our applies hold; undefined if there has been none. */
export function ownFields(object: ValueMap | undefined): ValueMap | undefined {
  const entry = entriesOf(object).find(isOurs);
  return entry && mapAt(entry, "fieldsV1");
}

/** Without what moves by itself between two reads. A status counts only where an apply can write it. */
export function content(object: ValueMap): ValueMap {
  const metadata = Object.entries(mapAt(object, "metadata")).filter(([key]) => !BOOKKEEPING.includes(key));
  const rest = { ...object, metadata: Object.fromEntries(metadata) };
  return ownFields(object)?.["f:status"] ? rest : withField(rest, ["status"], undefined);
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
  return !ownFields(live) && conflicts.every(({ manager }) => PREDECESSOR.test(manager));
}

/**
 * Applying a value that is already there only shares the field, so that our next change to it would
 * conflict and our removing it would do nothing. This gives the managedFields in which kubectl and
 * Terraform have let go of our fields and their defaults, with the managers that did.
 */
export function handOver(applied: ValueMap): { readonly from: string[]; readonly managedFields: ValueMap[] } {
  const ours = ownFields(applied) ?? {};
  const from = new Set<string>();
  const managedFields = entriesOf(applied).flatMap((entry) => {
    const manager = stringAt(entry, "manager") ?? "";
    if (!PREDECESSOR.test(manager) || entry.subresource) return [entry];
    const held = mapAt(entry, "fieldsV1");
    const fieldsV1 = without(entry.operation === "Update" ? withoutDefaults(held, ours) : held, ours);
    if (!sameValue(fieldsV1, held)) from.add(manager);
    return Object.keys(fieldsV1).length > 0 ? [{ ...entry, fieldsV1 }] : [];
  });
  return { from: [...from], managedFields };
}

/**
 * An update is credited with the defaults that the server filled in, and those would keep a probe or a
 * volume source alive, half empty, once we removed it. So within our list items, the single fields
 * beside ours are left to nobody: they keep their values until what holds them goes.
 */
function withoutDefaults(theirs: ValueMap, ours: ValueMap, isInItem = false): ValueMap {
  const kept = Object.entries(theirs).flatMap(([key, node]) => {
    const [inner, taken] = [mapAt(node), childOf(ours, key)];
    const isSingle = Object.keys(inner).length === 0;
    if (isSingle && isInItem && !/^[kv]:/.test(key)) return [];
    if (isSingle || !isMap(taken)) return [[key, node] as const];
    const rest = withoutDefaults(inner, taken, isInItem || key.startsWith("k:"));
    return Object.keys(rest).length > 0 ? [[key, rest] as const] : [];
  });
  return Object.fromEntries(kept);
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
