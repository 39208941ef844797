// What the passes share, and the questions that the caches answer without any call.
import type { FirewallApi } from "../../../adapters/gcp/firewalls.ts";
import { identityOf } from "../../../core/identity.ts";
import { stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import {
  desiredOf,
  readyCondition,
  type Desired,
  type ReferentKind,
  type Refusal,
} from "../../../apis/compute-firewall/manage/desired.ts";
import {
  heldTarget,
  targetPath,
  wantedTarget,
  type ProjectAccess,
  type Target,
} from "../../../apis/compute-firewall/manage/target.ts";
import type { Context } from "../../controller.ts";
import { keyOf, type Informer } from "../../informer.ts";
import type { Claims } from "./claims.ts";
import type { Definition } from "./definition.ts";

export interface Scene {
  readonly context: Context;
  readonly api: FirewallApi;
  readonly mayManage: ProjectAccess;
  readonly firewalls: Informer;
  readonly namespaces: Informer;
  readonly referents: Readonly<Record<ReferentKind, Informer>>;
  readonly claims: Claims;
  readonly definition: Definition;
  /** By key: the body that the live rule was last taken to match, or null when in doubt. Absent trusts the status. */
  readonly verified: Map<string, string | null>;
}

function wantedBy({ namespaces }: Scene, object: ValueMap): Target {
  return wantedTarget(object, namespaces.get(identityOf(object).namespace));
}

/** The rule that an object has, or else the one that it asks for. */
export function claimOf(scene: Scene, object: ValueMap): Target {
  return heldTarget(object) ?? wantedBy(scene, object);
}

/** Why an object must keep its hands off a rule, if it must. */
export function barFrom(scene: Scene, object: ValueMap, target: Target): Refusal | undefined {
  const { claims, firewalls, mayManage } = scene;
  const isAllowed = (each: ValueMap): boolean => mayManage(identityOf(each).namespace, target.project);
  if (!isAllowed(object)) {
    const message = `--allowed-projects does not let namespace ${identityOf(object).namespace} manage project ${target.project}`;
    return { reason: "Unmanaged", message };
  }
  const [key, path] = [keyOf(object), targetPath(target)];
  const rivals = claims
    .keysNaming(target.name)
    .filter((other) => other !== key)
    .map((other) => firewalls.get(other))
    .filter((other) => other !== undefined)
    .filter((other) => isAllowed(other) && targetPath(claimOf(scene, other)) === path);
  const owner = claims.ownerAmong(target, object, rivals);
  return owner === key
    ? undefined
    : { reason: "ManagementConflict", message: `${path} is managed by ComputeFirewall ${owner}` };
}

export function planFor(scene: Scene, object: ValueMap): Desired | Refusal {
  return (
    barFrom(scene, object, claimOf(scene, object)) ??
    desiredOf(object, wantedBy(scene, object), (kind, { namespace, name }) =>
      scene.referents[kind].get(`${namespace}/${name}`),
    )
  );
}

/** Whether this controller has found the rule to match this generation of the object. */
export function isSettled(object: ValueMap, { target }: Desired): boolean {
  return (
    readyCondition(object)?.status === "True" &&
    stringAt(object, "status", "managedRule") === targetPath(target) &&
    valueAt(object, "status", "observedGeneration") === valueAt(object, "metadata", "generation")
  );
}
