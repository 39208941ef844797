// An ApplySet: a ConfigMap that records where members may be, and a label on each member.
import { createHash } from "node:crypto";
import type { KubeClient } from "../../adapters/kube/client.ts";
import { hasStatus, KubeError } from "../../adapters/kube/errors.ts";
import type { ObjectAddress } from "../../adapters/kube/paths.ts";
import { sameValue, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { VERSION } from "../../core/version.ts";
import { FIELD_MANAGER, type InventoryName, type Step } from "./model.ts";
import { groupKindOf } from "./order.ts";
import { ownFields } from "./ownership.ts";

export const PART_OF = "applyset.kubernetes.io/part-of";
const ID = "applyset.kubernetes.io/id";
const TOOLING = "applyset.kubernetes.io/tooling";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";

/** Where members may be. The inventory's own namespace is always among them, and is not listed. */
type Scope = { readonly kinds: readonly string[]; readonly namespaces: readonly string[] };

export interface Inventory extends InventoryName {
  readonly id: string;
  readonly scope: Scope;
  /** Undefined until it exists. */
  readonly resourceVersion: string | undefined;
}

function addressOf({ namespace, name }: InventoryName): ObjectAddress {
  return { apiVersion: "v1", plural: "configmaps", namespace, name };
}

export async function readInventory(
  client: KubeClient,
  { namespace, name }: InventoryName,
): Promise<Inventory> {
  const id = `applyset-${createHash("sha256").update(`${name}.${namespace}.ConfigMap.`).digest("base64url")}-v1`;
  const parent = await client.get(addressOf({ namespace, name }));
  const annotation = (key: string): string => stringAt(parent, "metadata", "annotations", key) ?? "";
  const isOurs =
    annotation(TOOLING).startsWith("fleetward/") && stringAt(parent, "metadata", "labels", ID) === id;
  if (parent && !isOurs)
    throw new KubeError(
      `ConfigMap ${namespace}/${name} is not an inventory of fleetward's; give --inventory another name`,
    );
  const listed = (key: string): string[] => annotation(key).split(",").filter(Boolean);
  const scope = { kinds: listed(KINDS), namespaces: listed(NAMESPACES) };
  return { namespace, name, id, scope, resourceVersion: stringAt(parent, "metadata", "resourceVersion") };
}

/** The scope that covers these objects, and all of `base`. */
export function scopeOf(inventory: Inventory, steps: readonly Step[], base?: Scope): Scope {
  const sorted = (names: readonly string[]): string[] => [...new Set(names)].toSorted();
  const namespaces = [
    ...(base?.namespaces ?? []),
    ...steps.flatMap(({ address }) => address.namespace ?? []),
  ];
  return {
    kinds: sorted([...(base?.kinds ?? []), ...steps.map(({ object }) => groupKindOf(object))]),
    namespaces: sorted(namespaces.filter((namespace) => namespace !== inventory.namespace)),
  };
}

/** Records a scope, unless it is there already. It fails if another run has recorded a different one meanwhile. */
export async function recordScope(
  client: KubeClient,
  inventory: Inventory,
  scope: Scope,
  dryRun = false,
): Promise<Inventory> {
  const { namespace, name, id, resourceVersion } = inventory;
  if (sameValue(scope, inventory.scope)) return inventory;
  const annotations = {
    [TOOLING]: `fleetward/v${VERSION}`,
    [KINDS]: scope.kinds.join(),
    [NAMESPACES]: scope.namespaces.join(),
  };
  const metadata = { name, namespace, labels: { [ID]: id }, annotations };
  const options = { fieldManager: FIELD_MANAGER, isRepeatable: true, dryRun };
  const collection = { apiVersion: "v1", plural: "configmaps", namespace };
  try {
    const stored = await (resourceVersion === undefined
      ? client.create(collection, { apiVersion: "v1", kind: "ConfigMap", metadata }, options)
      : client.patch(addressOf(inventory), { metadata: { ...metadata, resourceVersion } }, options));
    return { ...inventory, scope, resourceVersion: stringAt(stored, "metadata", "resourceVersion") };
  } catch (error) {
    if (!hasStatus(error, 409)) throw error;
    // The other writer may be this very request, sent again after its answer was lost.
    const current = await readInventory(client, inventory);
    if (sameValue(current.scope, scope)) return current;
    throw new KubeError(`another run changed the inventory ${namespace}/${name}; run again`);
  }
}

/** The inventory that we put an object in. The label alone proves nothing: controllers copy labels. */
export function membershipOf(object: ValueMap | undefined): string | undefined {
  const isOurLabel = valueAt(ownFields(object), "f:metadata", "f:labels", `f:${PART_OF}`) !== undefined;
  return isOurLabel ? stringAt(object, "metadata", "labels", PART_OF) : undefined;
}
