import { apiResources, resourceOfKind, type ApiResource } from "../../../core/api-resources.ts";
import { identityOf, qualifiedNameOf } from "../../../core/identity.ts";
import { within, wrapping, type Sourced } from "../../../core/origin.ts";
import { isMap, stringAt, valueAt, withField } from "../../../core/value.ts";
import type { Unpacked, Unpacking } from "../../../model/deliverer.ts";
import { gapAt, gapOfError, type Gap } from "../../../model/gap.ts";
import { extentsOf, type Hop, type Placed } from "../../../model/placed.ts";
import { carrierOf, deliveriesAt, type Carrier } from "../delivered.ts";
import { OCM, ocmKindOf } from "../kinds.ts";
import type { Delivery } from "../placement/model.ts";
import { placePolicies } from "../placement/routes.ts";
import { contentsOf, type ObjectTemplate, type PolicyTemplate } from "./contents.ts";
import { namespacesOf, selectNamespaces, type Namespaces } from "./namespaces.ts";
import { enforcedBy, gapsOfTemplate, isEnforcing } from "./stakes.ts";

/** Where a template comes from, and what overrides its own remediation. */
interface Wrapper {
  readonly policy: string;
  readonly root: string;
  readonly remediationAction: Delivery["remediationAction"];
  /** How the policy itself came. */
  readonly previous: Hop | undefined;
}

/** An object that may still need a namespace from its template's selector. */
interface Unwrapped {
  readonly placed: Placed;
  readonly template: PolicyTemplate;
}

/** The objects of the policies that arrive at a place, and of the ConfigurationPolicies that stand there. */
export function unwrap({ shipments, fresh, beside }: Unpacking): Unpacked {
  const gaps: Gap[] = [];
  const open = (source: Sourced, sender: Wrapper): Unwrapped[] =>
    contentsOf(source).flatMap((template) => {
      gaps.push(...template.findings.map(gapOfError), ...gapsOfTemplate(template, sender.remediationAction));
      return objectsOf(template, sender).flatMap((placed) => [{ placed, template }, ...openNested(placed)]);
    });
  const openNested = (placed: Placed): Unwrapped[] => {
    const kind = placed.intent === "applied" ? ocmKindOf(placed.object) : undefined;
    if (kind !== "ConfigurationPolicy") return [];
    const outer = carrierOf(placed);
    const policy = outer?.name ?? identityOf(placed.object).name;
    const previous = outer ? outer.previous : placed.via;
    return open(placed, { policy, root: placed.root, remediationAction: undefined, previous });
  };
  const unpacked = [
    ...fresh.filter((placed) => !carrierOf(placed)).flatMap(openNested),
    ...deliveriesAt({ shipments }).flatMap(({ policy, remediationAction }) =>
      open(policy, { policy: policy.name, root: policy.root, remediationAction, previous: policy.via }),
    ),
  ];
  if (unpacked.length === 0) return { objects: [], gaps };
  const all = [...beside, ...unpacked.map(({ placed }) => placed)];
  gaps.push(
    ...unplacedPolicies(
      all,
      unpacked.map(({ placed }) => placed),
    ).map(madeAtRunTime),
  );
  const surroundings = { resources: apiResources(all), namespaces: namespacesOf(all), gaps };
  return { objects: unpacked.flatMap((each) => inNamespaces(each, surroundings)), gaps };
}

function objectsOf(template: PolicyTemplate, sender: Wrapper): Placed[] {
  const remediationAction = isEnforcing(template, sender.remediationAction) ? "enforce" : "inform";
  const prune = stringAt(template.object, "spec", "pruneObjectBehavior");
  const via = carrier({
    name: sender.policy,
    previous: sender.previous,
    template: identityOf(template.object).name,
    complianceType: "mustonlyhave",
    remediationAction,
    pruneObjectBehavior: prune === "DeleteAll" || prune === "DeleteIfCreated" ? prune : "None",
    origin: template.origin,
  });
  if (ocmKindOf(template.object) === "ConfigurationPolicy")
    return template.entries.flatMap((entry) => definedBy(entry, via, sender.root));
  // Other kinds, such as an OperatorPolicy or a Gatekeeper constraint, are handed to the cluster whole.
  const { object, origin, hasTemplates } = template;
  const intent = via.remediationAction === "enforce" ? "applied" : "expected";
  return [{ object, origin, hasTemplates, intent, root: sender.root, via }];
}

function carrier(
  settings: Omit<Carrier, "deliverer" | "kind" | "isFragment" | "deletes" | "terms">,
): Carrier {
  const { name, template, complianceType, remediationAction } = settings;
  return {
    ...settings,
    deliverer: OCM,
    kind: "Policy",
    noun: "policy",
    picksNamespaces: true,
    isFragment: complianceType !== "mustonlyhave",
    deletes: complianceType === "mustnothave" && remediationAction === "enforce",
    terms: [name, template, complianceType, remediationAction].join("\n"),
  };
}

function definedBy(entry: ObjectTemplate, outer: Carrier, root: string): Placed[] {
  const object = entry.object.objectDefinition;
  if (!isMap(object)) return [];
  const word = stringAt(entry.object, "complianceType")?.toLowerCase();
  const complianceType = word === "mustonlyhave" || word === "mustnothave" ? word : "musthave";
  // An object without a name is only ever looked for, unless a selector supplies names.
  const isAddressed = identityOf(object).name !== "" || isMap(entry.object.objectSelector);
  const wanted = outer.remediationAction === "enforce" && isAddressed ? "applied" : "expected";
  return [
    {
      object,
      origin: within(entry.origin, "objectDefinition"),
      intent: complianceType === "mustnothave" ? "forbidden" : wanted,
      root,
      via: carrier({ ...outer, complianceType }),
      hasTemplates: entry.hasTemplates,
    },
  ];
}

interface Surroundings {
  readonly resources: readonly ApiResource[];
  readonly namespaces: Namespaces;
  readonly gaps: Gap[];
}

const SELECTOR = ["spec", "namespaceSelector"];
const NAMESPACE = ["metadata", "namespace"];

function inNamespaces(
  { placed, template }: Unwrapped,
  { resources, namespaces, gaps }: Surroundings,
): Placed[] {
  if (!placed.via || placed.object === template.object || !wantsNamespace(placed)) return [placed];
  const { group, kind } = identityOf(placed.object);
  const isNamespaced = resourceOfKind(resources, group, kind)?.isNamespaced ?? !kind.startsWith("Cluster");
  const choice = isNamespaced && selectNamespaces(valueAt(template.object, ...SELECTOR), namespaces);
  if (!choice) return [placed];
  if (choice.isOpen) gaps.push(openSelector(template, placed));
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

function openSelector({ origin }: Sourced, { object, intent }: Placed): Gap {
  const problem = {
    rule: "policy/further-namespaces",
    message: "this selector may also match namespaces that the sources do not declare",
    hint: "declare those Namespaces, or name each under include",
  };
  const mayHide = intent === "applied" ? extentsOf(withField(object, NAMESPACE, undefined), [NAMESPACE]) : [];
  return { ...gapAt(origin(SELECTOR), problem, { cause: "undecided", mayHide }), severity: "info" };
}

/** The Policies among what has just been unwrapped that no binding here places. */
function unplacedPolicies(all: readonly Placed[], unwrapped: readonly Placed[]): Sourced[] {
  const isOnHub = ({ object, intent }: Placed): boolean =>
    intent === "applied" && ocmKindOf(object) !== undefined;
  const made = new Set(
    unwrapped
      .filter((placed) => isOnHub(placed) && placed.object.kind === "Policy")
      .map(({ object }) => object),
  );
  if (made.size === 0) return [];
  return placePolicies(all.filter(isOnHub), [], 0).filter(
    ({ object, routes }) => made.has(object) && routes.length === 0,
  );
}

export function madeAtRunTime(policy: Sourced): Gap {
  const { object, origin } = policy;
  return gapAt(
    origin([]),
    {
      rule: "policy/nested",
      message: `Policy ${qualifiedNameOf(object)} is created by another policy, so where it goes is unknown`,
      hint: "place it in the sources too, or send it to the hub directly",
    },
    { cause: "undecided", mayHide: enforcedBy(policy, "enforce") },
  );
}
