// Names from Open Cluster Management's API.
import { POLICY_GROUP } from "../../core/well-known.ts";

export const POLICY_API = `${POLICY_GROUP}/v1`;
export const POLICY_SET_API = `${POLICY_GROUP}/v1beta1`;

export type PlacementKind = "Placement" | "PlacementRule";

export const PLACEMENT_APIS = {
  Placement: { group: "cluster.open-cluster-management.io", version: "v1beta1" },
  PlacementRule: { group: "apps.open-cluster-management.io", version: "v1" },
} as const;
