// One run at a time for each inventory. The lock is an annotation of the inventory itself, so it needs no
// further rights, and a run that has lost it cannot write the inventory either.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { pause } from "../../adapters/backoff.ts";
import type { KubeClient } from "../../adapters/kube/client.ts";
import { hasStatus, KubeError } from "../../adapters/kube/errors.ts";
import { retryingOn } from "../../adapters/kube/retry.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import {
  annotate,
  annotationsOf,
  cannotWriteInventory,
  inventoryAddress,
  LOCK,
  readInventory,
  type Inventory,
  type Ledger,
} from "./inventory.ts";
import type { InventoryName } from "./model.ts";

/** A waiter takes a lock that it has seen unchanged for this long. So no two clocks need agree. */
const LAPSE_MS = 15_000;
/** The holder writes nothing later than this after a renewal, which leaves a write time to arrive. */
const TRUST_MS = 8000;
const RENEW_MS = 3000;
const POLL_MS = 500;

const THIS_RUN = `${hostname()}/${process.pid}/${randomUUID().slice(0, 8)}`;
let locksMade = 0;

/** Another run's lock, and since when it has been seen as it is. */
interface Sighting {
  readonly lock: string;
  readonly since: number;
  readonly isRenewed: boolean;
}

function sighting(lock: string, earlier: Sighting | undefined): Sighting {
  return earlier?.lock === lock
    ? earlier
    : { lock, since: performance.now(), isRenewed: earlier !== undefined };
}

function hasLapsed(lock: string, seen: Sighting | undefined): boolean {
  return seen?.lock === lock && performance.now() - seen.since >= LAPSE_MS;
}

export class InventoryLock {
  readonly #client: KubeClient;
  readonly #name: InventoryName;
  readonly #shown: string;
  readonly #holder = `${THIS_RUN}/${++locksMade}`;
  /** As last written; undefined while the lock is not held. */
  #held: Inventory | undefined;
  #renewedAt = 0;
  #isLost = false;
  #isClosed = false;
  /** The inventory was created only to be locked. */
  #isPlaceholder = false;
  #timer: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(client: KubeClient, name: InventoryName) {
    this.#client = client;
    this.#name = name;
    this.#shown = `${name.namespace}/${name.name}`;
  }

  /** Waits for the lock, and gives the inventory. Without its namespace there is nothing to lock yet. */
  async take(waitMs: number, onWait: (text: string) => void): Promise<Inventory> {
    const deadline = performance.now() + waitMs;
    let seen: Sighting | undefined;
    for (;;) {
      const inventory = await readInventory(this.#client, this.#name);
      const { lock } = inventory;
      if (lock === "" || this.#isOurs(inventory) || hasLapsed(lock, seen)) {
        const taken = await this.#inTurn(() => this.#seize(inventory));
        if (taken) return taken;
        continue;
      }
      if (lock.startsWith(THIS_RUN))
        throw new KubeError("another context of this run leads to the same cluster; apply to one of the two");
      const state = `the inventory ${this.#shown} is locked by another run (${lock})`;
      if (!seen) onWait(`${state}; waiting`);
      seen = sighting(lock, seen);
      // A lock that is not being renewed is about to lapse, however short the wait that was asked for.
      if (seen.isRenewed && performance.now() > deadline)
        throw new KubeError(`${state}; run again when it has ended, or raise --wait-timeout`);
      await pause(POLL_MS);
    }
  }

  /** Throws if another run may have taken over. It asks the server only when that is in doubt. */
  async confirm(): Promise<void> {
    // The wall clock, since the other one stops while a machine sleeps.
    const isFresh = (): boolean => !this.#isLost && Math.abs(Date.now() - this.#renewedAt) < TRUST_MS;
    if (!isFresh()) await this.#inTurn(async () => (isFresh() ? undefined : this.#renew({})));
  }

  renew(): Promise<void> {
    return this.#inTurn(() => this.#renew({}));
  }

  /** Writes the ledger, unless it is there already. */
  record(ledger: Ledger): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.#held && !this.#isLost) await this.#create();
      const annotations = annotationsOf(ledger);
      this.#isPlaceholder = false;
      if (!this.#held || !sameValue(annotations, annotationsOf(this.#held.ledger)))
        await this.#renew(annotations);
    });
  }

  /** A lock that cannot be released lapses, so this never fails. */
  async release(): Promise<void> {
    this.#isClosed = true;
    await this.#inTurn(async () => {
      clearInterval(this.#timer);
      if (this.#held && !(await this.#removePlaceholder(this.#held))) await this.#write({ [LOCK]: null });
      this.#held = undefined;
    }).catch(unlessExpected);
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  #isOurs({ lock }: Inventory): boolean {
    return lock.startsWith(`${this.#holder} `);
  }

  #stamp(time: number): ValueMap {
    return { [LOCK]: `${this.#holder} at ${new Date(time).toISOString()}` };
  }

  /** Undefined when someone wrote first, which may be this very request, sent again after its answer was lost. */
  async #seize(inventory: Inventory): Promise<Inventory | undefined> {
    if (this.#isClosed) throw new KubeError("the run was interrupted");
    if (this.#isOurs(inventory)) this.#held = inventory;
    else {
      this.#isPlaceholder = inventory.uid === undefined;
      this.#renewedAt = Date.now();
      try {
        this.#held = await annotate(this.#client, inventory, this.#stamp(this.#renewedAt));
      } catch (error) {
        if (hasStatus(error, 404) && inventory.uid === undefined) return inventory;
        return hasStatus(error, 404, 409) ? undefined : cannotWriteInventory(error);
      }
    }
    this.#timer = setInterval(() => void this.renew().catch(unlessExpected), RENEW_MS).unref();
    return this.#held;
  }

  /** For an inventory whose namespace this run has just created. The plan took it to be empty. */
  async #create(): Promise<void> {
    for (let tries = 0; tries < 2 && !this.#held; tries++) {
      const inventory = await readInventory(this.#client, this.#name);
      if (inventory.uid !== undefined && !this.#isOurs(inventory)) break;
      await this.#seize(inventory);
    }
    if (!this.#held) throw new KubeError(`another run has made the inventory ${this.#shown}; run again`);
  }

  async #renew(annotations: ValueMap): Promise<void> {
    const started = Date.now();
    await this.#write({ ...annotations, ...this.#stamp(started) });
    if (this.#isLost)
      throw new KubeError(`the lock on the inventory ${this.#shown} was lost to another run; run again`);
    this.#renewedAt = started;
  }

  /** Writes for as long as the lock is ours. */
  #write(annotations: ValueMap): Promise<void> {
    return retryingOn([404, 409], async () => {
      if (!this.#held) return;
      try {
        this.#held = await annotate(this.#client, this.#held, annotations);
      } catch (error) {
        if (!hasStatus(error, 404, 409)) throw error;
        const current = await readInventory(this.#client, this.#name);
        this.#isLost = !this.#isOurs(current);
        this.#held = this.#isLost ? undefined : current;
        if (this.#held) throw error;
      }
    });
  }

  async #removePlaceholder({ uid, resourceVersion }: Inventory): Promise<boolean> {
    if (!this.#isPlaceholder) return false;
    const removal = this.#client.delete(inventoryAddress(this.#name), { uid, resourceVersion });
    return (await removal.then(() => true, unlessExpected)) === true;
  }
}

function unlessExpected(error: unknown): undefined {
  if (error instanceof KubeError) return undefined;
  throw error;
}
