// One entry of `object-templates`: choose namespaces and names, render for each, and judge the result.
import { mistakesInDefinition, unknownAfter } from "../../apis/ocm/field-mistakes.ts";
import type { Templates } from "../../apis/ocm/templates/engine.ts";
import type { ClusterContext } from "../../apis/ocm/templates/ports.ts";
import { unrendered } from "../../apis/ocm/templates/render.ts";
import { identityOf } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { isMap, mapAt, withField, type ValueMap } from "../../core/value.ts";
import type { ClusterView, KindScope } from "../../model/cluster-view.ts";
import { holdsTemplate } from "../../model/placed.ts";
import { because, describeName, together, type Verdict } from "../../model/verdict.ts";
import { chooseNamespaces, chooseObjects, hasNamespaceSelector } from "./choosing.ts";
import { complianceTypeOf, judgeNamed, unreadable } from "./named.ts";
import { nameOf, type Definition } from "./showing.ts";
import { judgeSelectedForbidden, judgeUnnamed } from "./unnamed.ts";

/** What the entries of one ConfigurationPolicy share. */
export interface Setting {
  readonly policy: Sourced;
  readonly view: ClusterView;
  /** Absent when definitions are taken as they stand. */
  readonly templates?: Templates;
  /** Whether the policy, as it is written, spells a word. */
  readonly isWritten: (word: string) => boolean;
  /** An earlier rendering read a Secret. */
  readonly isSensitive: boolean;
}

/** Where a definition is evaluated. An empty part is left to the definition. */
interface Address {
  readonly namespace: string;
  readonly name: string;
  /** Set when an objectSelector chose it. */
  readonly selected?: ValueMap;
}

const TYPES = ["musthave", "mustonlyhave", "mustnothave"];
const NO_VALUE = /<no value>/;

export function judgeEntry(entry: Sourced, setting: Setting): Verdict {
  const { objectDefinition: object } = entry.object;
  const wrong = wrongType(entry);
  if (wrong) return wrong;
  const origin = within(entry.origin, "objectDefinition");
  const { apiVersion, kind, ...written } = trimmedIdentity(mapAt(object));
  if (!isMap(object) || !apiVersion || !kind)
    return because("error", origin([]), { message: "the objectDefinition needs an apiVersion and a kind" });
  const literal = (text: string): string => (setting.templates && text.includes("{{") ? "" : text);
  const [name, namespace] = [literal(written.name), literal(written.namespace)];
  const judge = (address: Address): Verdict =>
    judgeAt({ object, origin, entry: entry.object }, address, setting);
  const scope = scopeIn(object, setting);
  // A kind that is not served is a violation only after rendering, which may skip the object.
  if (scope.status !== "namespaced" && scope.status !== "cluster") return judge({ name, namespace });
  const inNamespace = (chosen: string): Verdict => {
    if (name || !isMap(entry.object.objectSelector) || (!chosen && scope.status === "namespaced"))
      return judge({ name, namespace: chosen });
    const objects = chooseObjects(entry, { apiVersion, kind, namespace: chosen, name: "" }, setting);
    if (!Array.isArray(objects)) return objects;
    return together(
      objects.map((selected) => judge({ name: identityOf(selected).name, namespace: chosen, selected })),
    );
  };
  if (scope.status === "cluster") return inNamespace("");
  return namespace ? inNamespace(namespace) : acrossNamespaces(setting, inNamespace);
}

function wrongType({ object, origin }: Sourced): Verdict | undefined {
  const field = ["complianceType", ...(object.metadataComplianceType ? ["metadataComplianceType"] : [])].find(
    (each) => !TYPES.includes(complianceTypeOf(object, each) ?? ""),
  );
  const choices = field === "complianceType" ? TYPES : TYPES.slice(0, 2);
  return field
    ? because("error", origin([field]), { message: `${field} must be one of ${choices.join(", ")}` })
    : undefined;
}

function acrossNamespaces({ policy, view }: Setting, judge: (namespace: string) => Verdict): Verdict {
  const chosen = chooseNamespaces(policy, view);
  return Array.isArray(chosen) ? together((chosen.length > 0 ? chosen : [""]).map(judge)) : chosen;
}

function trimmedIdentity(object: ValueMap): Record<"apiVersion" | "kind" | "namespace" | "name", string> {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  return { apiVersion, kind: kind.trim(), namespace: namespace.trim(), name: name.trim() };
}

/** Where a folder leaves the scope open, the policy is believed. */
function scopeIn(object: ValueMap, { view, policy }: Setting): KindScope {
  const { apiVersion, kind, namespace } = trimmedIdentity(object);
  const scope = view.scopeOf(apiVersion, kind);
  if (scope.status !== "either") return scope;
  const isNamespaced =
    namespace !== "" || (hasNamespaceSelector(policy.object) && !kind.startsWith("Cluster"));
  return { status: isNamespaced ? "namespaced" : "cluster", plural: "" };
}

function contextOf(
  object: ValueMap,
  { name, namespace }: Address,
  { view, isSensitive }: Setting,
): ClusterContext {
  return {
    isSensitive,
    phase: "cluster",
    lookup: view.lookup,
    objectNamespace: namespace || undefined,
    objectName: name || undefined,
    object: name ? () => view.lookup({ ...trimmedIdentity(object), namespace, name }) : undefined,
  };
}

function judgeAt(written: Definition, address: Address, setting: Setting): Verdict {
  const { templates, isWritten } = setting;
  const { name, namespace } = address;
  const rendering = templates?.renderDefinition(written, contextOf(written.object, address, setting));
  if (rendering && rendering.status !== "rendered") return unrendered(rendering);
  const chosen = setting.isSensitive ? [address.selected && name] : [name, namespace];
  const isPublic = (word: string): boolean => chosen.includes(word) || isWritten(word);
  const isSensitive = setting.isSensitive || rendering?.isSensitive;
  const definition = { ...written, ...rendering?.value, ...(isSensitive && { isPublic }) };
  const verdict = together([
    judgeRendered(definition, address, setting),
    unknownAfter(mistakesInDefinition(definition), Boolean(isSensitive)),
  ]);
  return holdsTemplate(definition.object, NO_VALUE) && !isWritten("<no value>")
    ? withNoValue(verdict, definition)
    : verdict;
}

/** Enforcing writes the text `<no value>`, and upstream is content to find it there afterwards. */
function withNoValue(verdict: Verdict, { origin }: Definition): Verdict {
  const isHidden = verdict.compliant === "Compliant";
  const failure = because("error", origin([]), {
    message: "a template prints <no value>, as what it looks up is not there",
    hint: "create what it looks up, or guard the field with if or default",
    ...(isHidden && {
      upstream: { compliant: "Compliant", reason: "it takes <no value> for the wanted text" },
    }),
  });
  return together([verdict, failure]);
}

function judgeRendered(rendered: Definition, address: Address, setting: Setting): Verdict {
  const scope = scopeIn(rendered.object, setting);
  const own = trimmedIdentity(rendered.object);
  const namespace = scope.status === "cluster" ? "" : own.namespace || address.namespace;
  const metadata = { ...mapAt(rendered.object, "metadata"), namespace, name: own.name || address.name };
  const definition = {
    ...rendered,
    object: withField({ ...rendered.object, kind: own.kind }, ["metadata"], metadata),
  };
  if (scope.status === "unknown") return unreadable(definition, scope.cause);
  const fault = faultOf(definition, address, scope, setting) ?? nonText(definition);
  if (fault) return fault;
  if (!metadata.name && isMap(definition.entry.objectSelector))
    return because("unknown", definition.origin([]), {
      message: "the objectSelector cannot be applied, as only a template says where to look",
      hint: "write the apiVersion, the kind and the namespace out, or use a namespaceSelector",
    });
  return judgeChosen(definition, address, own.name, setting.view);
}

function judgeChosen(
  definition: Definition,
  { selected }: Address,
  ownName: string,
  view: ClusterView,
): Verdict {
  if (selected && !ownName && complianceTypeOf(definition.entry) === "mustnothave")
    return judgeSelectedForbidden(definition, selected, view);
  return identityOf(definition.object).name ? judgeNamed(definition, view) : judgeUnnamed(definition, view);
}

function faultOf(
  definition: Definition,
  address: Address,
  scope: KindScope,
  { policy }: Setting,
): Verdict | undefined {
  const { name, namespace } = identityOf(definition.object);
  const shown = nameOf(definition.object, definition);
  const fault = (path: readonly string[], message: string, hint: string): Verdict =>
    because("error", definition.origin(path), { message, hint });
  if (scope.status === "not-served")
    return fault(
      ["kind"],
      `the cluster does not serve ${shown.kind} in ${shown.apiVersion}`,
      "install its CRD, or correct the apiVersion and kind",
    );
  if (address.name && name !== address.name)
    return fault(
      ["metadata", "name"],
      "the rendered name is not the one that the objectSelector chose",
      "use {{ .ObjectName }}, or leave the name out",
    );
  if (scope.status === "cluster") return undefined;
  if (address.namespace && namespace !== address.namespace)
    return fault(
      ["metadata", "namespace"],
      "the rendered namespace is not the one that the namespaceSelector chose",
      "use {{ .ObjectNamespace }}, or remove the selector",
    );
  if (namespace) return undefined;
  const why = hasNamespaceSelector(policy.object)
    ? "the namespaceSelector chooses none"
    : "there is no namespaceSelector";
  return fault(
    ["metadata"],
    `${describeName(shown)} has no namespace, and ${why}`,
    "set metadata.namespace, or select a namespace that exists",
  );
}

function nonText({ object, origin }: Definition): Verdict | undefined {
  for (const field of ["labels", "annotations"]) {
    const [key] =
      Object.entries(mapAt(object, "metadata", field)).find(([, value]) => typeof value !== "string") ?? [];
    if (key !== undefined)
      return because("error", origin(["metadata", field, key]), {
        message: `a value under metadata.${field} is not a string`,
        hint: "put it in quotes",
      });
  }
  return undefined;
}
