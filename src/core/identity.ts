import { oncePer } from "./memo.ts";
import { listAt, stringAt, valueAt, type ValueMap } from "./value.ts";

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

export type NamespacedName = Pick<Identity, "namespace" | "name">;

/** Equal for one object, at whichever version. It is for maps: never show it or store it. */
export function identityKey({
  group,
  kind,
  namespace,
  name,
}: Omit<Identity, "apiVersion" | "version">): string {
  return [group, kind, namespace, name].join("\n");
}

/** The `identityKey` of an object, without a namespace that Kustomize sets and the server ignores. */
export const objectKey = oncePer((object: ValueMap): string => {
  const identity = identityOf(object);
  return identityKey(
    /^ClusterRole(Binding)?$/.test(identity.kind) ? { ...identity, namespace: "" } : identity,
  );
});

/** `NAMESPACE/NAME`, or the name alone. */
export function qualifiedName({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

export function qualifiedNameOf(object: ValueMap): string {
  return qualifiedName(identityOf(object));
}

/** `Role/web/reader` or `ClusterRole/view`, as waivers write it. Baselines store it. */
export function objectId({ kind, namespace, name }: Partial<Identity>): string {
  return [kind, namespace, name].filter(Boolean).join("/");
}

/** `Role team-a/reader`, for messages. */
export function describeIdentity(named: NamespacedName & { kind: string }): string {
  return `${named.kind} ${qualifiedName(named)}`;
}

export function describeObject(object: ValueMap): string {
  const { kind, namespace, name } = identityOf(object);
  return describeIdentity({ kind: kind || "object", namespace, name: name || "(unnamed)" });
}

/** Only an object that was read from a cluster has one. */
export function uidOf(object: ValueMap | undefined): string | undefined {
  return stringAt(object, "metadata", "uid");
}

/** Whether a live object has been deleted, and only waits for its finalizers. */
export function isDeleted(object: ValueMap | undefined): boolean {
  return Boolean(valueAt(object, "metadata", "deletionTimestamp"));
}

export function readyCondition(object: ValueMap): ValueMap | undefined {
  return listAt(object, "status", "conditions").find(
    (each): each is ValueMap => valueAt(each, "type") === "Ready",
  );
}
