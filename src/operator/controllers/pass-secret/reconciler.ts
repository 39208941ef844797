import { ApiError, hasStatus } from "../../../adapters/kube/errors.ts";
import type { PassStore, Update } from "../../../adapters/pass-store/store.ts";
import {
  permissionOf,
  unclaimedGrants,
  type SecretGrant,
  type Tenancy,
} from "../../../apis/pass-secret/grants.ts";
import { specFlaws } from "../../../apis/pass-secret/locate.ts";
import { readOptions, type Options } from "../../../apis/pass-secret/options.ts";
import {
  claimantOf,
  conflictWith,
  markOf,
  standingOf,
  type Claimant,
} from "../../../apis/pass-secret/ownership.ts";
import { planSecret, recreationObstacles, type SecretPlan } from "../../../apis/pass-secret/plan.ts";
import { SERVED_BY } from "../../../apis/pass-secret/releases.ts";
import type { Obstacle } from "../../../apis/pass-secret/values.ts";
import { isDeleted, qualifiedName } from "../../../core/identity.ts";
import { definedFields, stringAt, valueAt, type ValueMap } from "../../../core/value.ts";
import { someOf } from "../../../core/words.ts";
import type { LeaderContext } from "../../controller.ts";
import { patchMetadata } from "../../metadata.ts";
import type { PassOutcome } from "../../queue.ts";
import type { Caches } from "./caches.ts";
import type { PassSecretConfig } from "./config.ts";
import { announce } from "./events.ts";
import { take } from "./finalizer.ts";
import { finalize, giveUpLeftovers } from "./give-up.ts";
import { lastWritten, type LeftoverSources } from "./leftovers.ts";
import { readValues, type Values } from "./read-values.ts";
import { Repairs } from "./repairs.ts";
import { reportStatus, type StatusReport } from "./report.ts";
import { GRANTS, secretAddress } from "./resources.ts";
import { restartWorkloads } from "./restart.ts";
import { refusalOf, writePlanned } from "./secret-writes.ts";
import { otherReleaseFor } from "./serving.ts";

interface Parts {
  readonly context: LeaderContext;
  readonly config: PassSecretConfig;
  readonly caches: Caches;
  readonly store: PassStore;
  readonly latest: () => Update | undefined;
}

/** One PassSecret, as read at the start of a pass. */
interface Subject {
  readonly object: ValueMap;
  readonly claimant: Claimant;
  readonly options: Options;
}

/** No watch tells when these end, so they are looked at again. */
const UNWATCHED = [
  "Conflict",
  "Contested",
  "NamespaceMissing",
  "RecreateNeeded",
  "RestartFailed",
  "RoleIncomplete",
  "SecretRefused",
  "SecretTerminating",
];
const LOOK_AGAIN_MS = 15_000;

const TERMINATING = {
  reason: "SecretTerminating",
  message: "the Secret is being deleted, and waits for a finalizer",
};
const CONTESTED = {
  reason: "Contested",
  message: "something else keeps changing or deleting the Secret; repairs are slowed down",
};
const DONE = { create: "Created", update: "Updated", recreate: "Recreated" };

export class Reconciler {
  readonly #parts: Parts;
  readonly #repairs = new Repairs();
  readonly #others = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async reconcile(key: string): Promise<PassOutcome> {
    const { caches, config, context } = this.#parts;
    const object = caches.passSecrets.get(key);
    if (!object) {
      this.#repairs.forget(key);
      this.#others.delete(key);
      return { result: "done" };
    }
    const outcome = await this.#serve(key, object).catch(explain);
    if (outcome === "stale") return { result: "retry" };
    if (outcome === undefined) return { result: "done" };
    try {
      await reportStatus(context, caches.passSecrets, object, outcome);
    } catch (error) {
      if (hasStatus(error, 409)) return { result: "retry" };
      throw error;
    }
    if (outcome.obstacles.length === 0) return { result: "done" };
    const looksAgain = outcome.obstacles.some(({ reason }) => UNWATCHED.includes(reason));
    return {
      result: "stalled",
      afterMs: looksAgain ? Math.min(config.intervalMs, LOOK_AGAIN_MS) : undefined,
    };
  }

  /** Whether a PassSecret was found to be another release's. */
  leaves(key: string): boolean {
    return this.#others.has(key);
  }

  get #sources(): LeftoverSources {
    const { caches, config, context } = this.#parts;
    return { kube: context.kube, caches, tenancy: { ...config.tenancy, grants: caches.grants() } };
  }

  /** Undefined when there is no status to write. */
  async #serve(key: string, object: ValueMap): Promise<StatusReport | undefined> {
    const { context, store } = this.#parts;
    const sources = this.#sources;
    const release = await otherReleaseFor(object, { ...sources, store });
    if (release !== undefined) {
      if (!this.leaves(key)) context.log.info({ key, release }, "left to the operator in another namespace");
      this.#others.add(key);
      return undefined;
    }
    this.#others.delete(key);
    if (isDeleted(object)) return finalize(object, context, sources);
    const claimant = claimantOf(object, context.namespace);
    return this.#sync({ object, claimant, options: readOptions(object) }, sources.tenancy);
  }

  /** Undefined before the first fetch, which brings every PassSecret back here. */
  async #sync(subject: Subject, tenancy: Tenancy): Promise<StatusReport | undefined> {
    const { claimant, options } = subject;
    const flaws = specFlaws(claimant, options);
    if (flaws.length > 0) return { obstacles: flaws };
    const permission = permissionOf(claimant, tenancy);
    if (!("paths" in permission)) return { obstacles: [permission] };
    const update = this.#parts.latest();
    if (!update) return undefined;
    const behind = update.problem ? [update.problem] : [];
    if (!update.snapshot) return { obstacles: behind };
    const values = await readValues(subject, permission.paths, update.snapshot, this.#parts.store);
    if (Array.isArray(values)) return { obstacles: [...values, ...behind] };
    // Only now: a release whose store lacks the entries has not used the grant.
    await this.#claim(
      unclaimedGrants(permission.grants, claimant.namespace, [...values.entries, ...values.origins]),
    );
    const outcome = await this.#deliver(subject, values, update.snapshot.commit);
    return { ...outcome, obstacles: [...outcome.obstacles, ...behind] };
  }

  /** Fails with a 409 if another release was quicker. */
  async #claim(grants: readonly SecretGrant[]): Promise<void> {
    const { caches, context } = this.#parts;
    const annotations = { [SERVED_BY]: context.namespace };
    for (const grant of grants)
      caches.recordGrant(await patchMetadata(context.kube, GRANTS, caches.objectOf(grant), { annotations }));
  }

  async #deliver(subject: Subject, values: Values, commit: string): Promise<StatusReport> {
    const { claimant } = subject;
    const plan = await this.#write(subject, values);
    if (Array.isArray(plan)) return { obstacles: plan };
    // Only now, so that a rename never leaves a moment with neither Secret.
    await giveUpLeftovers(subject.object, this.#parts.context, this.#sources);
    const { restartedFor, obstacles } = await this.#restart(subject, plan.secret);
    const isSameRevision = stringAt(subject.object, "status", "revision") === values.revision;
    const synced = definedFields({
      secret: { namespace: claimant.secret.namespace, name: claimant.secret.name },
      revision: values.revision,
      // Not the latest, or each commit would rewrite every status.
      commit: isSameRevision ? stringAt(subject.object, "status", "commit") : commit,
      foreignKeys: plan.foreign.length > 0 ? plan.foreign : undefined,
      restartedFor,
    });
    return { obstacles, synced };
  }

  async #write(subject: Subject, { data, revision }: Values): Promise<SecretPlan | Obstacle[]> {
    const { caches, context } = this.#parts;
    const { object, claimant, options } = subject;
    const target = qualifiedName(claimant.secret);
    const live = caches.secrets.get(target) ?? (await context.kube.get(secretAddress(claimant.secret)));
    const standing = live && standingOf(live, claimant, (uid) => caches.exists(uid));
    if (standing === "foreign") return [conflictWith(claimant)];
    if (live && isDeleted(live)) return [TERMINATING];
    const restarts = options.restartsWorkloads && (live !== undefined || hadOtherValues(subject, revision));
    const plan = planSecret({ claimant, data, restarts }, live, new Date());
    const obstacles = recreationObstacles(plan, options.recreates);
    if (obstacles.length > 0) return obstacles;
    // Before the Secret, which nothing else would clean up: an owner reference cannot cross namespaces.
    caches.passSecrets.record(await take(context.kube, object, context.namespace));
    return this.#apply(subject, plan, live, revision);
  }

  async #apply(
    { object, claimant }: Subject,
    plan: SecretPlan,
    live: ValueMap | undefined,
    revision: string,
  ): Promise<SecretPlan | Obstacle[]> {
    const { caches, context } = this.#parts;
    if (plan.action === "keep") return plan;
    const wanted = JSON.stringify([claimant.uid, valueAt(object, "metadata", "generation"), revision]);
    if (this.#repairs.isTooMany(qualifiedName(claimant), wanted)) return [CONTESTED];
    const secret = await writePlanned(context.kube, plan, live);
    this.#repairs.count(qualifiedName(claimant), wanted);
    caches.secrets.record(secret);
    const isAdoption = live && markOf(live, "ownerUid") !== claimant.uid;
    announce(
      context,
      object,
      isAdoption ? "Adopted" : DONE[plan.action],
      `Secret ${qualifiedName(claimant.secret)}`,
    );
    return { ...plan, secret };
  }

  /** The Secret itself says that a restart is due, so one that a crash cuts short is finished later. */
  async #restart(
    { object, claimant, options }: Subject,
    secret: ValueMap,
  ): Promise<{ restartedFor?: string; obstacles: Obstacle[] }> {
    const [due, restartedFor] = [markOf(secret, "restartFor"), stringAt(object, "status", "restartedFor")];
    if (!options.restartsWorkloads || !due || due === restartedFor) return { restartedFor, obstacles: [] };
    try {
      const names = await restartWorkloads(this.#parts.context.kube, claimant.secret, due);
      if (names.length > 0) announce(this.#parts.context, object, "Restarted", someOf(names, 10));
      return { restartedFor: due, obstacles: [] };
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const message = `workloads cannot be listed or patched (HTTP status ${error.status}); check the operator's role`;
      return { restartedFor, obstacles: [{ reason: "RestartFailed", message }] };
    }
  }
}

/** Whether a Secret that is now absent held something else, as when a recreation was cut short. */
function hadOtherValues({ object, claimant }: Subject, revision: string): boolean {
  const isSameSecret = qualifiedName(lastWritten(object)) === qualifiedName(claimant.secret);
  return isSameSecret && stringAt(object, "status", "revision") !== revision;
}

/** No refusal gets past this to the log, where it could quote a value. `stale` is for a cache that was behind. */
function explain(error: unknown): StatusReport | "stale" {
  if (!(error instanceof ApiError)) throw error;
  const isGone = error.status === 404 && !error.message.startsWith("namespaces ");
  return error.status === 409 || isGone ? "stale" : { obstacles: [refusalOf(error)] };
}
