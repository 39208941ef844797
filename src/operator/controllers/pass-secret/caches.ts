import { readGrant, type SecretGrant } from "../../../apis/pass-secret/grants.ts";
import { ownerUidOf, WATCH_LABEL } from "../../../apis/pass-secret/ownership.ts";
import { readPassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import { qualifiedName, uidOf, type NamespacedName } from "../../../core/identity.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { LeaderContext } from "../../controller.ts";
import type { CacheChange, Informer } from "../../informer.ts";
import { GRANTS, PASS_SECRETS, SECRETS } from "./resources.ts";

/** An informer's keys by some trait of their objects, so that no pass has to look through them all. */
class Index {
  readonly #traitOf: (object: ValueMap) => string | undefined;
  readonly #traits = new Map<string, string>();
  readonly #keys = new Map<string, Set<string>>();

  constructor(traitOf: (object: ValueMap) => string | undefined) {
    this.#traitOf = traitOf;
  }

  update({ key, now }: CacheChange): void {
    const [old, trait] = [this.#traits.get(key) ?? "", now && this.#traitOf(now)];
    const fellows = this.#keys.get(old);
    if (fellows?.delete(key) && fellows.size === 0) this.#keys.delete(old);
    this.#traits.delete(key);
    if (!trait) return;
    this.#traits.set(key, trait);
    this.#keys.set(trait, (this.#keys.get(trait) ?? new Set<string>()).add(key));
  }

  get(trait = ""): string[] {
    return [...(this.#keys.get(trait) ?? [])];
  }
}

/** What the controller watches. Each change names, to `enqueue`, the PassSecrets that it bears on. */
export class Caches {
  readonly passSecrets: Informer;
  /** Only those with our label. */
  readonly secrets: Informer;
  readonly #grants: Informer;
  readonly #byUid = new Index(uidOf);
  readonly #byTarget = new Index((object) => qualifiedName(readPassSecret(object).secret));
  readonly #byOwner = new Index(ownerUidOf);
  readonly #grantObjects = new WeakMap<SecretGrant, ValueMap>();
  #readGrants: readonly SecretGrant[] | undefined;

  constructor(context: LeaderContext, enqueue: (keys: readonly string[]) => void) {
    this.passSecrets = context.watch({
      ...PASS_SECRETS,
      ignoresStatus: true,
      onChange: (change) => {
        this.#byUid.update(change);
        this.#byTarget.update(change);
        enqueue([change.key]);
      },
    });
    this.secrets = context.watch({
      ...SECRETS,
      labelSelector: `${WATCH_LABEL}=pass-secret`,
      onChange: (change) => {
        this.#byOwner.update(change);
        enqueue([
          ...this.#byTarget.get(change.key),
          ...this.#byUid.get(change.now && ownerUidOf(change.now)),
        ]);
      },
    });
    this.#grants = context.watch({
      ...GRANTS,
      isOptional: true,
      onChange: () => {
        this.#readGrants = undefined;
        enqueue(this.passSecrets.keys());
      },
    });
  }

  grants(): readonly SecretGrant[] {
    return (this.#readGrants ??= this.#grants.values().map((object) => {
      const grant = readGrant(object);
      this.#grantObjects.set(grant, object);
      return grant;
    }));
  }

  /** The object that a grant was read from, in that very version. */
  objectOf(grant: SecretGrant): ValueMap {
    return this.#grantObjects.get(grant) as ValueMap;
  }

  recordGrant(object: ValueMap): void {
    this.#grants.record(object);
    this.#readGrants = undefined;
  }

  exists(uid: string): boolean {
    return this.#byUid.get(uid).length > 0;
  }

  /** The keys of the PassSecrets that ask for a Secret. */
  claimsOn(secret: NamespacedName): string[] {
    return this.#byTarget.get(qualifiedName(secret));
  }

  ownedBy(uid: string): ValueMap[] {
    return this.#byOwner
      .get(uid)
      .map((key) => this.secrets.get(key))
      .filter((secret) => secret !== undefined);
  }
}
