import { identityOf } from "../../core/identity.ts";
import type { ValueMap } from "../../core/value.ts";

const GROUPS = {
  Policy: "policy",
  PolicySet: "policy",
  PlacementBinding: "policy",
  ConfigurationPolicy: "policy",
  PlacementRule: "apps",
  Placement: "cluster",
  ManagedCluster: "cluster",
  ManagedClusterSet: "cluster",
  ManagedClusterSetBinding: "cluster",
} as const;

type OcmKind = keyof typeof GROUPS;

/** The kind of an Open Cluster Management object. Kyverno and others have a `Policy` too. */
export function ocmKindOf(object: ValueMap): OcmKind | undefined {
  const { kind } = object;
  if (typeof kind !== "string" || !Object.hasOwn(GROUPS, kind)) return undefined;
  const isOurs = identityOf(object).group === `${GROUPS[kind as OcmKind]}.open-cluster-management.io`;
  return isOurs ? (kind as OcmKind) : undefined;
}

/** The id of the deliverer that follows policies. */
export const OCM = "ocm";
