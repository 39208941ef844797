import { listAt, stringAt, valueAt, type Value, type ValueMap } from "../../../core/value.ts";
import { formatRequirement, requirementsOf } from "../selectors.ts";

export const ALL_CLUSTERS = "all clusters";

/** The clusters that a Placement or PlacementRule asks for, in words. Equal words mean equal choices. */
export function describePlacement({ kind, spec }: ValueMap): string {
  const parts = kind === "PlacementRule" ? [ruleTerms(spec)] : placementTerms(spec);
  const limit = valueAt(spec, kind === "PlacementRule" ? "clusterReplicas" : "numberOfClusters");
  const text = parts.filter(Boolean).join(" in ") || ALL_CLUSTERS;
  return typeof limit === "number" ? `${limit} of ${text}` : text;
}

function ruleTerms(spec: Value | undefined): string {
  const values = listAt(spec, "clusters").map((entry) => stringAt(entry, "name") ?? "");
  if (values.length > 0) return formatRequirement({ key: "name", operator: "In", values });
  return terms(valueAt(spec, "clusterSelector")).join();
}

function placementTerms(spec: Value | undefined): string[] {
  const alternatives = listAt(spec, "predicates").map((predicate) => {
    const required = valueAt(predicate, "requiredClusterSelector");
    return [
      ...terms(valueAt(required, "labelSelector")),
      ...terms(valueAt(required, "claimSelector")).map((term) => `claim ${term}`),
      ...strings(listAt(required, "celSelector", "celExpressions")).map((text) => `cel(${text})`),
    ].join();
  });
  const sets = strings(listAt(spec, "clusterSets")).toSorted();
  return [
    alternatives.includes("") ? "" : alternatives.toSorted().join(" or "),
    sets.length > 0 ? `set ${sets.join(" or ")}` : "",
  ];
}

function terms(selector: Value | undefined): string[] {
  return requirementsOf(selector).map(formatRequirement).toSorted();
}

function strings(values: readonly Value[]): string[] {
  return values.filter((value) => typeof value === "string");
}
