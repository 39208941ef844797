// An ApplySet: a ConfigMap that records where members may be, and a label on each member.
import { createHash } from "node:crypto";
import type { KubeClient } from "../../adapters/kube/client.ts";
import { KubeError } from "../../adapters/kube/errors.ts";
import type { ObjectAddress } from "../../adapters/kube/paths.ts";
import { parseProvenance, type Provenance } from "../../core/provenance.ts";
import { stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { newerFormat, VERSION } from "../../core/version.ts";
import type { InventoryName, Step } from "./model.ts";
import { groupKindOf } from "./order.ts";
import { ownFields } from "./ownership.ts";

export const PART_OF = "applyset.kubernetes.io/part-of";
export const ID = "applyset.kubernetes.io/id";
export const LOCK = "fleetward.dev/lock";
const TOOLING = "applyset.kubernetes.io/tooling";
const KINDS = "applyset.kubernetes.io/contains-group-kinds";
const NAMESPACES = "applyset.kubernetes.io/additional-namespaces";
const FORMAT = "fleetward.dev/format-version";
const PROVENANCE = "fleetward.dev/applied-from";
const FORGOTTEN = "fleetward.dev/forgotten";

/** Format 1 has the ApplySet's own annotations and no others, not even its number. */
const FORMAT_VERSION = 2;

/** What an inventory records. */
export interface Ledger {
  /** Where members may be. The inventory's own namespace is always among them, and is not listed. */
  readonly kinds: readonly string[];
  readonly namespaces: readonly string[];
  /** Undefined until a run records it. */
  readonly provenance: Provenance | undefined;
  /** The uids of the members that a source has let go for good. */
  readonly forgotten: readonly string[];
}

export interface Inventory extends InventoryName {
  readonly id: string;
  readonly ledger: Ledger;
  /** Both are undefined until it exists. */
  readonly uid: string | undefined;
  readonly resourceVersion: string | undefined;
  /** Empty while no run holds it. */
  readonly lock: string;
}

export function inventoryAddress({ namespace, name }: InventoryName): ObjectAddress {
  return { apiVersion: "v1", plural: "configmaps", namespace, name };
}

export async function readInventory(client: KubeClient, name: InventoryName): Promise<Inventory> {
  return inventoryFrom(name, await client.get(inventoryAddress(name)));
}

function inventoryFrom({ namespace, name }: InventoryName, parent: ValueMap | undefined): Inventory {
  const id = `applyset-${createHash("sha256").update(`${name}.${namespace}.ConfigMap.`).digest("base64url")}-v1`;
  const annotation = (key: string): string => stringAt(parent, "metadata", "annotations", key) ?? "";
  const isOurs =
    annotation(TOOLING).startsWith("fleetward/") && stringAt(parent, "metadata", "labels", ID) === id;
  if (parent && !isOurs)
    throw new KubeError(
      `ConfigMap ${namespace}/${name} is not an inventory of fleetward's; give --inventory another name`,
    );
  const shown = `the inventory ${namespace}/${name}`;
  checkVersions(shown, annotation(FORMAT) || "1", annotation(TOOLING));
  const provenance = parseProvenance(annotation(PROVENANCE));
  if (annotation(PROVENANCE) && !provenance) throw damaged(shown, PROVENANCE);
  const listed = (key: string): string[] => annotation(key).split(",").filter(Boolean);
  return {
    namespace,
    name,
    id,
    ledger: {
      kinds: listed(KINDS),
      namespaces: listed(NAMESPACES),
      provenance,
      forgotten: listed(FORGOTTEN),
    },
    uid: stringAt(parent, "metadata", "uid"),
    resourceVersion: stringAt(parent, "metadata", "resourceVersion"),
    lock: annotation(LOCK),
  };
}

/** A later release may record reasons to spare an object that this one would not see. */
function checkVersions(shown: string, format: string, tooling: string): void {
  if (!/^\d+$/.test(format)) throw damaged(shown, FORMAT);
  const refusal = newerFormat(shown, Number(format), FORMAT_VERSION);
  if (refusal) throw new KubeError(refusal);
  if (Number(/^fleetward\/v?(\d+)/.exec(tooling)?.[1]) > Number.parseInt(VERSION))
    throw new KubeError(`${shown} was written by ${tooling}, and this is v${VERSION}; upgrade fleetward`);
}

function damaged(shown: string, key: string): KubeError {
  return new KubeError(`the annotation ${key} of ${shown} is damaged; restore or remove it`);
}

/** Whether its members were applied by a release that left no marks on them. */
export function isFirstFormat({ ledger }: Inventory): boolean {
  return ledger.provenance === undefined && ledger.kinds.length > 0;
}

/** The ledger whose kinds and namespaces cover these objects too. */
export function widened(inventory: InventoryName, ledger: Ledger, steps: readonly Step[]): Ledger {
  const sorted = (names: readonly string[]): string[] => [...new Set(names)].toSorted();
  const namespaces = [...ledger.namespaces, ...steps.flatMap(({ address }) => address.namespace ?? [])];
  return {
    ...ledger,
    kinds: sorted([...ledger.kinds, ...steps.map(({ object }) => groupKindOf(object))]),
    namespaces: sorted(namespaces.filter((namespace) => namespace !== inventory.namespace)),
  };
}

/** As a merge patch spells them: null removes one. */
export function annotationsOf({ kinds, namespaces, provenance, forgotten }: Ledger): ValueMap {
  return {
    [TOOLING]: `fleetward/v${VERSION}`,
    [FORMAT]: String(FORMAT_VERSION),
    [KINDS]: kinds.join(),
    [NAMESPACES]: namespaces.join(),
    [PROVENANCE]: provenance ? JSON.stringify(provenance) : null,
    [FORGOTTEN]: forgotten.join() || null,
  };
}

/** Sets annotations, creating the inventory if need be. Any write since it was read gives a 409. */
export async function annotate(
  client: KubeClient,
  inventory: Inventory,
  annotations: ValueMap,
  dryRun = false,
): Promise<Inventory> {
  const { namespace, name, id, resourceVersion } = inventory;
  const options = { isRepeatable: true, dryRun };
  if (resourceVersion !== undefined) {
    const metadata = { resourceVersion, annotations };
    return inventoryFrom(inventory, await client.patch(inventoryAddress(inventory), { metadata }, options));
  }
  const all = Object.entries({ ...annotationsOf(inventory.ledger), ...annotations });
  const set = Object.fromEntries(all.filter(([, value]) => value !== null));
  const metadata = { name, namespace, labels: { [ID]: id }, annotations: set };
  const collection = { apiVersion: "v1", plural: "configmaps", namespace };
  return inventoryFrom(
    inventory,
    await client.create(collection, { apiVersion: "v1", kind: "ConfigMap", metadata }, options),
  );
}

export function cannotWriteInventory(error: unknown): never {
  if (!(error instanceof KubeError)) throw error;
  throw new KubeError(`the inventory cannot be written: ${error.message}`, { cause: error });
}

/** The inventory that we put an object in. The label alone proves nothing: controllers copy labels. */
export function membershipOf(object: ValueMap | undefined): string | undefined {
  const isOurLabel = valueAt(ownFields(object), "f:metadata", "f:labels", `f:${PART_OF}`) !== undefined;
  return isOurLabel ? stringAt(object, "metadata", "labels", PART_OF) : undefined;
}
