import { deletionPolicy } from "../../../apis/compute-firewall/manage/annotations.ts";
import type { Refusal } from "../../../apis/compute-firewall/manage/desired.ts";
import { hasHadRule, isOwnRule } from "../../../apis/compute-firewall/manage/ownership.ts";
import { heldTarget, targetPath, type RuleTarget } from "../../../apis/compute-firewall/manage/target.ts";
import { qualifiedNameOf } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { PassOutcome } from "../../queue.ts";
import { hasRuleFinalizer } from "./claims.ts";
import { release, reportFailure, setReady } from "./record.ts";
import {
  askedBy,
  barFrom,
  hasUnplacedNamesake,
  heirOf,
  isOutdated,
  pauseOf,
  type FirewallServices,
} from "./services.ts";

/** Deletes a deleted object's rule. It needs neither a valid spec nor the objects that the spec refers to. */
export async function remove(services: FirewallServices, object: ValueMap): Promise<PassOutcome> {
  if (!hasRuleFinalizer(object)) return { result: "done" };
  if (await services.definition.takesAlong(object))
    return finish(services, object, "it is going with its CRD");
  const pause = pauseOf(services, object);
  if (pause) return wait(services, object, pause);
  const target = heldTarget(object);
  if (!target) return finish(services, object, "it never managed one");
  const why = reasonToKeep(services, object, target);
  if (why) return finish(services, object, why);
  const { mistake } = deletionPolicy(object);
  if (mistake) return wait(services, object, { reason: "DeleteFailed", message: mistake });
  return deleteIfOwn(services, object, target).catch((error: unknown) =>
    reportFailure(services, object, "DeleteFailed", error),
  );
}

function reasonToKeep(services: FirewallServices, object: ValueMap, target: RuleTarget): string | undefined {
  if (deletionPolicy(object).abandons) return "the deletion policy is abandon";
  const bar = barFrom(services, object, target);
  if (bar) return bar.message;
  const heir = heirOf(services, object, target);
  return heir && `it is handed over to ComputeFirewall ${qualifiedNameOf(heir)}`;
}

async function deleteIfOwn(
  services: FirewallServices,
  object: ValueMap,
  target: RuleTarget,
): Promise<PassOutcome> {
  const resource = await services.api.get(target);
  const isOwn = resource
    ? isOwnRule(object, { target, resource }, askedBy(services, object, target))
    : hasHadRule(object);
  if (!isOwn) return finish(services, object, `it neither created nor adopted ${targetPath(target)}`);
  await setReady(services, object, { reason: "Deleting", message: "deleting the rule" });
  const mayHaveHeir = heirOf(services, object, target) || hasUnplacedNamesake(services, target);
  if (mayHaveHeir || isOutdated(services, object)) return { result: "retry" };
  await services.api.delete(target);
  return finish(services, object);
}

async function wait(services: FirewallServices, object: ValueMap, refusal: Refusal): Promise<PassOutcome> {
  await setReady(services, object, refusal);
  return { result: "stalled" };
}

/** Lets the object go. `whyKept` says why its rule was not deleted. */
async function finish(services: FirewallServices, object: ValueMap, whyKept?: string): Promise<PassOutcome> {
  const [key, target] = [qualifiedNameOf(object), heldTarget(object)];
  const message = whyKept ? `no rule was deleted: ${whyKept}` : "the rule is deleted";
  services.context.log.info({ key, rule: target && targetPath(target) }, message);
  await setReady(services, object, { reason: "Deleted", message });
  await release(services, services.firewalls.get(key) ?? object);
  return { result: "done" };
}
