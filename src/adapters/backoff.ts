// Waiting and trying again, for every client.
import { setTimeout as sleep } from "node:timers/promises";

interface Backoff {
  /** The longest wait after the first failure. It doubles with each further one. */
  readonly firstMs: number;
  readonly maxMs: number;
}

/**
 * How long to wait after `failures` failures in a row, counted from 1. Half of the wait is random, so
 * that clients which failed together do not return together.
 */
export function backoffDelay(failures: number, { firstMs, maxMs }: Backoff, random = Math.random): number {
  const ceiling = Math.min(maxMs, firstMs * 2 ** (failures - 1));
  return (ceiling * (1 + random())) / 2;
}

/** Waits, or throws the signal's reason as soon as it is aborted. */
export async function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  await sleep(milliseconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
}

/** Repeats an action that throws, for as long as `delayAfter` gives a time to wait. */
export async function retrying<T>(
  action: () => Promise<T>,
  delayAfter: (error: unknown, failures: number) => number | undefined,
  signal?: AbortSignal,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await action();
    } catch (error) {
      const delay = delayAfter(error, failures);
      if (delay === undefined) throw error;
      await pause(delay, signal);
    }
  }
}

/** Reads until the answer is truthy. Undefined when the time runs out first. */
export async function polling<T>(
  read: () => Promise<T | false | undefined>,
  timing: Backoff & { readonly timeoutMs: number },
  signal?: AbortSignal,
): Promise<T | undefined> {
  const deadline = Date.now() + timing.timeoutMs;
  for (let tries = 1; ; tries++) {
    const value = await read();
    if (value) return value;
    if (Date.now() > deadline) return undefined;
    await pause(backoffDelay(tries, timing), signal);
  }
}

/** Reads a `Retry-After` header, which holds seconds or a date. */
export function retryAfterMs(header: string | undefined, now = Date.now()): number | undefined {
  if (!header) return undefined;
  const wait = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
