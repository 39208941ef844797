import type { ObjectAddress } from "../../adapters/kube/paths.ts";
import type { FieldChange } from "../../core/field-diff.ts";
import type { Problem } from "../../core/finding.ts";
import type { LetGo, Lifecycle } from "../../core/lifecycle.ts";
import type { Sourced } from "../../core/origin.ts";
import type { ProvenanceOf } from "../../core/provenance.ts";
import type { ValueMap } from "../../core/value.ts";
import { isWrite, type Action } from "../../model/results/apply.ts";

export const FIELD_MANAGER = "fleetward";

export interface InventoryName {
  readonly namespace: string;
  readonly name: string;
}

export interface ApplyOptions {
  /** Nothing will be written, so nothing is locked. */
  readonly dryRun?: boolean;
  readonly forceConflicts?: boolean;
  readonly replace?: boolean;
  readonly inventory?: InventoryName;
  readonly prune?: boolean;
  readonly pruneNamespaces?: boolean;
  readonly pruneCrds?: boolean;
  /** The run's paths, settings and default namespace replace those that the inventory records. */
  readonly rebind?: boolean;
  /** Has the server try new objects in the preview too: wasted work when nobody reads it before the write. */
  readonly triesNewObjects: boolean;
  /** Requests in flight to one cluster. */
  readonly concurrency: number;
  /** How long to wait for a lock, for a CRD to be served, or for a replaced object to go. */
  readonly waitMs: number;
  /** Called for each object that has been compared or written. */
  readonly onProgress: () => void;
  /** Is told why the run stands still. */
  readonly onWait: (text: string) => void;
}

export interface Wanted extends Sourced {
  /** Its source can call values sensitive, and nothing says which of the cluster's values it once did. */
  readonly mayHaveBeenSensitive: boolean;
  /** It has values that are hidden only on its source's word, which a later source may not give. */
  readonly hasHiddenValues: boolean;
  readonly life: Lifecycle;
}

/** One cluster, and what its sources send it directly. */
export interface ApplyTarget {
  /** Both are undefined for the kubeconfig's current context. */
  readonly name: string | undefined;
  readonly context: string | undefined;
  readonly objects: readonly Wanted[];
  readonly letGo: readonly LetGo[];
  readonly provenance: ProvenanceOf;
}

/** What is to be done about one object, and afterwards what was. */
export interface Step {
  readonly action: Action;
  /** As it is sent; for one that left the sources, its identity and metadata on the cluster. */
  readonly object: ValueMap;
  /** As it would be created, before it is marked or any field is left to the cluster. */
  readonly fresh?: ValueMap;
  readonly address: ObjectAddress;
  readonly source?: Wanted;
  readonly live?: ValueMap;
  readonly changes?: readonly FieldChange[];
  /** These and the problem may quote secrets, until the step becomes a result. */
  readonly notes: readonly string[];
  readonly problem?: Problem;
}

export function failed(step: Step, problem: Problem): Step {
  return { ...step, action: "failed", problem };
}

/** Leaves a leftover as it is, if there is a reason to. */
export function spared(step: Step, why: string | undefined): Step {
  if (why === undefined || !isWrite(step.action)) return step;
  return { ...step, action: "spared", changes: [], notes: [why] };
}
