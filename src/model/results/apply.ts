import type { FieldChange } from "../../core/field-diff.ts";
import type { Problem } from "../../core/finding.ts";

/** `spared` is an object that left the sources but stays on the cluster. */
export const ACTIONS = ["created", "changed", "replaced", "unchanged", "pruned", "spared", "failed"] as const;

export type Action = (typeof ACTIONS)[number];

/** What happens, or happened, to one object. Nothing in it is secret. */
export interface ObjectResult {
  readonly action: Action;
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly changes: readonly FieldChange[];
  /** Takeovers, the server's warnings, and why an object is spared or replaced. */
  readonly notes: readonly string[];
  /** Why it failed, and where it is written, if it is in the sources. */
  readonly error?: Problem & { readonly file?: string; readonly line?: number; readonly column?: number };
}

export interface ClusterResult {
  readonly name: string;
  readonly context: string;
  /** Empty when the kubeconfig does not lead to one. */
  readonly server: string;
  readonly objects: readonly ObjectResult[];
  /** Why the cluster as a whole could not be read or finished. */
  readonly error?: string;
}

export function isWrite(action: Action): boolean {
  return action === "created" || action === "changed" || action === "replaced" || action === "pruned";
}
