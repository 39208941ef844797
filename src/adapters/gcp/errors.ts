import { listAt, stringAt, valueAt, type Value, type ValueMap } from "../../core/value.ts";

/** What a caller should do about a failure. */
export type ComputeFailure = "transient" | "rate-limit" | "quota" | "invalid" | "not-found" | "other";

/** A failed call or operation. Its message never holds a credential. */
export class ComputeError extends Error {
  readonly failure: ComputeFailure;

  constructor(message: string, failure: ComputeFailure) {
    super(message);
    this.failure = failure;
  }
}

/** Replies spell a reason `quotaExceeded`, and operations `QUOTA_EXCEEDED`. */
function failureOf(status: number, reasons: readonly string[]): ComputeFailure {
  const has = (pattern: RegExp): boolean =>
    reasons.some((reason) => pattern.test(reason.replaceAll("_", "")));
  if (status === 429 || has(/rateLimitExceeded|rateExceeded/i)) return "rate-limit";
  if (has(/quotaExceeded/i)) return "quota";
  if (has(/resourceNotReady/i)) return "other";
  if (status >= 500) return "transient";
  return status === 404 ? "not-found" : status === 400 ? "invalid" : "other";
}

export function replyError(status: number, body: Value | undefined): ComputeError {
  const reasons = listAt(body, "error", "errors").flatMap((error) => stringAt(error, "reason") ?? []);
  const message = stringAt(body, "error", "message");
  // A 404 that is not the API's own, as from a proxy, does not show that a rule is gone.
  const failure = status === 404 && message === undefined ? "other" : failureOf(status, reasons);
  return new ComputeError(
    `${message ?? "the Compute API refused"} (${[status, ...reasons].join(" ")})`,
    failure,
  );
}

/** Undefined if the finished operation succeeded. */
export function operationError(operation: ValueMap): ComputeError | undefined {
  const errors = listAt(operation, "error", "errors");
  const status = Number(valueAt(operation, "httpErrorStatusCode") ?? 0);
  if (errors.length === 0 && status < 400) return undefined;
  const codes = errors.flatMap((error) => stringAt(error, "code") ?? []);
  const message =
    errors.flatMap((error) => stringAt(error, "message") ?? []).join("; ") || "the operation failed";
  return new ComputeError(
    `${message} (${[status || [], ...codes].flat().join(" ")})`,
    failureOf(status, codes),
  );
}
