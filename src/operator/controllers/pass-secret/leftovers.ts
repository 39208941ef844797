// The Secrets that a PassSecret no longer asks for: after a rename or a move, and when it is deleted.
import type { KubeClient } from "../../../adapters/kube/client.ts";
import { permissionOf, type Tenancy } from "../../../apis/pass-secret/grants.ts";
import { isSecretName } from "../../../apis/pass-secret/locate.ts";
import { readOptions } from "../../../apis/pass-secret/options.ts";
import { claimantOf, lastHandled, ownerUidOf, standingOf } from "../../../apis/pass-secret/ownership.ts";
import { partingWith, type Parting } from "../../../apis/pass-secret/parting.ts";
import {
  identityOf,
  isDeleted,
  qualifiedName,
  qualifiedNameOf,
  type NamespacedName,
} from "../../../core/identity.ts";
import { mapAt, stringAt, type ValueMap } from "../../../core/value.ts";
import type { Caches } from "./caches.ts";
import { secretAddress } from "./resources.ts";

export interface LeftoverSources {
  readonly kube: KubeClient;
  readonly caches: Pick<Caches, "ownedBy" | "claimsOn" | "exists">;
  readonly tenancy: Tenancy;
}

export function lastWritten(object: ValueMap): NamespacedName {
  const secret = mapAt(object, "status", "secret");
  return { namespace: stringAt(secret, "namespace") ?? "", name: stringAt(secret, "name") ?? "" };
}

/** What is to become of each. Needs neither the store nor a key. */
export async function leftoversOf(
  object: ValueMap,
  { kube, caches, tenancy }: LeftoverSources,
): Promise<Parting[]> {
  const claimant = claimantOf(object, tenancy.home);
  const kept = isDeleted(object) ? undefined : qualifiedName(claimant.secret);
  const handled = lastHandled(object);
  const found = new Map(caches.ownedBy(claimant.uid).map((secret) => [qualifiedNameOf(secret), secret]));
  // The cache may be behind, and never has a Secret that lacks our label.
  const likely = [claimant.secret, lastWritten(object), ...(claimant.isInherited ? [handled.secret] : [])];
  for (const [key, named] of new Map(
    likely.filter(isSecretName).map((other) => [qualifiedName(other), other]),
  )) {
    if (key === kept) continue;
    const secret = await kube.get(secretAddress(named));
    if (secret && (ownerUidOf(secret) === claimant.uid || isInheritance(secret))) found.set(key, secret);
    else found.delete(key);
  }
  return [...found]
    .filter(([key]) => key !== kept)
    .map(([key, secret]) =>
      partingWith(
        secret,
        readOptions(object).retains,
        ownerUidOf(secret) === claimant.uid ? [] : inheritedKeys(key),
      ),
    );

  function inheritedKeys(target: string): string[] {
    return [claimant, handled]
      .filter(({ secret }) => qualifiedName(secret) === target)
      .flatMap(({ keys }) => keys.map(({ key }) => key));
  }

  /** One that pass-operator wrote for this PassSecret, and that no other asks for. */
  function isInheritance(secret: ValueMap): boolean {
    const { namespace, name } = identityOf(secret);
    const target = { ...claimant.secret, namespace, name, type: stringAt(secret, "type") ?? "" };
    return (
      claimant.isInherited &&
      standingOf(secret, claimant, (uid) => caches.exists(uid)) === "adoptable" &&
      "paths" in permissionOf({ ...claimant, secret: target }, tenancy) &&
      caches.claimsOn(target).every((key) => key === qualifiedName(claimant))
    );
  }
}
