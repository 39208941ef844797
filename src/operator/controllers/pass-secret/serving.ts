// Which release serves a PassSecret. Every release sees every object, and all must come to the same answer.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import type { PassStore } from "../../../adapters/pass-store/store.ts";
import { grantLevelOf, type Tenancy } from "../../../apis/pass-secret/grants.ts";
import { readPassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import { recordedRelease } from "../../../apis/pass-secret/releases.ts";
import { identityOf, isDeleted } from "../../../core/identity.ts";
import { stringAt, type ValueMap } from "../../../core/value.ts";
import { LEASES, leaseNameOf } from "../../leases.ts";

// A release shows itself by its Lease, which stays while it is stopped.
const LEASE_NAME = leaseNameOf("pass-secret");

interface View {
  readonly kube: KubeClient;
  readonly tenancy: Tenancy;
  readonly store: Pick<PassStore, "has">;
}

/** The namespace of the release to which this one must leave a PassSecret, if there is one. */
export async function otherReleaseFor(object: ValueMap, view: View): Promise<string | undefined> {
  const { kube, tenancy } = view;
  const [{ namespace }, recorded] = [identityOf(object), recordedRelease(object)];
  if (recorded !== undefined) return recorded === tenancy.home ? undefined : recorded;
  if (namespace === tenancy.home) return undefined;
  for (const release of [namespace, ...betterGranted(object, tenancy)]) {
    if (await kube.get({ ...LEASES, namespace: release, name: LEASE_NAME })) return release;
  }
  return isDeleted(object) ? undefined : earlierWriter(object, view);
}

/** When each release first ran, by its namespace. */
export async function releasesIn(kube: KubeClient): Promise<Map<string, string>> {
  const { items } = await kube.list(LEASES, { fieldSelector: `metadata.name=${LEASE_NAME}` });
  return new Map(
    items.map((lease) => [
      identityOf(lease).namespace,
      stringAt(lease, "metadata", "creationTimestamp") ?? "",
    ]),
  );
}

function betterGranted(object: ValueMap, tenancy: Tenancy): string[] {
  const passSecret = readPassSecret(object);
  const ours = grantLevelOf(passSecret, tenancy);
  const releases = new Set(tenancy.grants.flatMap(({ release }) => release ?? []));
  return [...releases].filter((home) => grantLevelOf(passSecret, { ...tenancy, home }) > ours);
}

/** A Secret with no release on record, filled from another store, is an older release's. Version 0.1.0 left such. */
async function earlierWriter(object: ValueMap, { kube, tenancy, store }: View): Promise<string | undefined> {
  const commit = stringAt(object, "status", "commit");
  if (commit === undefined) return undefined;
  const releases = await releasesIn(kube);
  const ours = releases.get(tenancy.home);
  const [older] = [...releases].find(([, since]) => ours === undefined || since < ours) ?? [];
  return older !== undefined && !(await store.has(commit)) ? older : undefined;
}
