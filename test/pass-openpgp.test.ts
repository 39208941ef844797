import { randomBytes } from "node:crypto";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Keyring } from "../src/adapters/gpg/keyring.ts";
import { built } from "./support/commands.ts";
import { startWorkstation, STORE_PROGRAMS } from "./support/pass-store.ts";
import { describeWith } from "./support/programs.ts";

const VALUE = Buffer.from("pässword\nlogin: web\n");
const keyringOf = (privateKeys, passphrase = "") =>
  new Keyring({ privateKeys, passphrase, signers: undefined }, pathToFileURL(built("gpg-worker")));

describeWith(STORE_PROGRAMS, "decrypting what GnuPG wrote", () => {
  let workstation, key, other, keyring;
  beforeAll(() => {
    workstation = startWorkstation();
    [key, other] = [workstation.key("operator"), workstation.key("other")];
    keyring = keyringOf(key.secret());
  });
  afterAll(async () => {
    await keyring?.close();
    workstation?.stop();
  });

  const encrypt = (flags = [], value = VALUE, to = key) =>
    workstation.gpg(["--encrypt", "--recipient", to.id, ...flags], value);
  async function open(ciphertext, using = keyring) {
    if (using !== keyring) onTestFinished(() => using.close());
    const { plaintext, failure } = await using.run("decrypt", ciphertext);
    return failure ?? Buffer.from(plaintext);
  }

  test.for([
    ["rsa1024", "rsa1024"],
    ["ed25519", "rsa3072"],
    ["nistp256", "nistp256"],
    ["nistp384", "nistp384"],
    ["dsa1024", "elg1024"],
    ["brainpoolP256r1", "brainpoolP256r1"],
  ])("a locked %s key with a %s subkey", async ([primary, subkey]) => {
    const own = workstation.key(subkey, { primary, subkey, passphrase: "word" });
    expect(await open(encrypt([], VALUE, own), keyringOf(own.secret(), "word"))).toEqual(VALUE);
  });

  test("a secp256k1 subkey", async () => {
    const { createMessage, encrypt: encryptWithLibrary, readKey } = await import("openpgp");
    const own = workstation.key("secp256k1", { subkey: "secp256k1" });
    const using = keyringOf(own.secret());
    // GnuPG 2.5 still makes such a key, but cannot encrypt to it. So the library writes an entry too.
    const entries = [
      await encryptWithLibrary({
        message: await createMessage({ binary: VALUE }),
        encryptionKeys: await readKey({ armoredKey: own.public().toString() }),
        format: "binary",
        config: { rejectCurves: new Set() },
      }),
    ];
    if (/ 2\.[24]\./.test(workstation.gpg(["--version"]))) entries.push(encrypt([], VALUE, own));
    for (const entry of entries) expect(await open(entry, using)).toEqual(VALUE);
  });

  test("to a key that does not ask for OCB: Twofish is read, and a message without integrity protection is not", async () => {
    const own = workstation.key("classic", { flags: ["--default-preference-list=AES256"] });
    const using = keyringOf(own.secret());
    expect(await open(encrypt(["--cipher-algo=TWOFISH"], VALUE, own), using)).toEqual(VALUE);
    const bare = encrypt(["--rfc2440", "--cipher-algo=AES"], VALUE, own);
    expect(await open(bare, using)).toMatch(/no integrity protection/);
  });

  test.for([
    "--compress-algo=zip",
    "--compress-algo=zlib",
    "--compress-algo=bzip2",
    "--cipher-algo=AES",
    "--cipher-algo=3DES --allow-old-cipher-algos",
    "--cipher-algo=CAST5 --allow-old-cipher-algos",
    "--armor",
    "--textmode",
    "--sign",
    "--throw-keyids",
    "--recipient=other@example.com",
    "--hidden-recipient=other@example.com --throw-keyids",
  ])("%s", async (flags) => {
    const known = workstation.gpg(["--dump-options"]).toString().split("\n");
    const given = flags.split(" ").filter((flag) => flag.includes("=") || known.includes(flag));
    expect(await open(encrypt(given))).toEqual(VALUE);
  });

  test("OCB, which newer versions of GnuPG write by default", async () => {
    const { createMessage, readKey, ...openpgp } = await import("openpgp");
    const canWrite =
      workstation.gpg(["--dump-options"]).includes("--force-ocb") &&
      !/ 2\.2\./.test(workstation.gpg(["--version"]));
    let ciphertext = canWrite && encrypt(["--force-ocb"]);
    if (!ciphertext) {
      // GnuPG 2.2 reads this packet but cannot write it, so it checks the one made here.
      const sessionKey = { data: randomBytes(32), algorithm: "aes256" };
      const encryptionKeys = await readKey({ armoredKey: key.public().toString() });
      const packet = Object.assign(new openpgp.AEADEncryptedDataPacket(), {
        aeadAlgorithm: openpgp.enums.aead.ocb,
      });
      packet.packets = (await createMessage({ binary: VALUE })).packets;
      await packet.encrypt(openpgp.enums.symmetric.aes256, sessionKey.data);
      const list = new openpgp.PacketList();
      list.push(packet);
      const head = await openpgp.encryptSessionKey({ ...sessionKey, encryptionKeys, format: "binary" });
      const reader = list.write().getReader();
      ciphertext = head;
      for (let part = await reader.read(); !part.done; part = await reader.read())
        ciphertext = Buffer.concat([ciphertext, part.value]);
    }
    expect(workstation.gpg(["--list-packets"], ciphertext).toString()).toMatch(/aead encrypted packet/);
    expect(workstation.gpg(["--decrypt"], ciphertext)).toEqual(VALUE);
    expect(await open(ciphertext)).toEqual(VALUE);
  });

  test.for([
    ["empty", Buffer.alloc(0)],
    ["CRLF", Buffer.from("one\r\ntwo\r\n")],
    ["every byte", Buffer.from(Array.from({ length: 256 }, (_, byte) => byte))],
    ["large", Buffer.alloc(900_000, "0123456789")],
  ])("a value comes back byte for byte: %s", async ([, value]) => {
    expect(value.equals(await open(encrypt([], value)))).toBe(true);
  });

  test("a key with a passphrase, exported whole or as its subkeys alone", async () => {
    const locked = workstation.key("locked", { passphrase: "two wörds" });
    const ciphertext = encrypt([], VALUE, locked);
    for (const how of ["--export-secret-keys", "--export-secret-subkeys"])
      expect(await open(ciphertext, keyringOf(locked.secret([how]), "two wörds"))).toEqual(VALUE);
    await expect(open(ciphertext, keyringOf(locked.secret(), "wrong"))).rejects.toThrow(
      /passphrase does not unlock/,
    );
    await expect(open(ciphertext, keyringOf(locked.secret()))).rejects.toThrow(/no passphrase is set/);
  });

  test("a passphrase for a key that needs none, and two exports in one file with CRLF and a byte-order mark", async () => {
    const both = Buffer.from(`\ufeff${other.secret()}${key.secret()}`.replaceAll("\n", "\r\n"));
    const two = keyringOf(both, "unneeded");
    expect([await open(encrypt(), two), await open(encrypt([], VALUE, other), two)]).toEqual([VALUE, VALUE]);
  });

  test("a key that has expired, was signed with SHA-1, has a newer subkey and was then revoked", async () => {
    const flags = [
      "--faked-system-time=20150101T000000!",
      "--cert-digest-algo=SHA1",
      "--allow-weak-key-signatures",
    ];
    const old = workstation.key("old", { primary: "rsa1024", flags, expires: "1y" });
    const ciphertext = encrypt(flags, VALUE, old);
    workstation.gpg([...flags, "--passphrase=", "--quick-add-key", old.id, "cv25519", "encr"]);
    const revocation = workstation.exec("sed", ["s/^://", `openpgp-revocs.d/${old.id}.rev`]);
    workstation.gpg(["--import"], revocation);
    expect(workstation.gpg(["--with-colons", "--list-keys", old.id]).toString()).toMatch(/^pub:r:/m);
    expect(await open(ciphertext, keyringOf(old.secret()))).toEqual(VALUE);
  });

  test.for([
    ["for someone else", () => encrypt([], VALUE, other), /not encrypted to the operator's key/],
    [
      "for someone hidden",
      () => encrypt(["--throw-keyids"], VALUE, other),
      /not encrypted to the operator's key/,
    ],
    ["not encrypted", () => workstation.gpg(["--store"], VALUE), /not encrypted to/],
    ["plain text", () => VALUE, /not an OpenPGP message/],
    ["empty", () => Buffer.alloc(0), /not an OpenPGP message/],
    ["cut short", () => encrypt().subarray(0, -5), /cut short|damaged/],
    [
      "altered",
      () => encrypt(["-z0"]).map((byte, i, all) => (i === all.length - 30 ? byte ^ 1 : byte)),
      /damaged/,
    ],
    ["in Camellia", () => encrypt(["--cipher-algo=CAMELLIA256"]), /Camellia/],
    ["too large, in zlib", () => encrypt(["--compress-algo=zlib"], Buffer.alloc(5e6)), /more than 4 MiB/],
    ["too large, in bzip2", () => encrypt(["--compress-algo=bzip2"], Buffer.alloc(5e6)), /more than 4 MiB/],
  ])("an entry is refused that is %s", async ([, make, message]) => {
    expect(await open(make())).toMatch(message);
  });

  test("what is no private key is named as such", async () => {
    await expect(open(VALUE, keyringOf(key.public()))).rejects.toThrow(/is a public key/);
    await expect(open(VALUE, keyringOf(Buffer.from("nonsense")))).rejects.toThrow(/is not an OpenPGP key/);
  });

  test("a thread that has ended is started again", async () => {
    await keyring.close();
    expect(await open(encrypt())).toEqual(VALUE);
  });
});
