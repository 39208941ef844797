import { polling } from "../../adapters/backoff.ts";
import { KubeClient } from "../../adapters/kube/client.ts";
import { hasStatus } from "../../adapters/kube/errors.ts";
import type { ValueMap } from "../../core/value.ts";

/** The cluster that signs, and what the user asked of it. */
export interface Issuer {
  readonly client: KubeClient;
  readonly timeoutMs: number | undefined;
  readonly ttlSeconds: number | undefined;
  /** Issue anew even where the earlier credential is still good. */
  readonly renew: boolean;
}

/** A credential, ready to be written. */
export interface IssuedCredential {
  readonly isNew: boolean;
  /** Undefined for one that never expires. */
  readonly until: Date | undefined;
  /** The kubeconfig's `user`. */
  readonly user: ValueMap;
  /** The files beside the kubeconfig. */
  readonly files: readonly (readonly [name: string, text: string | undefined])[];
}

/** A credential is renewed in the last third of its life, which leaves time to hand out the new one. */
export function isFresh({ from, until }: { from: Date; until: Date }, now = Date.now()): boolean {
  return until.getTime() - now > (until.getTime() - from.getTime()) / 3;
}

/** The cluster's clock may be ahead of ours. */
const SKEW_MS = 300_000;

/** Whether a credential lasts longer than `--ttl` asks, and so is not what the user wants to hand out. */
export function outlastsTtl(until: Date | undefined, { ttlSeconds = Infinity }: Issuer): boolean {
  return (until?.getTime() ?? Infinity) > Date.now() + ttlSeconds * 1000 + SKEW_MS;
}

/** Whether the server still knows a credential. It does not after a new CA, or a recreated account. */
export async function isAccepted(user: ValueMap, { client, timeoutMs }: Issuer): Promise<boolean> {
  const own = new KubeClient({ ...client.connection, user: { fields: user, folder: "" } }, { timeoutMs });
  try {
    await own.request({ method: "GET", path: "/api" });
    return true;
  } catch (error) {
    if (hasStatus(error, 401, 403)) return hasStatus(error, 403);
    throw error;
  } finally {
    own.close();
  }
}

const CONTROLLER_WAIT_MS = 30_000;

/** Waits for a controller to fill something in. Undefined when it does not. */
export function awaited<T>(
  read: () => Promise<T | undefined>,
  { timeoutMs }: Issuer,
): Promise<T | undefined> {
  return polling(read, { firstMs: 50, maxMs: 1000, timeoutMs: timeoutMs ?? CONTROLLER_WAIT_MS });
}
