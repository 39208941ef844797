import type { ValueMap } from "../../../core/value.ts";
import type { GoRun, Outside } from "../../../languages/go-template/run.ts";
import type { Answer, Lookup } from "../../../model/cluster-view.ts";

export interface PolicyOutside extends Outside {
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

export type TemplateContext = HubContext | ClusterContext;

/** What a rendering did, whatever came of it. */
export interface Traits {
  /** A Secret was read, or a value encrypted or decrypted: what was rendered must be redacted. */
  isSensitive: boolean;
  /** A missing value was printed as `<no value>`, which enforcement would write to the cluster. */
  hasNoValue: boolean;
}

export interface PolicyRun extends GoRun {
  readonly context: TemplateContext;
  readonly outside: PolicyOutside;
  readonly traits: Traits;
}
