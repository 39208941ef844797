import type { RuleInfo } from "../../model/rule.ts";

export const WRAPPER_RULES: readonly RuleInfo[] = [
  {
    id: "wrapper/not-followed",
    severity: "warning",
    title: "Part of what a ManifestWork, SyncSet, Template or Crossplane Object does is unknown",
    explanation:
      "The objects that they hold are reviewed like any others. This is about the rest: a Template's parameter without a default, a SyncSet's patches, and clusters that a placement, a selector or a ProviderConfig chooses.",
    fix: "Give parameters defaults, list whole objects in place of patches, and name the clusters.",
  },
];
