import { within, type Sourced } from "./origin.ts";
import { isList, isMap, type Value, type ValueMap } from "./value.ts";

/**
 * Replaces each `List`, as `kubectl get` prints one, by its items. kubectl goes by `items` and not by the
 * kind, so an object of any kind that has some is only their wrapper.
 */
export function unpackLists(sources: readonly Sourced[]): Sourced[] {
  return sources.flatMap((source) => {
    const { kind, items } = source.object;
    if (typeof kind !== "string" || !(items === null || isList(items))) return [source];
    if (!kind.endsWith("List") && !items?.some(isMap)) return [source];
    const parts = (items ?? []).map((item, i) => ({
      object: typedItem(item, source.object.apiVersion, kind.replace(/List$/, "")),
      origin: within(source.origin, "items", i),
    }));
    return unpackLists(parts);
  });
}

/** The API server's own lists, such as a RoleList, state the type once for all their items. */
function typedItem(item: Value, apiVersion: Value | undefined, kind: string): ValueMap {
  if (!isMap(item)) return {};
  return item.kind || item.apiVersion || !apiVersion || !kind ? item : { ...item, apiVersion, kind };
}
