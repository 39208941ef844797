import { KubeError } from "../../adapters/kube/errors.ts";
import { retryingOn } from "../../adapters/kube/retry.ts";
import { uidOf } from "../../core/identity.ts";
import { listAt, stringAt, withField, type ValueMap } from "../../core/value.ts";
import { ignoring } from "./ignored.ts";
import { PART_OF } from "./inventory.ts";
import { CREATED, isOurCreation, marked } from "./marks.ts";
import { FIELD_MANAGER, type Step } from "./model.ts";
import { CRD_KIND, groupKindOf } from "./order.ts";
import { handOver, othersEntries } from "./ownership.ts";
import { whyNotReplaced } from "./replace.ts";
import type { ApplySession } from "./session.ts";

/** A step with the object that is sent for it, given the live one and the id of its inventory. */
export function shaped(step: Step, id: string | undefined): Step {
  const object = ignoring(step.source?.life.ignored ?? [], step.fresh ?? step.object, step.live);
  return { ...step, object: marked(object, step, id) };
}

/** Creates, changes or replaces one object. `isRedefined` says that its CRD has just been written. */
export async function write(planned: Step, session: ApplySession, isRedefined: boolean): Promise<Step> {
  if (planned.action === "replaced") await remove(planned, session);
  const step = await withCurrentValues(planned, session);
  // A server takes a moment to start using a new schema, and says nothing when it has.
  const { applied, notes } = await retryingOn(isRedefined ? [400, 404, 422, 500] : [], () =>
    session.send(step, false),
  );
  // Someone else has created it since the preview.
  if (!step.live && isOurCreation(applied) && othersEntries(applied).length > 0)
    await session.send(
      { ...step, object: withField(step.object, ["metadata", "annotations", CREATED], undefined) },
      false,
    );
  if (handOver(applied).from.length > 0) await retryingOn([409], () => takeOver(step, session));
  const earlier = step.notes.filter((note) => !note.startsWith("not tried"));
  return { ...step, notes: [...earlier, ...notes] };
}

/** Fields that are left to the cluster may have changed while the preview was being read. */
async function withCurrentValues(step: Step, { client }: ApplySession): Promise<Step> {
  if (step.action !== "changed" || !step.source?.life.ignored?.length) return step;
  const live = await client.get(step.address);
  return shaped({ ...step, live }, stringAt(step.object, "metadata", "labels", PART_OF));
}

async function remove(step: Step, session: ApplySession): Promise<void> {
  const { address } = step;
  const uid = uidOf(step.live);
  const refusal = whyNotReplaced({ ...step, live: await session.client.get(address) });
  if (refusal !== undefined) throw new KubeError(`it has changed since the preview: ${refusal}`);
  await session.confirmLock();
  await session.client.delete(address, { uid });
  await session.until(
    "it was deleted to be replaced, but its finalizers did not let it go",
    async () => uidOf(await session.client.get(address)) !== uid,
  );
}

async function takeOver({ address }: Step, { client }: ApplySession): Promise<void> {
  const live = (await client.get(address)) ?? {};
  const { from, managedFields } = handOver(live);
  if (from.length === 0) return;
  const metadata = { managedFields, resourceVersion: stringAt(live, "metadata", "resourceVersion") ?? "" };
  await client.patch(address, { metadata }, { fieldManager: FIELD_MANAGER, isRepeatable: true });
}

/** Waits until a CRD's objects can be written. A Namespace needs no wait: it is active once it is stored. */
export async function awaitServed({ object, address }: Step, session: ApplySession): Promise<void> {
  if (groupKindOf(object) !== CRD_KIND) return;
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
