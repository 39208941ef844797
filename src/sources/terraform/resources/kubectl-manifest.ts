import { BUILTIN_RESOURCES, resourceOfKind } from "../../../core/api-resources.ts";
import { warningAt, type Finding } from "../../../core/finding.ts";
import { identityOf } from "../../../core/identity.ts";
import { oncePer } from "../../../core/memo.ts";
import { wrapping, type Sourced } from "../../../core/origin.ts";
import { withSensitive } from "../../../core/sensitive.ts";
import { isList, mapAt, valueAt, withField, type Path, type ValueMap } from "../../../core/value.ts";
import { readObjects, repeatedKey } from "../../../core/yaml/read.ts";
import { basisOf } from "../../../languages/hcl/evaluate/basis.ts";
import { fromData } from "../../../languages/hcl/values/data.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Place } from "../../../languages/hcl/values/place.ts";
import { isFirm, reopened, sketchOf } from "../../../languages/hcl/values/sketch.ts";
import { textSourceOf } from "../../../languages/hcl/values/text.ts";
import { BOOL, listType, STRING } from "../../../languages/hcl/values/types.ts";
import {
  firstUnknown,
  isMapping,
  isSequence,
  markedIf,
  nullValue,
  placeOfKey,
  stringValue,
  unknownFrom,
  type HclValue,
  type StringValue,
} from "../../../languages/hcl/values/value.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import { changeEntries, withEntries } from "./fields.ts";
import { objectFrom } from "./known-parts.ts";
import { kubectlLifecycle } from "./lifecycle.ts";
import { checkIdentity, invalidResource } from "./outcome.ts";
import { argumentOf, schemaOf, TUNING, type Argument, type Instance, type ResourceType } from "./schema.ts";

const NAMESPACE = ["metadata", "namespace"];
const SWITCH: Argument = { type: BOOL };
const FROM_CLUSTER: Argument = { type: STRING, computed: true };

export const KUBECTL_MANIFEST: ResourceType = {
  schema: schemaOf({
    yaml_body: { type: STRING, required: true },
    override_namespace: { type: STRING },
    sensitive_fields: { type: listType(STRING) },
    ignore_fields: { type: listType(STRING) },
    field_manager: { type: STRING },
    delete_cascade: { type: STRING },
    apply_only: SWITCH,
    force_conflicts: SWITCH,
    force_new: SWITCH,
    server_side_apply: SWITCH,
    upgrade_api_version: SWITCH,
    validate_schema: SWITCH,
    wait: SWITCH,
    wait_for_rollout: SWITCH,
    wait_for: TUNING,
    timeouts: TUNING,
    id: FROM_CLUSTER,
    uid: FROM_CLUSTER,
    live_uid: FROM_CLUSTER,
    live_manifest_incluster: FROM_CLUSTER,
    yaml_body_parsed: FROM_CLUSTER,
    yaml_incluster: FROM_CLUSTER,
  }),
  render,
  derive,
  fieldsOf: ([argument]) => (argument === "yaml_body" ? [[]] : []),
  lifecycle: kubectlLifecycle,
};

/** The objects in some YAML text. Throws its first mistake, whose words never quote the text. */
export function objectsInYaml(text: StringValue): readonly Sourced[] {
  const { objects, findings } = readObjects(textSourceOf(text), "kubectl");
  const [mistake] = findings;
  if (!mistake) return objects;
  const message = text.sensitive ? "this sensitive text is not valid YAML for an object" : mistake.message;
  throw new HclError({ ...mistake, message }, () => mistake);
}

interface Body {
  /** With a mark in the place of each unknown piece, if the text is a sketch. */
  readonly source: Sourced;
  readonly ignored: Sourced | undefined;
}

/** Rendering an instance and referring to it both need its YAML. */
const bodyOf = oncePer(readBody);

function readBody({ address, at, values }: Instance): Body | undefined {
  const [body, override] = [argumentOf(values, "yaml_body"), argumentOf(values, "override_namespace")];
  const [first, ignored] = body.kind === "string" ? objectsInYaml(body) : sketchedObjects(body);
  if (body.kind === "unknown" && !first) return undefined;
  if (!first) {
    const hint = "give it one object, or leave the resource out with count = 0";
    throw invalidResource(`the yaml_body of ${address} is empty`, hint, values.keyAt?.("yaml_body"));
  }
  checkIdentity(first);
  if (override.kind !== "string" || override.value === "") return { source: first, ignored };
  return {
    source: inNamespace(first, override.value, placeOfKey(values, "override_namespace") ?? at),
    ignored,
  };
}

/** A sketch that does not read as an object proves no mistake: its unknown pieces may mend it. */
function sketchedObjects(body: HclValue): readonly Sourced[] {
  const sketch = sketchOf(body);
  if (!sketch) return [];
  const { objects, findings } = readObjects(textSourceOf(sketch.text), "kubectl");
  const { apiVersion, kind, name } = identityOf(objects[0]?.object ?? {});
  return findings.length === 0 && apiVersion && kind && name ? objects : [];
}

/** The object as a value in which the unknown pieces are unknown again. */
function partlyKnown({ object, origin }: Sourced, { values }: Instance): HclValue {
  const [body, override] = [argumentOf(values, "yaml_body"), argumentOf(values, "override_namespace")];
  const [sketch, parsed] = [sketchOf(body), fromData(object, origin)];
  const read = sketch ? reopened(parsed, sketch, () => basisOf(body)) : parsed;
  if (!isMapping(read)) return body;
  const known = changeEntries(read, (part, key) => {
    if (key !== "metadata") return markedIf(body.sensitive && key !== "kind" && key !== "apiVersion", part);
    if (!isMapping(part)) return override.kind === "unknown" ? override : part;
    const own = changeEntries(part, (field, name) =>
      markedIf(body.sensitive && !/^name(space)?$/.test(name), field),
    );
    return override.kind === "unknown" ? withEntries(own, { namespace: override }) : own;
  });
  if (body.kind !== "unknown" || !sketch || isFirm(sketch)) return known;
  return { ...body, sensitive: false, outline: { kind: "guess", known } };
}

function inNamespace({ object, origin }: Sourced, namespace: string, at: Place): Sourced {
  return {
    object: withField(object, NAMESPACE, namespace),
    origin: wrapping(origin, () => [[NAMESPACE, () => positionOf(at)]]),
  };
}

function render(instance: Instance): Rendered {
  const body = bodyOf(instance);
  const text = argumentOf(instance.values, "yaml_body");
  if (!body) return objectFrom(text, instance);
  const source = { ...body.source, object: asApplied(body.source.object) };
  const isWhole =
    text.kind === "string" && argumentOf(instance.values, "override_namespace").kind !== "unknown";
  const { objects, gaps } = isWhole
    ? rendered({ objects: [source] })
    : objectFrom(partlyKnown(source, instance), instance);
  return rendered({
    objects: objects.map((each) => withSensitive(each, sensitivePaths(each.object, instance))),
    gaps,
    findings: [
      ...(text.kind === "string" ? repeatedKey(textSourceOf(text)) : []),
      ...(body.ignored ? [ignoredDocument(body.ignored, instance.address)] : []),
    ],
  });
}

/** The provider never asks the kubeconfig for a namespace, and the server drops one that has no meaning. */
function asApplied(object: ValueMap): ValueMap {
  const { group, kind } = identityOf(object);
  const resource = resourceOfKind(BUILTIN_RESOURCES, group, kind);
  const isNamed = Boolean(valueAt(object, ...NAMESPACE));
  if (!resource || resource.isNamespaced === isNamed) return object;
  return withField(object, NAMESPACE, resource.isNamespaced ? "default" : undefined);
}

function ignoredDocument({ origin }: Sourced, address: string): Finding {
  return warningAt(origin([]), {
    rule: "terraform/ignored-document",
    message: `${address} applies only the first document of its yaml_body, so this one is never applied`,
    hint: "give each object its own resource, or split the text with kubectl_file_documents",
  });
}

/** Text is sensitive as a whole, so all of it is hidden but the identity, which the provider shows too. */
function sensitivePaths(object: ValueMap, { values }: Instance): Path[] {
  const listed = argumentOf(values, "sensitive_fields");
  const named = (isSequence(listed) ? listed.items : []).flatMap((item) =>
    item.kind === "string" ? [fieldPath(object, item.value)] : [],
  );
  const hidesAll = argumentOf(values, "yaml_body").sensitive || firstUnknown(listed);
  return [
    ...(hidesAll ? beyondIdentity(object) : named.filter((path) => valueAt(object, ...path) !== undefined)),
    ...(argumentOf(values, "override_namespace").sensitive ? [NAMESPACE] : []),
  ];
}

function beyondIdentity(object: ValueMap): Path[] {
  const metadata = Object.keys(mapAt(object, "metadata")).filter(
    (key) => !["name", "namespace"].includes(key),
  );
  const rest = Object.keys(object).filter((key) => !["apiVersion", "kind", "metadata"].includes(key));
  return [...metadata.map((key) => ["metadata", key]), ...rest.map((key) => [key])];
}

function fieldPath(object: ValueMap, dotted: string): Path {
  const path: (string | number)[] = [];
  for (const step of dotted.split(".")) path.push(isList(valueAt(object, ...path)) ? Number(step) : step);
  return path;
}

function derive(instance: Instance): Record<string, HclValue> {
  const body = bodyOf(instance);
  const text = argumentOf(instance.values, "yaml_body");
  const { apiVersion, kind, name, namespace } = identityOf(body?.source.object ?? {});
  const identity = { apiVersion, kind, metadata: { name, namespace } };
  const object = body ? partlyKnown({ ...body.source, object: identity }, instance) : text;
  const part = (...path: string[]): HclValue => {
    const value = path.reduce((outer, key) => (isMapping(outer) ? argumentOf(outer, key) : outer), object);
    if (value.kind === "unknown") return unknownFrom(value, STRING);
    return value.kind === "string" && value.value !== "" ? stringValue(value.value) : nullValue(STRING);
  };
  return {
    api_version: part("apiVersion"),
    kind: part("kind"),
    name: part("metadata", "name"),
    namespace: part("metadata", "namespace"),
  };
}
