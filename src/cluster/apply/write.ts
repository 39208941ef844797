import { KubeError } from "../../adapters/kube/errors.ts";
import { retryingOn } from "../../adapters/kube/retry.ts";
import { uidOf } from "../../core/identity.ts";
import { listAt, stringAt, type ValueMap } from "../../core/value.ts";
import { FIELD_MANAGER, type Step } from "./model.ts";
import { CRD, groupKindOf } from "./order.ts";
import { handOver } from "./ownership.ts";
import type { Session } from "./session.ts";

/** Creates, changes or replaces one object. `isRedefined` says that its CRD has just been written. */
export async function write(step: Step, session: Session, isRedefined: boolean): Promise<Step> {
  if (step.action === "replaced") await remove(step, session);
  // A server takes a moment to start using a new schema, and says nothing when it has.
  const { applied, notes } = await retryingOn(isRedefined ? [400, 404, 422, 500] : [], () =>
    session.send(step, false),
  );
  if (handOver(applied).from.length > 0) await retryingOn([409], () => takeOver(step, session));
  const earlier = step.notes.filter((note) => !note.startsWith("not tried"));
  return { ...step, notes: [...earlier, ...notes] };
}

async function remove({ address, live }: Step, session: Session): Promise<void> {
  const uid = uidOf(live);
  await session.client.delete(address, { uid });
  await session.until(
    "it was deleted to be replaced, but its finalizers did not let it go",
    async () => uidOf(await session.client.get(address)) !== uid,
  );
}

async function takeOver({ address }: Step, { client }: Session): Promise<void> {
  const live = (await client.get(address)) ?? {};
  const { from, managedFields } = handOver(live);
  if (from.length === 0) return;
  const metadata = { managedFields, resourceVersion: stringAt(live, "metadata", "resourceVersion") ?? "" };
  await client.patch(address, { metadata }, { fieldManager: FIELD_MANAGER, isRepeatable: true });
}

/** Waits until a CRD's objects can be written. A Namespace needs no wait: it is active once it is stored. */
export async function awaitServed({ object, address }: Step, session: Session): Promise<void> {
  if (groupKindOf(object) !== CRD) return;
  await session.until("it was not established", async () => isEstablished(await session.client.get(address)));
}

/** Throws for a CRD that never will be. */
export function isEstablished(crd: ValueMap | undefined): boolean {
  const condition = (type: string, field: string): string | undefined =>
    stringAt(
      listAt(crd, "status", "conditions").find((each) => stringAt(each, "type") === type),
      field,
    );
  if (condition("NamesAccepted", "status") === "False")
    throw new KubeError(`its names were not accepted: ${condition("NamesAccepted", "message")}`);
  return condition("Established", "status") === "True";
}
