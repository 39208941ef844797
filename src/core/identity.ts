import { stringAt, valueAt, type ValueMap } from "./value.ts";

/** What names an object. A part that is absent, or not a string, is empty. */
export interface Identity {
  readonly apiVersion: string;
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export function identityOf(object: ValueMap): Identity {
  const apiVersion = stringAt(object, "apiVersion") ?? "";
  const slash = apiVersion.indexOf("/");
  return {
    apiVersion,
    group: slash < 0 ? "" : apiVersion.slice(0, slash),
    version: apiVersion.slice(slash + 1),
    kind: stringAt(object, "kind") ?? "",
    namespace: stringAt(object, "metadata", "namespace") ?? "",
    name: stringAt(object, "metadata", "name") ?? "",
  };
}

/** `Role team-a/reader`, for messages. */
export function describeObject(object: ValueMap): string {
  const { kind, namespace, name } = identityOf(object);
  return `${kind || "object"} ${namespace ? `${namespace}/` : ""}${name || "(unnamed)"}`;
}

/** Only an object that was read from a cluster has one. */
export function uidOf(object: ValueMap | undefined): string | undefined {
  return stringAt(object, "metadata", "uid");
}

/** Whether a live object has been deleted, and only waits for its finalizers. */
export function isDeleted(object: ValueMap | undefined): boolean {
  return Boolean(valueAt(object, "metadata", "deletionTimestamp"));
}
