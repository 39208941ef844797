import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Keyring } from "../src/adapters/gpg/keyring.ts";
import { Clone } from "../src/adapters/pass-store/clone.ts";
import { Git } from "../src/adapters/pass-store/git.ts";
import { ObjectReader } from "../src/adapters/pass-store/objects.ts";
import { sshKeysIn } from "../src/adapters/pass-store/signatures.ts";
import { PassStore } from "../src/adapters/pass-store/store.ts";
import { built } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { SERVER_PROGRAMS, sshKey, startHttpsGit, startSshd } from "./support/git-servers.ts";
import { startWorkstation, STORE_PROGRAMS } from "./support/pass-store.ts";
import { describeWith } from "./support/programs.ts";

describeWith([...STORE_PROGRAMS, ...SERVER_PROGRAMS], "a pass store in Git", () => {
  let workstation, key, signer, stranger, sshSigner, keyring, signers;
  beforeAll(() => {
    workstation = startWorkstation();
    [key, signer, stranger] = ["operator", "signer", "stranger"].map((name) => workstation.key(name));
    sshSigner = sshKey(workstation, "ssh-signer");
    const allowed = Buffer.from(`# keepers\n${signer.public()}\nkeeper@example.com ${sshSigner.public}`);
    signers = { sshKeys: sshKeysIn(allowed) };
    keyring = new Keyring(
      { privateKeys: key.secret(), passphrase: "", signers: allowed },
      pathToFileURL(built("gpg-worker")),
    );
  });
  afterAll(async () => {
    await keyring?.close();
    workstation?.stop();
  });

  function origin(name) {
    const store = workstation.store(name, key.id);
    store.insert("web/db", "first");
    return { ...store, first: store.push() };
  }

  function open(url, { trust = {}, branch = "main", directory = folder(), caFile, ...credentials } = {}) {
    const ended = new AbortController();
    onTestFinished(() => ended.abort());
    const git = new Git(directory, { PATH: process.env.PATH, HOME: directory }, ended.signal);
    const store = new PassStore(
      new Clone(git, { url, branch, caFile, credentials: () => credentials }),
      keyring,
      trust,
    );
    /** The value that would be used, and the reason if it is not the latest. */
    async function state(accepted, path = "web/db") {
      const { snapshot, problem } = await store.update(accepted);
      const entry = snapshot && (await store.decrypt(snapshot.tree.get(`${path}.gpg`).blob));
      return [entry && Buffer.from(entry.plaintext).toString(), problem?.reason].filter(Boolean).join(" ");
    }
    return { store, state };
  }

  test("reads each file of the history once, also in a process that starts from another's record", async () => {
    const remote = origin("history");
    remote.git("mv", "web/db.gpg", "web/moved.gpg");
    const moved = remote.push();
    const { snapshot } = await open(remote.url).store.update(undefined);
    const reads = vi.spyOn(ObjectReader.prototype, "read");
    onTestFinished(() => reads.mockRestore());
    remote.insert("wëb/two\nlines", "second");
    remote.push();
    const { store } = open(remote.url);
    for (let fetch = 0; fetch < 2; fetch++) {
      const { origins } = (await store.update(moved, () => snapshot)).snapshot;
      expect([[...origins.values()], reads.mock.calls.length]).toEqual([[["web/db"], ["wëb/two\nlines"]], 1]);
    }
  });

  test("decrypts each blob once, whatever its name, and follows new commits", async () => {
    const remote = origin("follow");
    const { store, state } = open(remote.url);
    expect(await state()).toBe("first");
    remote.insert("wëb/two words", "second");
    remote.pass(["init", "--path=shared", key.id, stranger.id]);
    remote.insert("shared/db", "third");
    remote.push();
    expect(await state(remote.first)).toBe("first");
    expect(await state(remote.first, "wëb/two words")).toBe("second");
    expect(await state(remote.first, "shared/db")).toBe("third");
    expect(store.decryptions).toBe(3);
  });

  test("follows a branch other than the default, and names one that is missing", async () => {
    const remote = origin("branch");
    remote.git("switch", "--quiet", "--create", "env/prod");
    remote.insert("web/db", "prod");
    remote.push();
    expect(await open(remote.url, { branch: "env/prod" }).state()).toBe("prod");
    expect(await open(remote.url, { branch: "absent" }).state()).toBe("BranchMissing");
  });

  test("keeps the accepted commit while the remote is away, also after a kill that left locks", async () => {
    const [remote, directory] = [origin("away"), folder()];
    expect(await open(remote.url, { directory }).state()).toBe("first");
    mkdirSync(join(directory, "refs/fleetward"), { recursive: true });
    for (const lock of ["config", "refs/fleetward/fetched", "refs/fleetward/accepted"])
      writeFileSync(join(directory, `${lock}.lock`), "");
    renameSync(remote.bare, `${remote.bare}.away`);
    const { state } = open(remote.url, { directory });
    expect(await state(remote.first)).toBe("first RemoteUnreachable");
    renameSync(`${remote.bare}.away`, remote.bare);
    remote.insert("web/db", "second");
    remote.push();
    expect(await state(remote.first)).toBe("second");
  });

  test("refuses a rewind or a rewrite, with an old clone or a new one, unless allowed", async () => {
    const remote = origin("force");
    remote.insert("web/db", "second");
    const accepted = remote.push();
    const { state } = open(remote.url);
    expect(await state()).toBe("second");
    remote.git("reset", "--quiet", "--hard", remote.first);
    remote.push();
    expect(await state(accepted)).toBe("second HistoryRewritten");
    remote.insert("web/db", "rewritten");
    const head = remote.push();
    expect(await state(accepted)).toBe("second HistoryRewritten");
    expect(await open(remote.url).state(accepted)).toBe("HistoryRewritten");
    expect(await open(remote.url, { trust: { allowsForcePush: true } }).state(accepted)).toBe("rewritten");
    expect(await state(head.slice(0, 10))).toBe("rewritten");
  });

  test("takes only commits that an allowed OpenPGP or SSH key signed, each one of them", async () => {
    const remote = origin("signed");
    const { state } = open(remote.url, { trust: { signers } });
    const commit = (value, signingKey, format = "openpgp") => {
      remote.insert("web/db", value);
      if (signingKey)
        remote.git(
          "-c",
          `gpg.format=${format}`,
          "commit",
          "--amend",
          "--no-edit",
          `--gpg-sign=${signingKey}`,
        );
      return remote.push();
    };
    expect(await state(remote.first)).toBe("CommitNotSigned");
    commit("by OpenPGP", signer.id);
    expect(await state(remote.first)).toBe("by OpenPGP");
    const accepted = commit("by SSH", sshSigner.file, "ssh");
    expect(await state(remote.first)).toBe("by SSH");
    for (const by of [[], [stranger.id], [sshKey(workstation, "ssh-stranger").file, "ssh"]]) {
      remote.git("reset", "--quiet", "--hard", accepted);
      commit("not allowed", ...by);
      expect(await state(accepted)).toBe("by SSH CommitNotSigned");
    }
    const onTop = commit("signed on top", signer.id);
    expect(await state(accepted)).toBe("by SSH CommitNotSigned");
    expect(await state(onTop)).toBe("signed on top");

    const edited = `${remote.git("cat-file", "commit", onTop)} edited\n`;
    const id = workstation.exec(
      "git",
      ["-C", remote.folder, "hash-object", "-w", "-t", "commit", "--stdin"],
      edited,
    );
    remote.git("reset", "--quiet", "--hard", id.toString().trim());
    remote.push();
    expect(await state()).toBe("CommitNotSigned");
  });

  test("over SSH, checks the host's key and needs the right key of its own", async () => {
    const sshd = await startSshd(workstation, origin("ssh").bare);
    onTestFinished(sshd.stop);
    const wrong = sshKey(workstation, "wrong");
    const state = (more) =>
      open(sshd.url, { sshKey: sshd.privateKey, knownHosts: sshd.knownHosts(), ...more }).state();
    expect(await state({ sshKey: sshd.privateKey.trim().replaceAll("\n", "\r\n") })).toBe("first");
    expect(await state({ knownHosts: sshd.knownHosts(wrong.public) })).toBe("HostKeyRejected");
    expect(await state({ knownHosts: "# none" })).toBe("HostKeyRejected");
    expect(await state({ sshKey: wrong.secret })).toBe("AuthenticationFailed");
  });

  test("over HTTPS, checks the certificate, sends the token and follows no redirect with it", async () => {
    origin("https");
    const { origin: server, caFile, stop } = await startHttpsGit(workstation, "reader:token");
    onTestFinished(stop);
    const state = (more, path = "/https.git") =>
      open(server + path, { caFile, login: "reader:token", ...more }).state();
    expect(await state()).toBe("first");
    expect(await state({ login: "reader:wrong" })).toBe("AuthenticationFailed");
    expect(await state({ login: "reader:wrong" }, "/certificates.git")).toBe("AuthenticationFailed");
    expect(await state({ login: undefined })).toBe("AuthenticationFailed");
    expect(await state({ caFile: undefined })).toBe("CertificateRejected");
    expect(await state({}, "/moved/https.git")).toBe("RemoteUnreachable");
  });
});
