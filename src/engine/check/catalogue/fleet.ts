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
];
