// A hub encrypts with a key of its own for each cluster, which we never hold. Sealing with a stand-in key
// carries a value from the hub phase to the cluster phase in the same shape, and keeps it unreadable between.
import { createCipheriv, createHmac } from "node:crypto";
import { unknown } from "../../../languages/go-template/failure.ts";
import { bufferOf } from "../../../languages/go-template/values/bytes.ts";
import type { PolicyRun } from "./ports.ts";

export const ENCRYPTED = /\$ocm_encrypted:([A-Za-z\d+/=]+)/g;
const TAG_BYTES = 16;

/** Both the initialisation vector, and the proof that a value was sealed with this key. */
function tagOf(key: Uint8Array, plain: Buffer): Buffer {
  return createHmac("sha256", key).update(plain).digest().subarray(0, TAG_BYTES);
}

function crypt(key: Uint8Array, tag: Buffer, bytes: Buffer): Buffer {
  return createCipheriv("aes-256-ctr", key, tag).update(bytes);
}

export function protect(bytes: string, { outside: { encryptionKey: key }, traits }: PolicyRun): string {
  if (bytes === "") return "";
  traits.isSensitive = true;
  if (!key)
    throw unknown(
      "the result depends on the hub's encryption key",
      "run audit, which needs only the value behind it",
    );
  const tag = tagOf(key, bufferOf(bytes));
  return `$ocm_encrypted:${Buffer.concat([tag, crypt(key, tag, bufferOf(bytes))]).toString("base64")}`;
}

/** Undefined for what another key sealed. */
export function decryptSealed(base64: string, key: Uint8Array | undefined): string | undefined {
  const sealed = Buffer.from(base64, "base64");
  if (!key || sealed.length <= TAG_BYTES) return undefined;
  const tag = sealed.subarray(0, TAG_BYTES);
  const plain = crypt(key, tag, sealed.subarray(TAG_BYTES));
  return tagOf(key, plain).equals(tag) ? plain.toString() : undefined;
}
