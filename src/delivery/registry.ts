import { kindsIn } from "../core/extent.ts";
import type { DelivererRow } from "../model/deliverer.ts";
import { WRAPPERS } from "./wrappers/kinds.ts";

const POLICY = "policy.open-cluster-management.io";
const CLUSTER = "cluster.open-cluster-management.io";

export const DELIVERERS: readonly DelivererRow[] = [
  {
    id: "ocm",
    reads: [
      ...kindsIn(POLICY, ["Policy", "PolicySet", "PlacementBinding", "ConfigurationPolicy"]),
      ...kindsIn(CLUSTER, ["Placement", "ManagedCluster", "ManagedClusterSet", "ManagedClusterSetBinding"]),
      ...kindsIn("apps.open-cluster-management.io", ["PlacementRule"]),
    ],
    reasons: {
      "policy/templated": "policy templates",
      "placement/not-in-sources": "placement not in the sources",
      "placement/undecided": "placement that only the hub can decide",
    },
    sendsOnward: true,
    policyRouting: async (fleet) => (await import("./ocm/audit-routes.ts")).policyRouting(fleet),
    load: async () => (await import("./ocm/index.ts")).ocm,
    rules: async () => (await import("./ocm/rules.ts")).OCM_RULES,
  },
  {
    id: "wrappers",
    reads: WRAPPERS.map(({ group, kind }) => ({ group, kind })),
    reasons: { "wrapper/not-followed": "wrappers not followed in full" },
    load: async () => (await import("./wrappers/index.ts")).wrappers,
    rules: async () => (await import("./wrappers/rules.ts")).WRAPPER_RULES,
  },
  {
    id: "gitops",
    reads: [
      ...kindsIn("argoproj.io", ["Application", "ApplicationSet"]),
      ...kindsIn("kustomize.toolkit.fluxcd.io", ["Kustomization"]),
    ],
    // Any object may carry a mark that keeps these tools from pruning it.
    isAlwaysLoaded: true,
    load: async () => (await import("./gitops/index.ts")).gitops,
    rules: async () => (await import("./gitops/overrides.ts")).groups.flatMap(({ rules }) => rules),
  },
];
