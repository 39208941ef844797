// Names from Open Cluster Management's API.
import type { Sourced } from "../../core/origin.ts";
import { POLICY_GROUP } from "../../core/well-known.ts";

export const POLICY_API = `${POLICY_GROUP}/v1`;
export const POLICY_SET_API = `${POLICY_GROUP}/v1beta1`;

export function isGeneratorConfig({ object }: Sourced): boolean {
  return object.kind === "PolicyGenerator" && (object.apiVersion ?? POLICY_API) === POLICY_API;
}

export type PlacementKind = "Placement" | "PlacementRule";

export const PLACEMENT_APIS = {
  Placement: { group: "cluster.open-cluster-management.io", version: "v1beta1" },
  PlacementRule: { group: "apps.open-cluster-management.io", version: "v1" },
} as const;
