import { checkedRequest, newKeyAndRequest, readCertificate } from "../../adapters/certificates.ts";
import type { PrivateFolder } from "../../adapters/private-files.ts";
import type { UserIdentity } from "../../apis/rbac/identities.ts";
import { textFromBase64, toBase64 } from "../../core/encodings.ts";
import { stringAt, type ValueMap } from "../../core/value.ts";
import { isAccepted, isFresh, outlastsTtl, type IssuedCredential, type Issuer } from "./issuer.ts";
import { TLS_FILES } from "./kubeconfig-file.ts";
import { sign } from "./signing.ts";

const { key: KEY, request: REQUEST, certificate: CERTIFICATE } = TLS_FILES;

interface UserFiles {
  readonly folder: PrivateFolder;
  /** The `user` of the kubeconfig that an earlier run wrote. */
  readonly earlier: ValueMap | undefined;
  /** The user's own request, from `--csr`. */
  readonly request: string | undefined;
}

export async function userCredential(
  user: UserIdentity,
  files: UserFiles,
  issuer: Issuer,
): Promise<IssuedCredential> {
  const kept =
    files.request === undefined && !issuer.renew ? await stillGood(user, files, issuer) : undefined;
  if (kept) return kept;
  const { key, request } = await keyAndRequest(user, files);
  const certificate = await sign(request, issuer);
  const facts = readCertificate(certificate);
  if (!facts?.isFor(user)) throw new Error("the cluster signed a certificate for another subject");
  const stored = files.folder.read(KEY);
  const keyFile = key ?? (stored && facts.belongsTo(stored) ? stored : undefined);
  return {
    isNew: true,
    until: facts.until,
    user: userEntry(certificate, key),
    files: [
      [KEY, keyFile],
      [REQUEST, request],
      [CERTIFICATE, certificate],
    ],
  };
}

async function keyAndRequest(
  user: UserIdentity,
  files: UserFiles,
): Promise<{ key?: string; request: string }> {
  // Someone who keeps their key to themselves goes on doing so when their certificate is renewed.
  const own = files.request ?? (files.earlier?.["client-key"] ? files.folder.read(REQUEST) : undefined);
  return own === undefined ? newKeyAndRequest(user) : { request: await checkedRequest(own, user) };
}

async function stillGood(
  user: UserIdentity,
  { earlier }: UserFiles,
  issuer: Issuer,
): Promise<IssuedCredential | undefined> {
  const certificate = textFromBase64(stringAt(earlier, "client-certificate-data"));
  const key = earlier?.["client-key"] ? undefined : textFromBase64(stringAt(earlier, "client-key-data"));
  const facts = readCertificate(certificate);
  if (!facts?.isFor(user) || !isFresh(facts) || outlastsTtl(facts.until, issuer)) return undefined;
  const entry = userEntry(certificate, key);
  if (key !== undefined && !(facts.belongsTo(key) && (await isAccepted(entry, issuer)))) return undefined;
  // The kubeconfig is the record, so this also mends the files of a run that was killed half-way.
  const files = [...(key === undefined ? [] : [[KEY, key] as const]), [CERTIFICATE, certificate] as const];
  return { isNew: false, until: facts.until, user: entry, files };
}

function userEntry(certificate: string, key: string | undefined): ValueMap {
  const secret: ValueMap = key === undefined ? { "client-key": KEY } : { "client-key-data": toBase64(key) };
  return { "client-certificate-data": toBase64(certificate), ...secret };
}
