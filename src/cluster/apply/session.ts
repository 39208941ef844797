import { setTimeout as sleep } from "node:timers/promises";
import { polling } from "../../adapters/backoff.ts";
import type { KubeClient } from "../../adapters/kube/client.ts";
import {
  ApiError,
  ConnectionError,
  hasStatus,
  KubeconfigError,
  KubeError,
} from "../../adapters/kube/errors.ts";
import { sameValue, type ValueMap } from "../../core/value.ts";
import { readInventory, type Inventory } from "./inventory.ts";
import { InventoryLock } from "./lock.ts";
import { failed, FIELD_MANAGER, type ApplyOptions, type Step } from "./model.ts";
import { conflictsIn, content, isFirstTakeover, type Conflict } from "./ownership.ts";
import { problemOf } from "./refusals.ts";
import pMap from "p-map";

/** Objects in a row whose retries all went unanswered. One alone may be down to a slow webhook. */
const SILENCES_BEFORE_GIVING_UP = 3;
const POLLING = { firstMs: 50, maxMs: 1000 };
/** How long closing waits for the objects in hand, and then for the lock's release. */
const CLOSING_MS = 5000;

/** One cluster's part of a run. */
export class ApplySession {
  readonly client: KubeClient;
  readonly options: ApplyOptions;
  /** Why the cluster was given up, so that every remaining object need not wait out its own retries. */
  lost: string | undefined;
  #silences = 0;
  #lock: InventoryLock | undefined;
  #working: Promise<unknown> = Promise.resolve();
  #closing: Promise<void> | undefined;

  constructor(client: KubeClient, options: ApplyOptions) {
    this.client = client;
    this.options = options;
  }

  /** Works on several steps at once. One that fails is marked, and does not stop the others. */
  each(steps: readonly Step[], work: (step: Step) => Promise<Step>): Promise<Step[]> {
    const attempt = (step: Step): Promise<Step> => this.#attempt(step, work).finally(this.options.onProgress);
    const all = pMap(steps, attempt, { concurrency: this.options.concurrency });
    this.#working = all;
    return all;
  }

  /** Reads the run's inventory, if it has one, and locks it unless this is a dry run. */
  async openInventory(): Promise<Inventory | undefined> {
    const { inventory, dryRun, waitMs, onWait } = this.options;
    if (!inventory) return undefined;
    if (dryRun) return readInventory(this.client, inventory);
    this.#lock = new InventoryLock(this.client, inventory);
    return this.#lock.take(waitMs, (text) => onWait(`${this.client.connection.context}: ${text}`));
  }

  /** Any failure gives the cluster up. */
  async withLock(work: (lock: InventoryLock) => Promise<void>): Promise<void> {
    if (!this.#lock || this.lost !== undefined) return;
    await work(this.#lock).catch((error: unknown) => {
      if (!(error instanceof KubeError)) throw error;
      this.lost ??= `the inventory could not be written: ${error.message}`;
    });
  }

  /** Throws unless the run may still delete. */
  async confirmLock(): Promise<void> {
    await this.withLock((lock) => lock.confirm());
    if (this.lost !== undefined) throw new KubeError(this.lost);
  }

  /** Starts no further object, and releases the lock. While a write may yet arrive, it is left to lapse. */
  close(): Promise<void> {
    this.lost ??= "the run was interrupted";
    this.#closing ??= (async () => {
      if (this.#lock && (await endsSoon(this.#working))) await endsSoon(this.#lock.release());
      this.client.close();
    })();
    return this.#closing;
  }

  /** Applies one object, forcing only if that was asked for or the object is being taken over. */
  async send(step: Step, dryRun: boolean): Promise<{ applied: ValueMap; notes: string[] }> {
    const notes = new Set<string>();
    const onWarning = (text: string): void => void notes.add(`warning: ${text}`);
    const apply = (force: boolean): Promise<ValueMap> =>
      this.client.apply(step.address, step.object, { fieldManager: FIELD_MANAGER, dryRun, force, onWarning });
    const applied = await apply(false).catch(async (error: unknown) => {
      const conflicts = conflictsIn(error);
      if (conflicts.length === 0 || !(await this.#mayForce(step, conflicts))) throw error;
      for (const { manager } of conflicts) notes.add(takenFrom(manager));
      return apply(true);
    });
    return { applied, notes: [...notes] };
  }

  /** Polls until something holds, or fails for `what` not having happened. */
  async until(what: string, holds: () => Promise<boolean>): Promise<void> {
    const timeoutMs = this.options.waitMs;
    if (!(await polling(holds, { ...POLLING, timeoutMs })))
      throw new KubeError(`${what} within ${timeoutMs / 1000} s`);
  }

  async #mayForce({ address, object, live = {} }: Step, conflicts: readonly Conflict[]): Promise<boolean> {
    if (this.options.forceConflicts) return true;
    if (!isFirstTakeover(conflicts, live)) return false;
    if (conflicts.every(({ isUpdate }) => isUpdate)) return true;
    // The server looks for conflicts before it fills in defaults and drops what is empty. So the very
    // text that another manager applied can conflict with what was stored for it.
    const options = { fieldManager: FIELD_MANAGER, dryRun: true, force: true };
    return sameValue(content(live), content(await this.client.apply(address, object, options)));
  }

  async #attempt(step: Step, work: (step: Step) => Promise<Step>): Promise<Step> {
    if (step.action === "failed") return step;
    await this.withLock((lock) => lock.confirm());
    if (this.lost !== undefined)
      return failed(step, {
        rule: "apply/not-tried",
        message: "the cluster was lost first",
        hint: "run again",
      });
    try {
      const done = await work(step);
      this.#silences = 0;
      return done;
    } catch (error) {
      if (!(error instanceof KubeError)) throw error;
      const isSilence = error instanceof ConnectionError || hasStatus(error, 429, 502, 503, 504);
      this.#silences = isSilence ? this.#silences + 1 : 0;
      const isLockedOut = error instanceof KubeconfigError || hasStatus(error, 401);
      if (isLockedOut || this.#silences >= SILENCES_BEFORE_GIVING_UP) this.lost ??= whyLost(error);
      return failed(step, problemOf(error));
    }
  }
}

function endsSoon(work: Promise<unknown>): Promise<boolean> {
  const ended = (): boolean => true;
  return Promise.race([work.then(ended, ended), sleep(CLOSING_MS, false, { ref: false })]);
}

/** This is shown for the whole cluster, where no object's secrets are known, so the server is not quoted. */
function whyLost(error: KubeError): string {
  const isServersWord = error instanceof ApiError && error.status !== 401;
  return isServersWord ? `the server keeps answering with HTTP status ${error.status}` : error.message;
}

export function takenFrom(manager: string): string {
  return `fields taken over from "${manager}"`;
}
