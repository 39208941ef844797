import type { Finding } from "../../core/finding.ts";

export interface Issued {
  readonly kind: "User" | "ServiceAccount";
  readonly name: string;
  readonly namespace?: string;
  readonly groups?: readonly string[];
  readonly file: string;
  readonly outcome: "issued" | "renewed" | "kept" | "failed";
  /** Null for a token that never expires. */
  readonly expires?: string | null;
  readonly error?: string;
}

export interface GroupAccess {
  readonly group: string;
  /** The roles that the sources bind it to. */
  readonly keeps: readonly string[];
}

/** It names the credentials, and never holds one. */
export interface CredentialsResult {
  readonly findings: readonly Finding[];
  readonly credentials: readonly Issued[];
  readonly groups: readonly GroupAccess[];
}
