// Keeps secret values out of a snapshot. With a key, each leaves a digest that only the key's holder can test.
import { createHmac, randomBytes } from "node:crypto";
import { HIDDEN, masked } from "../../core/masking.ts";
import { mapAt, valueAt, withField, type Path, type ValueMap } from "../../core/value.ts";
import { LAST_APPLIED } from "../../core/well-known.ts";
import { SEALED } from "../../domain/policy/compliance/cluster.ts";
import type { RenderContext } from "../context.ts";

const SHORTEST_KEY = 32;

/** Credentials outside a Secret's data, by kind. */
const CREDENTIALS = new Map<unknown, readonly Path[]>([
  ["Secret", [["metadata", "annotations", "openshift.io/token-secret.value"]]],
  ["Route", [["spec", "tls", "key"]]],
  ["OAuthClient", [["secret"], ["additionalSecrets"]]],
  ["OAuthAccessToken", [["authorizeToken"], ["refreshToken"]]],
]);

export function snapshotKey(env: RenderContext["env"]): string | undefined {
  const key = env.FLEETWARD_SNAPSHOT_KEY?.trim();
  if (!key || key.length >= SHORTEST_KEY) return key || undefined;
  throw new Error(
    `FLEETWARD_SNAPSHOT_KEY needs at least ${SHORTEST_KEY} characters; make one with \`openssl rand -hex 32\``,
  );
}

/** Each value has a salt of its own, so that equal secrets do not show as equal. */
export function seal(value: string, key: string, salt = randomBytes(12).toString("base64url")): string {
  return `${SEALED}${salt} ${createHmac("sha256", key).update(`${salt} ${value}`).digest("base64url")}`;
}

export function isSealOf(sealed: string, value: string, key: string): boolean {
  return sealed === seal(value, key, sealed.slice(SEALED.length).split(" ")[0]);
}

/** An object as a snapshot holds it. */
export function withoutSecrets(object: ValueMap, key: string | undefined): ValueMap {
  const conceal = (value: unknown): string => (key && typeof value === "string" ? seal(value, key) : HIDDEN);
  let safe = mapAt(masked(object));
  const annotation = ["metadata", "annotations", LAST_APPLIED];
  if (valueAt(safe, ...annotation) !== undefined) safe = withField(safe, annotation, undefined);
  const data =
    object.kind === "Secret" ? Object.keys(mapAt(object, "data")).map((name) => ["data", name]) : [];
  for (const path of [...data, ...(CREDENTIALS.get(object.kind) ?? [])]) {
    const value = valueAt(object, ...path);
    if (value !== undefined) safe = withField(safe, path, conceal(value));
  }
  return safe;
}
