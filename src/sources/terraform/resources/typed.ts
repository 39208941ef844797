import { toBase64 } from "../../../core/encodings.ts";
import { RBAC_GROUP } from "../../../core/well-known.ts";
import { STRING } from "../../../languages/hcl/values/types.ts";
import {
  boolValue,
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
} from "../../../languages/hcl/values/value.ts";
import type { Rendered } from "../../../model/rendered.ts";
import { changeEntries, isEmpty, toFields, withEntries } from "./fields.ts";
import { secretFields, typedFields } from "./lifecycle.ts";
import { checkIdentity, invalidResource, objectFrom } from "./outcome.ts";
import { argumentOf, type BlockSchema, type Instance, type ResourceType } from "./schema.ts";
import * as schemas from "./typed-schemas.ts";

/** What the provider or the server does beyond renaming fields. */
type Finish = (fields: Mapping, instance: Instance) => Mapping;

/** By name, without the `kubernetes_` before it or the `_v1` that may follow. */
export const TYPED_RESOURCES: Readonly<Record<string, ResourceType>> = {
  role: typed(`${RBAC_GROUP}/v1`, "Role", schemas.ROLE),
  cluster_role: typed(`${RBAC_GROUP}/v1`, "ClusterRole", schemas.CLUSTER_ROLE, withoutAggregatedRules),
  role_binding: typed(`${RBAC_GROUP}/v1`, "RoleBinding", schemas.ROLE_BINDING, withSubjectGroups),
  cluster_role_binding: typed(
    `${RBAC_GROUP}/v1`,
    "ClusterRoleBinding",
    schemas.CLUSTER_ROLE_BINDING,
    withSubjectGroups,
  ),
  service_account: typed("v1", "ServiceAccount", schemas.SERVICE_ACCOUNT),
  secret: typed("v1", "Secret", schemas.SECRET, (fields, instance) =>
    withSecretData(withoutMutable(fields), instance),
  ),
  config_map: typed("v1", "ConfigMap", schemas.CONFIG_MAP, withMutability),
  namespace: typed("v1", "Namespace", schemas.NAMESPACE),
};

function typed(apiVersion: string, kind: string, schema: BlockSchema, finish?: Finish): ResourceType {
  const header = { apiVersion: stringValue(apiVersion), kind: stringValue(kind) };
  const render = (instance: Instance): Rendered => {
    const fields = toFields(instance.values, schema);
    checkName(argumentOf(fields, "metadata"), instance.address);
    const result = objectFrom(withEntries(finish?.(fields, instance) ?? fields, header), instance);
    result.objects.forEach(checkIdentity);
    return result;
  };
  const fieldsOf: ResourceType["fieldsOf"] = (entry, instance) =>
    kind === "Secret" && SECRET_MAPS.includes(String(entry[0]))
      ? secretFields(entry, instance)
      : typedFields(entry, schema);
  return { schema, kind, render, fieldsOf, derive: (instance) => ({ id: idOf(instance) }) };
}

function checkName(metadata: HclValue, address: string): void {
  if (!isMapping(metadata) || metadata.entries.has("name") !== metadata.entries.has("generateName")) return;
  const message = `${address} needs either name or generate_name in its metadata`;
  throw invalidResource(message, "set exactly one of the two", metadata.at);
}

/** `NAMESPACE/NAME`, or the name alone. */
function idOf({ address, values }: Instance): HclValue {
  const blocks = argumentOf(values, "metadata");
  const metadata = (isSequence(blocks) && blocks.items[0]) || blocks;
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
  const sensitive = [blocks, metadata, ...parts].some((part) => part.sensitive);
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
  const subjects = argumentOf(fields, "subjects");
  if (!isSequence(subjects)) return fields;
  const items = subjects.items.map((subject) => (isMapping(subject) ? withGroup(subject) : subject));
  return withEntries(fields, { subjects: markedIf(subjects.sensitive, tupleValue(items, subjects.at)) });
}

/** The server fills in the one group that it accepts for the kind, so an unknown group hides nothing. */
function withGroup(subject: Mapping): Mapping {
  if (argumentOf(subject, "apiGroup").kind === "string") return subject;
  const kind = argumentOf(subject, "kind");
  if (kind.kind === "string" && ["User", "Group"].includes(kind.value))
    return withEntries(subject, { apiGroup: stringValue(RBAC_GROUP, subject.at) });
  return changeEntries(subject, (value, key) => (key === "apiGroup" ? undefined : value));
}

/** The provider always sends `immutable`, though a plan shows null for it. */
function withMutability(fields: Mapping): Mapping {
  return fields.entries.has("immutable") ? fields : withEntries(fields, { immutable: boolValue(false) });
}

/** Unlike a ConfigMap's, a Secret's `immutable` is sent only when true. */
function withoutMutable(fields: Mapping): Mapping {
  return changeEntries(fields, (value, key) =>
    key === "immutable" && value.kind === "bool" && !value.value ? undefined : value,
  );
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
