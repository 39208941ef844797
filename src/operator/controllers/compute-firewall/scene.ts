// What the passes share, and the questions that the caches answer without any call.
import type { FirewallApi } from "../../../adapters/gcp/firewalls.ts";
import {
  desiredOf,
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
import { identityOf, isDeleted, qualifiedNameOf, readyCondition } from "../../../core/identity.ts";
import { sameValue, stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import type { Context } from "../../controller.ts";
import type { Informer } from "../../informer.ts";
import type { Claims } from "./claims.ts";
import type { Definition } from "./definition.ts";
import type { Pauses } from "./pauses.ts";

export interface Scene {
  readonly context: Context;
  readonly api: FirewallApi;
  readonly mayManage: ProjectAccess;
  readonly firewalls: Informer;
  readonly namespaces: Informer;
  readonly referents: Readonly<Record<ReferentKind, Informer>>;
  readonly claims: Claims;
  readonly definition: Definition;
  readonly pauses: Pauses;
  /** By key: the body that the live rule was last taken to match, or null when in doubt. Absent trusts the status. */
  readonly verified: Map<string, string | null>;
}

export function namespaceOf({ namespaces }: Scene, object: ValueMap): ValueMap | undefined {
  return namespaces.get(identityOf(object).namespace);
}

function wantedBy(scene: Scene, object: ValueMap): Target {
  return wantedTarget(object, namespaceOf(scene, object));
}

/** The rule that an object has, or else the one that it asks for. */
export function claimOf(scene: Scene, object: ValueMap): Target {
  return heldTarget(object) ?? wantedBy(scene, object);
}

function isAllowed({ mayManage }: Scene, object: ValueMap, { project }: Target): boolean {
  return mayManage(identityOf(object).namespace, project);
}

/** The other objects that claim a rule, and may have it. */
function rivalsOf(scene: Scene, object: ValueMap, target: Target): ValueMap[] {
  return scene.claims
    .keysNaming(target.name)
    .filter((key) => key !== qualifiedNameOf(object))
    .map((key) => scene.firewalls.get(key))
    .filter((other) => other !== undefined)
    .filter(
      (other) => isAllowed(scene, other, target) && targetPath(claimOf(scene, other)) === targetPath(target),
    );
}

/** Why an object must keep its hands off a rule, if it must. */
export function barFrom(scene: Scene, object: ValueMap, target: Target): Refusal | undefined {
  if (!isAllowed(scene, object, target)) {
    const message = `--allowed-projects does not let namespace ${identityOf(object).namespace} manage project ${target.project}`;
    return { reason: "Unmanaged", message };
  }
  const owner = scene.claims.ownerAmong(target, object, rivalsOf(scene, object, target));
  return owner === qualifiedNameOf(object)
    ? undefined
    : {
        reason: "ManagementConflict",
        message: `${targetPath(target)} is managed by ComputeFirewall ${owner}`,
      };
}

/** An object that waits for this one's rule, and is not on its way out too. */
export function heirOf(scene: Scene, object: ValueMap, target: Target): ValueMap | undefined {
  return rivalsOf(scene, object, target).find(
    (rival) => !isDeleted(rival) && !isDeleted(namespaceOf(scene, rival) ?? {}),
  );
}

/** Whether an object of the same rule name is in a Namespace that the cache lacks, so that its project is not known. */
export function hasUnplacedNamesake(scene: Scene, { name }: Target): boolean {
  return scene.claims.keysNaming(name).some((key) => {
    const namesake = scene.firewalls.get(key);
    return namesake && !isDeleted(namesake) && !namespaceOf(scene, namesake);
  });
}

export function pauseOf(scene: Scene, object: ValueMap): Refusal | undefined {
  return scene.pauses.of(object, namespaceOf(scene, object));
}

/** Whether a pause or a new annotation has come since the pass began. A read can take minutes, so ask before a write. */
export function isOutdated(scene: Scene, object: ValueMap): boolean {
  const current = scene.firewalls.get(qualifiedNameOf(object));
  const [before, after] = [object, current].map((each) => valueAt(each, "metadata", "annotations"));
  return !current || !sameValue(before, after) || pauseOf(scene, current) !== undefined;
}

export function askedBy(scene: Scene, object: ValueMap, target: Target): Desired | Refusal {
  return desiredOf(object, target, (kind, { namespace, name }) =>
    scene.referents[kind].get(`${namespace}/${name}`),
  );
}

export function planFor(scene: Scene, object: ValueMap): Desired | Refusal {
  return (
    pauseOf(scene, object) ??
    barFrom(scene, object, claimOf(scene, object)) ??
    askedBy(scene, object, wantedBy(scene, object))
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
