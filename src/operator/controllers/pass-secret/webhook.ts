import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { Reply, WebhookRequest } from "../../controller.ts";

/** The body is signed but never read: a call only says that it is worth fetching. */
export function answerWebhook(
  request: WebhookRequest,
  secret: string | undefined,
  refresh: () => void,
): Reply {
  if (!secret) return { status: 404, text: "no webhook secret is set" };
  const signature = createHmac("sha256", secret).update(request.body).digest("hex");
  const proofs = {
    "x-hub-signature-256": `sha256=${signature}`,
    "x-hub-signature": `sha256=${signature}`,
    "x-gitlab-token": secret,
    authorization: `Bearer ${secret}`,
  };
  const isAuthentic = Object.entries(proofs).some(([name, proof]) => isSame(request.headers[name], proof));
  if (!isAuthentic) return { status: 401, text: "the signature or token is wrong" };
  refresh();
  return { status: 202, text: "fetching" };
}

function isSame(given: string | string[] | undefined, wanted: string): boolean {
  // Digests have one length, which the comparison needs.
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return typeof given === "string" && timingSafeEqual(digest(given), digest(wanted));
}
