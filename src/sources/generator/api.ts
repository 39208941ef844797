// Names from Open Cluster Management's API.
import { APPS_GROUP, CLUSTER_GROUP, POLICY_GROUP } from "../../core/well-known.ts";

export const POLICY_API = `${POLICY_GROUP}/v1`;
export const POLICY_SET_API = `${POLICY_GROUP}/v1beta1`;

export type PlacementKind = "Placement" | "PlacementRule";

export const PLACEMENT_APIS = {
  Placement: { group: CLUSTER_GROUP, version: "v1beta1" },
  PlacementRule: { group: APPS_GROUP, version: "v1" },
} as const;
