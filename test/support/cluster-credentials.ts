import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

// Our own configuration, because the system's differs between OpenSSL builds.
const OPENSSL_CONFIG = `[req]
distinguished_name = name
[name]
[ca]
basicConstraints = critical, CA:TRUE
keyUsage = critical, keyCertSign, digitalSignature
[server]
subjectAltName = IP:127.0.0.1
extendedKeyUsage = serverAuth
[admin]
extendedKeyUsage = clientAuth
`;

/** Writes the keys and certificates of a control plane at `server`, and returns its admin's kubeconfig. */
export function writeCredentials(directory: string, server: string) {
  const write = (name: string, content: string | Buffer) => writeFileSync(join(directory, name), content);
  const base64 = (name: string) => readFileSync(join(directory, name), "base64");

  write("openssl.cnf", OPENSSL_CONFIG);
  writeKey(directory, "tokens");
  issueCertificate(directory, "ca", { kind: "ca", subject: "/CN=test-ca" });
  issueCertificate(directory, "server", { kind: "server", by: "ca", subject: "/CN=kube-apiserver" });
  issueCertificate(directory, "admin", { kind: "admin", by: "ca", subject: "/O=system:masters/CN=admin" });

  const user = { "client-certificate-data": base64("admin.crt"), "client-key-data": base64("admin.key") };
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "local",
    clusters: [{ name: "local", cluster: { server, "certificate-authority-data": base64("ca.crt") } }],
    users: [{ name: "admin", user }],
    contexts: [{ name: "local", context: { cluster: "local", user: "admin" } }],
  };
  write("kubeconfig", JSON.stringify(kubeconfig, null, 2));
  return join(directory, "kubeconfig");
}

function writeKey(directory: string, name: string) {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  writeFileSync(join(directory, `${name}.key`), privateKey.export({ type: "sec1", format: "pem" }));
}

/** Writes NAME.key and NAME.crt into a control plane's folder. Without `by`, it signs itself. */
export function issueCertificate(
  directory: string,
  name: string,
  { kind, by, subject = `/CN=${name}` }: { kind: "ca" | "server" | "admin"; by?: string; subject?: string },
) {
  const openssl = (command: string, input?: Buffer) =>
    execFileSync("openssl", command.split(" "), { cwd: directory, input, stdio: "pipe" });
  writeKey(directory, name);
  const request = `req -new -config openssl.cnf -key ${name}.key -subj ${subject}`;
  const result = `-days 365 -extensions ${kind} -out ${name}.crt`;
  if (by)
    openssl(
      `x509 -req -CA ${by}.crt -CAkey ${by}.key -CAcreateserial -extfile openssl.cnf ${result}`,
      openssl(request),
    );
  else openssl(`${request} -x509 ${result}`);
}
