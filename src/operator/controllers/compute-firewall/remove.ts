import type { ValueMap } from "../../../core/value.ts";
import { deletionPolicy } from "../../../apis/compute-firewall/manage/annotations.ts";
import { heldTarget, targetPath, type Target } from "../../../apis/compute-firewall/manage/target.ts";
import { keyOf } from "../../informer.ts";
import type { Outcome } from "../../queue.ts";
import { hasFinalizer, release, report, reportFailure } from "./record.ts";
import { barFrom, type Scene } from "./scene.ts";

/** Deletes a deleted object's rule. It needs neither a valid spec nor the objects that the spec refers to. */
export async function remove(scene: Scene, object: ValueMap): Promise<Outcome> {
  if (!hasFinalizer(object)) return { result: "done" };
  const target = heldTarget(object);
  const why = target ? await reasonToKeep(scene, object, target) : "it never managed one";
  const { mistake } = deletionPolicy(object);
  if (target && !why) {
    if (mistake) {
      await report(scene, object, { reason: "DeleteFailed", message: mistake });
      return { result: "stalled" };
    }
    try {
      await report(scene, object, { reason: "Deleting", message: "deleting the rule" });
      await scene.api.delete(target);
    } catch (error) {
      return reportFailure(scene, object, "DeleteFailed", error);
    }
  }
  const message = why ? `no rule was deleted: ${why}` : "the rule is deleted";
  scene.context.log.info({ key: keyOf(object), rule: target && targetPath(target) }, message);
  await report(scene, object, { reason: "Deleted", message });
  await release(scene, scene.firewalls.get(keyOf(object)) ?? object);
  return { result: "done" };
}

async function reasonToKeep(scene: Scene, object: ValueMap, target: Target): Promise<string | undefined> {
  if (deletionPolicy(object).abandons) return "the deletion policy is abandon";
  if (await scene.definition.isLeaving()) return "the CRD is being deleted";
  return barFrom(scene, object, target)?.message;
}
