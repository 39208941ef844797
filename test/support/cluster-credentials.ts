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
  const openssl = (command: string, input?: Buffer) =>
    execFileSync("openssl", command.split(" "), { cwd: directory, input, stdio: "pipe" });

  write("openssl.cnf", OPENSSL_CONFIG);
  for (const name of ["ca", "server", "admin", "tokens"]) {
    const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
    write(`${name}.key`, privateKey.export({ type: "sec1", format: "pem" }));
  }
  const request = "req -new -config openssl.cnf";
  openssl(`${request} -x509 -days 3650 -extensions ca -key ca.key -subj /CN=test-ca -out ca.crt`);
  const sign = "x509 -req -days 365 -CA ca.crt -CAkey ca.key -CAcreateserial -extfile openssl.cnf";
  for (const [name, subject] of [
    ["server", "/CN=kube-apiserver"],
    ["admin", "/O=system:masters/CN=admin"],
  ]) {
    const unsigned = openssl(`${request} -key ${name}.key -subj ${subject}`);
    openssl(`${sign} -extensions ${name} -out ${name}.crt`, unsigned);
  }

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
