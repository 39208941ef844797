import type { Sourced } from "../../../core/origin.ts";
import type { ValueMap } from "../../../core/value.ts";
import type { Deployer, KnownCluster } from "../../../model/fleet.ts";
import type { Gap } from "../../../model/gap.ts";
import type { Hop } from "../../../model/placed.ts";

/** A cluster as a hub knows it. */
export type ManagedCluster = KnownCluster;

/** An object on a hub, with the path of its root. */
export interface HubObject extends Sourced {
  readonly root: string;
  readonly via?: Hop;
}

/** What a Placement or PlacementRule decides, by cluster name. */
export interface Decision {
  readonly chosen: ReadonlySet<string>;
  /** The clusters for which the real hub may decide otherwise. */
  readonly doubtful: ReadonlySet<string>;
  /** The reasons for doubt. */
  readonly gaps: readonly Gap[];
}

/** One way by which a policy reaches clusters: a binding, perhaps through a set. */
export interface PlacementRoute {
  readonly binding: HubObject;
  /** Undefined when the sources do not hold it. */
  readonly placement: HubObject | undefined;
  /** In words, such as `env=prod` or `all clusters`. */
  readonly selector: string;
  /** Chooses nothing without an inventory. */
  readonly decision: Decision;
  /** The binding raises its clusters to `enforce`. */
  readonly enforces: boolean;
  /** The binding adds no clusters of its own. */
  readonly isRestricted: boolean;
  /** The clusters from which the set withholds this policy. */
  readonly excluded: ReadonlySet<string>;
}

export interface PlacedPolicy extends HubObject, Deployer {
  /** `NAMESPACE/NAME` */
  readonly name: string;
  readonly isDisabled: boolean;
  /** The Policy as it was written, when `object` has hub templates filled in for some clusters. */
  readonly written?: ValueMap;
  readonly routes: readonly PlacementRoute[];
}

/** A policy on its way to one cluster. */
export interface Delivery {
  readonly policy: PlacedPolicy;
  /** The Policy's own setting after binding overrides. Undefined leaves it to each template. */
  readonly remediationAction: "inform" | "enforce" | undefined;
}
