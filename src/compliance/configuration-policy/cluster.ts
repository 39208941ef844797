import type { Path, ValueMap } from "../../core/value.ts";
import type { Lookup } from "../../apis/ocm/templates/ports.ts";

/** `either` is for a kind of which a folder holds only objects without a namespace, and no CRD. */
export type Scope =
  | { readonly status: "namespaced" | "cluster"; readonly plural: string }
  | { readonly status: "either" | "not-served" }
  | { readonly status: "unknown"; readonly cause: string };

/** What a server makes of an update that it does not store. It holds no value of the object. */
export type DryRun =
  | { readonly status: "accepted"; readonly changed: readonly Path[] }
  | { readonly status: "refused"; readonly reason: string };

/** One cluster, live or saved. Every answer is immediate, so that evaluation stays pure. */
export interface ClusterView {
  scopeOf(apiVersion: string, kind: string): Scope;
  readonly lookup: Lookup;
  /** Undefined when no server can be asked. Unless `isDecisive`, the answer only refines a violation. */
  dryRun(live: ValueMap, merged: ValueMap, isDecisive: boolean): DryRun | undefined;
  /** Whether a value that a snapshot withholds is this one. Undefined without the snapshot's key. */
  readonly isSealedFrom: (sealed: string, value: string) => boolean | undefined;
}
