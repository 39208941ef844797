import {
  INVENTORY,
  manifests,
  placement,
  placementBinding,
  policy,
  withFiles,
} from "../support/rule-examples.ts";

const SCORED =
  "numberOfClusters: 1\n  prioritizerPolicy: {mode: Exact, configurations: [{scoreCoordinate: {type: BuiltIn, builtIn: ResourceAllocatableCPU}}]}";

export const EXAMPLES = {
  "placement/not-in-sources": withFiles(
    INVENTORY,
    manifests(policy("p"), placement("production"), placementBinding("b", "«elsewhere→production»", "p")),
  ),
  "placement/undecided": withFiles(
    { "fleetward.yaml": "clusters: {east: {env: prod}, west: {env: prod}}\n" },
    manifests(
      policy("p"),
      placement("production", undefined, `«${SCORED}→»`),
      placementBinding("b", "production", "p"),
    ),
  ),
};
