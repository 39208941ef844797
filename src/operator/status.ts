import type { KubeClient } from "../adapters/kube/client.ts";
import { hasStatus } from "../adapters/kube/errors.ts";
import { identityOf, qualifiedNameOf, uidOf } from "../core/identity.ts";
import { sameValue, type ValueMap } from "../core/value.ts";
import { statusWith } from "./conditions.ts";
import type { Status } from "./controller.ts";
import type { Informer } from "./informer.ts";

/** `object` is the version that was worked from: its generation is the one observed. */
export async function writeStatus(
  kube: KubeClient,
  informer: Informer,
  object: ValueMap,
  { conditions, fields, resourceVersion }: Status,
): Promise<void> {
  const uid = uidOf(object);
  // The same pass may have written a status already.
  const latest = informer.get(qualifiedNameOf(object));
  const current = (latest && uidOf(latest) === uid ? latest : object).status ?? null;
  const status = { ...fields, ...statusWith({ ...object, status: current }, conditions) };
  if (sameValue(status, current)) return;
  const { namespace, name } = identityOf(object);
  const address = { ...informer.collection, namespace, name };
  // An edit of the spec meanwhile is no conflict, but a new object of the same name must not get this status.
  const patch = [
    { op: "test", path: "/metadata/uid", value: uid ?? "" },
    { op: "add", path: "/status", value: status },
    ...(resourceVersion
      ? [{ op: "replace", path: "/metadata/resourceVersion", value: resourceVersion }]
      : []),
  ];
  try {
    const target = { ...address, subresource: "status" };
    informer.record(await kube.patch(target, patch, { type: "json", isRepeatable: true }));
  } catch (error) {
    if (!hasStatus(error, 404, 422)) throw error;
    if (uidOf(await kube.get(address)) !== uid) return;
    const message = `the installed CRD of ${address.plural} does not take this status; apply \`fleetward crds\``;
    throw new Error(`${message} (${(error as Error).message})`, { cause: error });
  }
}
