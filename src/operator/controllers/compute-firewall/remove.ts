import { deletionPolicy } from "../../../apis/compute-firewall/manage/annotations.ts";
import type { Refusal } from "../../../apis/compute-firewall/manage/desired.ts";
import { hasHadRule, isOwnRule } from "../../../apis/compute-firewall/manage/ownership.ts";
import { heldTarget, targetPath, type Target } from "../../../apis/compute-firewall/manage/target.ts";
import { qualifiedNameOf } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { Outcome } from "../../queue.ts";
import { hasFinalizer } from "./claims.ts";
import { release, report, reportFailure } from "./record.ts";
import { askedBy, barFrom, hasUnplacedNamesake, heirOf, isOutdated, pauseOf, type Scene } from "./scene.ts";

/** Deletes a deleted object's rule. It needs neither a valid spec nor the objects that the spec refers to. */
export async function remove(scene: Scene, object: ValueMap): Promise<Outcome> {
  if (!hasFinalizer(object)) return { result: "done" };
  if (await scene.definition.isLeaving()) return finish(scene, object, "the CRD is being deleted");
  const pause = pauseOf(scene, object);
  if (pause) return wait(scene, object, pause);
  const target = heldTarget(object);
  if (!target) return finish(scene, object, "it never managed one");
  const why = reasonToKeep(scene, object, target);
  if (why) return finish(scene, object, why);
  const { mistake } = deletionPolicy(object);
  if (mistake) return wait(scene, object, { reason: "DeleteFailed", message: mistake });
  return deleteIfOwn(scene, object, target).catch((error: unknown) =>
    reportFailure(scene, object, "DeleteFailed", error),
  );
}

function reasonToKeep(scene: Scene, object: ValueMap, target: Target): string | undefined {
  if (deletionPolicy(object).abandons) return "the deletion policy is abandon";
  const bar = barFrom(scene, object, target);
  if (bar) return bar.message;
  const heir = heirOf(scene, object, target);
  return heir && `it is handed over to ComputeFirewall ${qualifiedNameOf(heir)}`;
}

async function deleteIfOwn(scene: Scene, object: ValueMap, target: Target): Promise<Outcome> {
  const resource = await scene.api.get(target);
  const isOwn = resource
    ? isOwnRule(object, { target, resource }, askedBy(scene, object, target))
    : hasHadRule(object);
  if (!isOwn) return finish(scene, object, `it neither created nor adopted ${targetPath(target)}`);
  await report(scene, object, { reason: "Deleting", message: "deleting the rule" });
  const mayHaveHeir = heirOf(scene, object, target) || hasUnplacedNamesake(scene, target);
  if (mayHaveHeir || isOutdated(scene, object)) return { result: "retry" };
  await scene.api.delete(target);
  return finish(scene, object);
}

async function wait(scene: Scene, object: ValueMap, refusal: Refusal): Promise<Outcome> {
  await report(scene, object, refusal);
  return { result: "stalled" };
}

/** Lets the object go. `whyKept` says why its rule was not deleted. */
async function finish(scene: Scene, object: ValueMap, whyKept?: string): Promise<Outcome> {
  const [key, target] = [qualifiedNameOf(object), heldTarget(object)];
  const message = whyKept ? `no rule was deleted: ${whyKept}` : "the rule is deleted";
  scene.context.log.info({ key, rule: target && targetPath(target) }, message);
  await report(scene, object, { reason: "Deleted", message });
  await release(scene, scene.firewalls.get(key) ?? object);
  return { result: "done" };
}
