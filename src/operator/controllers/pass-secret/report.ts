import { recordedRelease } from "../../../apis/pass-secret/releases.ts";
import type { Obstacle } from "../../../apis/pass-secret/values.ts";
import { qualifiedNameOf, readyCondition } from "../../../core/identity.ts";
import { mapAt, stringAt, type ValueMap } from "../../../core/value.ts";
import type { Condition } from "../../conditions.ts";
import type { LeaderContext } from "../../controller.ts";
import type { Informer } from "../../informer.ts";

const MOST_MESSAGES = 10;

export interface StatusReport {
  /** The first gives the reason. */
  readonly obstacles: readonly Obstacle[];
  /** The status fields of a Secret that matches the last accepted commit. Without them, the old ones stay. */
  readonly synced?: ValueMap;
}

/** Writes the status if it differs, and an Event for a problem that is new. */
export async function reportStatus(
  context: LeaderContext,
  informer: Informer,
  object: ValueMap,
  { obstacles, synced }: StatusReport,
): Promise<void> {
  const [ready, before] = [conditionOf("Ready", obstacles), readyCondition(object)];
  const conditions = [ready, conditionOf("Synced", synced ? [] : obstacles)];
  const latest = informer.get(qualifiedNameOf(object)) ?? object;
  const release = recordedRelease(latest);
  // Until a release has taken the object, another may do so at any moment, and its status must stand.
  if (release !== undefined && release !== context.namespace) return;
  const resourceVersion = release ? undefined : stringAt(latest, "metadata", "resourceVersion");
  await context.writeStatus(informer, object, {
    conditions,
    fields: synced ?? mapAt(object, "status"),
    resourceVersion,
  });
  const { reason, message } = ready;
  if (obstacles.length > 0 && before?.message !== message)
    context.event(object, { type: "Warning", reason, message });
}

function conditionOf(type: string, obstacles: readonly Obstacle[]): Condition {
  const [first] = obstacles;
  if (!first) return { type, status: "True", reason: "Synced", message: "the Secret matches the store" };
  const messages = obstacles.slice(0, MOST_MESSAGES).map(({ message }) => message);
  if (obstacles.length > MOST_MESSAGES) messages.push(`and ${obstacles.length - MOST_MESSAGES} more`);
  return { type, status: "False", reason: first.reason, message: messages.join("; ") };
}
