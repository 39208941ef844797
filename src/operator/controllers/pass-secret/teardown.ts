// Kubernetes deletes PassSecrets that nobody named: all of them with their CRD, and the operator's own
// with its namespace. Either is a way to uninstall, and no request to delete Secrets all over the cluster.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { identityOf, isDeleted } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import { mayGoWithCrd } from "../../crd-deletion.ts";
import { PASS_SECRET_CRD } from "./resources.ts";

/** What a deleted PassSecret is going with, if anything. Read afresh: a watch may bring that news second. */
export async function teardownOf(
  object: ValueMap,
  kube: KubeClient,
  home: string,
): Promise<string | undefined> {
  if (mayGoWithCrd(object, await kube.get(PASS_SECRET_CRD))) return "its CRD";
  if (identityOf(object).namespace !== home) return undefined;
  const namespace = await kube.get({ apiVersion: "v1", plural: "namespaces", name: home });
  return !namespace || isDeleted(namespace) ? "the operator's namespace" : undefined;
}
