import { textFromBase64, toBase64 } from "../../core/encodings.ts";
import { uidOf } from "../../core/identity.ts";
import { listAt, stringAt, withField } from "../../core/value.ts";
import { awaited, type Issuer } from "./issuer.ts";

const REQUESTS = { apiVersion: "certificates.k8s.io/v1", plural: "certificatesigningrequests" };

/** A certificate cannot be revoked, so it is short-lived unless the user says otherwise. */
const DEFAULT_TTL_SECONDS = 30 * 24 * 3600;

/** Has the cluster sign a PEM request, and gives the PEM certificate. */
export async function sign(request: string, issuer: Issuer): Promise<string> {
  const { client } = issuer;
  const created = await client.create(REQUESTS, {
    apiVersion: REQUESTS.apiVersion,
    kind: "CertificateSigningRequest",
    // Not named after the user, whose name may be an e-mail address.
    metadata: { generateName: "fleetward-" },
    spec: {
      request: toBase64(request),
      signerName: "kubernetes.io/kube-apiserver-client",
      usages: ["client auth"],
      expirationSeconds: issuer.ttlSeconds ?? DEFAULT_TTL_SECONDS,
    },
  });
  const address = { ...REQUESTS, name: stringAt(created, "metadata", "name") ?? "" };
  try {
    const conditions = [
      {
        type: "Approved",
        status: "True",
        reason: "DeclaredInAccessFile",
        message: "Approved by fleetward kubeconfig.",
      },
    ];
    // With its resourceVersion, so that only the request that we sent can be approved.
    await client.update(
      { ...address, subresource: "approval" },
      withField(created, ["status", "conditions"], conditions),
    );
    const certificate = await awaited(async () => {
      const current = await client.get(address);
      const refusal = listAt(current, "status", "conditions").find(
        (condition) => stringAt(condition, "type") !== "Approved",
      );
      if (refusal)
        throw new Error(
          `the cluster refused to sign: ${stringAt(refusal, "message") ?? "it gave no reason"}`,
        );
      return stringAt(current, "status", "certificate");
    }, issuer);
    if (certificate) return textFromBase64(certificate);
    throw new Error(
      "the request was approved but never signed; some managed clusters sign no client certificates",
    );
  } finally {
    // The cluster removes one that is left behind, so failing here must not lose the certificate.
    await client.delete(address, { uid: uidOf(created) }).catch(() => undefined);
  }
}
