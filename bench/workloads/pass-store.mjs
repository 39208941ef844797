import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const KEYS = ["username", "password", "token"];

/** A store of `app-N/KEY`, each entry encrypted on its own by real gpg. Gives the operator's variables. */
export function writePassStore(folder, count) {
  const [home, store] = ["gnupg", "store"].map((name) => join(folder, name));
  for (const path of [home, store]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const env = { PATH: process.env.PATH, HOME: home, GNUPGHOME: home };
  const run = (program, args, input) =>
    execFileSync(program, args, { cwd: store, env, input, stdio: "pipe" });
  const gpg = (args, input) =>
    run("gpg", ["--batch", "--passphrase=", "--pinentry-mode=loopback", ...args], input);
  try {
    gpg(["--quick-generate-key", "operator@example.com", "future-default", "default", "never"]);
    const paths = Array.from({ length: count }, (_, i) => KEYS.map((key) => `app-${i}/${key}`)).flat();
    for (let i = 0; i < count; i++) mkdirSync(join(store, `app-${i}`));
    for (const path of paths) writeFileSync(join(store, path), `value of ${path}\n`);
    gpg(
      ["--encrypt-files", "--compress-algo=none", "--recipient=operator@example.com"],
      `${paths.join("\n")}\n`,
    );
    run("git", ["init", "--initial-branch=main"]);
    run("git", ["add", "*.gpg"]);
    run("git", [
      "-c",
      "user.name=Keeper",
      "-c",
      "user.email=keeper@example.com",
      "commit",
      "--quiet",
      "-m",
      "Fill the store",
    ]);
    return {
      PASS_GIT_URL: `file://${store}`,
      PASS_GPG_KEY: gpg(["--armor", "--export-secret-keys"]).toString(),
    };
  } finally {
    run("gpgconf", ["--kill", "all"]);
  }
}
