// The typed resources of hashicorp/kubernetes: which kind each makes, and what a few do beyond the mapping.
import { toBase64 } from "../../../../core/encodings.ts";
import { identityOf } from "../../../../core/identity.ts";
import { SHIPPED_KINDS, type KnownKind } from "../../../../core/schemas/known-kinds.ts";
import type { Schema as ApiSchema } from "../../../../core/schemas/schema.ts";
import { RBAC_GROUP } from "../../../../core/well-known.ts";
import { STRING } from "../../../../languages/hcl/values/types.ts";
import {
  isMapping,
  isSequence,
  markedIf,
  objectValue,
  placeOfKey,
  stringValue,
  tupleValue,
  unknownFrom,
  unknownValue,
  type HclValue,
  type Mapping,
} from "../../../../languages/hcl/values/value.ts";
import type { Rendered } from "../../../../model/rendered.ts";
import { changeEntries, changeKnown, isEmpty, withEntries } from "../fields.ts";
import { objectFrom } from "../known-parts.ts";
import { secretFields } from "../lifecycle.ts";
import { invalidResource } from "../outcome.ts";
import { argumentOf, type BlockSchema, type Instance, type ResourceType } from "../schema.ts";
import { OLD_VERSIONS } from "./irregular.ts";
import { fieldPath, toApiFields } from "./mapping.ts";
import { isTypedResource, providerSchema } from "./provider.ts";

/** What the provider or the server does beyond the mapping. */
type Finish = (fields: Mapping, instance: Instance) => Mapping;

const FINISHES = new Map<string, Finish>([
  ["ClusterRole", withoutAggregatedRules],
  ["ClusterRoleBinding", withSubjectGroups],
  ["RoleBinding", withSubjectGroups],
  ["Secret", withSecretData],
]);

/** By name, without the `kubernetes_` before it. Its schema is put together when it is first used. */
export function typedResource(name: string): ResourceType | undefined {
  const known = isTypedResource(name) ? kindOf(name) : undefined;
  if (!known) return undefined;
  let schema: BlockSchema | undefined;
  return {
    get schema() {
      return (schema ??= providerSchema(name, known.schema()));
    },
    extent: { group: identityOf({ apiVersion: known.apiVersion }).group, kind: known.kind },
    kind: known.kind,
    fieldsOf(entry, instance) {
      if (known.kind === "Secret" && SECRET_MAPS.includes(String(entry[0])))
        return secretFields(entry, instance);
      const path = fieldPath(entry, `kubernetes_${name}`, known.schema());
      return path ? [path] : [];
    },
    render: (instance) => render(name, instance),
    derive: (instance) => ({ id: idOf(instance) }),
  };
}

const VERSION = /_(v\d)(beta\d)?$/;

function kindOf(name: string): KnownKind | undefined {
  const spelt = name
    .replace(VERSION, "")
    .replace(/^default_/, "")
    .replaceAll("_", "");
  const version = VERSION.exec(name)?.[1] ?? "v1";
  return SHIPPED_KINDS.find(
    ({ kind, apiVersion, from }) =>
      from === "kubernetes" && kind.toLowerCase() === spelt && apiVersion.endsWith(version),
  );
}

/** The oldest autoscaler resource moves to a later API when it is given what only that has. */
function nameInEffect(name: string, { values }: Instance): string {
  const spec = onlyBlock(values, "spec");
  const isLater = isMapping(spec) && ["metric", "behavior"].some((key) => !isEmpty(argumentOf(spec, key)));
  return name === "horizontal_pod_autoscaler" && isLater ? `${name}_v2beta2` : name;
}

function render(written: string, instance: Instance): Rendered {
  const name = nameInEffect(written, instance);
  const known = kindOf(name) as KnownKind;
  const { kind } = known;
  checkName(onlyBlock(instance.values, "metadata"), instance.address);
  const values = changeEntries(instance.values, (value, key) =>
    kind === "Secret" && /data/.test(key) && key !== "metadata" ? undefined : value,
  );
  const api = name === "ingress" ? withOldBackends(known.schema()) : known.schema();
  const fields = toApiFields(values, `kubernetes_${name.replace(VERSION, "")}`, api);
  const header = {
    apiVersion: stringValue(OLD_VERSIONS.get(name) ?? known.apiVersion),
    kind: stringValue(kind),
  };
  const finished = (part: HclValue): HclValue =>
    isMapping(part)
      ? withEntries(FINISHES.get(kind)?.(part, instance) ?? part, header)
      : changeKnown(part, finished);
  return objectFrom(finished(fields), instance);
}

const OLD_BACKEND: ApiSchema = {
  type: "object",
  fields: new Map([
    ["serviceName", { type: "string" }],
    ["servicePort", { type: "int-or-string" }],
  ]),
};

/** The schema of an Ingress as `extensions/v1beta1` had it. */
function withOldBackends(schema: ApiSchema): ApiSchema {
  const fields = [...(schema.fields ?? [])].map(([name, field]): [string, ApiSchema] =>
    /backend$/i.test(name) ? ["backend", OLD_BACKEND] : [name, withOldBackends(field)],
  );
  return { ...schema, fields: new Map(fields), items: schema.items && withOldBackends(schema.items) };
}

/** A block that is written once, or an argument that holds an object. */
export function onlyBlock(values: Mapping, name: string): HclValue {
  const written = argumentOf(values, name);
  return markedIf(written.sensitive, (isSequence(written) && written.items[0]) || written);
}

function checkName(metadata: HclValue, address: string): void {
  if (metadata.kind === "unknown") return;
  const given = ["name", "generate_name"].filter(
    (key) => isMapping(metadata) && !isEmpty(argumentOf(metadata, key)),
  );
  if (given.length === 1) return;
  const message = `${address} needs either name or generate_name in its metadata`;
  throw invalidResource(message, "set exactly one of the two", metadata.at);
}

/** `NAMESPACE/NAME`, or the name alone. */
function idOf({ address, values }: Instance): HclValue {
  const metadata = onlyBlock(values, "metadata");
  const parts = isMapping(metadata)
    ? [metadata.entries.get("namespace") ?? [], argumentOf(metadata, "name")].flat()
    : [metadata];
  const words: string[] = [];
  for (const part of parts) {
    if (part.kind === "unknown") return unknownFrom(part, STRING);
    if (part.kind !== "string")
      return unknownValue(
        { address: `${address}.id`, reason: "holds a name that the server makes up" },
        STRING,
      );
    words.push(part.value);
  }
  const sensitive = [metadata, ...parts].some((part) => part.sensitive);
  return markedIf(sensitive, stringValue(words.join("/")));
}

/** A plan shows the rules of an aggregated role as unknown, but they are the cluster's to fill in. */
function withoutAggregatedRules(fields: Mapping): Mapping {
  if (!fields.entries.has("aggregationRule")) return fields;
  return changeEntries(fields, (value, key) =>
    key === "rules" && value.kind === "unknown" ? undefined : value,
  );
}

function withSubjectGroups(fields: Mapping): Mapping {
  const grouped = (subjects: HclValue): HclValue => {
    if (!isSequence(subjects)) return changeKnown(subjects, grouped);
    const items = subjects.items.map((subject) => (isMapping(subject) ? withGroup(subject) : subject));
    return markedIf(subjects.sensitive, tupleValue(items, subjects.at));
  };
  return changeEntries(fields, (value, key) => (key === "subjects" ? grouped(value) : value));
}

/** The server fills in the one group that it accepts for the kind, so an unknown group hides nothing. */
function withGroup(subject: Mapping): Mapping {
  if (argumentOf(subject, "apiGroup").kind === "string") return subject;
  const kind = argumentOf(subject, "kind");
  if (kind.kind === "string" && ["User", "Group"].includes(kind.value))
    return withEntries(subject, { apiGroup: stringValue(RBAC_GROUP, subject.at) });
  return changeEntries(subject, (value, key) => (key === "apiGroup" ? undefined : value));
}

/** Weakest first: for a key in both, the provider sends the text. */
const SECRET_MAPS = ["binary_data", "binary_data_wo", "data", "data_wo"];

function withSecretData(fields: Mapping, { address, values }: Instance): Mapping {
  const entries = new Map<string, HclValue>();
  const places = new Map<string, Mapping>();
  for (const name of SECRET_MAPS) {
    const map = writeOnlyGap(values, name, address) ?? argumentOf(values, name);
    if (map.kind === "unknown") return withEntries(fields, { data: map });
    if (!isMapping(map)) continue;
    for (const [key, item] of map.entries) {
      if (item.kind === "null") continue;
      entries.set(key, name.startsWith("binary") ? item : encoded(item));
      places.set(key, map);
    }
  }
  const data = objectValue(entries, [...places.values()][0]?.at, (key) =>
    placeOfKey(places.get(key) ?? values, key),
  );
  return isEmpty(data) ? fields : withEntries(fields, { data: markedIf(true, data) });
}

/** Plans and states keep the revision of a write-only argument, but never its value. */
function writeOnlyGap(values: Mapping, name: string, address: string): HclValue | undefined {
  if (!isEmpty(argumentOf(values, name)) || isEmpty(argumentOf(values, `${name}_revision`))) return undefined;
  const cause = { address: `${address}.${name}`, reason: "is write-only", fix: "build the folder instead" };
  return unknownValue(cause);
}

function encoded(value: HclValue): HclValue {
  return value.kind === "string" ? stringValue(toBase64(value.value), value.at) : value;
}
