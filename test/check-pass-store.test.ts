// Stores written by real gpg, and checked with neither gpg nor a private key.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { publicKeysOf, recipientsOf } from "../src/apis/pass-secret/packets.ts";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

describeWith(["gpg", "gpgconf"], "a pass store", () => {
  let home;
  const keys = {};
  const gpg = (args, input = "") =>
    execFileSync("gpg", ["--homedir", home, "--batch", "--quiet", "--pinentry-mode=loopback", ...args], {
      input,
      stdio: "pipe",
    });
  const address = (name) => `${name}@example.com`;
  const encrypted = (names, ...flags) =>
    gpg(["--encrypt", ...flags, ...names.flatMap((name) => ["-r", keys[name].primary])], "hunter2\n");
  const exported = (...names) => ({
    "store/.public-keys/all.asc": gpg(["--armor", "--export", ...names.map((name) => keys[name].primary)]),
  });
  const store = (ids, entry, more = {}) => ({
    "store/.gpg-id": `${ids.join("\n")}\n`,
    "store/web/db.gpg": entry,
    ...more,
  });
  const verdicts = async (files) =>
    (await checkFiles(files)).findings.map((f) => `${f.severity} ${f.rule}: ${f.message}`);

  beforeAll(() => {
    home = mkdtempSync(join(tmpdir(), "gpg-"));
    for (const [name, algorithm] of Object.entries({
      ops: "cv25519",
      devops: "rsa2048",
      leaver: "cv25519",
    })) {
      const prints = () =>
        [...String(gpg(["--with-colons", "-k", `<${address(name)}>`])).matchAll(/^fpr:+(\w+)/gm)].map(
          (m) => m[1],
        );
      gpg(["--passphrase=", "--quick-generate-key", `${name} <${address(name)}>`, "ed25519", "sign"]);
      gpg(["--passphrase=", "--quick-add-key", prints()[0], algorithm, "encr"]);
      keys[name] = { primary: prints()[0], sub: prints()[1], subId: prints()[1].slice(-16) };
    }
  });
  afterAll(() => {
    execFileSync("gpgconf", ["--homedir", home, "--kill", "gpg-agent"]);
    rmSync(home, { recursive: true, force: true });
  });

  test.for([[[]], [["--armor"]], [["--sign", "--passphrase="]]])(
    "recipients are those that gpg used (%j)",
    ([flags]) => {
      const keyIds = [keys.ops.subId, keys.devops.subId].map(String).toSorted();
      expect(recipientsOf(encrypted(["ops", "devops"], ...flags))).toEqual({
        keyIds,
        hidden: 0,
        hasPassphrase: false,
      });
    },
  );

  test("fingerprints are those that gpg gives", () => {
    expect(publicKeysOf(gpg(["--export", keys.devops.primary]))).toEqual([
      { fingerprints: [keys.devops.primary, keys.devops.sub], userIds: ["devops <devops@example.com>"] },
    ]);
  });

  test("a message that is cut short before its data is not taken for a whole one", () => {
    const whole = encrypted(["ops"]);
    for (let length = 0; length < 90; length++)
      expect(recipientsOf(whole.subarray(0, length))).toBeUndefined();
  });

  test("with the public keys, every way of naming a key is understood", async () => {
    const { primary, subId } = keys.ops;
    const entry = encrypted(["ops"]);
    for (const id of [
      address("ops"),
      "OPS@example.com # on call",
      primary,
      `0x${primary.slice(-16)}`,
      primary.slice(-8).toLowerCase(),
      `${subId}!`,
      `${primary}\r`,
    ])
      expect(await verdicts(store([id], entry, exported("ops", "devops")))).toEqual([]);
  });

  test("a leaver who can still decrypt is named", async () => {
    const entry = encrypted(["ops", "leaver"]);
    expect(await verdicts(store([address("ops")], entry, exported("ops", "leaver")))).toEqual([
      expect.stringMatching(/^error secrets\/extra-recipient: web\/db can be decrypted by leaver <leaver@/),
    ]);
    for (const files of [store([address("ops")], entry, exported("ops")), store([keys.ops.subId], entry)])
      expect(await verdicts(files)).toEqual([
        expect.stringContaining(`decrypted by key ${keys.leaver.subId}, whom`),
      ]);
  });

  test("an address does not match a longer one that ends in it", async () => {
    expect(await verdicts(store([address("ops")], encrypted(["devops"]), exported("ops", "devops")))).toEqual(
      [
        expect.stringContaining("error secrets/extra-recipient"),
        "warning secrets/missing-recipient: ops@example.com cannot decrypt web/db",
      ],
    );
  });

  test("without the public keys, recipients are counted and the rest is said to be undecided", async () => {
    const [one, two] = [encrypted(["ops"]), encrypted(["ops", "leaver"])];
    expect(await verdicts(store([keys.ops.primary], one))).toEqual([
      expect.stringMatching(/^info secrets\/unverified/),
    ]);
    expect((await checkFiles(store([keys.ops.primary], one))).roots).toContainEqual(
      expect.objectContaining({ kind: "pass-store", status: "complete" }),
    );
    expect(await verdicts(store([keys.ops.primary], two))).toEqual([
      expect.stringMatching(/^error .* at least 1 of key/),
    ]);
    expect(await verdicts(store([address("ops"), address("devops")], one))).toEqual([
      expect.stringMatching(/^warning secrets\/missing-recipient/),
    ]);
  });

  test("entries of one .gpg-id with different recipients are noticed", async () => {
    const files = store([address("ops")], encrypted(["ops"]), { "store/old.gpg": encrypted(["leaver"]) });
    expect(await verdicts(files)).toContainEqual(expect.stringMatching(/^warning .* not their recipients/));
  });

  test("hidden recipients and gpg groups are not guessed at", async () => {
    const hidden = encrypted(["ops"], "--throw-keyids");
    expect(await verdicts(store([address("ops")], hidden, exported("ops")))).toEqual([
      expect.stringMatching(/^info .* hidden$/),
    ]);
    expect(
      await verdicts(store(["platform-team"], encrypted(["ops", "devops"]), exported("ops", "devops"))),
    ).toEqual([expect.stringMatching(/^info secrets\/unverified/)]);
  });

  test("a folder's own .gpg-id replaces the one above", async () => {
    const files = store([keys.ops.subId], encrypted(["devops"]), {
      "store/web/.gpg-id": keys.devops.subId,
      "store/top.gpg": encrypted(["ops"]),
    });
    expect(await verdicts(files)).toEqual([]);
  });

  test("a passphrase, plain text and a mere signature are errors", async () => {
    const ids = [keys.ops.subId];
    expect(await verdicts(store(ids, encrypted(["ops"], "--symmetric", "--passphrase=x")))).toEqual([
      expect.stringContaining("anyone with a passphrase"),
    ]);
    for (const entry of ["hunter2\n", "", gpg(["--passphrase=", "--sign"], "hunter2")])
      expect(await verdicts(store(ids, entry))).toEqual([
        expect.stringMatching(/^error secrets\/unreadable-entry/),
      ]);
  });

  test("entries are looked up through links inside the store, with no program on the PATH", () => {
    const cwd = folder({
      ...store([keys.ops.subId], encrypted(["ops"])),
      "outside.gpg": encrypted(["ops"]),
      "secret.yaml": `apiVersion: secrets.premiscale.com/v1alpha1
kind: PassSecret
metadata: {name: db, namespace: vault}
spec:
  managedSecret: {metadata: {name: db, namespace: web}}
  encryptedData:
    a: web/db
    b: alias/db
    c: web/bd
`,
    });
    symlinkSync("web", join(cwd, "store/alias"));
    symlinkSync("..", join(cwd, "store/web/loop"));
    symlinkSync("../outside.gpg", join(cwd, "store/escape.gpg"));
    const { findings } = JSON.parse(fleetward(["check", "-o", "json"], { cwd, env: { PATH: "" } }).stdout);
    expect(findings).toMatchObject([
      { rule: "secrets/missing-entry", line: 9, hint: 'did you mean "web/db"?' },
      { rule: "secrets/unreadable-entry", file: "store/escape.gpg" },
    ]);
  });
});
