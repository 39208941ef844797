import { backoffDelay } from "../adapters/backoff.ts";

/** How one pass over a key ended. A pass that throws counts as `retry`. */
export type PassOutcome =
  /** In order. `afterMs` asks for another pass then, as a drift check does. */
  | { readonly result: "done"; readonly afterMs?: number }
  /** Failed for a reason that may go away. Tried again with backoff, and no sooner than `afterMs`. */
  | { readonly result: "retry"; readonly afterMs?: number }
  /** Cannot succeed until something changes. Waits for the next `add`, or for `afterMs`. */
  | { readonly result: "stalled"; readonly afterMs?: number };

export interface QueueOptions {
  /** How many keys are worked on at once. */
  readonly workers: number;
  /** Works from current state: the key says what to look at, never what happened. */
  readonly reconcile: (key: string) => Promise<PassOutcome>;
}

interface QueueObserver {
  finished(key: string, result: PassOutcome["result"], seconds: number): void;
  threw(key: string, error: unknown): void;
}

const RETRIES = { firstMs: 250, maxMs: 120_000 };
/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Keys in arrival order. A key waits at most once, and is never worked on twice at the same time. */
export class Queue {
  readonly #options: QueueOptions;
  readonly #observer: QueueObserver;
  readonly #waiting = new Set<string>();
  readonly #active = new Map<string, Promise<void>>();
  /** Added during their own pass, which may have read the state before the change. */
  readonly #again = new Set<string>();
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #failures = new Map<string, number>();
  #state: "held" | "running" | "stopped" = "held";

  constructor(options: QueueOptions, observer: QueueObserver) {
    this.#options = options;
    this.#observer = observer;
  }

  get depth(): number {
    return this.#waiting.size + this.#again.size;
  }

  /** Asks for a pass as soon as a worker is free. It replaces a pending retry or timed pass. */
  add(key: string): void {
    if (this.#state === "stopped") return;
    clearTimeout(this.#timers.get(key));
    this.#timers.delete(key);
    (this.#active.has(key) ? this.#again : this.#waiting).add(key);
    this.#dispatch();
  }

  /** Until this is called, keys only gather. */
  start(): void {
    if (this.#state === "held") this.#state = "running";
    this.#dispatch();
  }

  /** Drops what waits, and resolves when the passes under way have ended. */
  async stop(): Promise<void> {
    this.#state = "stopped";
    for (const timer of this.#timers.values()) clearTimeout(timer);
    for (const keys of [this.#timers, this.#waiting, this.#again]) keys.clear();
    await Promise.all(this.#active.values());
  }

  #dispatch(): void {
    if (this.#state !== "running") return;
    for (const key of this.#waiting) {
      if (this.#active.size >= this.#options.workers) return;
      this.#waiting.delete(key);
      // Deferred, so that the key is marked active before its pass can add anything.
      this.#active.set(
        key,
        Promise.resolve().then(() => this.#work(key)),
      );
    }
  }

  async #work(key: string): Promise<void> {
    const started = performance.now();
    const outcome = await this.#attempt(key);
    this.#observer.finished(key, outcome.result, (performance.now() - started) / 1000);
    this.#active.delete(key);
    const delay = this.#delayAfter(key, outcome);
    if (this.#again.delete(key)) this.#waiting.add(key);
    else if (delay !== undefined && this.#state === "running") {
      this.#timers.set(
        key,
        setTimeout(() => this.add(key), Math.min(delay, LONGEST_TIMER_MS)),
      );
    }
    this.#dispatch();
  }

  async #attempt(key: string): Promise<PassOutcome> {
    try {
      return await this.#options.reconcile(key);
    } catch (error) {
      this.#observer.threw(key, error);
      return { result: "retry" };
    }
  }

  #delayAfter(key: string, { result, afterMs }: PassOutcome): number | undefined {
    if (result !== "retry") {
      this.#failures.delete(key);
      return afterMs;
    }
    const failures = (this.#failures.get(key) ?? 0) + 1;
    this.#failures.set(key, failures);
    return Math.max(backoffDelay(failures, RETRIES), afterMs ?? 0);
  }
}
