// What a policy holds, before any cluster is in view.  Templates are noticed here, not rendered.
import { errorAt, warningAt, type Finding } from "../../../core/finding.ts";
import { describeObject } from "../../../core/identity.ts";
import { within, type Sourced } from "../../../core/origin.ts";
import { holdsTemplate } from "../../../model/placed.ts";
import { embeddedSource } from "../../../core/text-source.ts";
import {
  isList,
  isMap,
  listAt,
  stringAt,
  valueAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { readYaml, repeatedKey } from "../../../core/yaml/read.ts";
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
  readonly unknowns: readonly Finding[];
}

const RAW = ["spec", "object-templates-raw"];
const HUB = /\{\{-? ?hub\b/;
const CLUSTER = /\{\{(?!-? ?hub\b)/;

/** The templates of a Policy, or a bare ConfigurationPolicy as its own only template. */
export function templatesOf(source: Sourced): PolicyTemplate[] {
  if (ocmKindOf(source.object) !== "Policy") return [readTemplate(source, [], false, source)];
  return listAt(source.object, "spec", "policy-templates").flatMap((entry, index) => {
    const object = valueAt(entry, "objectDefinition");
    const path = ["spec", "policy-templates", index, "objectDefinition"];
    const origin = within(source.origin, ...path);
    return isMap(object)
      ? [readTemplate({ object, origin }, path, rendersTemplates(source.object), source)]
      : [];
  });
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
  const unknowns = live ? [templated(policy, template, ["spec", live[0], ...pathTo(live[1], isLive)])] : [];
  const read = {
    ...template,
    path,
    phases: { onHub, onCluster },
    hasTemplates: live !== undefined,
    entries: [],
    findings: [],
    unknowns,
  };
  const raw = stringAt(object, ...RAW);
  if (ocmKindOf(object) !== "ConfigurationPolicy" || isLive(raw)) return read;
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
  return { ...read, entries, findings };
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

/** Leads to the first template in a value, down to its offset in the text. */
function pathTo(value: Value | undefined, isLive: (value: Value | undefined) => boolean): Path {
  if (typeof value === "string") return [value.indexOf("{{")];
  const steps = isList(value) ? [...value.keys()] : Object.keys(isMap(value) ? value : {});
  const step = steps.find((candidate) => isLive(valueAt(value, candidate)));
  return step === undefined ? [] : [step, ...pathTo(valueAt(value, step), isLive)];
}

function templated(policy: Sourced, template: Sourced, path: Path): Finding {
  const lost = path[1] === RAW[1] ? "its objects are unknown" : "those values are not judged";
  const name = stringAt(policy.object, "metadata", "name");
  return warningAt(template.origin(path), {
    rule: "policy/templated",
    // Without the namespace, the environments that share this line share one message.
    message: `${describeObject({ kind: policy.object.kind ?? "", metadata: { name: name ?? "" } })} uses templates, so ${lost}`,
    hint: "move what needs reviewing into a manifest without templates",
  });
}
