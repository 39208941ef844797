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
  type RuleTarget,
} from "../../../apis/compute-firewall/manage/target.ts";
import { identityOf, isDeleted, qualifiedNameOf, readyCondition } from "../../../core/identity.ts";
import { sameValue, stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import type { Informer } from "../../informer.ts";
import type { RuleClaims } from "./claims.ts";
import type { InstalledCrd } from "./definition.ts";
import type { Pauses } from "./pauses.ts";
import type { Rivals } from "./rivals.ts";

export interface FirewallServices {
  readonly context: LeaderContext;
  readonly api: FirewallApi;
  readonly mayManage: ProjectAccess;
  readonly firewalls: Informer;
  readonly namespaces: Informer;
  readonly referents: Readonly<Record<ReferentKind, Informer>>;
  readonly claims: RuleClaims;
  readonly definition: InstalledCrd;
  readonly rivals: Rivals;
  readonly pauses: Pauses;
  /** By key: the body that the live rule was last taken to match, or null when in doubt. Absent trusts the status. */
  readonly verified: Map<string, string | null>;
}

export function namespaceObjectOf({ namespaces }: FirewallServices, object: ValueMap): ValueMap | undefined {
  return namespaces.get(identityOf(object).namespace);
}

function wantedBy(services: FirewallServices, object: ValueMap): RuleTarget {
  return wantedTarget(object, namespaceObjectOf(services, object));
}

/** The rule that an object has, or else the one that it asks for. */
export function claimOf(services: FirewallServices, object: ValueMap): RuleTarget {
  return heldTarget(object) ?? wantedBy(services, object);
}

function isAllowed({ mayManage }: FirewallServices, object: ValueMap, { project }: RuleTarget): boolean {
  return mayManage(identityOf(object).namespace, project);
}

/** The other objects that claim a rule, and may have it. */
function rivalsOf(services: FirewallServices, object: ValueMap, target: RuleTarget): ValueMap[] {
  return services.claims
    .keysNaming(target.name)
    .filter((key) => key !== qualifiedNameOf(object))
    .map((key) => services.firewalls.get(key))
    .filter((other) => other !== undefined)
    .filter(
      (other) =>
        isAllowed(services, other, target) && targetPath(claimOf(services, other)) === targetPath(target),
    );
}

/** Why an object must keep its hands off a rule, if it must. */
export function barFrom(
  services: FirewallServices,
  object: ValueMap,
  target: RuleTarget,
): Refusal | undefined {
  if (!isAllowed(services, object, target)) {
    const message = `--allowed-projects does not let namespace ${identityOf(object).namespace} manage project ${target.project}`;
    return { reason: "Unmanaged", message };
  }
  const owner = services.claims.ownerAmong(target, object, rivalsOf(services, object, target));
  return owner === qualifiedNameOf(object)
    ? undefined
    : {
        reason: "ManagementConflict",
        message: `${targetPath(target)} is managed by ComputeFirewall ${owner}`,
      };
}

/** An object that waits for this one's rule, and is not on its way out too. */
export function heirOf(
  services: FirewallServices,
  object: ValueMap,
  target: RuleTarget,
): ValueMap | undefined {
  return rivalsOf(services, object, target).find(
    (rival) => !isDeleted(rival) && !isDeleted(namespaceObjectOf(services, rival) ?? {}),
  );
}

/** Whether an object of the same rule name is in a Namespace that the cache lacks, so that its project is not known. */
export function hasUnplacedNamesake(services: FirewallServices, { name }: RuleTarget): boolean {
  return services.claims.keysNaming(name).some((key) => {
    const namesake = services.firewalls.get(key);
    return namesake && !isDeleted(namesake) && !namespaceObjectOf(services, namesake);
  });
}

export function pauseOf(services: FirewallServices, object: ValueMap): Refusal | undefined {
  return services.pauses.of(object, namespaceObjectOf(services, object));
}

/** Whether a pause or a new annotation has come since the pass began. A read can take minutes, so ask before a write. */
export function isOutdated(services: FirewallServices, object: ValueMap): boolean {
  const current = services.firewalls.get(qualifiedNameOf(object));
  const [before, after] = [object, current].map((each) => valueAt(each, "metadata", "annotations"));
  return !current || !sameValue(before, after) || pauseOf(services, current) !== undefined;
}

export function askedBy(services: FirewallServices, object: ValueMap, target: RuleTarget): Desired | Refusal {
  return desiredOf(object, target, (kind, { namespace, name }) =>
    services.referents[kind].get(`${namespace}/${name}`),
  );
}

export function planFor(services: FirewallServices, object: ValueMap): Desired | Refusal {
  return (
    pauseOf(services, object) ??
    barFrom(services, object, claimOf(services, object)) ??
    askedBy(services, object, wantedBy(services, object))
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
