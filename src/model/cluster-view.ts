import type { Path, ValueMap } from "../core/value.ts";

/** An empty `name` asks for a list, and an empty `namespace` for all. Cluster-scoped kinds ignore `namespace`. */
export interface Query {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
}

export type Answer =
  | {
      readonly status: "found";
      /** One object, or the whole list: the engine applies label selectors. */
      readonly objects: readonly ValueMap[];
      /** Tells the hub phase about custom kinds, which it may not read when they are cluster-scoped. */
      readonly isClusterScoped?: boolean;
    }
  | { readonly status: "absent"; readonly isClusterScoped?: boolean }
  | { readonly status: "not-served" }
  /** `cause` becomes the message, as in "listing secrets is denied". */
  | { readonly status: "unknown"; readonly cause: string };

export type Lookup = (query: Query) => Answer;

/** `either` is for a kind of which a folder holds only objects without a namespace, and no CRD. */
export type KindScope =
  | { readonly status: "namespaced" | "cluster"; readonly plural: string }
  | { readonly status: "either" | "not-served" }
  | { readonly status: "unknown"; readonly cause: string };

/** What a server makes of an update that it does not store. It holds no value of the object. */
export type DryRun =
  | { readonly status: "accepted"; readonly changed: readonly Path[] }
  | { readonly status: "refused"; readonly reason: string };

/** One cluster, live or saved. Every answer is immediate, so that evaluation stays pure. */
export interface ClusterView {
  scopeOf(apiVersion: string, kind: string): KindScope;
  readonly lookup: Lookup;
  /** Undefined when no server can be asked. Unless `isDecisive`, the answer only refines a violation. */
  dryRun(live: ValueMap, merged: ValueMap, isDecisive: boolean): DryRun | undefined;
  /** Whether a value that a snapshot withholds is this one. Undefined without the snapshot's key. */
  readonly isSealedFrom: (sealed: string, value: string) => boolean | undefined;
}
