import {
  config as defaults,
  enums,
  readMessage,
  unarmor,
  type Config,
  type KeyID,
  type Message,
  type SecretKeyPacket,
  type SessionKey,
} from "openpgp";
import { dataIdOf } from "../../apis/pass-secret/packets.ts";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import { armorOf } from "./keys.ts";
import type { Decrypted, GpgFailure } from "./protocol.ts";

// The library's declarations leave out these members, which its own decryption uses.
interface SessionKeyPacket {
  readonly publicKeyID: KeyID & { isWildcard(): boolean };
  readonly sessionKey: Uint8Array;
  readonly sessionKeyAlgorithm: enums.symmetric | null;
  decrypt(key: SecretKeyPacket): Promise<void>;
}

interface Encrypted {
  decrypt(keys: null, passwords: null, session: SessionKey[], at: Date, config: Config): Promise<Opened>;
}

interface Opened extends Message<Uint8Array> {
  unwrapCompressed(): Message<Uint8Array>;
}

const CONFIG: Config = { ...defaults, maxDecompressedMessageSize: LIMITS.storeEntryBytes };
const TEXT_FORMATS = [enums.literal.text, enums.literal.utf8];
const DAMAGED = "is damaged, or uses a cipher that is not supported: Camellia, or OCB with anything but AES";

export async function decrypt(bytes: Uint8Array, keys: readonly SecretKeyPacket[]): Promise<Decrypted> {
  const { message, dataId = "" } = (await parse(bytes).catch(() => undefined)) ?? {};
  if (!message) return { failure: "is not an OpenPGP message, or is cut short" };
  if (message.packets.findPacket(enums.packet.symmetricallyEncryptedData))
    return { failure: "has no integrity protection; encrypt it again" };
  const packets = message.packets.filterByTag(enums.packet.publicKeyEncryptedSessionKey);
  const pairs = (packets as unknown as SessionKeyPacket[]).flatMap((packet) =>
    keys
      .filter((key) => packet.publicKeyID.isWildcard() || packet.publicKeyID.equals(key.getKeyID()))
      .map((key) => ({ packet, key })),
  );
  const sessionKey = await firstSessionKey(pairs);
  if (sessionKey) return open(message, sessionKey, dataId).catch(explain);
  if (pairs.some(({ packet }) => !packet.publicKeyID.isWildcard())) return { failure: DAMAGED };
  const failure =
    "is not encrypted to the operator's key, or only to an X448 or Kyber one; run `pass init` with a key of the operator";
  return { failure };
}

/** The message and its id come from the same bytes: armor can be made to read differently to two readers. */
async function parse(
  bytes: Uint8Array,
): Promise<{ message: Message<Uint8Array>; dataId: string | undefined }> {
  const armor = armorOf(bytes);
  // The library gives a stream only for a stream.
  const binaryMessage = armor === undefined ? bytes : ((await unarmor(armor)).data as unknown as Uint8Array);
  return { message: await readMessage({ binaryMessage, config: CONFIG }), dataId: dataIdOf(binaryMessage) };
}

/** Not the library's own search, which refuses a cipher outside the key's preferences. gpg takes any. */
async function firstSessionKey(
  pairs: readonly { packet: SessionKeyPacket; key: SecretKeyPacket }[],
): Promise<SessionKey | undefined> {
  for (const { packet, key } of pairs) {
    try {
      await packet.decrypt(key);
    } catch {
      continue;
    }
    const algorithm = Object.entries(enums.symmetric).find(
      ([, id]) => id === packet.sessionKeyAlgorithm,
    )?.[0];
    return { data: packet.sessionKey, algorithm } as SessionKey;
  }
  return undefined;
}

async function open(message: unknown, sessionKey: SessionKey, dataId: string): Promise<Decrypted> {
  const opened = await (message as Encrypted).decrypt(null, null, [sessionKey], new Date(), CONFIG);
  const plaintext = opened.getLiteralData();
  if (!(plaintext instanceof Uint8Array)) return { failure: DAMAGED };
  const literal = opened.unwrapCompressed().packets.findPacket(enums.packet.literalData);
  const { format } = literal as unknown as { format: enums.literal };
  // Text mode stores CRLF, and gpg drops the CRs again. Copied, since a view would bring its whole buffer along.
  return {
    plaintext: TEXT_FORMATS.includes(format) ? plaintext.filter((byte) => byte !== 0x0d) : plaintext.slice(),
    dataId,
  };
}

function explain(error: unknown): GpgFailure {
  const isTooLarge = /decompressed.* size/i.test(String(error));
  return { failure: isTooLarge ? `unpacks to more than ${inMebibytes(LIMITS.storeEntryBytes)}` : DAMAGED };
}
