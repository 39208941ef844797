import { definedFields, type ValueMap } from "../../../core/value.ts";
import { decide, differencesFrom } from "../../../apis/compute-firewall/manage/decide.ts";
import { insertBody, patchBody, type Desired } from "../../../apis/compute-firewall/manage/desired.ts";
import { heldTarget, targetPath } from "../../../apis/compute-firewall/manage/target.ts";
import { keyOf } from "../../informer.ts";
import type { Outcome } from "../../queue.ts";
import { later, linkOf, report, reportFailure } from "./record.ts";
import { isSettled, type Scene } from "./scene.ts";

/** Brings one rule in line with its object. */
export async function sync(scene: Scene, object: ValueMap, desired: Desired): Promise<Outcome> {
  const [key, body] = [keyOf(object), JSON.stringify(insertBody(desired))];
  const verified = scene.verified.get(key);
  // A settled rule is watched by its project's drift check, so a restart costs no read of its own.
  const outcome: Outcome =
    isSettled(object, desired) && (verified === undefined || verified === body)
      ? { result: "done" }
      : await converge(scene, object, desired).catch((error: unknown) =>
          reportFailure(scene, latest(scene, object), "UpdateFailed", error),
        );
  if (outcome.result === "done") scene.verified.set(key, body);
  return outcome;
}

/** The object that was worked from, with the status that this pass has given it since. */
function latest({ firewalls }: Scene, object: ValueMap): ValueMap {
  return { ...object, status: firewalls.get(keyOf(object))?.status ?? null };
}

async function converge(scene: Scene, object: ValueMap, desired: Desired): Promise<Outcome> {
  const { api, context } = scene;
  const [target, link] = [heldTarget(object) ?? desired.target, linkOf(object)];
  const resource = await api.get(target);
  if (!resource && targetPath(target) !== targetPath(desired.target)) {
    // There is nothing to keep it to its old name. The next pass checks that it may have the new one.
    await report(
      scene,
      object,
      { reason: "Updating", message: `${targetPath(target)} does not exist, and is given up` },
      {},
    );
    return { result: "retry" };
  }
  const isNew = !link.managedRule || !link.selfLink;
  const decision = decide(desired, resource && { target, resource, isNew });
  if (decision.action === "refuse") {
    // A rule that was never adopted must not be deleted with the object.
    await report(
      scene,
      object,
      { reason: "UpdateFailed", message: decision.message },
      link.selfLink ? link : {},
    );
    return later(object);
  }
  for (const message of desired.warnings)
    context.event(object, { type: "Warning", reason: "RiskyRule", message });
  if (decision.action === "keep") return confirm(scene, object, desired, resource);
  return write(scene, object, desired, decision.action === "update" ? decision.differences : undefined);
}

/** Patches a rule that has differences, or else creates it. */
async function write(
  scene: Scene,
  object: ValueMap,
  desired: Desired,
  differences: readonly string[] | undefined,
): Promise<Outcome> {
  const [{ api, context }, { target }] = [scene, desired];
  const message = differences ? `changing ${differences.join(", ")}` : "creating the rule";
  // Recorded first, so that a rule made just before a crash is still deleted with its object.
  await report(
    scene,
    object,
    { reason: "Updating", message },
    { ...linkOf(object), managedRule: targetPath(target) },
  );
  context.log.info({ key: keyOf(object), rule: targetPath(target) }, message);
  await (differences ? api.patch(target, patchBody(desired)) : api.insert(target, insertBody(desired)));
  return confirm(scene, object, desired, await api.get(target));
}

/** Ready only on what the API reads back: an operation can succeed and still leave a field as it was. */
async function confirm(
  scene: Scene,
  object: ValueMap,
  desired: Desired,
  resource: ValueMap | undefined,
): Promise<Outcome> {
  const differences = resource ? differencesFrom(desired, resource) : [];
  if (!resource || differences.length > 0) {
    const message = `the write succeeded, but the rule ${resource ? `still differs in ${differences.join(", ")}` : "is not there"}`;
    await report(scene, latest(scene, object), { reason: "UpdateFailed", message });
    return { result: "retry" };
  }
  const { selfLink, creationTimestamp } = resource;
  const fields = definedFields({ selfLink, creationTimestamp, managedRule: targetPath(desired.target) });
  await report(scene, object, { reason: "UpToDate", message: "The resource is up to date" }, fields);
  return { result: "done" };
}
