import type { RuleInfo } from "../../../model/rule.ts";

/** What reading fleetward.yaml, discovering roots and placing policies can report. */
export const FLEET_RULES: readonly RuleInfo[] = [
  {
    id: "config/duplicate-cluster",
    severity: "error",
    title: "The exported inventory holds a cluster twice",
    explanation: "Only one set of labels could count.",
    fix: "Keep one of the two.",
  },
  {
    id: "config/newer-version",
    severity: "error",
    title: "`fleetward.yaml` has a newer format version",
    explanation: "This fleetward could misread it, so it does not try.",
    fix: "Upgrade fleetward.",
  },
  {
    id: "config/no-cluster-selected",
    severity: "warning",
    title: "A source's `to` selects no cluster",
    explanation: "The source is still reviewed, but grants nothing anywhere.",
    fix: "Correct the labels, or list the clusters.",
  },
  {
    id: "config/no-clusters",
    severity: "error",
    title: "The inventory file holds no ManagedCluster",
    explanation: "Without clusters nothing can be placed.",
    fix: "Write it with `kubectl get managedclusters -o yaml`.",
  },
  {
    id: "config/several-documents",
    severity: "error",
    title: "`fleetward.yaml` holds several YAML documents",
    explanation: "Only one could be meant.",
    fix: "Remove the `---`, and merge the parts.",
  },
  {
    id: "config/several-fleets",
    severity: "error",
    title: "The paths belong to different `fleetward.yaml` files",
    explanation: "One run reads one fleet.",
    fix: "Run once for each.",
  },
  {
    id: "config/unknown-cluster",
    severity: "error",
    title: "`fleetward.yaml` names a cluster that it does not list",
    explanation: "The source would go nowhere.",
    fix: "Correct the name, or add it under `clusters`.",
  },
  {
    id: "config/unknown-field",
    severity: "error",
    title: "`fleetward.yaml` has an unknown field",
    explanation: "It is misspelt, or at the wrong level.",
    fix: "Correct the spelling or the indentation.",
  },
  {
    id: "config/wrong-type",
    severity: "error",
    title: "A setting of `fleetward.yaml` is missing, or has the wrong type",
    explanation: "The finding says which type it takes.",
    fix: "Add or correct the value.",
  },
  {
    id: "config/wrong-value",
    severity: "error",
    title: "A setting of `fleetward.yaml` has a value that is not allowed",
    explanation: "That includes an invalid label, and a waiver that does not say what it covers.",
    fix: "Follow the form that the finding gives.",
  },
  {
    id: "kpt/function",
    severity: "warning",
    title: "A kpt function was not run",
    explanation:
      "Setters are applied, but other functions are code from a container. What they add or change is unknown, and the root is partial.",
    fix: "Run `kpt fn render --output unwrap`, and pass the result as `-`.",
  },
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
    title: "A policy creates another Policy",
    explanation: "Where that one goes is unknown.",
    fix: "Send it to the hub directly.",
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
];
