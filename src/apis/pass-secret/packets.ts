// The unencrypted framing of OpenPGP (RFC 9580): enough to tell who can read a message, and which keys belong together.
import { createHash } from "node:crypto";

interface Packet {
  readonly tag: number;
  readonly body: Buffer;
}

const TAG = { sessionKey: 1, passphrase: 3, publicKey: 6, userId: 13, subkey: 14 };
/** Encrypted data: plain, with an integrity check, and GnuPG's OCB. */
const ENCRYPTED_DATA = [9, 18, 20];

export interface Recipients {
  /** 16 upper-case hexadecimal digits each. They usually name a subkey, not the key that people know. */
  readonly keyIds: readonly string[];
  /** How many recipients the message does not name, as after `--throw-keyids`. */
  readonly hidden: number;
  /** Whether a passphrase opens it too. */
  readonly hasPassphrase: boolean;
}

export interface PublicKey {
  /** Upper-case hexadecimal: the primary key's first, then its subkeys'. */
  readonly fingerprints: readonly string[];
  readonly userIds: readonly string[];
}

/** Who a message is encrypted to; undefined if it is not an encrypted OpenPGP message. */
export function recipientsOf(bytes: Uint8Array): Recipients | undefined {
  const keyIds: string[] = [];
  let hasPassphrase = false;
  for (const { tag, body } of packets(withoutArmor(bytes))) {
    if (tag === TAG.sessionKey) keyIds.push(sessionKeyId(body));
    hasPassphrase ||= tag === TAG.passphrase;
    if (!ENCRYPTED_DATA.includes(tag)) continue;
    const named = keyIds.filter((id) => /[^0]/.test(id));
    if (keyIds.length === 0 && !hasPassphrase) break;
    return { keyIds: [...new Set(named)].toSorted(), hidden: keyIds.length - named.length, hasPassphrase };
  }
  return undefined;
}

function sessionKeyId(body: Buffer): string {
  // Version 6 gives a length, the key's version and its fingerprint; version 3, the id itself.
  return body[0] === 6 ? keyIdOf(hex(body.subarray(3, 2 + (body[1] ?? 0)))) : hex(body.subarray(1, 9));
}

/** A version 4 key's id is the end of its fingerprint; that of later versions, the start. */
export function keyIdOf(fingerprint: string): string {
  return fingerprint.length === 64 ? fingerprint.slice(0, 16) : fingerprint.slice(-16);
}

/** The keys in the output of `gpg --export`. Signatures are not verified. */
export function publicKeysOf(bytes: Uint8Array): PublicKey[] {
  const keys: { fingerprints: string[]; userIds: string[] }[] = [];
  for (const { tag, body } of packets(withoutArmor(bytes))) {
    if (tag === TAG.publicKey) keys.push({ fingerprints: [], userIds: [] });
    if (tag === TAG.publicKey || tag === TAG.subkey) keys.at(-1)?.fingerprints.push(fingerprintOf(body));
    if (tag === TAG.userId) keys.at(-1)?.userIds.push(body.toString());
  }
  return keys;
}

function fingerprintOf(body: Buffer): string {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  const version = body[0] ?? 4;
  const [hash, prefix] =
    version === 4 ? ["sha1", [0x99, ...length.subarray(2)]] : ["sha256", [0x95 + version, ...length]];
  return hex(createHash(hash).update(Buffer.from(prefix)).update(body).digest());
}

function hex(bytes: Buffer): string {
  return bytes.toString("hex").toUpperCase();
}

/**
 * Names the encrypted data in a message without armor. Recipients and framing can be changed without a key, and
 * do not count. The data itself cannot: it would fail its integrity check.
 */
export function dataIdOf(binary: Uint8Array): string | undefined {
  for (const { tag, body } of packets(binary)) {
    if (ENCRYPTED_DATA.includes(tag))
      return createHash("sha256").update(body).digest().toString("base64url", 0, 12);
  }
  return undefined;
}

/** Stops at the first byte that starts no packet. A body of unstated length runs to the end. */
function* packets(binary: Uint8Array): Iterable<Packet> {
  const data = bufferOf(binary);
  // Parts are joined here as they come: a list of them would be many times the size of a file of tiny ones.
  const bodies = Buffer.allocUnsafe(data.length);
  let filled = 0;
  for (let at = 0; (data[at] ?? 0) >= 0x80;) {
    const first = data[at++] ?? 0;
    const bodyStart = filled;
    for (let isLast = false; !isLast;) {
      const [size, length, isPartial] = first & 0x40 ? newLength(data, at) : oldLength(data, at, first & 3);
      const start = at + size;
      if (!isPartial && length !== Infinity && start + length > data.length) return;
      at = start + length;
      filled += data.subarray(start, at).copy(bodies, filled);
      isLast = !isPartial || at >= data.length;
    }
    yield {
      tag: first & 0x40 ? first & 0x3f : (first >> 2) & 0x0f,
      body: bodies.subarray(bodyStart, filled),
    };
  }
}

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** After a partial length come that many bytes, and then another length. */
type Length = [size: number, length: number, isPartial?: true];

function oldLength(data: Buffer, at: number, type: number): Length {
  return type === 3 ? [0, Infinity] : [2 ** type, numberAt(data, at, 2 ** type)];
}

function newLength(data: Buffer, at: number): Length {
  const first = numberAt(data, at, 1);
  if (first < 192) return [1, first];
  if (first < 224) return [2, numberAt(data, at, 2) - 192 * 255];
  return first === 255 ? [5, numberAt(data, at + 1, 4)] : [1, 2 ** (first & 0x1f), true];
}

function numberAt(data: Buffer, at: number, size: number): number {
  return data.subarray(at, at + size).reduce((sum, byte) => sum * 256 + byte, 0);
}

export function withoutArmor(bytes: Uint8Array): Buffer {
  const data = bufferOf(bytes);
  // A byte-order mark starts with a byte that would pass for a packet's.
  if ((data[0] ?? 0) >= 0x80 && data[0] !== 0xef) return data;
  const blocks = data.toString("latin1").split("-----BEGIN PGP ").slice(1);
  const isBase64 = (line: string): boolean => /^[\w+/]+=*$/.test(line.trim());
  const decode = (block: string): Buffer =>
    Buffer.from(block.split("-----END", 1).join().split("\n").filter(isBase64).join(""), "base64");
  return Buffer.concat(blocks.map(decode));
}
