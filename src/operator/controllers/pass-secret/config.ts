// Turns settings into all that the controller needs, and reports every mistake in them at once.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { unescape } from "node:querystring";
import { Keyring } from "../../../adapters/gpg/keyring.ts";
import type { KeyMaterial } from "../../../adapters/gpg/protocol.ts";
import type { Remote } from "../../../adapters/pass-store/remote.ts";
import { sshKeysIn } from "../../../adapters/pass-store/signatures.ts";
import type { Trust } from "../../../adapters/pass-store/store.ts";
import { findProgram } from "../../../adapters/programs.ts";
import type { Tenancy } from "../../../apis/pass-secret/grants.ts";
import { parseDuration } from "../../../core/duration.ts";
import type { FlagValues, Surroundings } from "../../controller.ts";

export interface PassSecretConfig {
  readonly remote: Remote;
  /** Undefined for a temporary one. */
  readonly directory: string | undefined;
  readonly keyring: Keyring;
  readonly trust: Trust;
  readonly tenancy: Omit<Tenancy, "grants">;
  readonly webhookSecret: () => string | undefined;
  readonly intervalMs: number;
  readonly initialDelayMs: number;
  readonly workers: number;
}

/** The setting that names each secret's file, by the variable that holds it inline. */
const FILES = {
  PASS_GPG_KEY: "gpgKeyFile",
  PASS_GPG_PASSPHRASE: "gpgPassphraseFile",
  PASS_SSH_PRIVATE_KEY: "sshKeyFile",
  PASS_SSH_KNOWN_HOSTS: "sshKnownHostsFile",
  PASS_GIT_TOKEN: "gitTokenFile",
  PASS_ALLOWED_SIGNERS: "allowedSignersFile",
  PASS_WEBHOOK_SECRET: "webhookSecretFile",
} as const;

type Variable = keyof typeof FILES;
type Secrets = (variable: Variable) => Buffer | undefined;

export async function readPassSecretConfig(
  settings: FlagValues,
  surroundings: Surroundings,
): Promise<PassSecretConfig> {
  const { cwd, env, namespace } = surroundings;
  const secrets: Secrets = (variable) => readSecret(variable, settings[FILES[variable]], surroundings);
  const mistakes = [...fileMistakes(secrets), ...remoteMistakes(settings, env), ...numberMistakes(settings)];
  if (!settings.gpgKeyFile && !env.PASS_GPG_KEY) mistakes.push("set --gpg-key-file or PASS_GPG_KEY");
  if (mistakes.length > 0) throw new Error(mistakes.join("; "));
  const material = keyMaterial(secrets);
  const keyring = new Keyring(material);
  const signers = material.signers && { sshKeys: sshKeysIn(Buffer.from(material.signers)) };
  await checkKeys(keyring, signers, settings.gpgKeyId, surroundings);
  return {
    remote: remoteOf(settings, secrets, cwd),
    directory:
      settings.storeDirectory && resolve(env.HOME ?? homedir(), ".password-store", settings.storeDirectory),
    keyring,
    trust: { signers, allowsForcePush: settings.allowForcePush !== undefined },
    tenancy: {
      home: namespace,
      isStrict: settings.strictTenancy !== undefined,
      protectedSecrets: (settings.protectedSecrets ?? "").split(",").map((name) => name.trim()),
    },
    webhookSecret: () => textOf(secrets("PASS_WEBHOOK_SECRET"))?.trim() || undefined,
    intervalMs: millisecondsOf(settings.interval),
    initialDelayMs: millisecondsOf(settings.initialDelay),
    workers: Number(settings.decryptThreads),
  };
}

function readSecret(
  variable: Variable,
  file: string | undefined,
  { cwd, env }: Surroundings,
): Buffer | undefined {
  const inline = env[variable];
  if (file === undefined) return inline ? Buffer.from(inline) : undefined;
  try {
    return readFileSync(resolve(cwd, file));
  } catch (error) {
    // Without the path, or the error that quotes it: it may be the secret itself, given in the wrong place.
    throw new Error(`the file for ${variable} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}

function textOf(bytes: Buffer | undefined): string | undefined {
  return bytes && new TextDecoder().decode(bytes);
}

function* fileMistakes(secrets: Secrets): Iterable<string> {
  for (const variable of Object.keys(FILES)) {
    try {
      secrets(variable as Variable);
    } catch (error) {
      yield (error as Error).message;
    }
  }
}

function* remoteMistakes(
  { gitUrl = "", gitBranch = "" }: FlagValues,
  env: Surroundings["env"],
): Iterable<string> {
  const scheme = /^([a-z][a-z+.-]*)(?::\/\/|::)/i.exec(gitUrl)?.[1];
  if (!gitUrl) yield "set --git-url or PASS_GIT_URL";
  if (scheme && !/^(https|file|ssh|git\+ssh)$/.test(scheme))
    yield "the Git URL must be SSH, https:// or file://";
  if (scheme === "https" && !URL.canParse(gitUrl)) yield "the Git URL is not valid";
  if (/^$|[\s:*?[\\^~]|\.\./.test(gitBranch)) yield `"${gitBranch}" is no name of a branch`;
  if (!findProgram("git", env)) yield "git is not on PATH";
}

function* numberMistakes({ interval, initialDelay, decryptThreads = "" }: FlagValues): Iterable<string> {
  if (!(millisecondsOf(interval) > 0))
    yield "--interval (OPERATOR_INTERVAL) must be a number of seconds above 0";
  if (!(millisecondsOf(initialDelay) >= 0))
    yield "--initial-delay (OPERATOR_INITIAL_DELAY) must be a number of seconds";
  if (!/^[1-9]\d*$/.test(decryptThreads))
    yield "--decrypt-threads (PASS_DECRYPT_THREADS) must be a whole number above 0";
}

/** Seconds, as pass-operator takes them, or a duration such as `5m`. */
function millisecondsOf(text = ""): number {
  return parseDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ?? NaN;
}

function keyMaterial(secrets: Secrets): KeyMaterial {
  return {
    privateKeys: secrets("PASS_GPG_KEY") ?? Buffer.alloc(0),
    // gpg, too, reads a passphrase up to the end of its line.
    passphrase: textOf(secrets("PASS_GPG_PASSPHRASE"))?.split(/\r?\n/, 1)[0] ?? "",
    signers: secrets("PASS_ALLOWED_SIGNERS"),
  };
}

async function checkKeys(
  keyring: Keyring,
  signers: Trust["signers"],
  id: string | undefined,
  { log }: Surroundings,
): Promise<void> {
  const { names, signers: openPgpSigners } = await keyring.run("describe");
  if (signers?.sshKeys.length === 0 && openPgpSigners === 0)
    throw new Error("the allowed signers hold no OpenPGP or SSH public key");
  const plain = (text: string): string => text.replace(/^0x|!$|\s/gi, "").toLowerCase();
  if (id && !names.some((name) => plain(name).includes(plain(id))))
    log.warn("PASS_GPG_KEY_ID names none of the keys; all of them are tried");
}

function remoteOf(settings: FlagValues, secrets: Secrets, cwd: string): Remote {
  const { gitUrl = "", gitBranch = "", gitUsername = "", gitCaFile } = settings;
  // A login in the URL would show on git's command line, and in its errors.
  const [, login, rest] = /^https:\/\/([^/]*)@(.*)$/s.exec(gitUrl) ?? [];
  const [user, ...password] = login?.split(":").map((part) => unescape(part)) ?? [];
  return {
    url: rest === undefined ? gitUrl : `https://${rest}`,
    branch: gitBranch,
    caFile: gitCaFile && resolve(cwd, gitCaFile),
    credentials() {
      const token = textOf(secrets("PASS_GIT_TOKEN"))?.trim() || password.join(":");
      return {
        login: token || user ? `${user ?? gitUsername}:${token}` : undefined,
        sshKey: textOf(secrets("PASS_SSH_PRIVATE_KEY")),
        knownHosts: textOf(secrets("PASS_SSH_KNOWN_HOSTS")),
      };
    },
  };
}
