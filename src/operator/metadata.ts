import type { KubeClient } from "../adapters/kube/client.ts";
import type { Collection } from "../adapters/kube/paths.ts";
import { identityOf } from "../core/identity.ts";
import { stringAt, type ValueMap } from "../core/value.ts";

/** Fails with a 409 if the object has changed, since a merge patch replaces the whole list of finalizers. */
export function patchMetadata(
  kube: KubeClient,
  collection: Collection,
  object: ValueMap,
  fields: ValueMap,
): Promise<ValueMap> {
  const { namespace, name } = identityOf(object);
  const metadata = { ...fields, resourceVersion: stringAt(object, "metadata", "resourceVersion") ?? "" };
  return kube.patch({ ...collection, namespace, name }, { metadata });
}
