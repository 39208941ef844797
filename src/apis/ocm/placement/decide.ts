import { warningAt, type Finding } from "../../../core/finding.ts";
import { describeObject, isDeleted } from "../../../core/identity.ts";
import { byBytes } from "../../../core/order.ts";
import type { Sourced } from "../../../core/origin.ts";
import { matchesSelector, type Labels } from "../../../core/selector.ts";
import { listAt, stringAt, valueAt, type Path, type Value } from "../../../core/value.ts";
import { requirementsOf, selectorOf } from "../selectors.ts";
import type { Candidates } from "./cluster-sets.ts";
import type { Decision, ManagedCluster } from "./model.ts";
import { isValidToleration, passesTaints } from "./taints.ts";

/** Something that only the real hub can decide. */
interface Doubt {
  readonly path: Path;
  readonly cause: string;
  readonly hint: string;
}

type Verdict = boolean | Doubt;

const NEW_TAINT: Doubt = {
  path: ["spec", "tolerations"],
  cause: "keeps a cluster with a NoSelectIfNew taint only if it chose it earlier",
  hint: "tolerate the taint, or exclude the cluster by label",
};

export function decidePlacement(
  placement: Sourced,
  { clusters, unknownSets }: Candidates,
  inventory: readonly ManagedCluster[],
  now: number,
): Decision {
  const tolerations = listAt(placement.object, "spec", "tolerations");
  const predicates = listAt(placement.object, "spec", "predicates").map(predicateTest);
  const candidates = new Set(clusters);
  const outsider: Verdict = unknownSets.length > 0 && {
    path: ["spec"],
    cause: `chooses from the cluster set ${unknownSets.join(", ")}, whose members are unknown`,
    hint: "add the ManagedClusterSet to the sources, or its label to the clusters in fleetward.yaml",
  };
  const isValid = tolerations.every(isValidToleration);
  return decide(placement, isValid ? inventory : [], "numberOfClusters", (cluster) =>
    allOf([
      candidates.has(cluster) || outsider,
      predicates.length === 0 || anyOf(predicates.map((test) => test(cluster))),
      passesTaints(cluster, tolerations, now) ?? NEW_TAINT,
    ]),
  );
}

export function decidePlacementRule(rule: Sourced, inventory: readonly ManagedCluster[]): Decision {
  const names = new Set(listAt(rule.object, "spec", "clusters").map((entry) => stringAt(entry, "name")));
  const selector = selectorOf(valueAt(rule.object, "spec", "clusterSelector"));
  const conditions = listAt(rule.object, "spec", "clusterConditions");
  return decide(rule, inventory, "clusterReplicas", ({ labels, exported }) => {
    const reported = listAt(exported, "status", "conditions");
    const isContradicted = (wanted: Value): boolean =>
      reported.some(
        (own) =>
          stringAt(own, "type") === stringAt(wanted, "type") &&
          stringAt(own, "status") !== stringAt(wanted, "status"),
      );
    const isSelected = names.size > 0 ? names.has(labels.name ?? "") : matchesSelector(selector, labels);
    return isSelected && !conditions.some(isContradicted) && !isDeleted(exported);
  });
}

function decide(
  placement: Sourced,
  inventory: readonly ManagedCluster[],
  limitField: string,
  judge: (cluster: ManagedCluster) => Verdict,
): Decision {
  const limit = valueAt(placement.object, "spec", limitField);
  const [sure, unsure, doubts]: [string[], string[], Set<Doubt>] = [[], [], new Set()];
  for (const cluster of limit === 0 ? [] : inventory) {
    const verdict = judge(cluster);
    if (verdict === true) sure.push(cluster.name);
    if (typeof verdict === "boolean") continue;
    unsure.push(cluster.name);
    doubts.add(verdict);
  }
  const isCapped = typeof limit === "number" && sure.length + unsure.length > limit;
  if (isCapped) {
    doubts.add({
      path: ["spec", limitField],
      cause: `picks ${limit} clusters by scores that only the hub has; the first by name are assumed`,
      hint: "select the clusters by label instead",
    });
  }
  return {
    chosen: new Set(isCapped ? sure.toSorted(byBytes).slice(0, limit) : sure),
    doubtful: new Set(isCapped ? [...sure, ...unsure] : unsure),
    unknowns: [...doubts].map((doubt) => doubtFinding(placement, doubt)),
  };
}

function doubtFinding({ object, origin }: Sourced, { path, cause, hint }: Doubt): Finding {
  return warningAt(origin(path), {
    rule: "placement/undecided",
    message: `${describeObject(object)} ${cause}`,
    hint,
  });
}

function predicateTest(predicate: Value, index: number): (cluster: ManagedCluster) => Verdict {
  const required = valueAt(predicate, "requiredClusterSelector");
  const at = ["spec", "predicates", index, "requiredClusterSelector"];
  const labels = selectorOf(valueAt(required, "labelSelector"));
  const claims = requirementsOf(valueAt(required, "claimSelector"));
  const noClaims: Doubt = {
    path: [...at, "claimSelector"],
    cause: "selects by cluster claims, which the inventory does not hold",
    hint: "set `clusters` in fleetward.yaml to a file of exported ManagedClusters",
  };
  const cel: Verdict = listAt(required, "celSelector", "celExpressions").length === 0 || {
    path: [...at, "celSelector"],
    cause: "selects with CEL, which is not evaluated",
    hint: "select the clusters by label instead",
  };
  const meetsClaims = ({ exported }: ManagedCluster): Verdict =>
    exported?.status ? matchesSelector({ matchExpressions: claims }, claimsOf(exported)) : noClaims;
  return (cluster) =>
    matchesSelector(labels, cluster.labels) && allOf([claims.length === 0 || meetsClaims(cluster), cel]);
}

function claimsOf(exported: Value): Labels {
  return Object.fromEntries(
    listAt(exported, "status", "clusterClaims").map((claim) => [
      stringAt(claim, "name") ?? "",
      stringAt(claim, "value") ?? "",
    ]),
  );
}

function allOf(verdicts: readonly Verdict[]): Verdict {
  return !verdicts.includes(false) && (verdicts.find((verdict) => verdict !== true) ?? true);
}

function anyOf(verdicts: readonly Verdict[]): Verdict {
  return verdicts.includes(true) || (verdicts.find((verdict) => verdict !== false) ?? false);
}
