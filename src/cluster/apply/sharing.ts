// Leftovers that were there before us, and that others still use. Only our own fields are taken from them.
import type { KubeClient } from "../../adapters/kube/client.ts";
import { ApiError, hasStatus } from "../../adapters/kube/errors.ts";
import { fieldChanges } from "../../core/field-diff.ts";
import { definedFields, mapAt, sameValue, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { someOf } from "../../core/words.ts";
import { withoutHeld } from "./field-sets.ts";
import { isOurCreation } from "./marks.ts";
import { FIELD_MANAGER, spared, type Step } from "./model.ts";
import { groupKindOf } from "./order.ts";
import { content, othersEntries, ownFields } from "./ownership.ts";

const NO_CONTENT = ["apiVersion", "kind", "metadata", "status"];

/** Tells from its metadata alone that an object need not be looked into. */
export function mayBeShared(object: ValueMap): boolean {
  const holdsContent = (entry: ValueMap): boolean =>
    Object.keys(mapAt(entry, "fieldsV1")).some((key) => !NO_CONTENT.includes(key.slice(2)));
  return !isOurCreation(object) && othersEntries(object).some(holdsContent);
}

/**
 * The other managers of an object's content. Whoever creates an object is credited with its defaults too,
 * so the server is asked: those are the fields that it would put back if they were removed.
 */
export async function contentHolders(
  client: KubeClient,
  { address }: Step,
  live: ValueMap,
): Promise<string[]> {
  if (!mayBeShared(live)) return [];
  const held = bodyOf(live);
  const holders = new Set<string>();
  for (const entry of othersEntries(live)) {
    const rest = mapAt(withoutHeld(held, mapAt(entry, "fieldsV1"), ownFields(live) ?? {}));
    const patch = Object.keys(held)
      .filter((key) => !sameValue(held[key], rest[key]))
      .map((key) =>
        definedFields({ op: key in rest ? "replace" : "remove", path: `/${key}`, value: rest[key] }),
      );
    if (patch.length === 0) continue;
    const tried = await client.patch(address, patch, { type: "json", dryRun: true }).catch(unlessRefused);
    if (!tried || !sameValue(bodyOf(tried), held)) holders.add(stringAt(entry, "manager") ?? "");
  }
  return [...holders];
}

/** Turns the deletion of a shared leftover into the withdrawal of our fields, or spares it. */
export async function unlessShared(client: KubeClient, step: Step, live: ValueMap): Promise<Step> {
  const holders = await contentHolders(client, step, live);
  if (holders.length === 0) return step;
  const why = `fleetward did not create it, and ${someOf(holders.map((name) => `"${name}"`))} set some of it`;
  const rest = await withdraw(client, step, live, true).catch(unlessRefused);
  if (!rest) return spared(step, `${why}, which cannot stand without fleetward's fields`);
  const selector = (object: ValueMap): ValueMap => mapAt(object, "spec", "podSelector");
  if (groupKindOf(live) === "NetworkPolicy.networking.k8s.io" && !sameValue(selector(live), selector(rest)))
    return spared(step, `${why}, which would hold for other pods without fleetward's fields`);
  // With its source gone, nothing says which of its values were sensitive.
  const hidden = (object: ValueMap): Parameters<typeof fieldChanges>[0] => ({
    object: content(object),
    isHidden: () => true,
  });
  const notes = [`it has left the sources, but ${why}: only fleetward's fields are removed`];
  return { ...step, action: "changed", notes, changes: fieldChanges(hidden(live), hidden(rest)) };
}

/** An apply of nothing gives up every field that we hold, the inventory's label among them. */
export function withdraw(
  client: KubeClient,
  { address }: Step,
  live: ValueMap,
  dryRun = false,
): Promise<ValueMap> {
  const preconditions = dryRun ? ["uid"] : ["uid", "resourceVersion"];
  const fields = ["name", "namespace", ...preconditions].map((key) => [key, valueAt(live, "metadata", key)]);
  const metadata = definedFields(Object.fromEntries(fields));
  const object = definedFields({ apiVersion: address.apiVersion, kind: live.kind, metadata });
  return client.apply(address, object, { fieldManager: FIELD_MANAGER, dryRun });
}

function bodyOf(object: ValueMap): ValueMap {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !NO_CONTENT.includes(key)));
}

/** The server's words are dropped: they may quote values, and there is no source to say which are secret. */
function unlessRefused(error: unknown): undefined {
  if (error instanceof ApiError && !hasStatus(error, 401, 429, 502, 503, 504)) return undefined;
  throw error;
}
