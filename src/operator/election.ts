import { pause } from "../adapters/backoff.ts";
import type { KubeClient } from "../adapters/kube/client.ts";
import { hasStatus } from "../adapters/kube/errors.ts";
import type { ObjectAddress } from "../adapters/kube/paths.ts";
import { mapAt, sameValue, stringAt, valueAt, withField, type ValueMap } from "../core/value.ts";
import { LEASES } from "./leases.ts";
import type { Logger } from "./log.ts";

interface Candidate {
  readonly namespace: string;
  /** Of the Lease. */
  readonly name: string;
  /** Unique to this process. */
  readonly identity: string;
  /** Where other replicas reach this one's listener, if they can. */
  readonly origin: string | undefined;
  readonly leaseMs: number;
}

const ORIGIN = ["metadata", "annotations", "fleetward.dev/leader-origin"];
const RELEASE_MS = 4000;
/** A long Lease must not slow a handover, or the recovery from one failed request. */
const LONGEST_PERIOD_MS = 2000;

/**
 * Leadership by a Lease, on client-go's terms: the holder gives up after two thirds of the duration
 * without a renewal, and the others wait for all of it. Each goes by its own clock alone.
 */
export class Election {
  readonly #kube: KubeClient;
  readonly #candidate: Candidate;
  readonly #log: Logger;
  readonly #address: ObjectAddress;
  readonly #periodMs: number;
  readonly #holdMs: number;
  /** The Lease, and when its `spec` was first seen as it is. */
  #seen: { readonly lease: ValueMap; readonly at: number } | undefined;
  #heldUntil = 0;
  #problem: string | undefined = "the Lease has not been read yet";

  constructor(kube: KubeClient, candidate: Candidate, log: Logger) {
    const { namespace, name, leaseMs } = candidate;
    this.#kube = kube;
    this.#candidate = candidate;
    this.#log = log;
    this.#address = { ...LEASES, namespace, name };
    this.#periodMs = Math.min((leaseMs * 2) / 15, LONGEST_PERIOD_MS);
    this.#holdMs = (leaseMs * 2) / 3;
  }

  /** Reads the clock, so it is right even when timers have not run, as after the process was frozen. */
  get isLeading(): boolean {
    return performance.now() < this.#heldUntil;
  }

  /** Why the Lease cannot be used; undefined when it can. */
  get problem(): string | undefined {
    return this.#problem;
  }

  /** The listener of the other replica that leads. */
  get leaderOrigin(): string | undefined {
    const lease = this.#seen?.lease;
    return this.#isAnothers(lease) ? stringAt(lease, ...ORIGIN) : undefined;
  }

  /** Resolves to true once the Lease is ours, and to false if the signal is aborted first. */
  async acquire(signal: AbortSignal): Promise<boolean> {
    while (!signal.aborted) {
      const until = this.#newDeadline();
      if ((await this.#claim(signal)) === "ours") this.#heldUntil = until;
      if (this.isLeading) return true;
      await pause(this.#periodMs * (1 + Math.random() / 5), signal).catch(() => {});
    }
    return false;
  }

  /** Renews the Lease. Resolves when it is lost, or when the signal is aborted. */
  async hold(signal: AbortSignal): Promise<void> {
    const over = new AbortController();
    const end = (): void => over.abort();
    signal.addEventListener("abort", end);
    let expiry: NodeJS.Timeout | undefined;
    while (this.isLeading && !over.signal.aborted) {
      clearTimeout(expiry);
      expiry = setTimeout(end, this.#heldUntil - performance.now());
      await pause(this.#periodMs, over.signal).catch(() => {});
      const until = this.#newDeadline();
      const result = await this.#claim(over.signal);
      if (result === "taken") break;
      // An answer that comes too late revives nothing: the controller may have been cut off already.
      if (result === "ours" && this.isLeading) this.#heldUntil = until;
    }
    clearTimeout(expiry);
    this.#heldUntil = 0;
  }

  /** Lets the next replica take over without waiting. Call it only when all work has stopped. */
  async release(): Promise<void> {
    const signal = AbortSignal.timeout(RELEASE_MS);
    try {
      await this.#vacate(signal).catch((error: unknown) => {
        // A renewal that was cut off can still have landed in between.
        if (hasStatus(error, 409)) return this.#vacate(signal);
        throw error;
      });
    } catch (error) {
      this.#log.warn({ error }, "cannot release the Lease, which will expire if this replica held it");
    }
  }

  async #vacate(signal: AbortSignal): Promise<void> {
    const lease = await this.#kube.get(this.#address, { signal });
    if (!lease || holderOf(lease) !== this.#candidate.identity) return;
    const free = withField(withField(lease, ["spec", "holderIdentity"], ""), ORIGIN, undefined);
    await this.#kube.update(this.#address, free, { signal });
    this.#log.info("released the Lease");
  }

  /** Taken before a claim is sent: others start to count when they see its effect, which is later. */
  #newDeadline(): number {
    return performance.now() + this.#holdMs;
  }

  async #claim(signal: AbortSignal): Promise<"ours" | "taken" | "unknown"> {
    // Short enough that a dead connection leaves time to try a fresh one.
    const options = { signal, timeoutMs: Math.round(this.#holdMs / 3) };
    try {
      const lease = await this.#kube.get(this.#address, options);
      if (lease) this.#observe(lease);
      const isTaken = this.#isTaken();
      if (!isTaken) {
        const claim = this.#claimed(lease);
        const { name: _, ...leases } = this.#address;
        const write = lease
          ? this.#kube.update(this.#address, claim, options)
          : this.#kube.create(leases, claim, options);
        this.#observe(await write);
      }
      this.#problem = undefined;
      return isTaken ? "taken" : "ours";
    } catch (error) {
      // A conflict is another replica being quicker.
      if (!hasStatus(error, 409) && !signal.aborted) this.#report(error as Error);
      return "unknown";
    }
  }

  #report(error: Error): void {
    const problem = `cannot use the Lease: ${error.message}`;
    if (problem !== this.#problem) this.#log.warn({ error }, "cannot use the Lease");
    this.#problem = problem;
  }

  #observe(lease: ValueMap): void {
    const earlier = this.#seen;
    if (this.#isAnothers(lease) && holderOf(lease) !== holderOf(earlier?.lease))
      this.#log.info({ leader: holderOf(lease) }, "another replica leads");
    const isUnchanged = earlier && sameValue(lease.spec, earlier.lease.spec);
    this.#seen = { lease, at: isUnchanged ? earlier.at : performance.now() };
  }

  /** A Lease that was deleted still counts, since its holder goes on working until it notices. */
  #isTaken(): boolean {
    if (!this.#seen || !this.#isAnothers(this.#seen.lease)) return false;
    const seconds = Number(valueAt(this.#seen.lease, "spec", "leaseDurationSeconds"));
    return performance.now() < this.#seen.at + (seconds * 1000 || this.#candidate.leaseMs);
  }

  #isAnothers(lease: ValueMap | undefined): boolean {
    return !["", this.#candidate.identity].includes(holderOf(lease));
  }

  #claimed(lease: ValueMap | undefined): ValueMap {
    const { name, identity, origin, leaseMs } = this.#candidate;
    const now = new Date().toISOString().replace("Z", "000Z");
    const earlier = mapAt(lease, "spec");
    const takeover = { acquireTime: now, leaseTransitions: Number(earlier.leaseTransitions ?? -1) + 1 };
    const spec = {
      ...earlier,
      ...(holderOf(lease) === identity ? {} : takeover),
      holderIdentity: identity,
      leaseDurationSeconds: Math.ceil(leaseMs / 1000),
      renewTime: now,
    };
    const blank = { apiVersion: this.#address.apiVersion, kind: "Lease", metadata: { name } };
    return withField({ ...(lease ?? blank), spec }, ORIGIN, origin);
  }
}

function holderOf(lease: ValueMap | undefined): string {
  return stringAt(lease, "spec", "holderIdentity") ?? "";
}
