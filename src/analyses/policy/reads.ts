// The objects and fields that decide what policies demand, and where.
import { fieldsIn, type Extent } from "../../core/extent.ts";
import { APPS_GROUP, CLUSTER_GROUP, POLICY_GROUP } from "../../core/well-known.ts";

const NO_TEMPLATES = ["metadata", "annotations", `${POLICY_GROUP}/disable-templates`];

export const POLICY_READS: readonly Extent[] = [
  ...fieldsIn(POLICY_GROUP, ["Policy", "ConfigurationPolicy", "PolicySet"], [["spec"], NO_TEMPLATES]),
  ...fieldsIn(
    POLICY_GROUP,
    ["PlacementBinding"],
    [["placementRef"], ["subjects"], ["subFilter"], ["bindingOverrides"]],
  ),
  ...fieldsIn(APPS_GROUP, ["PlacementRule"], [["spec"]]),
  ...fieldsIn(CLUSTER_GROUP, ["Placement", "ManagedClusterSet", "ManagedClusterSetBinding"], [["spec"]]),
];
