import type { DeclaredTenancy } from "../../../apis/pass-secret/declared-tenancy.ts";
import type { PassSecret } from "../../../apis/pass-secret/pass-secret.ts";
import type { Store } from "../../../apis/pass-secret/store.ts";
import type { Placed } from "../../../model/placed.ts";

export interface Claim extends PassSecret {
  readonly source: Placed;
}

/** The PassSecrets of one destination, with what surrounds them. */
export interface SecretClaims {
  readonly claims: readonly Claim[];
  /** Secrets that are applied there as they stand. */
  readonly secrets: readonly Placed[];
  /** Every store in the sources. */
  readonly stores: readonly Store[];
  readonly tenancy: DeclaredTenancy;
}

export const DATA = ["spec", "encryptedData"] as const;
export const TARGET = ["spec", "managedSecret"] as const;
