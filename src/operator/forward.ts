import { once } from "node:events";
import { request as send, type IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { Reply, WebhookRequest } from "./controller.ts";

const FORWARDED = "x-fleetward-forwarded";
const TIMEOUT_MS = 8000;
const NO_LEADER = { status: 503, text: "no leader can be reached; send it again" };

/** A Service picks any replica, and senders seldom try twice, so one that stands by asks the leader. */
export async function forwardWebhook(
  origin: string | undefined,
  controller: string,
  { headers, body }: WebhookRequest,
): Promise<Reply> {
  // During a failover, two replicas can each take the other for the leader.
  if (origin === undefined || FORWARDED in headers) return NO_LEADER;
  const { "transfer-encoding": _, ...endToEnd } = headers;
  try {
    const outgoing = send(new URL(`/webhooks/${controller}`, origin), {
      method: "POST",
      headers: { ...endToEnd, "content-length": body.length, [FORWARDED]: "true" },
      signal: AbortSignal.timeout(TIMEOUT_MS),
      agent: false,
    });
    // A failure after the answer has begun shows up in reading it.
    outgoing.on("error", () => {}).end(body);
    const [response] = (await once(outgoing, "response")) as [IncomingMessage];
    return { status: response.statusCode ?? 502, text: (await text(response)).trimEnd() };
  } catch {
    return NO_LEADER;
  }
}
