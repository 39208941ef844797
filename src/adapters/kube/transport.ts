import { setMaxListeners } from "node:events";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { ValueMap } from "../../core/value.ts";
import { VERSION } from "../../core/version.ts";
import { pause, retryAfterMs } from "../backoff.ts";
import { createAgent } from "./agent.ts";
import type { Connection } from "./connection.ts";
import { Credentials, impersonationHeaders, type Credential } from "./credentials.ts";
import { ApiError, ConnectionError, hasStatus, KubeError } from "./errors.ts";
import { retryDelay } from "./retry.ts";
import { parseBody } from "./wire-json.ts";
import http from "node:http";
import https from "node:https";

const DEFAULT_TIMEOUT_MS = 30_000;

export interface ClientOptions {
  /** How long one attempt may take. 30 seconds unless set. */
  readonly timeoutMs?: number;
  /** Whether a credential plugin may ask the user questions. */
  readonly isInteractive?: boolean;
}

export interface CallOptions {
  /** Ends the call, which then throws the signal's reason. */
  readonly signal?: AbortSignal;
  readonly timeoutMs?: number;
  /** Hears the server's warnings, such as that of a deprecated version. They may quote the object. */
  readonly onWarning?: (text: string) => void;
}

export interface Request extends CallOptions {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Already escaped, with its query. */
  readonly path: string;
  readonly body?: string;
  readonly contentType?: string;
  readonly accept?: string;
  /** Whether sending it twice does no harm. A GET always is. */
  readonly isRepeatable?: boolean;
}

type Reader<T> = (response: http.IncomingMessage) => Promise<T>;

/** HTTP to one API server: credentials, kept-alive connections, deadlines and retries. */
export class Transport {
  readonly #connection: Connection;
  readonly #server: URL;
  readonly #timeoutMs: number;
  readonly #headers: http.OutgoingHttpHeaders;
  readonly #credentials: Credentials;
  readonly #closing = new AbortController();
  /** By client certificate. An earlier one's pool stays, since watches may still be using it. */
  readonly #agents = new Map<string | undefined, Promise<http.Agent>>();

  constructor(connection: Connection, { timeoutMs, isInteractive = false }: ClientOptions) {
    this.#connection = connection;
    this.#server = new URL(connection.server);
    this.#timeoutMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.#headers = { "user-agent": `fleetward/${VERSION}`, ...impersonationHeaders(connection.user.fields) };
    this.#credentials = new Credentials(connection, { isInteractive, signal: this.#closing.signal });
    setMaxListeners(0, this.#closing.signal);
  }

  /** Gives the answer, which must be a JSON object. */
  send(request: Request): Promise<ValueMap> {
    const wantsGzip = this.#connection.cluster.fields["disable-compression"] !== true;
    return this.#withRetries(request, wantsGzip ? "gzip" : "identity", async (response) => {
      const body = parseBody(await readText(response));
      if (body) return body;
      throw new ConnectionError(`${this.#connection.server} does not answer as a Kubernetes API`, "EPROTO");
    });
  }

  /** Gives the answer as soon as it starts. From there, the deadline and the signal are the caller's job. */
  open(request: Request): Promise<http.IncomingMessage> {
    return this.#withRetries(request, "identity", async (response) => response);
  }

  close(): void {
    this.#closing.abort(new KubeError("the client is closed"));
    // One that could not be made has failed its requests already.
    for (const made of this.#agents.values()) made.then((agent) => agent.destroy()).catch(() => undefined);
  }

  async #withRetries<T>(request: Request, encoding: string, read: Reader<T>): Promise<T> {
    let hasRenewed = false;
    for (let failures = 1; ; failures++) {
      this.#closing.signal.throwIfAborted();
      const credential = await unlessAborted(this.#credentials.get(), request.signal);
      try {
        return await this.#attempt(request, credential, encoding, read);
      } catch (error) {
        request.signal?.throwIfAborted();
        this.#closing.signal.throwIfAborted();
        const shouldRenew: boolean = hasStatus(error, 401) && !hasRenewed;
        if (shouldRenew) hasRenewed = true;
        if (shouldRenew && (await unlessAborted(this.#credentials.renew(credential), request.signal)))
          continue;
        const delay = retryDelay(error, failures, request.isRepeatable ?? request.method === "GET");
        if (delay === undefined) throw error;
        await unlessAborted(pause(delay, this.#closing.signal), request.signal);
      }
    }
  }

  async #attempt<T>(request: Request, credential: Credential, encoding: string, read: Reader<T>): Promise<T> {
    const agent = await this.#agentFor(credential);
    this.#closing.signal.throwIfAborted();
    request.signal?.throwIfAborted();
    const timeoutMs = request.timeoutMs ?? this.#timeoutMs;
    const { server } = this.#connection;
    const outgoing = this.#start(request, credential, encoding, agent);
    let timer: NodeJS.Timeout | undefined;
    const answer = new Promise<T>((resolve, reject) => {
      const late = (): void =>
        reject(new ConnectionError(`${server} did not answer within ${timeoutMs / 1000} s`, "ETIMEDOUT"));
      timer = setTimeout(late, timeoutMs);
      outgoing.on("error", reject).on("response", (response) => {
        if (request.onWarning) warningsOf(response).forEach((text) => request.onWarning?.(text));
        if ((response.statusCode ?? 0) < 300) resolve(read(response));
        else refusalOf(response, credential).then(reject, reject);
      });
    });
    try {
      return await unlessAborted(answer, request.signal);
    } catch (error) {
      if (error instanceof ApiError) throw error;
      outgoing.destroy();
      throw connectionError(error, server);
    } finally {
      clearTimeout(timer);
    }
  }

  #agentFor(credential: Credential): Promise<http.Agent> {
    const made =
      this.#agents.get(credential.cert) ??
      createAgent(this.#connection, credential).catch((error: unknown) => {
        // A key that was caught half-way through its rotation is read again.
        this.#agents.delete(credential.cert);
        throw error;
      });
    this.#agents.set(credential.cert, made);
    return made;
  }

  #start(request: Request, credential: Credential, encoding: string, agent: http.Agent): http.ClientRequest {
    const { method, body, accept = "application/json", contentType = "application/json" } = request;
    const bytes = body === undefined ? undefined : Buffer.from(body);
    const headers = {
      ...this.#headers,
      accept,
      "accept-encoding": encoding,
      ...(credential.authorization && { authorization: credential.authorization }),
      ...(bytes && { "content-type": contentType, "content-length": bytes.length }),
    };
    const path = this.#server.pathname.replace(/\/$/, "") + request.path;
    const protocol = this.#server.protocol === "https:" ? https : http;
    return protocol.request(this.#server, { method, path, headers, agent }).end(bytes);
  }
}

function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  // Many calls share one signal, which Node would take for a leak.
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export function connectionError(error: unknown, server: string): KubeError {
  if (error instanceof KubeError) return error;
  const { code = "", message } = error as NodeJS.ErrnoException;
  const isTrust = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/.test(code);
  const why = isTrust ? `${message}; check the kubeconfig's certificates` : code || message;
  return new ConnectionError(`the connection to ${server} failed (${why})`, code);
}

async function readText(response: http.IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  await new Promise((resolve, reject) => {
    response.on("data", (chunk: Buffer) => chunks.push(chunk));
    response.on("end", resolve).on("error", reject);
  });
  const bytes = Buffer.concat(chunks);
  return (
    response.headers["content-encoding"] === "gzip" ? await promisify(gunzip)(bytes) : bytes
  ).toString();
}

async function refusalOf(response: http.IncomingMessage, { authorization }: Credential): Promise<ApiError> {
  const status = response.statusCode ?? 0;
  const text = await readText(response);
  // A gateway in front of the server may repeat what it was sent.
  const secret = authorization?.slice(authorization.indexOf(" ") + 1) ?? "";
  const body = parseBody(secret.length >= 8 ? text.replaceAll(secret, "(credential)") : text);
  const message = "the server refused the credential, which may have expired; log in again";
  const shown = status === 401 ? { reason: "Unauthorized", message } : body;
  return new ApiError(status, shown, retryAfterMs(response.headers["retry-after"]));
}

function warningsOf({ headers }: http.IncomingMessage): string[] {
  const header = Buffer.from(headers.warning ?? "", "latin1").toString();
  return Array.from(header.matchAll(/299 \S+ "((?:[^"\\]|\\.)*)"/g), ([, text = ""]) =>
    text.replaceAll(/\\(.)/g, "$1"),
  );
}
