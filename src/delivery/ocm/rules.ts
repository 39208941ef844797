import type { RuleInfo } from "../../model/rule.ts";

export const OCM_RULES: readonly RuleInfo[] = [
  {
    id: "placement/not-in-sources",
    severity: "warning",
    title: "A binding's placement is not in the sources",
    explanation:
      "It is misspelt, kept elsewhere or created at run time, so the clusters that its policies reach are unknown.",
    fix: "Correct the name, or add the placement to the sources.",
  },
  {
    id: "placement/undecided",
    severity: "warning",
    title: "Only the hub can decide a placement",
    explanation:
      "It depends on scores, CEL, earlier decisions, or claims or cluster sets that the inventory does not hold.",
    fix: "Select by label, or use exported ManagedClusters as the inventory.",
  },
  {
    id: "policy/further-namespaces",
    severity: "info",
    title: "A `namespaceSelector` may match namespaces that the sources do not declare",
    explanation: "The policy's objects are reviewed only in the namespaces that are known.",
    fix: "Declare those Namespaces, or name each under `include`.",
  },
  {
    id: "policy/nested",
    severity: "warning",
    title: "A policy creates another Policy, which the sources do not place",
    explanation: "Where that one goes is unknown.",
    fix: "Add its placement and binding to the sources, or send it to the hub directly.",
  },
  {
    id: "policy/raw-not-a-list",
    severity: "error",
    title: "`object-templates-raw` does not hold a list",
    explanation: "The cluster cannot evaluate the policy.",
    fix: "Start each entry with `- complianceType:`.",
  },
  {
    id: "policy/templated",
    severity: "warning",
    title: "A policy uses templates",
    explanation:
      "They need a live hub or cluster, unlike the hub templates that the inventory and the sources settle. Templated values are not judged, the objects of a templated `object-templates-raw` are unknown, and the root is partial.",
    fix: "Move what needs reviewing into a manifest without templates.",
  },
  {
    id: "snapshot/unlisted-cluster",
    severity: "warning",
    title: "An audited cluster is in no inventory",
    explanation:
      "Without its labels, a placement that does not take every cluster cannot be decided, so its policies are Unknown there.",
    fix: "List the cluster with its labels in `fleetward.yaml`.",
  },
];
