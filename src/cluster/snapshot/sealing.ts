// Keeps secret values out of a snapshot. With a key, each leaves a digest that only the key's holder can test.
import { createHmac, randomBytes } from "node:crypto";
import { HIDDEN } from "../../core/masking.ts";
import { childOf, isMap, mapAt, type Value, type ValueMap } from "../../core/value.ts";
import { SEALED, withoutCredentials } from "../../apis/ocm/credentials.ts";
import type { RenderContext } from "../../model/context.ts";

const SHORTEST_KEY = 32;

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
  const safe = withoutCredentials(object);
  return mapAt(key ? withSeals(safe, object, key) : safe);
}

/** Gives each hidden text of a map its digest. What is hidden in a list stays so. */
function withSeals(safe: Value, original: Value | undefined, key: string): Value {
  if (safe === HIDDEN && typeof original === "string") return seal(original, key);
  if (!isMap(safe)) return safe;
  return Object.fromEntries(
    Object.entries(safe).map(([name, item]) => [name, withSeals(item, childOf(original, name), key)]),
  );
}
