import type { ValueMap } from "../../../core/value.ts";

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

/** What a template cannot work out for itself. A function that needs a missing part is unknown. */
export interface Outside {
  /** Milliseconds since 1970. */
  readonly now?: () => number;
  readonly randomBytes?: (count: number) => Uint8Array;
  /** 32 bytes that stand in for a hub's key: what `protect` seals with them, the cluster phase opens. */
  readonly encryptionKey?: Uint8Array;
}

export interface HubContext {
  readonly phase: "hub";
  readonly lookup: Lookup;
  readonly cluster: { readonly name: string; readonly labels: Readonly<Record<string, string>> };
  /** The whole Policy: its metadata, and whether `hubTemplateOptions` lifts the limits on lookups. */
  readonly policy: ValueMap;
}

/** A variable that is left out is not available, and using it is an error. */
export interface ClusterContext {
  readonly phase: "cluster";
  readonly lookup: Lookup;
  /** The hub read a Secret for this text, so any word of it may be secret. */
  readonly isSensitive?: boolean;
  readonly objectNamespace?: string;
  readonly objectName?: string;
  /** `.Object`, asked for only if the template reads it. */
  readonly object?: () => Answer;
}

export type Context = HubContext | ClusterContext;
