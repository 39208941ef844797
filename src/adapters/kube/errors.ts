import { listAt, stringAt, type Value } from "../../core/value.ts";

/** Any expected failure of talking to a cluster. Its message never holds a credential. */
export class KubeError extends Error {}

/** The kubeconfig, or a credential that it names, cannot be used. */
export class KubeconfigError extends KubeError {}

/** No whole answer came. A write may or may not have happened. */
export class ConnectionError extends KubeError {
  /** Node's code for the failure, such as `ECONNRESET`; `ETIMEDOUT` for a missed deadline. */
  readonly code: string;

  constructor(message: string, code: string) {
    super(message);
    this.code = code;
  }
}

interface StatusCause {
  /** Such as `FieldValueInvalid` or `FieldManagerConflict`. */
  readonly reason: string;
  readonly field: string;
  readonly message: string;
}

/** The server's refusal. Its message and causes may quote the object that was sent, Secrets included. */
export class ApiError extends KubeError {
  /** The HTTP status. */
  readonly status: number;
  /** Such as `NotFound`, `AlreadyExists`, `Conflict` or `Expired`. Empty when the answer was no `Status`. */
  readonly reason: string;
  readonly causes: readonly StatusCause[];
  readonly retryAfterMs: number | undefined;

  constructor(status: number, body: Value | undefined, retryAfterMs?: number) {
    super(stringAt(body, "message") || `the server answered with HTTP status ${status}`);
    this.status = status;
    this.reason = stringAt(body, "reason") ?? "";
    this.retryAfterMs = retryAfterMs;
    this.causes = listAt(body, "details", "causes").map((cause) => ({
      reason: stringAt(cause, "reason") ?? "",
      field: stringAt(cause, "field") ?? "",
      message: stringAt(cause, "message") ?? "",
    }));
  }
}

/** Whether the server refused with one of these HTTP statuses. */
export function hasStatus(error: unknown, ...statuses: readonly number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}
