import { resolve } from "node:path";
import { toBase64 } from "../../core/encodings.ts";
import { isMap, listAt, mapAt, stringAt, type Value, type ValueMap } from "../../core/value.ts";
import type { Connection } from "./connection.ts";
import { KubeconfigError } from "./errors.ts";
import { runExecPlugin, type PluginOptions } from "./exec-plugin.ts";
import { embeddedOrFile, readNamedFile, type KubeconfigEntry } from "./kubeconfig.ts";

/** The kubelet replaces a pod's token minutes before it expires. */
const REREAD_FILES_MS = 60_000;

export interface Credential {
  /** The value of the Authorization header. */
  readonly authorization?: string;
  /** PEM. */
  readonly cert?: string;
  readonly key?: string;
  readonly expiresAt: number;
}

/** One user's credential, fetched once however many requests wait for it. */
export class Credentials {
  readonly #fetch: () => Promise<Credential>;
  #current: Credential | undefined;
  #pending: Promise<Credential> | undefined;

  constructor(connection: Connection, options: PluginOptions) {
    this.#fetch = () => fetchCredential(connection, options);
  }

  async get(): Promise<Credential> {
    if (this.#current && Date.now() < this.#current.expiresAt) return this.#current;
    this.#pending ??= this.#fetch()
      .then((credential) => (this.#current = credential))
      .finally(() => (this.#pending = undefined));
    return this.#pending;
  }

  /** After a 401: whether there is now a different credential to try. */
  async renew(refused: Credential): Promise<boolean> {
    if (this.#current === refused) this.#current = undefined;
    const { authorization, cert } = await this.get();
    return authorization !== refused.authorization || cert !== refused.cert;
  }
}

async function fetchCredential(connection: Connection, options: PluginOptions): Promise<Credential> {
  // Like kubectl, send no credential without TLS.
  if (!connection.server.startsWith("https:")) return { expiresAt: Infinity };
  const written = writtenCredential(connection.user);
  if (written.authorization || written.cert || !isMap(connection.user.fields.exec)) return written;
  const status = await runExecPlugin(connection, options);
  return {
    authorization: bearer(stringAt(status, "token")),
    cert: stringAt(status, "clientCertificateData"),
    key: stringAt(status, "clientKeyData"),
    expiresAt: Date.parse(stringAt(status, "expirationTimestamp") ?? "") || Infinity,
  };
}

function writtenCredential(user: KubeconfigEntry): Credential {
  const cert = embeddedOrFile(user, "client-certificate")?.toString();
  const key = embeddedOrFile(user, "client-key")?.toString();
  if (cert && !key) throw new KubeconfigError("the kubeconfig's user has a client certificate but no key");
  const authorization = bearer(writtenToken(user)) ?? basic(user.fields);
  return { authorization, cert, key, expiresAt: Date.now() + REREAD_FILES_MS };
}

function writtenToken({ fields, folder }: KubeconfigEntry): string | undefined {
  const file = stringAt(fields, "tokenFile");
  if (file) return readNamedFile(resolve(folder, file), "token").toString();
  const token = stringAt(fields, "token") || stringAt(fields, "auth-provider", "config", "id-token");
  const provider = stringAt(fields, "auth-provider", "name");
  if (token || !provider) return token;
  throw new KubeconfigError(`the auth-provider "${provider}" is not supported; use its exec plugin instead`);
}

function bearer(written: string | undefined): string | undefined {
  const token = written?.trim();
  if (!token) return undefined;
  if (/[^ -~]/.test(token)) throw new KubeconfigError("the token holds a line break or is not ASCII");
  return `Bearer ${token}`;
}

function basic(user: ValueMap): string | undefined {
  const name = stringAt(user, "username");
  if (!name) return undefined;
  return `Basic ${toBase64(`${name}:${stringAt(user, "password") ?? ""}`)}`;
}

/** The headers for a user's `as` settings. Ignoring those would act with more rights than were meant. */
export function impersonationHeaders(user: ValueMap): Record<string, string[]> {
  const extras = Object.entries(mapAt(user, "as-user-extra"));
  const headers: (readonly [string, readonly (Value | undefined)[]])[] = [
    ["impersonate-user", [user.as]],
    ["impersonate-uid", [user["as-uid"]]],
    ["impersonate-group", listAt(user, "as-groups")],
    ...extras.map(
      ([key, values]) => [`impersonate-extra-${encodeURIComponent(key)}`, listAt(values)] as const,
    ),
  ];
  // Node writes a header's characters as single bytes, and the server reads UTF-8.
  const asBytes = (value: Value | undefined): string[] =>
    typeof value === "string" && value ? [Buffer.from(value).toString("latin1")] : [];
  const filled = headers.map(([name, values]) => [name, values.flatMap(asBytes)] as const);
  return Object.fromEntries(filled.filter(([, values]) => values.length > 0));
}
