import { within, type Sourced } from "./origin.ts";
import { isList, isMap } from "./value.ts";

/** Replaces each `List`, as `kubectl get` prints one, by its items. */
export function unpackLists(sources: readonly Sourced[]): Sourced[] {
  return sources.flatMap((source) => {
    const { kind, items } = source.object;
    const isPack = typeof kind === "string" && kind.endsWith("List") && (items === null || isList(items));
    if (!isPack || (isList(items) && !items.every(isMap))) return [source];
    const parts = isList(items) ? items.filter(isMap) : [];
    return unpackLists(parts.map((object, i) => ({ object, origin: within(source.origin, "items", i) })));
  });
}
