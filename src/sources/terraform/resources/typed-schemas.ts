// The schemas of hashicorp/kubernetes 3.1, with the field that each argument is sent as.
import { RBAC_GROUP } from "../../../core/well-known.ts";
import { BOOL, listType, mapType, NUMBER, setType, STRING } from "../../../languages/hcl/values/types.ts";
import { boolValue, stringValue } from "../../../languages/hcl/values/value.ts";
import { schemaOf, TUNING, type Argument, type NestedBlock } from "./schema.ts";

const text = (field: string): Argument => ({ type: STRING, field });
const texts = (field: string): Argument => ({ type: listType(STRING), field });
const textSet = (field: string): Argument => ({ type: setType(STRING), field });
const textMap = (field: string): Argument => ({ type: mapType(STRING), field });
const required = (argument: Argument): Argument => ({ ...argument, required: true });
const namespace: Argument = { ...text("namespace"), default: stringValue("default") };

function metadata(scope: Readonly<Record<string, Argument>>): NestedBlock {
  const schema = schemaOf({
    name: { ...text("name"), computed: true },
    generate_name: text("generateName"),
    ...scope,
    labels: textMap("labels"),
    annotations: textMap("annotations"),
    generation: { type: NUMBER, computed: true },
    resource_version: { type: STRING, computed: true },
    uid: { type: STRING, computed: true },
  });
  return { schema, required: true, single: true, field: "metadata" };
}

export const NAMESPACED = metadata({ namespace });
const CLUSTER_WIDE = metadata({});

export const ROLE = schemaOf({
  metadata: NAMESPACED,
  rule: {
    field: "rules",
    required: true,
    schema: schemaOf({
      api_groups: required(textSet("apiGroups")),
      resources: required(textSet("resources")),
      resource_names: textSet("resourceNames"),
      verbs: required(textSet("verbs")),
    }),
  },
});

const SELECTOR = schemaOf({
  match_labels: textMap("matchLabels"),
  match_expressions: {
    field: "matchExpressions",
    schema: schemaOf({ key: text("key"), operator: text("operator"), values: textSet("values") }),
  },
});

export const CLUSTER_ROLE = schemaOf({
  metadata: CLUSTER_WIDE,
  rule: {
    field: "rules",
    schema: schemaOf({
      api_groups: texts("apiGroups"),
      resources: texts("resources"),
      resource_names: texts("resourceNames"),
      non_resource_urls: texts("nonResourceURLs"),
      verbs: required(texts("verbs")),
    }),
  },
  aggregation_rule: {
    field: "aggregationRule",
    single: true,
    schema: schemaOf({ cluster_role_selectors: { field: "clusterRoleSelectors", schema: SELECTOR } }),
  },
});

const BINDING: Readonly<Record<string, NestedBlock>> = {
  role_ref: {
    field: "roleRef",
    required: true,
    single: true,
    schema: schemaOf({
      api_group: { ...required(text("apiGroup")), allowed: [RBAC_GROUP] },
      kind: { ...required(text("kind")), allowed: ["Role", "ClusterRole"] },
      name: required(text("name")),
    }),
  },
  subject: {
    field: "subjects",
    required: true,
    schema: schemaOf({
      api_group: { ...text("apiGroup"), computed: true },
      kind: required(text("kind")),
      name: required(text("name")),
      // The provider gives users and groups this default too, whatever the binding's own namespace.
      namespace,
    }),
  },
};

export const ROLE_BINDING = schemaOf({ metadata: NAMESPACED, ...BINDING });
export const CLUSTER_ROLE_BINDING = schemaOf({ metadata: CLUSTER_WIDE, ...BINDING });

const NAMED = schemaOf({ name: text("name") });

export const SERVICE_ACCOUNT = schemaOf({
  metadata: NAMESPACED,
  automount_service_account_token: {
    type: BOOL,
    default: boolValue(true),
    field: "automountServiceAccountToken",
  },
  image_pull_secret: { field: "imagePullSecrets", schema: NAMED, distinct: true },
  secret: { field: "secrets", schema: NAMED, distinct: true },
  default_secret_name: { type: STRING, computed: true },
  timeouts: TUNING,
});

const SECRET_MAP: Argument = { type: mapType(STRING), sensitive: true };

/** The four maps are merged into the one field `data`, which the Secret's own mapping does. */
export const SECRET = schemaOf({
  metadata: NAMESPACED,
  type: { ...text("type"), default: stringValue("Opaque") },
  immutable: { type: BOOL, field: "immutable" },
  data: { ...SECRET_MAP, computed: true },
  data_wo: SECRET_MAP,
  data_wo_revision: { type: NUMBER },
  binary_data: SECRET_MAP,
  binary_data_wo: SECRET_MAP,
  binary_data_wo_revision: { type: NUMBER },
  wait_for_service_account_token: { type: BOOL, default: boolValue(true) },
  timeouts: TUNING,
});

export const CONFIG_MAP = schemaOf({
  metadata: NAMESPACED,
  data: textMap("data"),
  binary_data: textMap("binaryData"),
  immutable: { type: BOOL, default: boolValue(false), field: "immutable" },
});

export const NAMESPACE = schemaOf({
  metadata: CLUSTER_WIDE,
  wait_for_default_service_account: { type: BOOL, default: boolValue(false) },
  timeouts: TUNING,
});
