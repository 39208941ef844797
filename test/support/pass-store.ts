import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** What `startWorkstation` needs: pass it to `describeWith`. */
export const STORE_PROGRAMS = ["git", "gpg", "gpgconf", "pass"];

export type Workstation = ReturnType<typeof startWorkstation>;
export type TestStore = ReturnType<Workstation["store"]>;

interface KeyOptions {
  readonly primary?: string;
  readonly subkey?: string;
  readonly passphrase?: string;
  /** Further flags of gpg. */
  readonly flags?: readonly string[];
  readonly expires?: string;
}

/** A home of its own with real GnuPG, `pass` and git. Call `stop` when done, which ends its gpg-agent. */
export function startWorkstation() {
  const home = mkdtempSync(join(tmpdir(), "fleetward-pass-"));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    GNUPGHOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    ...Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((role) => [
        [`GIT_${role}_NAME`, "Store keeper"],
        [`GIT_${role}_EMAIL`, "keeper@example.com"],
      ]),
    ),
  };
  writeFileSync(join(home, "gpg.conf"), "trust-model always\nno-auto-key-locate\ndisable-dirmngr\n");
  // The least allowed: the default takes a good part of a second for each use of a passphrase.
  writeFileSync(join(home, "gpg-agent.conf"), "s2k-count 65536\n");
  const exec = (program: string, args: readonly string[], input: string | Buffer = "", more = {}) =>
    execFileSync(program, args, {
      cwd: home,
      env: { ...env, ...more },
      input,
      stdio: "pipe",
      maxBuffer: 2 ** 26,
    });
  const gpg = (args: readonly string[], input?: string | Buffer) =>
    exec("gpg", ["--batch", "--yes", "--pinentry-mode=loopback", ...args], input);

  function key(name: string, options: KeyOptions = {}) {
    const {
      primary = "ed25519",
      subkey = "cv25519",
      passphrase = "",
      flags = [],
      expires = "never",
    } = options;
    const unlock = ["--passphrase", passphrase, ...flags];
    const made = gpg([
      ...unlock,
      "--status-fd=1",
      "--quick-generate-key",
      `${name}@example.com`,
      primary,
      "sign",
      expires,
    ]);
    const id = /KEY_CREATED \w (\w+)/.exec(made.toString())![1];
    gpg([...unlock, "--quick-add-key", id, subkey, "encr", expires]);
    return {
      id,
      secret: (how = ["--armor", "--export-secret-keys"]) => gpg([...unlock, ...how, id]),
      public: () => gpg(["--armor", "--export", id]),
    };
  }

  /** A store, and the bare repository that is its remote. */
  function store(name: string, ...recipients: string[]) {
    const [folder, bare] = [join(home, name), join(home, `${name}.git`)];
    const git = (...args: string[]) =>
      exec("git", ["-C", folder, ...args])
        .toString()
        .trim();
    const pass = (args: string[], input?: string | Buffer) =>
      exec("pass", args, input, { PASSWORD_STORE_DIR: folder });
    const place = (path: string) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      rmSync(join(folder, path), { force: true });
      return join(folder, path);
    };
    pass(["init", ...recipients]);
    exec("git", ["init", "--quiet", "--bare", "--initial-branch=main", bare]);
    git("init", "--quiet", "--initial-branch=main");
    return {
      folder,
      bare,
      url: `file://${bare}`,
      git,
      pass,
      /** As `pass` does, it commits. */
      insert: (path: string, value: string | Buffer) =>
        void pass(["insert", "--multiline", "--force", path], value),
      read: (path: string) => readFileSync(join(folder, path)),
      write: (path: string, content: string | Buffer) => writeFileSync(place(path), content),
      link: (path: string, target: string) => symlinkSync(target, place(path)),
      /** Commits what is left, pushes by force, and gives the commit. */
      push() {
        git("add", "--all");
        if (git("status", "--porcelain")) git("commit", "--quiet", "--message=Change the store");
        git("push", "--quiet", "--force", bare, "HEAD");
        return git("rev-parse", "HEAD");
      },
    };
  }

  function stop() {
    exec("gpgconf", ["--kill", "all"]);
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  }

  return { home, exec, gpg, key, store, stop };
}
