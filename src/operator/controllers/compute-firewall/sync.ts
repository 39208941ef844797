import {
  decide,
  differencesFrom,
  specOf,
  type RuleDecision,
} from "../../../apis/compute-firewall/manage/decide.ts";
import { insertBody, patchBody, type Desired } from "../../../apis/compute-firewall/manage/desired.ts";
import { isOwnRule } from "../../../apis/compute-firewall/manage/ownership.ts";
import { heldTarget, targetPath } from "../../../apis/compute-firewall/manage/target.ts";
import { qualifiedNameOf } from "../../../core/identity.ts";
import { definedFields, isMap, type ValueMap } from "../../../core/value.ts";
import type { PassOutcome } from "../../queue.ts";
import { later, linkOf, reportFailure, setReady } from "./record.ts";
import { isOutdated, isSettled, type FirewallServices } from "./services.ts";

/** Brings one rule in line with its object. */
export async function sync(
  services: FirewallServices,
  object: ValueMap,
  desired: Desired,
): Promise<PassOutcome> {
  const [key, body] = [qualifiedNameOf(object), JSON.stringify(insertBody(desired))];
  const verified = services.verified.get(key);
  // A settled rule is watched by its project's drift check, so a restart costs no read of its own.
  const outcome: PassOutcome =
    isSettled(object, desired) && (verified === undefined || verified === body)
      ? { result: "done" }
      : await converge(services, object, desired).catch((error: unknown) =>
          reportFailure(services, latest(services, object), "UpdateFailed", error),
        );
  if (outcome.result === "done") services.verified.set(key, body);
  return outcome;
}

/** The object that was worked from, with the status that this pass has given it since. */
function latest({ firewalls }: FirewallServices, object: ValueMap): ValueMap {
  return { ...object, status: firewalls.get(qualifiedNameOf(object))?.status ?? null };
}

/** One pass over one object. `link` is what its status says of its rule. */
interface Pass {
  readonly services: FirewallServices;
  readonly object: ValueMap;
  readonly desired: Desired;
  readonly link: ValueMap;
}

/** The status fields which show that a rule is the object's own. */
function proofOf({ selfLink, creationTimestamp }: ValueMap): ValueMap {
  return definedFields({ selfLink, creationTimestamp });
}

async function converge(
  services: FirewallServices,
  object: ValueMap,
  desired: Desired,
): Promise<PassOutcome> {
  const target = heldTarget(object) ?? desired.target;
  const resource = await services.api.get(target);
  const isOwn = resource && isOwnRule(object, { target, resource }, desired);
  if (!isOwn && targetPath(target) !== targetPath(desired.target)) {
    // There is nothing to keep it to its old name. The next pass checks that it may have the new one.
    const message = `${targetPath(target)} ${resource ? "is not this object's" : "does not exist"}, and is given up`;
    await setReady(services, object, { reason: "Updating", message }, {});
    return { result: "retry" };
  }
  const link = isOwn
    ? { lastSpec: specOf(resource), ...linkOf(object), ...proofOf(resource) }
    : linkOf(object);
  const isNew = !link.managedRule || !link.selfLink;
  const lastSpec = !isNew && isMap(link.lastSpec) ? link.lastSpec : undefined;
  return carryOut(
    { services, object, desired, link },
    decide(desired, resource && { target, resource, isNew }, lastSpec),
    resource,
  );
}

async function carryOut(
  pass: Pass,
  decision: RuleDecision,
  resource: ValueMap | undefined,
): Promise<PassOutcome> {
  const { services, object, desired, link } = pass;
  if (decision.action === "refuse") {
    // An object that never had the rule keeps no claim to it.
    await setReady(
      services,
      object,
      { reason: "UpdateFailed", message: decision.message },
      link.selfLink ? link : {},
    );
    return later(object);
  }
  for (const message of desired.warnings)
    services.context.event(object, { type: "Warning", reason: "RiskyRule", message });
  if (decision.action === "keep") return confirm(pass, resource);
  return write(pass, decision.action === "update" ? decision.differences : undefined);
}

/** Patches a rule that has differences, or else creates it. */
async function write(pass: Pass, differences: readonly string[] | undefined): Promise<PassOutcome> {
  const { services, object, desired } = pass;
  const [{ api, context }, { target }] = [services, desired];
  const message = differences ? `changing ${differences.join(", ")}` : "creating the rule";
  // Recorded first, so that a rule made just before a crash is still known for this object's.
  const link = { ...pass.link, managedRule: targetPath(target), lastSpec: desired.spec };
  await setReady(services, object, { reason: "Updating", message }, link);
  if (isOutdated(services, object)) return { result: "retry" };
  context.log.info({ key: qualifiedNameOf(object), rule: targetPath(target) }, message);
  await (differences ? api.patch(target, patchBody(desired)) : api.insert(target, insertBody(desired)));
  const resource = await api.get(target);
  // What it created is its own, however it reads back.
  return confirm(
    { ...pass, link: resource && !differences ? { ...link, ...proofOf(resource) } : link },
    resource,
  );
}

/** Ready only on what the API reads back: an operation can succeed and still leave a field as it was. */
async function confirm(
  { services, object, desired, link }: Pass,
  resource: ValueMap | undefined,
): Promise<PassOutcome> {
  const differences = resource ? differencesFrom(desired, resource) : [];
  if (!resource || differences.length > 0) {
    const message = `the write succeeded, but the rule ${resource ? `still differs in ${differences.join(", ")}` : "is not there"}`;
    await setReady(services, object, { reason: "UpdateFailed", message }, link);
    return { result: "retry" };
  }
  const fields = { ...proofOf(resource), managedRule: targetPath(desired.target), lastSpec: desired.spec };
  await setReady(services, object, { reason: "UpToDate", message: "The resource is up to date" }, fields);
  return { result: "done" };
}
