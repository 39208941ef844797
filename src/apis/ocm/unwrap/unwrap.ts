import { apiResources, resourceOfKind, type ApiResource } from "../../../core/api-resources.ts";
import { findingAt, warningAt, type Finding } from "../../../core/finding.ts";
import { identityOf } from "../../../core/identity.ts";
import { within, wrapping, type Sourced } from "../../../core/origin.ts";
import type { Carrier, Placed } from "../../../model/placed.ts";
import { isMap, stringAt, valueAt, withField } from "../../../core/value.ts";
import { ocmKindOf, qualifiedName } from "../kinds.ts";
import type { Delivery } from "../placement/model.ts";
import { templatesOf, type ObjectTemplate, type PolicyTemplate } from "./contents.ts";
import { namespacesOf, selectNamespaces, type Namespaces } from "./namespaces.ts";

interface Unwrapped {
  /** Those sent directly, then those inside policies. */
  readonly objects: readonly Placed[];
  /** What keeps the list from being whole. */
  readonly gaps: readonly Finding[];
}

/** Where a template comes from, and what overrides its own remediation. */
interface Sender {
  readonly policy: string;
  readonly root: string;
  readonly remediationAction: Delivery["remediationAction"];
}

/** An object that may still need a namespace from its template's selector. */
interface Unpacked {
  readonly placed: Placed;
  readonly template: PolicyTemplate;
}

const contents = new WeakMap<Sourced["object"], readonly PolicyTemplate[]>();

/** `templatesOf`, worked out once however many destinations get the policy. */
export function contentsOf(policy: Sourced): readonly PolicyTemplate[] {
  const templates = contents.get(policy.object) ?? templatesOf(policy);
  contents.set(policy.object, templates);
  return templates;
}

/** Everything that one destination ends up with. */
export function unwrap(direct: readonly Placed[], deliveries: readonly Delivery[]): Unwrapped {
  const gaps: Finding[] = [];
  const open = (source: Sourced, sender: Sender): Unpacked[] =>
    contentsOf(source).flatMap((template) => {
      gaps.push(...template.findings, ...template.unknowns);
      return objectsOf(template, sender).flatMap((placed) => [{ placed, template }, ...openNested(placed)]);
    });
  const openNested = (placed: Placed): Unpacked[] => {
    const kind = placed.intent === "applied" ? ocmKindOf(placed.object) : undefined;
    if (kind === "Policy" && placed.via) gaps.push(madeAtRunTime(placed));
    if (kind !== "ConfigurationPolicy") return [];
    const policy = placed.via?.policy ?? identityOf(placed.object).name;
    return open(placed, { policy, root: placed.root, remediationAction: undefined });
  };
  const unpacked = [
    ...direct.flatMap(openNested),
    ...deliveries.flatMap(({ policy, remediationAction }) =>
      open(policy, { policy: policy.name, root: policy.root, remediationAction }),
    ),
  ];
  if (unpacked.length === 0) return { objects: direct, gaps };
  const all = [...direct, ...unpacked.map(({ placed }) => placed)];
  const surroundings = { resources: apiResources(all), namespaces: namespacesOf(all), gaps };
  return { objects: [...direct, ...unpacked.flatMap((each) => inNamespaces(each, surroundings))], gaps };
}

function objectsOf(template: PolicyTemplate, sender: Sender): Placed[] {
  const own = stringAt(template.object, "spec", "remediationAction")?.toLowerCase() ?? "";
  // A templated action could turn out to be either, and the review must see the stronger.
  const written = own === "enforce" || own.includes("{{") ? "enforce" : "inform";
  const prune = stringAt(template.object, "spec", "pruneObjectBehavior");
  const via: Carrier = {
    policy: sender.policy,
    template: identityOf(template.object).name,
    complianceType: "mustonlyhave",
    remediationAction: own === "informonly" ? "inform" : (sender.remediationAction ?? written),
    pruneObjectBehavior: prune === "DeleteAll" || prune === "DeleteIfCreated" ? prune : "None",
    origin: template.origin,
  };
  if (ocmKindOf(template.object) === "ConfigurationPolicy")
    return template.entries.flatMap((entry) => definedBy(entry, via, sender.root));
  // Other kinds, such as an OperatorPolicy or a Gatekeeper constraint, are handed to the cluster whole.
  const { object, origin, hasTemplates } = template;
  const intent = via.remediationAction === "enforce" ? "applied" : "expected";
  return [{ object, origin, hasTemplates, intent, root: sender.root, via }];
}

function definedBy(entry: ObjectTemplate, carrier: Carrier, root: string): Placed[] {
  const object = entry.object.objectDefinition;
  if (!isMap(object)) return [];
  const word = stringAt(entry.object, "complianceType")?.toLowerCase();
  const complianceType = word === "mustonlyhave" || word === "mustnothave" ? word : "musthave";
  // An object without a name is only ever looked for, unless a selector supplies names.
  const isAddressed = identityOf(object).name !== "" || isMap(entry.object.objectSelector);
  const wanted = carrier.remediationAction === "enforce" && isAddressed ? "applied" : "expected";
  return [
    {
      object,
      origin: within(entry.origin, "objectDefinition"),
      intent: complianceType === "mustnothave" ? "forbidden" : wanted,
      root,
      via: { ...carrier, complianceType },
      hasTemplates: entry.hasTemplates,
    },
  ];
}

interface Surroundings {
  readonly resources: readonly ApiResource[];
  readonly namespaces: Namespaces;
  readonly gaps: Finding[];
}

const SELECTOR = ["spec", "namespaceSelector"];
const NAMESPACE = ["metadata", "namespace"];

function inNamespaces(
  { placed, template }: Unpacked,
  { resources, namespaces, gaps }: Surroundings,
): Placed[] {
  if (!placed.via || placed.object === template.object || !wantsNamespace(placed)) return [placed];
  const { group, kind } = identityOf(placed.object);
  const isNamespaced = resourceOfKind(resources, group, kind)?.isNamespaced ?? !kind.startsWith("Cluster");
  const choice = isNamespaced && selectNamespaces(valueAt(template.object, ...SELECTOR), namespaces);
  if (!choice) return [placed];
  if (choice.isOpen) gaps.push(openSelector(template));
  const via = { ...placed.via, usesNamespaceSelector: true };
  // With nowhere known to go, it grants nothing here, but is still reviewed.
  if (choice.names.length === 0)
    return [{ ...placed, via, intent: placed.intent === "applied" ? "expected" : placed.intent }];
  const origin = wrapping(placed.origin, () => [[NAMESPACE, () => template.origin(SELECTOR)]]);
  return choice.names.map((name) => ({
    ...placed,
    object: withField(placed.object, NAMESPACE, name),
    origin,
    via,
  }));
}

function wantsNamespace({ object, hasTemplates = false }: Placed): boolean {
  const { namespace } = identityOf(object);
  return namespace === "" || (hasTemplates && /^\{\{-?\s*\.ObjectNamespace\s*-?\}\}$/.test(namespace));
}

function openSelector({ origin }: Sourced): Finding {
  return findingAt("info", origin(SELECTOR), {
    rule: "policy/further-namespaces",
    message: "this selector may also match namespaces that the sources do not declare",
    hint: "declare those Namespaces, or name each under include",
  });
}

function madeAtRunTime({ object, origin }: Sourced): Finding {
  return warningAt(origin([]), {
    rule: "policy/nested",
    message: `Policy ${qualifiedName(object)} is created by another policy, so where it goes is unknown`,
    hint: "send it to the hub directly",
  });
}
