import { randomUUID } from "node:crypto";
import type { KubeClient } from "../../src/adapters/kube/client.ts";

/** A PassSecret and its Secret as version 0.1.0 left them. Spelt out, so that they do not change with the code. */
export function asReleased(object, values: Record<string, string>, commit: string, foreign = {}) {
  const uid = randomUUID();
  const { namespace, name } = object.spec.managedSecret.metadata;
  const condition = {
    status: "True",
    reason: "Synced",
    message: "the Secret matches the store",
    observedGeneration: 1,
    lastTransitionTime: "2026-01-05T09:00:00Z",
  };
  const metadata = {
    ...object.metadata,
    uid,
    annotations: { "fleetward.dev/finalizer-added": "true" },
    finalizers: ["secrets.premiscale.com/finalizer"],
  };
  const status = {
    commit,
    conditions: ["Ready", "Synced"].map((type) => ({ type, ...condition })),
    observedGeneration: 1,
    revision: "0123456789abcdef",
    secret: { namespace, name },
  };
  const fields = { version: 1, data: Object.keys(values).toSorted(), labels: [], annotations: [] };
  const annotations = {
    "fleetward.dev/managed-keys": JSON.stringify(fields),
    "fleetward.dev/owner-uid": uid,
    "fleetward.dev/pass-secret": `${metadata.namespace}/${metadata.name}`,
    "fleetward.dev/written-as": `${namespace}/${name}`,
    "secrets.premiscale.com/last-updated": "2026-01-05T09:00:00.000Z",
    "secrets.premiscale.com/managed": "true",
  };
  const labels = { "fleetward.dev/managed-by": "pass-secret" };
  return [
    { ...object, metadata, status },
    {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name, labels, annotations },
      stringData: { ...values, ...foreign },
    },
  ];
}

/** Creates objects in their order, with their status and managed fields, and each new uid where the old one stood. */
export async function restore(kube: KubeClient, objects) {
  const uids = new Map<string, string>();
  for (const saved of objects) {
    const text = JSON.stringify(saved).replace(/[\da-f-]{36}/g, (uid) => uids.get(uid) ?? uid);
    const {
      status,
      metadata: { uid, resourceVersion: _, managedFields, ...metadata },
      ...rest
    } = JSON.parse(text);
    const collection = {
      apiVersion: rest.apiVersion,
      plural: `${rest.kind.toLowerCase()}s`,
      namespace: metadata.namespace,
    };
    const address = { ...collection, name: metadata.name };
    uids.set(uid, (await kube.create(collection, { ...rest, metadata })).metadata.uid);
    if (status) await kube.patch({ ...address, subresource: "status" }, { status });
    if (managedFields) await kube.patch(address, { metadata: { managedFields } });
  }
}
