// What a pass writes to its object.
import { ComputeError } from "../../../adapters/gcp/errors.ts";
import { definedFields, listAt, mapAt, type ValueMap } from "../../../core/value.ts";
import { DEFAULT_INTERVAL_MS, intervalMs } from "../../../apis/compute-firewall/manage/annotations.ts";
import type { Refusal } from "../../../apis/compute-firewall/manage/desired.ts";
import { annotationOf, PROJECT_ID } from "../../../apis/compute-firewall/names.ts";
import { patchMetadata } from "../../metadata.ts";
import type { Outcome } from "../../queue.ts";
import { FINALIZERS } from "./claims.ts";
import type { Scene } from "./scene.ts";

const PROGRESS = new Set(["UpToDate", "Updating", "Deleting", "Deleted", "Paused"]);

/** The status fields that say which rule is the object's. */
export function linkOf(object: ValueMap): ValueMap {
  const { selfLink, creationTimestamp, managedRule, lastSpec } = mapAt(object, "status");
  return definedFields({ selfLink, creationTimestamp, managedRule, lastSpec });
}

/** Sets the Ready condition, and records it as an Event. */
export async function report(
  scene: Scene,
  object: ValueMap,
  { reason, message }: Refusal,
  fields = linkOf(object),
): Promise<void> {
  const status = reason === "UpToDate" ? "True" : "False";
  await scene.context.writeStatus(scene.firewalls, object, {
    conditions: [{ type: "Ready", status, reason, message }],
    fields,
  });
  scene.context.event(object, { type: PROGRESS.has(reason) ? "Normal" : "Warning", reason, message });
}

/** When to look again at something that only a change in the cloud, or of the object, can put right. */
export function later(object: ValueMap): Outcome {
  return { result: "stalled", afterMs: intervalMs(object) || DEFAULT_INTERVAL_MS };
}

/** Reports a failure of the Compute API. Any other error is thrown on. */
export async function reportFailure(
  scene: Scene,
  object: ValueMap,
  reason: string,
  error: unknown,
): Promise<Outcome> {
  if (!(error instanceof ComputeError)) throw error;
  await report(scene, object, { reason, message: error.message });
  return error.failure === "invalid" || error.failure === "quota" ? later(object) : { result: "retry" };
}

/** Adds the finalizers, and pins the project so that an edit of the Namespace cannot move the rule. False if it has both. */
export async function enlist(scene: Scene, object: ValueMap, project: string): Promise<boolean> {
  const own = listAt(object, "metadata", "finalizers");
  const missing = FINALIZERS.filter((name): name is string => !own.includes(name as string));
  if (missing.length === 0 && annotationOf(object, PROJECT_ID)) return false;
  const metadata = { finalizers: [...own, ...missing], annotations: { [PROJECT_ID]: project } };
  scene.firewalls.record(
    await patchMetadata(scene.context.kube, scene.firewalls.collection, object, metadata),
  );
  return true;
}

export async function release(scene: Scene, object: ValueMap): Promise<void> {
  const finalizers = listAt(object, "metadata", "finalizers").filter((name) => !FINALIZERS.includes(name));
  await patchMetadata(scene.context.kube, scene.firewalls.collection, object, { finalizers });
}
