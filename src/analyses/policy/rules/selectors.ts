import { describeObject } from "../../../core/identity.ts";
import type { Sourced } from "../../../core/origin.ts";
import type { Rule, Violation } from "../../../model/rule.ts";
import { matchesSelector, SELECTOR_OPERATORS, type LabelRequirement } from "../../../core/selector.ts";
import { closest } from "../../../core/suggest.ts";
import { isMap, listAt, mapAt, stringAt, valueAt, type Path } from "../../../core/value.ts";
import { someOf } from "../../../core/words.ts";
import { ALL_CLUSTERS, describePlacement } from "../../../apis/ocm/placement/describe.ts";
import type { ManagedCluster } from "../../../apis/ocm/placement/model.ts";
import { formatRequirement, requirementsOf } from "../../../apis/ocm/selectors.ts";
import { isPlacement } from "./bindings.ts";
import type { Hub } from "./hub.ts";

interface Term extends LabelRequirement {
  readonly path: Path;
}

/** The paths of a placement's label selectors. A cluster needs to match any one. */
function selectorPaths({ object }: Sourced): Path[] {
  if (object.kind === "PlacementRule") return [["spec", "clusterSelector"]];
  return listAt(object, "spec", "predicates").map((_, i) => [
    "spec",
    "predicates",
    i,
    "requiredClusterSelector",
    "labelSelector",
  ]);
}

function termsAt({ object }: Sourced, at: Path): Term[] {
  const selector = valueAt(object, ...at);
  const paths = [
    ...Object.keys(mapAt(selector, "matchLabels")).map((key) => ["matchLabels", key]),
    ...listAt(selector, "matchExpressions").flatMap((item, i) =>
      isMap(item) ? [["matchExpressions", i]] : [],
    ),
  ];
  return requirementsOf(selector).map((requirement, i) => ({
    ...requirement,
    path: [...at, ...(paths[i] ?? [])],
  }));
}

export const emptySelector: Rule<Hub> = {
  id: "policy/empty-selector",
  severity: "warning",
  title: "A placement's selector is empty, so it selects every cluster",
  explanation:
    "A selector with nothing in it is what remains when the last label is deleted or wrongly indented. Nothing refuses it, and the policies go everywhere.",
  fix: "Add a label, or remove the selector's key to mean every cluster.",
  nist: ["CM-3"],
  *check({ objects, isWrittenSelector }) {
    for (const source of objects.filter(isPlacement)) {
      if (describePlacement(source.object) !== ALL_CLUSTERS) continue;
      const isEmpty = (at: Path): boolean =>
        valueAt(source.object, ...at) !== undefined && termsAt(source, at).length === 0;
      for (const path of selectorPaths(source).filter(isEmpty)) {
        const message = "this selector is empty, so its policies go to every cluster";
        if (isWrittenSelector(source.origin(path), source.root))
          yield { source, path, message, hint: 'add a label, or remove the key to mean "everywhere"' };
      }
    }
  },
};

export const impossibleSelector: Rule<Hub> = {
  id: "policy/impossible-selector",
  severity: "error",
  title: "No cluster could ever match a placement's selector",
  explanation:
    "Its requirements on one label contradict each other, as `env=prod` and `env=staging` do, since all must hold. Or `In` or `NotIn` has no values, or `Exists` or `DoesNotExist` has some, which makes the selector invalid.",
  fix: "List alternatives as the values of one `In`, and give each operator the values that it takes.",
  *check({ objects }) {
    for (const source of objects.filter(isPlacement)) {
      for (const flaw of selectorPaths(source).flatMap((at) => impossibility(termsAt(source, at)) ?? []))
        yield { ...flaw, source };
    }
  },
};

function impossibility(all: readonly Term[]): Omit<Violation, "source"> | undefined {
  const terms = all.filter(({ operator }) => SELECTOR_OPERATORS.includes(operator));
  for (const term of terms) {
    const { key, operator, values = [], path } = term;
    if (operator.endsWith("In") !== values.length > 0) {
      const [message, hint] =
        values.length > 0
          ? ["takes no values", "remove them, or use In"]
          : ["needs values", "list at least one"];
      return { path, message: `${operator} on ${key} ${message}, so this selector matches no cluster`, hint };
    }
  }
  for (const { key, path } of terms.toReversed()) {
    const matchExpressions = terms.filter((other) => other.key === key);
    // Only the named values, one other value and no value at all can behave differently.
    const cases = [
      {},
      ...["\0", ...matchExpressions.flatMap(({ values = [] }) => values)].map((value) => ({ [key]: value })),
    ];
    if (cases.some((labels) => matchesSelector({ matchExpressions }, labels))) continue;
    const message = `no cluster can have ${matchExpressions.map(formatRequirement).join(" and ")}`;
    return { path, message, hint: "all requirements must hold: list alternatives as the values of one In" };
  }
  return undefined;
}

export const matchesNothing: Rule<Hub> = {
  id: "policy/selector-matches-nothing",
  severity: "warning",
  title: "A placement chooses none of the fleet's clusters",
  explanation:
    "Its policies are in force nowhere, and report no violation. The cause is a label that no cluster has, a cluster set that is not bound to the namespace, or a taint. It needs the clusters of `fleetward.yaml`.",
  fix: "Correct the selector, label the clusters, or bind their set to the placement's namespace.",
  nist: ["CM-6"],
  *check(hub) {
    for (const source of barrenPlacements(hub)) {
      const alternatives = selectorPaths(source).map((at) => termsAt(source, at));
      if (alternatives.some(impossibility) || describePlacement(source.object).startsWith("0 of")) continue;
      yield {
        source,
        message: `${describeObject(source.object)} (${describePlacement(source.object)}) chooses no cluster`,
        ...causeOf(source, alternatives, hub.inventory ?? []),
      };
    }
  },
};

function barrenPlacements({ policies, inventory }: Hub): Sourced[] {
  const routes = inventory ? policies.flatMap((policy) => policy.routes) : [];
  const barren = routes.filter(({ decision }) => decision.chosen.size + decision.doubtful.size === 0);
  return [...new Set(barren.flatMap(({ placement }) => placement ?? []))];
}

function causeOf(
  source: Sourced,
  alternatives: readonly Term[][],
  inventory: readonly ManagedCluster[],
): Pick<Violation, "path" | "hint"> {
  const isMet = (...matchExpressions: Term[]): boolean =>
    inventory.some(({ labels }) => matchesSelector({ matchExpressions }, labels));
  if (alternatives.length > 0 && !alternatives.some((terms) => isMet(...terms))) {
    const culprit = alternatives.flat().find((term) => !isMet(term));
    if (!culprit)
      return {
        path: selectorPaths(source)[0] ?? [],
        hint: "no cluster has all of these labels: relax the selector",
      };
    const present = [...valuesOf(culprit.key, inventory)];
    const advice =
      present.length > 0
        ? `the clusters have ${culprit.key}=${someOf(present, 6)}`
        : `no cluster has the label ${culprit.key}`;
    return slipIn(source, culprit, inventory) ?? { path: culprit.path, hint: advice };
  }
  if (source.object.kind === "PlacementRule")
    return { path: ["spec"], hint: "check its cluster names and conditions" };
  return {
    path: ["spec", "clusterSets"],
    hint: "bind the clusters' set to this namespace with a ManagedClusterSetBinding, and check clusterSets and tolerations",
  };
}

function valuesOf(key: string, inventory: readonly ManagedCluster[]): Set<string> {
  return new Set(inventory.flatMap(({ labels }) => stringAt(labels, key) ?? []));
}

/** A key or value that no cluster has, and that is close to one that some have. */
function slipIn(
  { object }: Sourced,
  { key, values = [], path }: Term,
  inventory: readonly ManagedCluster[],
): (Pick<Violation, "path" | "hint"> & { word: string }) | undefined {
  const present = valuesOf(key, inventory);
  const isExpression = isMap(valueAt(object, ...path));
  const suspects =
    present.size > 0 ? values.map((word, i) => ({ word, at: ["values", i] })) : [{ word: key, at: ["key"] }];
  const known = present.size > 0 ? present : new Set(inventory.flatMap(({ labels }) => Object.keys(labels)));
  for (const { word, at } of suspects.filter((suspect) => !known.has(suspect.word))) {
    const meant = closest(word, known);
    // `eu-1` and `eu-2`, or `a` and `b`, are siblings rather than slips.
    const stem = (text: string): string => text.replaceAll(/\d+|\b\w\b/g, "");
    if (meant !== undefined && stem(meant) !== stem(word))
      return { word, path: isExpression ? [...path, ...at] : path, hint: `did you mean "${meant}"?` };
  }
  return undefined;
}

export const misspeltLabel: Rule<Hub> = {
  id: "policy/misspelt-label",
  severity: "warning",
  title: "A selector uses a label that no cluster has, and that looks like a slip",
  explanation:
    "The placement still chooses clusters, but not the intended ones: one value of an `In` is lost, or a `NotIn` excludes nobody. It needs the clusters of `fleetward.yaml`.",
  fix: "Correct the key or value.",
  *check(hub) {
    const barren = new Set(barrenPlacements(hub).map(({ object }) => object));
    const { objects, inventory = [] } = hub;
    for (const source of objects.filter((each) => isPlacement(each) && !barren.has(each.object))) {
      for (const term of selectorPaths(source).flatMap((at) => termsAt(source, at))) {
        const slip = slipIn(source, term, inventory);
        if (slip)
          yield { ...slip, source, message: `no cluster has "${slip.word}", in ${formatRequirement(term)}` };
      }
    }
  },
};
