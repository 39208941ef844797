import { hasStatus } from "../../adapters/kube/errors.ts";
import type { AccountIdentity } from "../../apis/rbac/identities.ts";
import { textFromBase64 } from "../../core/encodings.ts";
import { fileSource } from "../../core/text-source.ts";
import { stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { awaited, isAccepted, isFresh, outlastsTtl, type IssuedCredential, type Issuer } from "./issuer.ts";

const DEFAULT_TTL_SECONDS = 24 * 3600;
const NOT_APPLIED = "is not on the cluster; run `fleetward apply` first";

export async function accountCredential(
  account: AccountIdentity,
  { earlier, longLived }: { readonly earlier: ValueMap | undefined; readonly longLived: boolean },
  issuer: Issuer,
): Promise<IssuedCredential> {
  const old = stringAt(earlier, "token");
  const isKept =
    old !== undefined && !issuer.renew && !longLived && (await isStillGood(old, account, issuer));
  const token = isKept ? old : await (longLived ? storedToken : boundedToken)(account, issuer);
  return { isNew: token !== old, until: claimsOf(token).lifetime?.until, user: { token }, files: [] };
}

async function isStillGood(
  token: string,
  { namespace, name }: AccountIdentity,
  issuer: Issuer,
): Promise<boolean> {
  const { subject, lifetime } = claimsOf(token);
  const isDue = (lifetime !== undefined && !isFresh(lifetime)) || outlastsTtl(lifetime?.until, issuer);
  return subject === `system:serviceaccount:${namespace}:${name}` && !isDue && isAccepted({ token }, issuer);
}

function claimsOf(token: string): {
  subject: string | undefined;
  lifetime: { from: Date; until: Date } | undefined;
} {
  const claims = readObjects(fileSource("", textFromBase64(token.split(".")[1])), "kubectl").objects[0]
    ?.object;
  const time = (claim: string): Date => new Date(Number(valueAt(claims, claim)) * 1000);
  return {
    subject: stringAt(claims, "sub"),
    lifetime: claims?.exp ? { from: time("iat"), until: time("exp") } : undefined,
  };
}

async function boundedToken(
  { namespace, name }: AccountIdentity,
  { client, ttlSeconds }: Issuer,
): Promise<string> {
  const address = { apiVersion: "v1", plural: "serviceaccounts", namespace, name, subresource: "token" };
  const spec = { expirationSeconds: ttlSeconds ?? DEFAULT_TTL_SECONDS };
  try {
    const answer = await client.create(
      address,
      { apiVersion: "authentication.k8s.io/v1", kind: "TokenRequest", spec },
      { isRepeatable: true },
    );
    const token = stringAt(answer, "status", "token");
    if (!token) throw new Error("the cluster answered without a token");
    return token;
  } catch (error) {
    throw hasStatus(error, 404) ? new Error(`the account ${NOT_APPLIED}`, { cause: error }) : error;
  }
}

async function storedToken(
  { namespace, name, tokenSecret }: AccountIdentity,
  issuer: Issuer,
): Promise<string> {
  if (!tokenSecret)
    throw new Error("the account has no long-lived token; set longLivedToken: true, and apply that");
  const token = await awaited(async () => {
    const secret = await issuer.client.get({
      apiVersion: "v1",
      plural: "secrets",
      namespace,
      name: tokenSecret,
    });
    if (!secret) throw new Error(`the Secret ${tokenSecret} ${NOT_APPLIED}`);
    return textFromBase64(stringAt(secret, "data", "token"));
  }, issuer);
  if (!token) throw new Error(`the cluster never put a token into the Secret ${tokenSecret}`);
  if (claimsOf(token).subject === `system:serviceaccount:${namespace}:${name}`) return token;
  throw new Error(`the Secret ${tokenSecret} holds another account's token`);
}
