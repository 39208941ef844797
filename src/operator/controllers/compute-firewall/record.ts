// What a pass writes to its object.
import { ComputeError } from "../../../adapters/gcp/errors.ts";
import { DEFAULT_INTERVAL_MS, intervalMs } from "../../../apis/compute-firewall/manage/annotations.ts";
import type { Refusal } from "../../../apis/compute-firewall/manage/desired.ts";
import { annotationOf, PROJECT_ID } from "../../../apis/compute-firewall/names.ts";
import { definedFields, listAt, mapAt, type ValueMap } from "../../../core/value.ts";
import { patchMetadata } from "../../metadata.ts";
import type { PassOutcome } from "../../queue.ts";
import { FINALIZERS } from "./claims.ts";
import type { FirewallServices } from "./services.ts";

const PROGRESS = new Set(["UpToDate", "Updating", "Deleting", "Deleted", "Paused"]);

/** The status fields that say which rule is the object's. */
export function linkOf(object: ValueMap): ValueMap {
  const { selfLink, creationTimestamp, managedRule, lastSpec } = mapAt(object, "status");
  return definedFields({ selfLink, creationTimestamp, managedRule, lastSpec });
}

/** Sets the Ready condition, and records it as an Event. */
export async function setReady(
  services: FirewallServices,
  object: ValueMap,
  { reason, message }: Refusal,
  fields = linkOf(object),
): Promise<void> {
  const status = reason === "UpToDate" ? "True" : "False";
  await services.context.writeStatus(services.firewalls, object, {
    conditions: [{ type: "Ready", status, reason, message }],
    fields,
  });
  services.context.event(object, { type: PROGRESS.has(reason) ? "Normal" : "Warning", reason, message });
}

/** When to look again at something that only a change in the cloud, or of the object, can put right. */
export function later(object: ValueMap): PassOutcome {
  return { result: "stalled", afterMs: intervalMs(object) || DEFAULT_INTERVAL_MS };
}

/** Reports a failure of the Compute API. Any other error is thrown on. */
export async function reportFailure(
  services: FirewallServices,
  object: ValueMap,
  reason: string,
  error: unknown,
): Promise<PassOutcome> {
  if (!(error instanceof ComputeError)) throw error;
  await setReady(services, object, { reason, message: error.message });
  return error.failure === "invalid" || error.failure === "quota" ? later(object) : { result: "retry" };
}

/** Adds the finalizers, and pins the project so that an edit of the Namespace cannot move the rule. False if it has both. */
export async function enlist(
  services: FirewallServices,
  object: ValueMap,
  project: string,
): Promise<boolean> {
  const own = listAt(object, "metadata", "finalizers");
  const missing = FINALIZERS.filter((name): name is string => !own.includes(name as string));
  if (missing.length === 0 && annotationOf(object, PROJECT_ID)) return false;
  const metadata = { finalizers: [...own, ...missing], annotations: { [PROJECT_ID]: project } };
  services.firewalls.record(
    await patchMetadata(services.context.kube, services.firewalls.collection, object, metadata),
  );
  return true;
}

export async function release(services: FirewallServices, object: ValueMap): Promise<void> {
  const finalizers = listAt(object, "metadata", "finalizers").filter((name) => !FINALIZERS.includes(name));
  await patchMetadata(services.context.kube, services.firewalls.collection, object, { finalizers });
}
