import { backoffDelay, retrying } from "../backoff.ts";
import { ApiError, ConnectionError, hasStatus } from "./errors.ts";

const BACKOFF = { firstMs: 200, maxMs: 5000 };
const ATTEMPTS = 5;
/** A server that sheds load is working as it should, so it gets more patience. */
const THROTTLED_ATTEMPTS = 10;
/** Each of these has already cost a whole deadline. */
const TIMED_OUT_ATTEMPTS = 2;
const LONGEST_RETRY_AFTER_MS = 60_000;

const NEVER_SENT = new Set(["ECONNREFUSED", "EAI_AGAIN"]);
const INTERRUPTED = new Set(["ECONNRESET", "EPIPE", "ECONNABORTED", "EHOSTUNREACH", "ENETUNREACH"]);

/**
 * How long to wait before sending a request again, or undefined to give up. One that may have taken
 * effect is sent again only if it `isRepeatable`.
 */
export function retryDelay(error: unknown, failures: number, isRepeatable: boolean): number | undefined {
  if (failures >= attemptsFor(error, isRepeatable)) return undefined;
  const asked = (error instanceof ApiError && error.retryAfterMs) || 0;
  return asked > LONGEST_RETRY_AFTER_MS ? undefined : asked + backoffDelay(failures, BACKOFF);
}

/** Repeats a whole action, for refusals that sending the same request again would not mend. */
export function retryingOn<T>(
  statuses: readonly number[],
  action: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  const delayAfter = (error: unknown, failures: number): number | undefined =>
    failures < ATTEMPTS && hasStatus(error, ...statuses) ? backoffDelay(failures, BACKOFF) : undefined;
  return retrying(action, delayAfter, signal);
}

function attemptsFor(error: unknown, isRepeatable: boolean): number {
  if (error instanceof ApiError) {
    if (error.status === 429) return THROTTLED_ATTEMPTS;
    return isRepeatable && isPassing(error) ? ATTEMPTS : 1;
  }
  if (!(error instanceof ConnectionError)) return 1;
  if (NEVER_SENT.has(error.code) || (isRepeatable && INTERRUPTED.has(error.code))) return ATTEMPTS;
  return isRepeatable && error.code === "ETIMEDOUT" ? TIMED_OUT_ATTEMPTS : 1;
}

/** A 500 is also the answer to an object that does not fit its schema, which no retry will mend. */
function isPassing({ status, reason, message, retryAfterMs }: ApiError): boolean {
  if (status !== 500) return status >= 502 && status <= 504;
  return retryAfterMs !== undefined || reason === "InternalError" || message.includes("etcdserver:");
}
