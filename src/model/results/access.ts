// What `can-i` and `who-can` print with `-o json`.
import type { Position } from "../../core/origin.ts";
import type { AccessRequest, Permission } from "../access.ts";

/** An object, and the line in question. What Kubernetes itself provides has none. */
export type Cited = { readonly object: string } & Partial<Position>;

/** A binding and a rule that give a subject something. */
export interface Granted {
  readonly subject: string;
  /** Empty for a cluster-wide grant. */
  readonly namespace: string;
  readonly permission: Permission;
  /** Absent for a role that the subject would first give itself. */
  readonly binding?: Cited;
  readonly rule: Cited;
}

/** The destinations that share one answer. */
export interface Scoped {
  readonly destinations: readonly string[];
  /** Empty without an inventory. */
  readonly clusters: readonly string[];
  /** False when a part of the sources is unknown, and may grant more of what was asked about. */
  readonly complete: boolean;
  /** What this answer could not take into account. */
  readonly unseen: readonly string[];
}

export interface Answered<Answer> {
  readonly answers: readonly (Scoped & Answer)[];
  /** What no offline answer can take into account. */
  readonly unseen: readonly string[];
}

interface Asker {
  readonly user: string;
  readonly groups: readonly string[];
}

export interface CanIResult
  extends
    Asker,
    Answered<{
      readonly allowed: boolean;
      readonly certain: boolean;
      readonly request: AccessRequest;
      readonly grants: readonly Granted[];
    }> {
  /** On at least one destination. */
  readonly allowed: boolean;
  /** False when a gap could overturn it. */
  readonly certain: boolean;
}

export interface ListResult extends Asker, Answered<{ readonly grants: readonly Granted[] }> {}

export interface AccessStep {
  readonly subject: string;
  readonly action: string;
  readonly becomes?: string;
  readonly assumption?: string;
  /** All of them are needed. */
  readonly grants: readonly Granted[];
}

export type Way = "direct" | "workload" | "indirect" | "passsecret" | "copy" | "operator" | "grant";

export interface Reached {
  readonly subject: string;
  readonly way: Way;
  /** Only Kubernetes' own bindings name the subject, and no rule of the sources starts its route. */
  readonly builtin: boolean;
  readonly steps: readonly AccessStep[];
}

/** A key that can decrypt a store entry. */
export interface Recipient extends Partial<Position> {
  readonly entry: string;
  /** Absent for an id in `.gpg-id` that could not be tied to one of the ciphertext's keys. */
  readonly keyId?: string;
  readonly name?: string;
  readonly note?: string;
}

export interface Holders {
  /** The question as it was understood. */
  readonly question: string;
  readonly subjects: readonly Reached[];
  readonly recipients?: readonly Recipient[];
}

export type WhoCanResult = Answered<Holders>;
