import { backoffDelay, pause } from "../adapters/backoff.ts";
import type { KubeClient } from "../adapters/kube/client.ts";
import { ConnectionError, hasStatus } from "../adapters/kube/errors.ts";
import type { Collection } from "../adapters/kube/paths.ts";
import { qualifiedNameOf } from "../core/identity.ts";
import { sameValue, stringAt, withField, type ValueMap } from "../core/value.ts";
import type { Logger } from "./log.ts";

export interface InformerOptions extends Collection {
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
  readonly metadataOnly?: boolean;
  /** The CRD may be absent. There are then no objects until it appears, and nothing waits for it. */
  readonly isOptional?: boolean;
  /** Keeps quiet about changes to `status` alone, such as the controller's own writes. */
  readonly ignoresStatus?: boolean;
  /** Hears of every addition, change and removal, after the cache has it. It should only queue keys. */
  readonly onChange?: (change: CacheChange) => void;
}

export interface CacheChange {
  readonly key: string;
  /** Undefined when the object is gone, or no longer matches the selector. */
  readonly now: ValueMap | undefined;
  readonly before: ValueMap | undefined;
}

interface Wiring {
  readonly kube: KubeClient;
  readonly log: Logger;
  readonly onList?: () => void;
  readonly onFailure?: () => void;
  readonly timing?: typeof TIMING;
}

const TIMING = {
  /** The server ends each watch after one to two times this, which shows that the connection is alive. */
  watchSeconds: 30,
  /** The further silence after which it counts as dead. */
  graceMs: 10_000,
  /** How often an absent CRD is looked for. */
  absentMs: 5000,
  retries: { firstMs: 250, maxMs: 10_000 },
};

/** A cache of one collection, kept current by a list and then watches. Objects lack `managedFields`. */
export class Informer {
  readonly collection: Collection;
  readonly #options: InformerOptions;
  readonly #selection: Pick<InformerOptions, "labelSelector" | "fieldSelector" | "metadataOnly">;
  readonly #wiring: Wiring;
  readonly #timing: typeof TIMING;
  #objects = new Map<string, ValueMap>();
  /** Our own writes that the watch has yet to bring. */
  readonly #written = new Map<string, ValueMap>();
  /** Where the next watch goes on from. Undefined when a list is due. */
  #version: string | undefined;
  #state: "unlisted" | "listed" | "absent" = "unlisted";
  #failure: string | undefined;
  /** Since a watch last worked. */
  #failures = 0;

  constructor(options: InformerOptions, wiring: Wiring) {
    const { apiVersion, plural, namespace, labelSelector, fieldSelector, metadataOnly } = options;
    this.collection = { apiVersion, plural, namespace };
    this.#selection = { labelSelector, fieldSelector, metadataOnly };
    this.#options = options;
    this.#wiring = wiring;
    this.#timing = wiring.timing ?? TIMING;
  }

  /** Whether the cache has been filled. It stays so through later failures. */
  get isSynced(): boolean {
    return this.#state !== "unlisted";
  }

  /** Why the cache may be behind; undefined when it is current. */
  get problem(): string | undefined {
    const problem = this.#failure ?? (this.isSynced ? undefined : "not listed yet");
    return problem && `${this.collection.plural}: ${problem}`;
  }

  get(key: string): ValueMap | undefined {
    return this.#written.get(key) ?? this.#objects.get(key);
  }

  keys(): string[] {
    return [...new Set([...this.#objects.keys(), ...this.#written.keys()])];
  }

  values(): ValueMap[] {
    return [...new Map([...this.#objects, ...this.#written]).values()];
  }

  /** Takes the answer to a write, so that the next pass does not act again on what was there before. */
  record(object: ValueMap): void {
    const key = qualifiedNameOf(object);
    const known = Math.max(Number(this.#version ?? 0), Number(versionOf(this.get(key))));
    if (Number(versionOf(object)) > known) this.#written.set(key, slim(object));
  }

  /** Runs until the signal is aborted, through every failure. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      let waitMs: number;
      try {
        if (this.#version === undefined) await this.#list(signal);
        const started = performance.now();
        await this.#watch(signal);
        // Watches that end at once, as behind a broken proxy, must not become a busy loop.
        this.#failures = performance.now() - started < 1000 ? this.#failures + 1 : 0;
        waitMs = this.#failures && backoffDelay(this.#failures, this.#timing.retries);
      } catch (error) {
        if (signal.aborted) return;
        waitMs = this.#recover(error, ++this.#failures);
      }
      await pause(waitMs, signal).catch(() => {});
    }
  }

  async #list(signal: AbortSignal): Promise<void> {
    const listing = await this.#wiring.kube.list(this.collection, { ...this.#selection, signal });
    this.#version = listing.resourceVersion;
    this.#replace(listing.items, "listed");
  }

  async #watch(signal: AbortSignal): Promise<void> {
    const timeoutSeconds = Math.round(this.#timing.watchSeconds * (1 + Math.random()));
    const idleMs = timeoutSeconds * 1000 + this.#timing.graceMs;
    const from = { resourceVersion: this.#version, timeoutSeconds, idleMs };
    const events = this.#wiring.kube.watch(this.collection, { ...this.#selection, signal, ...from });
    for await (const { type, object } of events) {
      this.#version = versionOf(object);
      this.#failures = 0;
      for (const [key, written] of this.#written) {
        if (Number(versionOf(written)) <= Number(this.#version)) this.#written.delete(key);
      }
      if (type === "BOOKMARK") continue;
      const key = qualifiedNameOf(object);
      const [before, now] = [this.#objects.get(key), type === "DELETED" ? undefined : slim(object)];
      if (now) this.#objects.set(key, now);
      else this.#objects.delete(key);
      this.#announce({ key, now, before });
    }
  }

  /** Gives the time to wait. */
  #recover(error: unknown, failures: number): number {
    const { log, onFailure } = this.#wiring;
    const resource = this.collection.plural;
    // One broken connection loses nothing. After more, the server may have been restored from a backup.
    const canResume = error instanceof ConnectionError && failures === 1;
    if (!canResume) this.#version = undefined;
    const isAbsent = hasStatus(error, 404);
    if (isAbsent && this.#options.isOptional) {
      if (this.#state !== "absent") log.info({ resource }, "the CRD is not installed; looking out for it");
      this.#replace([], "absent");
      this.#failures = 0;
      return this.#timing.absentMs;
    }
    if (hasStatus(error, 410)) log.debug({ resource }, "the watch expired");
    else {
      const why = isAbsent
        ? "the CRD is not installed; `fleetward crds` prints it"
        : (error as Error).message;
      if (!canResume) this.#failure = why;
      log.warn({ resource, error: why }, "cannot watch");
      onFailure?.();
    }
    return backoffDelay(failures, this.#timing.retries);
  }

  /** Announces only the differences, removals included. */
  #replace(items: readonly ValueMap[], state: "listed" | "absent"): void {
    const earlier = this.#objects;
    const unconfirmed = new Map(this.#written);
    this.#objects = new Map(items.map((item) => [qualifiedNameOf(item), slim(item)]));
    this.#written.clear();
    [this.#state, this.#failure] = [state, undefined];
    for (const key of new Set([...earlier.keys(), ...unconfirmed.keys(), ...this.#objects.keys()])) {
      const [before, now] = [unconfirmed.get(key) ?? earlier.get(key), this.#objects.get(key)];
      const isNews = unconfirmed.has(key) || versionOf(before) !== versionOf(now);
      if (isNews) this.#announce({ key, now, before: now ? earlier.get(key) : before });
    }
    this.#wiring.onList?.();
  }

  #announce(change: CacheChange): void {
    const { now, before } = change;
    if (this.#options.ignoresStatus && now && before && sameValue(intent(now), intent(before))) return;
    try {
      this.#options.onChange?.(change);
    } catch (error) {
      // One odd object must not stop the watch for all the others.
      this.#wiring.log.error({ key: change.key, error }, "cannot handle a change");
    }
  }
}

function versionOf(object: ValueMap | undefined): string {
  return stringAt(object, "metadata", "resourceVersion") ?? "";
}

/** `managedFields` is often half of an object. */
function slim(object: ValueMap): ValueMap {
  return withField(object, ["metadata", "managedFields"], undefined);
}

function intent(object: ValueMap): ValueMap {
  return withField({ ...object, status: null }, ["metadata", "resourceVersion"], undefined);
}
