import type { RuleInfo } from "../../../model/rule.ts";

/** What reading a live or saved cluster can report. */
export const SNAPSHOT_RULES: readonly RuleInfo[] = [
  {
    id: "snapshot/duplicate-object",
    severity: "warning",
    title: "A snapshot folder holds one object twice",
    explanation: "A cluster can hold only one. The first in path order is used, and the other is ignored.",
    fix: "Remove one of the two.",
  },
  {
    id: "snapshot/unlisted-cluster",
    severity: "warning",
    title: "An audited cluster is in no inventory",
    explanation:
      "Without its labels, a placement that does not take every cluster cannot be decided, so its policies are Unknown there.",
    fix: "List the cluster with its labels in `fleetward.yaml`.",
  },
  {
    id: "snapshot/unreadable",
    severity: "warning",
    title: "A cluster's access cannot be read in full",
    explanation:
      "It cannot be reached, its snapshot is damaged, or a list is denied. What is not seen may grant more.",
    fix: "Use credentials that may list RBAC objects, namespaces and service accounts, or take the snapshot again.",
  },
];
