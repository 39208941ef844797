// The objects and fields that decide what policies demand, and where.
import { fieldsIn, type Extent } from "../../core/extent.ts";
import { CLUSTER_GROUP } from "../../core/well-known.ts";

const POLICY_GROUP = "policy.open-cluster-management.io";
const NO_TEMPLATES = ["metadata", "annotations", `${POLICY_GROUP}/disable-templates`];

export const POLICY_READS: readonly Extent[] = [
  ...fieldsIn(POLICY_GROUP, ["Policy", "ConfigurationPolicy", "PolicySet"], [["spec"], NO_TEMPLATES]),
  ...fieldsIn(
    POLICY_GROUP,
    ["PlacementBinding"],
    [["placementRef"], ["subjects"], ["subFilter"], ["bindingOverrides"]],
  ),
  ...fieldsIn("apps.open-cluster-management.io", ["PlacementRule"], [["spec"]]),
  ...fieldsIn(CLUSTER_GROUP, ["Placement", "ManagedClusterSet", "ManagedClusterSetBinding"], [["spec"]]),
];
