import type { Finding } from "../../../core/finding.ts";
import type { Sourced } from "../../../core/origin.ts";
import type { Labels } from "../../../core/selector.ts";
import type { ValueMap } from "../../../core/value.ts";

/** A cluster as a hub knows it. */
export interface ManagedCluster {
  readonly name: string;
  readonly labels: Labels;
  /** The exported ManagedCluster, with its taints, claims and conditions. */
  readonly exported?: ValueMap;
}

/** An object on a hub, with the path of its root. */
export interface HubObject extends Sourced {
  readonly root: string;
}

/** What a Placement or PlacementRule decides, by cluster name. */
export interface Decision {
  readonly chosen: ReadonlySet<string>;
  /** The clusters for which the real hub may decide otherwise. */
  readonly doubtful: ReadonlySet<string>;
  /** The reasons for doubt. */
  readonly unknowns: readonly Finding[];
}

/** One way by which a policy reaches clusters: a binding, perhaps through a set. */
export interface Route {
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

export interface PlacedPolicy extends HubObject {
  /** `NAMESPACE/NAME` */
  readonly name: string;
  readonly isDisabled: boolean;
  /** The Policy as it was written, when `object` has hub templates filled in for some clusters. */
  readonly written?: ValueMap;
  readonly routes: readonly Route[];
}

/** A policy on its way to one cluster. */
export interface Delivery {
  readonly policy: PlacedPolicy;
  /** The Policy's own setting after binding overrides. Undefined leaves it to each template. */
  readonly remediationAction: "inform" | "enforce" | undefined;
}
