import { kindsIn } from "../core/extent.ts";
import { APPS_GROUP, CLUSTER_GROUP, POLICY_GROUP } from "../core/well-known.ts";
import type { DelivererRow } from "../model/deliverer.ts";
import { WRAPPERS } from "./wrappers/kinds.ts";

export const DELIVERERS: readonly DelivererRow[] = [
  {
    id: "ocm",
    reads: [
      ...kindsIn(POLICY_GROUP, ["Policy", "PolicySet", "PlacementBinding", "ConfigurationPolicy"]),
      ...kindsIn(CLUSTER_GROUP, [
        "Placement",
        "ManagedCluster",
        "ManagedClusterSet",
        "ManagedClusterSetBinding",
      ]),
      ...kindsIn(APPS_GROUP, ["PlacementRule"]),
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
