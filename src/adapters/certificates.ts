// The X.509 library needs this loaded first.
import "reflect-metadata";
import { createPrivateKey, createPublicKey, generateKeyPair, webcrypto, X509Certificate } from "node:crypto";
import { promisify } from "node:util";
import { Name, Pkcs10CertificateRequest, Pkcs10CertificateRequestGenerator } from "@peculiar/x509";
import { orUndefined } from "../core/attempt.ts";

/** What Kubernetes reads from a client certificate: the user from CN, and the groups from O. */
interface CertificateSubject {
  readonly name: string;
  readonly groups: readonly string[];
}

const SIGNATURE = { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" };
const CRYPTO = webcrypto as Parameters<typeof Pkcs10CertificateRequestGenerator.create>[1];
const WEAKEST_RSA_BITS = 2048;

/** A new key and a request that it signed, both PEM. The key has the Terraform module's size and format. */
export async function newKeyAndRequest({
  name,
  groups,
}: CertificateSubject): Promise<{ key: string; request: string }> {
  const pair = await promisify(generateKeyPair)("rsa", { modulusLength: 4096 });
  const { subtle } = webcrypto;
  const keys = {
    privateKey: await subtle.importKey(
      "pkcs8",
      pair.privateKey.export({ type: "pkcs8", format: "der" }),
      SIGNATURE,
      false,
      ["sign"],
    ),
    publicKey: await subtle.importKey(
      "spki",
      pair.publicKey.export({ type: "spki", format: "der" }),
      SIGNATURE,
      true,
      ["verify"],
    ),
  };
  // Given as typed values, so that a comma or a # in a name stays text.
  const subject = new Name([
    ...groups.map((group) => ({ O: [{ utf8String: group }] })),
    { CN: [{ utf8String: name }] },
  ]);
  const request = await Pkcs10CertificateRequestGenerator.create(
    { name: subject, keys, signingAlgorithm: SIGNATURE },
    CRYPTO,
  );
  return {
    key: pair.privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    request: `${request.toString("pem")}\n`,
  };
}

/**
 * Checks that someone's request asks for exactly this subject and nothing more, and gives it back as we
 * parsed it, so that the server sees nothing else of the file. Throws with the reason otherwise.
 */
export async function checkedRequest(text: string, wanted: CertificateSubject): Promise<string> {
  const request = parseRequest(text);
  if (!(await request.verify(CRYPTO))) throw new Error("the request's signature does not match its key");
  const fields = request.subjectName
    .toJSON()
    .flatMap((part) => Object.entries(part).flatMap(([field, values]) => values.map(() => field)));
  const asked = { CN: request.subjectName.getField("CN"), O: request.subjectName.getField("O") };
  if (fields.some((field) => field !== "CN" && field !== "O") || !isSubject(asked, wanted)) {
    const subject = [`CN=${wanted.name}`, ...wanted.groups.map((group) => `O=${group}`)].join(", ");
    throw new Error(`the request's subject is ${request.subject}, but must be exactly ${subject}`);
  }
  if (request.extensions.length > 0)
    throw new Error("the request asks for extensions, such as other names; make one without");
  const key = createPublicKey({ key: Buffer.from(request.publicKey.rawData), type: "spki", format: "der" });
  if ((key.asymmetricKeyDetails?.modulusLength ?? Infinity) < WEAKEST_RSA_BITS) {
    throw new Error(`the request's key is too weak; use at least ${WEAKEST_RSA_BITS} bits`);
  }
  return `${request.toString("pem")}\n`;
}

function parseRequest(text: string): Pkcs10CertificateRequest {
  // Only this block is read, since people do send their key along in one file.
  const body = /-----BEGIN (?:NEW )?CERTIFICATE REQUEST-----([\w\s+/=]+)-----END/.exec(text)?.[1] ?? "";
  try {
    return new Pkcs10CertificateRequest(Buffer.from(body, "base64"));
  } catch (cause) {
    throw new Error("this is not a PEM certificate request; make one with `openssl req -new`", { cause });
  }
}

type SubjectFields = Readonly<Partial<Record<"CN" | "O", string | readonly string[]>>>;

function isSubject({ CN = [], O = [] }: SubjectFields, { name, groups }: CertificateSubject): boolean {
  const spelt = (values: string | readonly string[]): string =>
    JSON.stringify([...new Set([values].flat())].toSorted());
  return spelt(CN) === spelt(name) && spelt(O) === spelt(groups);
}

interface CertificateFacts {
  readonly from: Date;
  readonly until: Date;
  isFor(subject: CertificateSubject): boolean;
  belongsTo(key: string): boolean;
}

/** Undefined for text that is no certificate. */
export function readCertificate(pem: string): CertificateFacts | undefined {
  const certificate = orUndefined(() => new X509Certificate(pem));
  return (
    certificate && {
      from: new Date(certificate.validFrom),
      until: new Date(certificate.validTo),
      isFor: (subject) => isSubject(certificate.toLegacyObject().subject, subject),
      belongsTo: (key) => orUndefined(() => certificate.checkPrivateKey(createPrivateKey(key))) === true,
    }
  );
}
