// What a policy holds, before any cluster is in view.  Templates are noticed here, not rendered.
import { EVERYTHING, type Extent } from "../../../core/extent.ts";
import { errorAt, type Finding } from "../../../core/finding.ts";
import { describeObject } from "../../../core/identity.ts";
import { within, type Sourced } from "../../../core/origin.ts";
import { embeddedSource } from "../../../core/text-source.ts";
import {
  isList,
  isMap,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { readYaml, repeatedKey } from "../../../core/yaml/read.ts";
import { gapAt, type Gap } from "../../../model/gap.ts";
import { extentsOf, holdsTemplate, templatedPaths } from "../../../model/placed.ts";
import { ocmKindOf } from "../kinds.ts";

/** One entry of `object-templates`. */
export interface ObjectTemplate extends Sourced {
  readonly hasTemplates: boolean;
}

/** One entry of `policy-templates`, or a bare ConfigurationPolicy. */
export interface PolicyTemplate extends ObjectTemplate {
  /** Where it is in its Policy. */
  readonly path: Path;
  /** Where any templates in it would be rendered. */
  readonly phases: { readonly onHub: boolean; readonly onCluster: boolean };
  /** Empty for any kind but ConfigurationPolicy. */
  readonly entries: readonly ObjectTemplate[];
  /** The mistakes in `object-templates-raw`. */
  readonly findings: readonly Finding[];
  readonly gaps: readonly Gap[];
}

const RAW = ["spec", "object-templates-raw"];
const HUB = /\{\{-? ?hub\b/;
const CLUSTER = /\{\{(?!-? ?hub\b)/;

export const POLICY_TEMPLATES = ["spec", "policy-templates"];

/** A template as it is written. */
export interface PolicyPart extends Sourced {
  /** Where it is in its Policy. */
  readonly path: Path;
  /** Its entry of `policy-templates`. Absent for a bare policy. */
  readonly entry?: Sourced;
}

const contents = new WeakMap<Sourced["object"], readonly PolicyTemplate[]>();

/** `templatesOf`, worked out once however many destinations get the policy. */
export function contentsOf(policy: Sourced): readonly PolicyTemplate[] {
  const templates = contents.get(policy.object) ?? templatesOf(policy);
  contents.set(policy.object, templates);
  return templates;
}

/** The templates of a Policy, or a bare policy of another kind as its own only template. */
export function partsOf(policy: Sourced): PolicyPart[] {
  if (ocmKindOf(policy.object) !== "Policy") return [{ ...policy, path: [] }];
  return listAt(policy.object, ...POLICY_TEMPLATES).map((item, index) => {
    const path = [...POLICY_TEMPLATES, index, "objectDefinition"];
    const entry = { object: mapAt(item), origin: within(policy.origin, ...POLICY_TEMPLATES, index) };
    return { object: mapAt(item, "objectDefinition"), origin: within(policy.origin, ...path), path, entry };
  });
}

export function templatesOf(policy: Sourced): PolicyTemplate[] {
  return partsOf(policy)
    .filter(({ entry }) => !entry || isMap(entry.object.objectDefinition))
    .map(({ entry, ...part }) =>
      readTemplate(part, part.path, entry !== undefined && rendersTemplates(policy.object), policy),
    );
}

/** A template's `remediationAction` in lower case. Its Policy's overrides it, unless it is `informOnly`. */
export function remediationOf(template: ValueMap, override: string | undefined): string {
  const own = stringAt(template, "spec", "remediationAction")?.toLowerCase() ?? "";
  return own === "informonly" ? "inform" : (override ?? own);
}

export function rendersTemplates(object: ValueMap): boolean {
  const flag = stringAt(
    object,
    "metadata",
    "annotations",
    "policy.open-cluster-management.io/disable-templates",
  );
  return !/^(1|t|true)$/i.test(flag ?? "");
}

function readTemplate(template: Sourced, path: Path, onHub: boolean, policy: Sourced): PolicyTemplate {
  const { object, origin } = template;
  const kind = stringAt(object, "kind");
  const onCluster = (kind === "ConfigurationPolicy" || kind === "OperatorPolicy") && rendersTemplates(object);
  const isLive = (value: Value | undefined): boolean =>
    (onHub && holdsTemplate(value, HUB)) || (onCluster && holdsTemplate(value, CLUSTER));
  // A custom message is a template over the policy's status, and changes no object.
  const spec = Object.entries(isMap(object.spec) ? object.spec : {}).filter(
    ([key]) => key !== "customMessage",
  );
  const live = spec.find(([, value]) => isLive(value));
  const at = live && ["spec", live[0], ...pathTo(live[1], isLive)];
  const gapsGiven = (entries: readonly ObjectTemplate[]): Gap[] =>
    at ? [templated(policy, template, at, hiddenByTemplates(object, entries, isLive))] : [];
  const read = {
    ...template,
    path,
    phases: { onHub, onCluster },
    hasTemplates: live !== undefined,
    entries: [],
    findings: [],
  };
  const raw = stringAt(object, ...RAW);
  if (ocmKindOf(object) !== "ConfigurationPolicy" || isLive(raw)) return { ...read, gaps: gapsGiven([]) };
  const { list, findings } = raw
    ? readRaw(raw, within(origin, ...RAW))
    : {
        list: {
          object: listAt(object, "spec", "object-templates"),
          origin: within(origin, "spec", "object-templates"),
        },
        findings: [],
      };
  const entries = (list?.object ?? []).flatMap((entry, index) =>
    list && isMap(entry)
      ? [{ object: entry, origin: within(list.origin, index), hasTemplates: isLive(entry) }]
      : [],
  );
  return { ...read, entries, findings, gaps: gapsGiven(entries) };
}

function readRaw(
  text: string,
  origin: Sourced["origin"],
): { list?: Sourced<readonly Value[]>; findings: readonly Finding[] } {
  const source = embeddedSource(text, origin);
  const { documents, findings } = readYaml(source, "kubectl");
  const [first] = documents;
  if (!first) return { findings };
  if (isList(first.object))
    return { list: { ...first, object: first.object }, findings: repeatedKey(source) };
  const problem = {
    rule: "policy/raw-not-a-list",
    message: "object-templates-raw must hold a list",
    hint: "start each entry with `- complianceType:`",
  };
  return { findings: [errorAt(first.origin([]), problem)] };
}

/** What the templates in one of a policy's templates decide, if it is enforced. */
function hiddenByTemplates(
  object: ValueMap,
  entries: readonly ObjectTemplate[],
  isLive: (value: Value | undefined) => boolean,
): readonly Extent[] {
  const fieldsOf = (each: ValueMap): Extent[] =>
    extentsOf(each, templatedPaths({ object: each, hasTemplates: true }));
  if (ocmKindOf(object) !== "ConfigurationPolicy") return fieldsOf(object);
  if (isLive(valueAt(object, ...RAW)) || typeof valueAt(object, "spec", "object-templates") === "string")
    return EVERYTHING;
  const isSteered = ["namespaceSelector", "remediationAction"].some((field) =>
    isLive(valueAt(object, "spec", field)),
  );
  return entries.flatMap(({ object: { objectDefinition, ...settings }, hasTemplates }) => {
    if (!hasTemplates && !isSteered) return [];
    if (!isMap(objectDefinition)) return EVERYTHING;
    return isSteered || isLive(settings) ? extentsOf(objectDefinition) : fieldsOf(objectDefinition);
  });
}

/** Leads to the first template in a value, down to its offset in the text. */
function pathTo(value: Value | undefined, isLive: (value: Value | undefined) => boolean): Path {
  if (typeof value === "string") return [value.indexOf("{{")];
  const steps = isList(value) ? [...value.keys()] : Object.keys(isMap(value) ? value : {});
  const step = steps.find((candidate) => isLive(valueAt(value, candidate)));
  return step === undefined ? [] : [step, ...pathTo(valueAt(value, step), isLive)];
}

function templated(policy: Sourced, template: Sourced, path: Path, mayHide: readonly Extent[]): Gap {
  const lost = path[1] === RAW[1] ? "its objects are unknown" : "those values are not judged";
  const name = stringAt(policy.object, "metadata", "name");
  return gapAt(
    template.origin(path),
    {
      rule: "policy/templated",
      // Without the namespace, the environments that share this line share one message.
      message: `${describeObject({ kind: policy.object.kind ?? "", metadata: { name: name ?? "" } })} uses templates, so ${lost}`,
      hint: "move what needs reviewing into a manifest without templates",
    },
    { cause: "template", mayHide },
  );
}
