import { globMatcher } from "../../../core/glob.ts";
import { identityOf } from "../../../core/identity.ts";
import type { Placed } from "../../../model/placed.ts";
import { labelsOf, matchesSelector, type Labels } from "../../../core/selector.ts";
import { stringsAt, valueAt, type Value } from "../../../core/value.ts";
import { BUILTIN_NAMESPACES } from "../../../core/well-known.ts";
import { selectorOf } from "../selectors.ts";

export type Namespaces = ReadonlyMap<string, Labels>;

/** The namespaces that a cluster has if it is sent these objects, with the labels that they give them. */
export function namespacesOf(objects: readonly Placed[]): Namespaces {
  const known = new Map(BUILTIN_NAMESPACES.map((name) => [name, ownLabel(name)]));
  for (const { object, intent } of objects) {
    if (object.kind !== "Namespace" || object.apiVersion !== "v1" || intent === "forbidden") continue;
    const { name } = identityOf(object);
    const labels = labelsOf(object);
    if (name && !name.includes("{{")) known.set(name, { ...known.get(name), ...labels, ...ownLabel(name) });
  }
  return known;
}

function ownLabel(name: string): Labels {
  return { "kubernetes.io/metadata.name": name };
}

interface NamespaceChoice {
  readonly names: readonly string[];
  /** A live cluster may have further namespaces that match. */
  readonly isOpen: boolean;
}

/** Undefined for a selector with neither labels nor `include`, which is as good as none. */
export function selectNamespaces(
  selector: Value | undefined,
  known: Namespaces,
): NamespaceChoice | undefined {
  const [include = [], exclude = []] = ["include", "exclude"].map((field) => stringsAt(selector, field));
  const hasLabels = Boolean(valueAt(selector, "matchLabels") ?? valueAt(selector, "matchExpressions"));
  if (!hasLabels && include.length === 0) return undefined;
  const labels = selectorOf(selector);
  // A namespace that the policy names in full is taken to exist.
  const named = include.filter((pattern) => !/[*?[\\{]/.test(pattern));
  const [included, excluded] = [
    (include.length > 0 ? include : ["*"]).map(globMatcher),
    exclude.map(globMatcher),
  ];
  const names = [...new Set([...known.keys(), ...named])].filter(
    (name) =>
      matchesSelector(labels, known.get(name) ?? ownLabel(name)) &&
      included.some((matches) => matches(name)) &&
      !excluded.some((matches) => matches(name)),
  );
  return { names: names.toSorted(), isOpen: hasLabels || named.length < include.length };
}
