import type { KubeClient } from "../../adapters/kube/client.ts";
import { ApiError, KubeError } from "../../adapters/kube/errors.ts";
import type { ObjectAddress } from "../../adapters/kube/paths.ts";
import { fieldChanges } from "../../core/field-diff.ts";
import { definedFields, mapAt, type ValueMap } from "../../core/value.ts";
import { LAST_APPLIED } from "../../core/well-known.ts";
import type { DryRun } from "../../compliance/configuration-policy/cluster.ts";

/** The object has changed since it was read. */
interface Stale {
  readonly status: "stale";
  readonly current: ValueMap;
}

/** A webhook with side effects refuses every dry run, whatever the object. */
const NO_DRY_RUNS = "does not support dry run";

/** Asks the server what an update would change. Undefined when it will not say. */
export async function tryUpdate(
  client: KubeClient,
  address: ObjectAddress,
  live: ValueMap,
  merged: ValueMap,
): Promise<DryRun | Stale | undefined> {
  try {
    const reply = await client.update(address, merged, { dryRun: true });
    const changes = fieldChanges({ object: comparable(live) }, { object: comparable(reply) });
    return { status: "accepted", changed: changes.map(({ path }) => path) };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    if (!(error instanceof ApiError) || error.message.includes(NO_DRY_RUNS)) return undefined;
    // The server's own words are left out: they may quote a secret.
    if (error.status === 422) return { status: "refused", reason: "Invalid" };
    if (error.status === 400) return { status: "refused", reason: "BadRequest" };
    // Any other refusal, as by RBAC or a proxy, may be meant for these credentials alone.
    const current = error.status === 409 ? await client.get(address).catch(() => undefined) : undefined;
    return current && { status: "stale", current };
  }
}

function comparable(object: ValueMap): ValueMap {
  const annotations = definedFields({
    ...mapAt(object, "metadata", "annotations"),
    [LAST_APPLIED]: undefined,
  });
  const bookkeeping = { managedFields: undefined, generation: undefined, resourceVersion: undefined };
  return {
    ...object,
    metadata: definedFields({ ...mapAt(object, "metadata"), ...bookkeeping, annotations }),
  };
}
