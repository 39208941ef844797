import { readKeys, type Key, type PrivateKey, type SecretKeyPacket } from "openpgp";

const ARMORED_KEY = /-----BEGIN PGP (?:PUBLIC|PRIVATE) KEY BLOCK-----[^]*?-----END PGP \w+ KEY BLOCK-----/g;

/** The text of an armored file; undefined for a binary one. A byte-order mark would pass for a packet's start. */
export function armorOf(bytes: Uint8Array): string | undefined {
  const first = bytes[0] ?? 0;
  return first >= 0x80 && first !== 0xef ? undefined : new TextDecoder().decode(bytes);
}

/** The keys of one or more exports, joined end to end. */
export async function parseKeys(bytes: Uint8Array): Promise<Key[]> {
  const text = armorOf(bytes);
  if (text === undefined) return readKeys({ binaryKeys: bytes });
  const blocks = (text.match(ARMORED_KEY) ?? []).map((block) => block.replace(/^[ \t]+/gm, ""));
  return (await Promise.all(blocks.map((armoredKeys) => readKeys({ armoredKeys })))).flat();
}

export interface Unlocked {
  /** Every key and subkey that has its secret part. As with gpg, an expired or revoked one still decrypts. */
  readonly packets: readonly SecretKeyPacket[];
  /** Their fingerprints and user ids. */
  readonly names: readonly string[];
}

export async function unlockKeys(bytes: Uint8Array, passphrase: string): Promise<Unlocked> {
  const all = await parseKeys(bytes).catch((): Key[] => []);
  const keys = all.filter((key): key is PrivateKey => key.isPrivate());
  if (keys.length === 0) {
    const what = all.length > 0 ? "is a public key" : "is not an OpenPGP key";
    throw new Error(`the GPG key ${what}; give the output of \`gpg --export-secret-keys --armor ID\``);
  }
  const packets = await Promise.all(keys.map((key) => unlock(key, passphrase)));
  const parts = keys.flatMap((key) => key.getKeys());
  return {
    packets: packets.flat(),
    names: [...parts.map((part) => part.getFingerprint()), ...keys.flatMap((key) => key.getUserIDs())],
  };
}

/** Not the library's `decryptKey`, whose trial signature needs a further package for Brainpool and secp256k1. */
async function unlock(privateKey: PrivateKey, passphrase: string): Promise<SecretKeyPacket[]> {
  const packets = privateKey
    .getKeys()
    .map(({ keyPacket }) => keyPacket as SecretKeyPacket)
    .filter((packet) => "isDummy" in packet && !packet.isDummy());
  try {
    // The library refuses a passphrase for a key that needs none, where gpg ignores it.
    for (const packet of packets) if (!packet.isDecrypted()) await packet.decrypt(passphrase);
    return packets;
  } catch {
    const why = passphrase ? "the passphrase does not unlock it" : "no passphrase is set";
    throw new Error(`the GPG key ${privateKey.getFingerprint().toUpperCase()} is locked, and ${why}`);
  }
}
