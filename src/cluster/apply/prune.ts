// Deleting one leftover, or withdrawing from it, on what the cluster says at that moment.
import type { KubeClient } from "../../adapters/kube/client.ts";
import { discoverApis } from "../../adapters/kube/discovery.ts";
import { ApiError, hasStatus, KubeError } from "../../adapters/kube/errors.ts";
import type { ObjectAddress } from "../../adapters/kube/paths.ts";
import { retryingOn } from "../../adapters/kube/retry.ts";
import { identityOf, isDeleted, uidOf } from "../../core/identity.ts";
import { listAt, stringAt, type ValueMap } from "../../core/value.ts";
import { membershipOf } from "./inventory.ts";
import { whyKept } from "./leftovers.ts";
import { spared, type Step } from "./model.ts";
import { groupKind, groupKindOf } from "./order.ts";
import type { ApplySession } from "./session.ts";
import { contentHolders, withdraw } from "./sharing.ts";

const CRDS = { apiVersion: "apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };

/** The write holds only if the object is still as it was read, so a mark set meanwhile is not missed. */
export function prune(step: Step, session: ApplySession): Promise<Step> {
  return retryingOn([404, 409], async () => {
    const found = await find(step, session.client);
    return found ? pruneFound({ ...step, address: found.address }, found.live, session) : step;
  }).catch((error: unknown) => {
    if (!hasStatus(error, 404)) throw error;
    throw new KubeError("its kind is served at no version, so it cannot be deleted; serve one in its CRD");
  });
}

async function pruneFound(step: Step, live: ValueMap, session: ApplySession): Promise<Step> {
  const { client } = session;
  const [uid, resourceVersion] = [uidOf(step.object), stringAt(live, "metadata", "resourceVersion")];
  const isWithdrawal = step.action === "changed";
  if (isDeleted(live) || (isWithdrawal && membershipOf(live) === undefined)) return step;
  const why = await whyNoLonger(step, live, client);
  if (why !== undefined) return spared(step, why);
  await session.confirmLock();
  if (isWithdrawal) {
    await withdraw(client, step, live).catch(unquoted);
    return step;
  }
  const answer = await client.delete(step.address, { uid, resourceVersion });
  if (!answer) await checkServed(step.address, client);
  const waits = isDeleted(answer) && listAt(answer, "metadata", "finalizers").length > 0;
  return waits ? { ...step, notes: [...step.notes, "it goes when its finalizers let it"] } : step;
}

async function whyNoLonger(step: Step, live: ValueMap, client: KubeClient): Promise<string | undefined> {
  if (uidOf(live) !== uidOf(step.object) || membershipOf(live) !== membershipOf(step.object))
    return "it has changed hands since the preview";
  const isShared = step.action === "pruned" && (await contentHolders(client, step, live)).length > 0;
  return whyKept(live) ?? (isShared ? "others have written to it since the preview" : undefined);
}

/** Undefined when it is gone. The run itself may have withdrawn the version at which it was listed. */
async function find(
  { address, object }: Step,
  client: KubeClient,
): Promise<{ address: ObjectAddress; live: ValueMap } | undefined> {
  const read = async (apiVersion: string): ReturnType<typeof find> => {
    const at = { ...address, apiVersion };
    const live = await client.get(at);
    if (!live) await checkServed(at, client);
    return live && { address: at, live };
  };
  try {
    return await read(address.apiVersion);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    const { resources } = await discoverApis(client);
    const served = resources.find((each) => groupKind(each) === groupKindOf(object));
    if (served) return read(served.apiVersion);
    const isDefined = await client.get({ ...CRDS, name: `${address.plural}.${identityOf(object).group}` });
    if (isDefined) throw error;
    return undefined;
  }
}

/** A missing object and a version that is not served both give a 404. Only the second does so for a list. */
async function checkServed(
  { apiVersion, plural, namespace }: ObjectAddress,
  client: KubeClient,
): Promise<void> {
  await client.pages({ apiVersion, plural, namespace }, { pageSize: 1, metadataOnly: true }).next();
}

/** The server may quote the object, and there is no source to say which of its values are secret. */
function unquoted(error: unknown): never {
  if (!(error instanceof ApiError) || !hasStatus(error, 400, 403, 422, 500)) throw error;
  throw new KubeError(`the server refused to remove fleetward's fields, with HTTP status ${error.status}`);
}
