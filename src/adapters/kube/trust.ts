// Which authorities a TLS connection trusts, by Go's rules and so as in kubectl.
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { orUndefined } from "../../core/attempt.ts";
import { oncePer } from "../../core/memo.ts";
import type { Environment } from "../programs.ts";
import tls from "node:tls";

/** Where Linux systems keep their authorities. The first bundle that exists is read, and every folder. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/pki/tls/cacert.pem",
  "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/** Each certificate of a PEM text on its own, since OpenSSL gives up on a list at the first flaw. */
export function certificatesIn(text: string): string[] {
  return text.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
}

/** The system's store, in which `SSL_CERT_FILE` replaces the bundle and `SSL_CERT_DIR` the folders. */
export const systemAuthorities = oncePer((env: Environment): string[] => {
  const bundles = env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : BUNDLES;
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : FOLDERS;
  const stored = [
    ...(bundles.map(certificatesAt).find((found) => found.length > 0) ?? []),
    ...folders.flatMap((folder) =>
      (orUndefined(() => readdirSync(folder)) ?? []).flatMap((name) => certificatesAt(join(folder, name))),
    ),
  ];
  // A slim image has no store, and that of macOS or Windows is not kept in files.
  const isFiled =
    process.platform === "linux" && (stored.length > 0 || env.SSL_CERT_FILE || env.SSL_CERT_DIR);
  const extra = env.NODE_EXTRA_CA_CERTS ? certificatesAt(env.NODE_EXTRA_CA_CERTS) : [];
  return [...new Set([...stored, ...(isFiled ? [] : nodeAuthorities()), ...extra])];
});

/** Node's own list, and from Node 22.15 the keychain of macOS or the store of Windows. */
function nodeAuthorities(): string[] {
  const { getCACertificates } = tls as { getCACertificates?: (type: "system") => string[] };
  return [...tls.rootCertificates, ...(getCACertificates?.("system") ?? [])];
}

/** Every listed certificate is a trust anchor, where OpenSSL would look on for a self-signed one. */
export function trusting(
  ca: readonly string[],
  identity: { cert?: string; key?: string } = {},
): tls.SecureContext {
  return tls.createSecureContext({ ...identity, ca: [...ca], allowPartialTrustChain: true });
}

/** Parsing a whole store is slow, and a fleet has many clusters. */
export const trustingSystem = oncePer((env: Environment) => trusting(systemAuthorities(env)));

function certificatesAt(path: string): string[] {
  // What cannot be read adds no trust.
  return orUndefined(() => certificatesIn(readFileSync(path, "latin1"))) ?? [];
}
