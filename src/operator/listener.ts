import { once } from "node:events";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { LIMITS, inMebibytes } from "../core/limits.ts";
import type { Reply, WebhookRequest } from "./controller.ts";
import type { Logger } from "./log.ts";

export interface ListenAddress {
  /** Undefined for every interface. */
  readonly host: string | undefined;
  readonly port: number;
}

interface Routes {
  /** Why the operator is not ready. */
  problems(): readonly string[];
  metrics(): Promise<string>;
  webhook(controller: string): ((request: WebhookRequest) => Promise<Reply>) | undefined;
}

const REQUEST_TIMEOUT_MS = 30_000;
/** Webhook bodies are held whole before anyone has checked who sent them, so all share one allowance. */
const HELD_BYTES = 2 * LIMITS.webhookBytes;

/** Serves health, readiness, metrics and webhooks. */
export async function listen({ host, port }: ListenAddress, routes: Routes, log: Logger): Promise<Server> {
  const held = { bytes: 0 };
  async function answer(request: IncomingMessage): Promise<Reply> {
    const [path = ""] = (request.url ?? "").split("?");
    const webhook = path.startsWith("/webhooks/") && routes.webhook(path.slice("/webhooks/".length));
    if (!webhook) return answerProbe(request.method, path, routes);
    if (request.method !== "POST") return { status: 405, text: "use POST" };
    const body = await readBody(request, held);
    return Buffer.isBuffer(body) ? webhook({ headers: request.headers, body }) : body;
  }
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    void answer(request)
      .catch((error: unknown) => {
        log.warn({ error }, "cannot answer a request");
        return { status: 500, text: "the request failed; the log says why" };
      })
      .then(({ status, text }) => {
        // Prometheus wants the version, and no other client minds it.
        const type = "text/plain; version=0.0.4; charset=utf-8";
        response.writeHead(status, { "content-type": type, "x-content-type-options": "nosniff" });
        response.end(`${text}\n`);
      });
  });
  await once(server.listen({ host, port }), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new Error(`cannot listen on ${host ?? ""}:${port} (${code}); choose another address with --listen`);
  });
  return server;
}

async function answerProbe(method: string | undefined, path: string, routes: Routes): Promise<Reply> {
  if (!["/healthz", "/readyz", "/metrics"].includes(path)) return { status: 404, text: "not found" };
  if (method !== "GET" && method !== "HEAD") return { status: 405, text: "use GET" };
  if (path === "/metrics") return { status: 200, text: (await routes.metrics()).trimEnd() };
  // Health asks only whether the process answers: a restart would not bring an API server back.
  const problems = path === "/readyz" ? routes.problems() : [];
  return problems.length > 0 ? { status: 503, text: problems.join("\n") } : { status: 200, text: "ok" };
}

/** Gives the body, or the refusal. What is refused is read and dropped, so that the sender gets the answer. */
async function readBody(request: IncomingMessage, held: { bytes: number }): Promise<Buffer | Reply> {
  const chunks: Buffer[] = [];
  let [size, kept] = [0, 0];
  try {
    for await (const chunk of request as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > LIMITS.webhookBytes || held.bytes + chunk.length > HELD_BYTES) continue;
      chunks.push(chunk);
      kept += chunk.length;
      held.bytes += chunk.length;
    }
  } finally {
    held.bytes -= kept;
  }
  if (size > LIMITS.webhookBytes)
    return { status: 413, text: `the body is larger than ${inMebibytes(LIMITS.webhookBytes)}` };
  return kept === size ? Buffer.concat(chunks) : { status: 429, text: "too much is being sent at once" };
}
