import type { AccessModel, AccessScope, Word } from "../../apis/rbac/access-model.ts";
import { warningAt, type Finding } from "../../core/finding.ts";
import { identityOf } from "../../core/identity.ts";
import { causedBy, type Sourced } from "../../core/origin.ts";
import { matchesSelector, type Labels, type LabelSelector } from "../../core/selector.ts";
import { closest } from "../../core/suggest.ts";
import { mapAt } from "../../core/value.ts";

/** The labels of each Namespace, by name. */
export type NamespaceLabels = ReadonlyMap<string, Labels>;

/** Of two Namespaces with one name, the later counts. */
export function namespacesAmong(objects: readonly Sourced[]): NamespaceLabels {
  const namespaces = new Map<string, Labels>();
  for (const { object } of objects) {
    const { apiVersion, kind, name } = identityOf(object);
    if (apiVersion !== "v1" || kind !== "Namespace" || name === "") continue;
    // The API server gives every Namespace this label.
    const labels = { ...mapAt(object, "metadata", "labels"), "kubernetes.io/metadata.name": name };
    namespaces.set(name, labels as Labels);
  }
  return namespaces;
}

/** The model with each selector replaced by the names that it matches. */
export function resolveScopes(
  model: AccessModel,
  known: NamespaceLabels,
): { model: AccessModel; findings: Finding[] } {
  const findings: Finding[] = [];
  const resolve = <T extends { readonly scope?: AccessScope }>(entry: T): T => {
    if (!entry.scope?.selector) return entry;
    const { namespaces, selector } = entry.scope;
    const matched = [...known].filter(([, labels]) => matchesSelector(selector.object, labels));
    if (matched.length === 0) findings.push(matchesNothing(selector, known));
    const listed = new Set(namespaces.map(({ object }) => object));
    const origin = causedBy(selector.origin);
    const added = matched.map(([name]) => name).filter((name) => !listed.has(name));
    const words = added.toSorted().map((object): Word => ({ object, origin }));
    return { ...entry, scope: { namespaces: [...namespaces, ...words] } };
  };
  return {
    model: { ...model, roles: model.roles.map(resolve), bindings: model.bindings.map(resolve) },
    findings,
  };
}

function matchesNothing(selector: Sourced<LabelSelector>, known: NamespaceLabels): Finding {
  const rule = "access/selector-matches-nothing";
  if (known.size === 0) {
    return warningAt(selector.origin([]), {
      rule,
      message: "namespaceSelector selects nothing: the sources hold no Namespace, and no cluster is asked",
      hint: "build this together with the Namespace manifests, or list the names under namespaces",
    });
  }
  const meant = meantLabel(selector.object.matchLabels ?? {}, known);
  return warningAt(selector.origin([]), {
    rule,
    message: `namespaceSelector matches no Namespace in the sources, which hold ${known.size}`,
    hint: meant ? `did you mean "${meant}"?` : "label the Namespaces, or list the names under namespaces",
  });
}

function meantLabel(wanted: Labels, known: NamespaceLabels): string | undefined {
  const spell = (labels: Labels): string[] => Object.entries(labels).map((pair) => pair.join(": "));
  const present = new Set([...known.values()].flatMap(spell));
  const absent = spell(wanted).find((label) => !present.has(label));
  return absent && closest(absent, present);
}
