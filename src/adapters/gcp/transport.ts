import { parseJson } from "../../core/json.ts";
import { isMap, type Value, type ValueMap } from "../../core/value.ts";
import { backoffDelay, pause, retryAfterMs, retrying } from "../backoff.ts";
import type { GcpCredentials } from "./credentials.ts";
import { ComputeError, replyError } from "./errors.ts";

export interface TransportOptions {
  readonly origin: string;
  readonly credentials: GcpCredentials;
  readonly signal: AbortSignal;
  /** Runs right before each request is sent, and may throw to stop it. */
  readonly beforeCall: (name: string) => void;
}

export interface ApiCall {
  /** The API's name for the method, such as `list`. */
  readonly name: string;
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly project: string;
  /** Below the project's `global`. */
  readonly path: readonly string[];
  readonly query?: Readonly<Record<string, string>>;
  readonly body?: ValueMap;
}

const ATTEMPTS = 4;
const RETRIES = { firstMs: 250, maxMs: 2000 };
/** Rate limits are refilled each minute. */
const COOL_DOWN = { firstMs: 1000, maxMs: 60_000 };
const TIMEOUT_MS = 60_000;
/** The server holds `wait` for up to two minutes. */
const WAIT_TIMEOUT_MS = 150_000;

/** Checks a replacement for the API's origin. Throws if a token would cross a network in the clear. */
export function parseOrigin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isLocal = url?.protocol === "http:" && /^(127(\.\d+){3}|localhost|\[::1\])$/.test(url.hostname);
  if (url && url.href === `${url.origin}/` && (url.protocol === "https:" || isLocal)) return url.origin;
  throw new Error("--compute-endpoint must be https://HOST[:PORT] with no path; http is for loopback only");
}

export class GcpTransport {
  readonly #options: TransportOptions;
  /** By project. Every worker waits, so that they do not use up each refill in turn. */
  readonly #limited = new Map<string, { readonly count: number; readonly until: number }>();

  constructor(options: TransportOptions) {
    this.#options = options;
  }

  /** Repeats the very same request after a passing failure, so a write must carry a `requestId`. */
  send(call: ApiCall): Promise<ValueMap> {
    return retrying(() => this.#once(call), retryDelay, this.#options.signal);
  }

  async #once(call: ApiCall): Promise<ValueMap> {
    const waitMs = (this.#limited.get(call.project)?.until ?? 0) - Date.now();
    if (waitMs > 0) await pause(waitMs, this.#options.signal);
    const { status, headers, body } = await this.#exchange(call);
    if (status === 200 && isMap(body)) {
      this.#limited.delete(call.project);
      return body;
    }
    if (status === 200) throw new ComputeError("the Compute API's answer is not a JSON object", "transient");
    const error = replyError(status, body);
    const earlier = this.#limited.get(call.project) ?? { count: 0, until: 0 };
    // Calls that were already under way when the limit struck do not lengthen the wait.
    if (error.failure === "rate-limit" && earlier.until <= Date.now()) {
      const asked = Math.min(retryAfterMs(headers.get("retry-after") ?? undefined) ?? 0, COOL_DOWN.maxMs);
      const count = earlier.count + 1;
      this.#limited.set(call.project, {
        count,
        until: Date.now() + Math.max(asked, backoffDelay(count, COOL_DOWN)),
      });
    }
    throw error;
  }

  async #exchange(call: ApiCall): Promise<{ status: number; headers: Headers; body: Value | undefined }> {
    const { origin, credentials, signal, beforeCall } = this.#options;
    const path = ["projects", call.project, "global", ...call.path].map(encodeURIComponent).join("/");
    const url = new URL(`/compute/v1/${path}`, origin);
    url.search = new URLSearchParams(call.query).toString();
    const headers = {
      ...(await credentials()),
      ...(call.body ? { "content-type": "application/json" } : {}),
    };
    signal.throwIfAborted();
    beforeCall(call.name);
    // Not AbortSignal.any, which on Node 20 keeps every joined signal alive as long as the term's.
    const cut = new AbortController();
    const abort = (): void => cut.abort(new Error("no answer came in time"));
    const timer = setTimeout(abort, call.name === "wait" ? WAIT_TIMEOUT_MS : TIMEOUT_MS);
    signal.addEventListener("abort", abort);
    try {
      const request = { method: call.method, headers, body: call.body && JSON.stringify(call.body) };
      const response = await fetch(url, { ...request, redirect: "error", signal: cut.signal });
      return { status: response.status, headers: response.headers, body: parseJson(await response.text()) };
    } catch (error) {
      signal.throwIfAborted();
      const { message } = ((error as Error).cause ?? error) as Error;
      throw new ComputeError(`${origin} cannot be reached: ${message}`, "transient");
    } finally {
      clearTimeout(timer);
      signal.removeEventListener("abort", abort);
    }
  }
}

function retryDelay(error: unknown, failures: number): number | undefined {
  const mayPass = error instanceof ComputeError && ["transient", "rate-limit"].includes(error.failure);
  return mayPass && failures < ATTEMPTS ? backoffDelay(failures, RETRIES) : undefined;
}
