// How git reaches a store's remote, and what its failures mean.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { toBase64 } from "../../core/encodings.ts";
import type { Environment } from "../programs.ts";

export interface Remote {
  readonly url: string;
  readonly branch: string;
  readonly caFile: string | undefined;
  /** Read for each fetch, so that a mounted Secret can be rotated. */
  credentials(): Credentials;
}

interface Credentials {
  /** `USER:TOKEN`, for HTTPS. */
  readonly login: string | undefined;
  readonly sshKey: string | undefined;
  readonly knownHosts: string | undefined;
}

/** Why the store cannot be brought up to date. The message is the same each time, and fit for any tenant to read. */
export class StoreError extends Error {
  readonly reason: string;
  /** Git's own words, for the operator's log. */
  readonly detail: string | undefined;

  constructor(reason: string, message: string, detail?: string) {
    super(message);
    this.reason = reason;
    this.detail = detail;
  }
}

// The folder comes through a variable, so that no character of its name means anything to the shell.
const SSH =
  "ssh -F none -o BatchMode=yes -o StrictHostKeyChecking=yes -o UpdateHostKeys=no -o ConnectTimeout=20";
const SSH_KEY = '-o IdentitiesOnly=yes -o IdentityAgent=none -i "$FLEETWARD_SSH/key"';
const SSH_HOSTS = '-o GlobalKnownHostsFile=none -o "UserKnownHostsFile=\\"$FLEETWARD_SSH/known_hosts\\""';

/** Runs an action with the variables that give git its credentials. None is ever on a command line. */
export async function withAccess<T>(remote: Remote, action: (env: Environment) => Promise<T>): Promise<T> {
  const { login, sshKey, knownHosts } = remote.credentials();
  const files = new Map([
    // A mounted store usually belongs to another user. Git takes this setting only from a file.
    ["gitconfig", "[safe]\n\tdirectory = *\n"],
    // ssh refuses a key with CRLF, or without its last newline. It also refuses one that others can read.
    ["key", `${sshKey?.replaceAll("\r", "").trim() ?? ""}\n`],
    ["known_hosts", `${knownHosts?.replaceAll("\r", "") ?? ""}\n`],
  ]);
  // Not `withScratchFolder`: that ends the process on SIGTERM, and the operator has a Lease to give up first.
  const folder = mkdtempSync(join(tmpdir(), "fleetward-access-"));
  try {
    for (const [name, text] of files) writeFileSync(join(folder, name), text, { mode: 0o600 });
    return await action({
      FLEETWARD_SSH: folder,
      GIT_CONFIG_GLOBAL: join(folder, "gitconfig"),
      GIT_SSH_COMMAND: [SSH, sshKey && SSH_KEY, knownHosts && SSH_HOSTS].filter(Boolean).join(" "),
      GIT_SSH_VARIANT: "ssh",
      ...(login && loginConfig(login)),
      ...(remote.caFile && { GIT_SSL_CAINFO: remote.caFile }),
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function loginConfig(login: string): Environment {
  return {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: "http.extraHeader",
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${toBase64(login)}`,
    // The header would follow a redirect to any host.
    GIT_CONFIG_KEY_1: "http.followRedirects",
    GIT_CONFIG_VALUE_1: "false",
  };
}

export const SHALLOW = /because shallow roots are not allowed/;

const FAILURES: readonly [RegExp, reason: string, message: string][] = [
  [
    SHALLOW,
    "StoreFailed",
    "the store's remote is a shallow clone, which hides where entries came from; give it the whole history",
  ],
  [
    /Host key verification failed/,
    "HostKeyRejected",
    "the Git server's host key is not among the operator's known hosts",
  ],
  // A word of its own: the URL and the branch are quoted too, and may hold it.
  [/ certificate /i, "CertificateRejected", "the Git server's certificate is not trusted"],
  [
    /Permission denied \(|Authentication failed|could not read Username|error: 40[13]/,
    "AuthenticationFailed",
    "the Git server refused the operator's credentials",
  ],
  [/couldn't find remote ref/, "BranchMissing", "the store's remote does not have the branch"],
  [
    /error: 30\d/,
    "RemoteUnreachable",
    "the Git server redirects, which is not followed with a token; use the final URL",
  ],
];

export function fetchError(stderr: string): StoreError {
  const [
    ,
    reason = "RemoteUnreachable",
    message = "the store's remote cannot be fetched; the operator's log has the details",
  ] = FAILURES.find(([pattern]) => pattern.test(stderr)) ?? [];
  return new StoreError(reason, message, stderr.trim().slice(0, 2000));
}
