import { heldTarget, targetPath, type RuleTarget } from "../../../apis/compute-firewall/manage/target.ts";
import { ANNOTATION, resourceName } from "../../../apis/compute-firewall/names.ts";
import { isDeleted, qualifiedNameOf } from "../../../core/identity.ts";
import { byBytes } from "../../../core/order.ts";
import { listAt, stringAt, type ValueMap } from "../../../core/value.ts";

/** Config Connector's two, so that objects which it has managed can be deleted. */
export const FINALIZERS: readonly unknown[] = [`${ANNOTATION}finalizer`, `${ANNOTATION}deletion-defender`];

export function hasRuleFinalizer(object: ValueMap): boolean {
  return listAt(object, "metadata", "finalizers").some((name) => FINALIZERS.includes(name));
}

/** Which object manages a rule. The rule itself has no label that could say. */
export class RuleClaims {
  /** Object keys by rule name. */
  readonly #named = new Map<string, Set<string>>();
  readonly #names = new Map<string, readonly string[]>();
  /** Settled at once, since a status that records the claim takes a moment to write. */
  readonly #owners = new Map<string, string>();

  /** The objects that found their rule taken. No other needs to hear of a namesake's change. */
  readonly #waiting = new Set<string>();

  /** Notes a change, and gives the keys of the objects that it may affect, its own included. */
  update(key: string, object: ValueMap | undefined): Set<string> {
    const before = this.#names.get(key) ?? [];
    const now = object ? namesOf(object) : [];
    for (const name of before) this.#named.get(name)?.delete(key);
    for (const name of now) this.#named.set(name, (this.#named.get(name) ?? new Set<string>()).add(key));
    const affected = new Set([
      key,
      ...[...before, ...now].flatMap((name) =>
        this.keysNaming(name).filter((other) => this.#waiting.has(other)),
      ),
    ]);
    for (const name of before) if (this.#named.get(name)?.size === 0) this.#named.delete(name);
    if (object) this.#names.set(key, now);
    else this.#forget(key);
    return affected;
  }

  keysNaming(name: string): string[] {
    return [...(this.#named.get(name) ?? [])];
  }

  /** The key of the claimant that has the rule already, or else of the oldest. */
  ownerAmong(target: RuleTarget, claimant: ValueMap, rivals: readonly ValueMap[]): string | undefined {
    const path = targetPath(target);
    const keys = [claimant, ...rivals].toSorted(bySeniority).map(qualifiedNameOf);
    const owner = keys.find((key) => key === this.#owners.get(path)) ?? keys[0];
    if (owner) this.#owners.set(path, owner);
    if (owner === qualifiedNameOf(claimant)) this.#waiting.delete(owner);
    else this.#waiting.add(qualifiedNameOf(claimant));
    return owner;
  }

  #forget(key: string): void {
    this.#names.delete(key);
    this.#waiting.delete(key);
    for (const [path, owner] of this.#owners) if (owner === key) this.#owners.delete(path);
  }
}

function namesOf(object: ValueMap): string[] {
  // Another's finalizer may keep the object long after it has given up its rule.
  if (isDeleted(object) && !hasRuleFinalizer(object)) return [];
  return [resourceName(object), heldTarget(object)?.name ?? []].flat();
}

function bySeniority(a: ValueMap, b: ValueMap): number {
  const rank = (object: ValueMap): string =>
    [
      Number(!heldTarget(object)),
      stringAt(object, "metadata", "creationTimestamp"),
      qualifiedNameOf(object),
    ].join();
  return byBytes(rank(a), rank(b));
}
