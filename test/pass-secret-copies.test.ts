import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "./support/operator.ts";
import { named, PASS_PROGRAMS, passSecret, startPassCluster } from "./support/pass-cluster.ts";
import { describeWith } from "./support/programs.ts";

const RECORD = { apiVersion: "v1", plural: "configmaps", ...named("fleetward-pass-secret") };
/** Long enough for gpg to write it in parts. */
const LONG = randomBytes(30_000).toString("hex");

const armored = (bytes, header = "") =>
  `-----BEGIN PGP MESSAGE-----\n${header}\n${bytes.toString("base64").replace(/.{64}/g, "$&\n").trim()}\n-----END PGP MESSAGE-----\n`;

function packet(tag, body) {
  const head = Buffer.from([0xc0 | tag, 255, 0, 0, 0, 0]);
  head.writeUInt32BE(body.length, 2);
  return Buffer.concat([head, body]);
}

/** The parts of what gpg writes for one cv25519 recipient: a key packet of a one-byte length, and the data. */
function partsOf(message) {
  const key = message.subarray(0, 2 + message[1]);
  const chunks = [];
  let at = key.length + 1;
  for (; message[at] >= 224 && message[at] < 255; at += 1 + chunks.at(-1).length)
    chunks.push(message.subarray(at + 1, at + 1 + 2 ** (message[at] & 31)));
  chunks.push(message.subarray(at + (message[at] < 192 ? 1 : message[at] < 224 ? 2 : 5)));
  return { key, tag: message[key.length] & 0x3f, data: Buffer.concat(chunks), count: chunks.length };
}

describeWith(PASS_PROGRAMS, "entries that are copied into a granted folder", () => {
  let it, operator;
  beforeAll(async () => {
    it = await startPassCluster();
    it.publish({
      "teams/shop/db": "theirs",
      "teams/shop/long": LONG,
      "teams/web/db": "ours",
      "shared/ca": "ca",
    });
    await it.grant("teams", { namespaces: ["web", "shop"], paths: ["teams/{namespace}/", "shared/"] });
    operator = await it.start();
    await it.sync(passSecret("web/own", { a: "teams/web/db" }));
  });
  afterAll(() => it?.stop());

  async function push() {
    const commit = it.store.push();
    await eventually(async () => expect((await it.kube.get(RECORD)).data.commit).toBe(commit));
  }
  const ask = (namespace, name, reason) =>
    it.sync(passSecret(`${namespace}/${name}`, { a: `teams/${namespace}/${name}` }), reason);
  async function expectRefused(name) {
    expect((await ask("web", name, "NotGranted")).message).toContain("copied or moved");
    expect(await it.secret(`web/${name}`)).toBeUndefined();
  }
  /** Through a new generation, so that the answer is this operator's. */
  async function expectStill(key, reason) {
    const { spec } = await it.get(key);
    await it.sync(passSecret(key, spec.encryptedData, { recreate: !spec.recreate }), reason);
  }
  async function restart(env = {}) {
    await operator.stop();
    operator = await it.start(env);
  }

  const DISGUISES = {
    plain: (message) => message,
    armored: (message) => armored(message),
    commented: (message) => armored(message, "Comment: mine\n").replaceAll("\n", "\r\n"),
    "more-recipients": (message) =>
      Buffer.concat([
        partsOf(it.store.read("teams/web/db.gpg")).key.map((byte, i) => (i === 5 ? ~byte : byte)),
        message,
      ]),
    "hidden-recipient": (message) => Buffer.from(message).fill(0, 3, 11),
    marked: (message) => Buffer.concat([packet(10, Buffer.from("PGP")), message]),
    reframed(message) {
      const { key, tag, data, count } = partsOf(message);
      expect(count).toBeGreaterThan(1);
      return Buffer.concat([key, packet(tag, data)]);
    },
    // Our own reader of armor takes the header's text for data, and the library's does not.
    "two-faced": (message) => armored(message, `${packet(18, randomBytes(30)).toString("base64")}\n`),
  };

  test.for(Object.keys(DISGUISES))("a copy is refused: %s", async (name) => {
    it.store.write(`teams/web/${name}.gpg`, DISGUISES[name](it.store.read("teams/shop/long.gpg")));
    await push();
    await expectRefused(name);
    // The disguise is sound: whoever may read everything gets the value.
    await it.sync(passSecret(name, { a: `teams/web/${name}` }));
    expect(await it.dataOf(name)).toEqual({ a: LONG });
  });

  test("only that entry is refused, the dry run agrees, and a value that is encrypted anew is shared", async () => {
    await ask("shop", "long", "Synced");
    await expectStill("web/own", "Synced");
    const { stdout, status } = it.task(["--dry-run"]);
    expect(stdout).toContain("# web/plain\n#   NotGranted: the entry for key a was copied or moved");
    expect([status, stdout.includes("teams/shop")]).toEqual([1, false]);
    it.publish({
      "teams/web/plain": it.workstation.gpg(
        ["--passphrase", "open sesame", "--decrypt"],
        it.store.read("teams/shop/db.gpg"),
      ),
    });
    await it.expectData("web/plain", { a: "theirs" });
  });

  test("a copy over an entry in use leaves the last good value", async () => {
    it.store.write("teams/web/db.gpg", it.store.read("teams/shop/db.gpg"));
    await push();
    await it.expectReason("web/own", "NotGranted");
    expect(await it.dataOf("web/own")).toEqual({ a: "ours" });
  });

  test("a move is refused, as are an old version and a link to a copy; within the grant both work", async () => {
    it.publish({ "teams/shop/moved": "theirs", "teams/shop/rotated": "old", "teams/web/before": "ours" });
    const old = it.store.read("teams/shop/rotated.gpg");
    it.store.insert("teams/shop/rotated", "new");
    it.store.git("mv", "teams/shop/moved.gpg", "teams/web/moved.gpg");
    it.store.git("mv", "teams/web/before.gpg", "teams/web/after.gpg");
    it.store.write("teams/web/rotated.gpg", old);
    it.store.write("teams/web/ca.gpg", it.store.read("shared/ca.gpg"));
    it.store.link("teams/web/linked.gpg", "moved.gpg");
    await push();
    for (const name of ["moved", "rotated", "linked"]) await expectRefused(name);
    for (const name of ["after", "ca"]) await ask("web", name, "Synced");
  });

  /** Puts a copy on a branch from before the original, and makes that the first parent of a merge. */
  function mergeAhead(name) {
    const { git } = it.store;
    const [original, copy] = [git("rev-parse", "HEAD"), it.store.read(`teams/shop/${name}.gpg`)];
    git("reset", "--quiet", "--hard", "HEAD~1");
    it.store.write(`teams/web/${name}.gpg`, copy);
    git("add", "--all");
    git("commit", "--quiet", "--date=2001-01-01T00:00:00Z", "--message=Add an entry");
    git("merge", "--quiet", "--no-edit", original);
  }

  test("a merge does not get a copy ahead of the original, even for a new pod", async () => {
    it.store.insert("teams/shop/merged", "theirs");
    await push();
    mergeAhead("merged");
    await push();
    await expectRefused("merged");
    await restart();
    await expectStill("web/merged", "NotGranted");
    await ask("shop", "merged", "Synced");
  });

  test("when both arrive at once, neither is taken for the original", async () => {
    it.store.insert("teams/shop/together", "theirs");
    mergeAhead("together");
    await push();
    await expectRefused("together");
    await ask("shop", "together", "NotGranted");
  });

  test("an ordinary merge brings its entries, but not a copy that is made in the merge itself", async () => {
    const { git } = it.store;
    git("checkout", "--quiet", "-b", "side", "HEAD~1");
    it.store.insert("teams/web/side", "ours");
    it.store.insert("teams/shop/side", "theirs");
    git("checkout", "--quiet", "main");
    git("merge", "--quiet", "--no-commit", "side");
    it.store.write("teams/web/slipped.gpg", it.store.read("teams/shop/side.gpg"));
    await push();
    await expectRefused("slipped");
    for (const namespace of ["web", "shop"]) await ask(namespace, "side", "Synced");
  });

  test("a record without origins, as 0.1.0 wrote it, has the whole history read", async () => {
    await operator.stop();
    await it.kube.patch(RECORD, { binaryData: null });
    operator = await it.start();
    for (const name of ["moved", "rotated", "slipped", "merged"])
      await expectStill(`web/${name}`, "NotGranted");
    await expectStill("shop/long", "Synced");
  });

  test("a force-push that erases the original does not make the copy one, even for a new pod", async () => {
    await operator.stop();
    const { git } = it.store;
    git("rm", "-r", "--quiet", "teams/shop");
    git("reset", "--quiet", "--hard", git("commit-tree", "-m", "Start again", git("write-tree")));
    operator = await it.start({ PASS_ALLOW_FORCE_PUSH: "true" });
    await push();
    await it.expectReason("shop/long", "EntryMissing");
    await expectStill("web/moved", "NotGranted");
    await expectStill("web/after", "Synced");
  });

  test("a remote that is a shallow clone is refused", async () => {
    it.publish({ "teams/web/latest": "ours" });
    const shallow = join(it.workstation.home, "shallow.git");
    it.workstation.exec("git", ["clone", "--quiet", "--bare", "--depth=1", it.store.url, shallow]);
    await restart({ PASS_GIT_URL: `file://${shallow}` });
    expect((await it.expectReason("web/moved", "StoreFailed")).message).toContain("shallow");
    expect(await it.secret("web/moved")).toBeUndefined();
  });
});
