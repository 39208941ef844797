import * as z from "zod/mini";
import { SELECTOR_OPERATORS } from "../../core/selector.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";

/** Editors show these descriptions, through the JSON Schema. */
function required<T extends z.ZodMiniType>(schema: T, description: string): T {
  return schema.check(z.describe(description));
}

function optional<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(required(schema, description));
}

function filled<T extends z.ZodMiniType>(item: T): z.ZodMiniArray<T> {
  return z.array(item).check(z.minLength(1, "list at least one item"));
}

const name = z.string().check(z.minLength(1, "write a name"));
const stringMap = z.record(z.string(), z.string());

export const selectorSchema = z.strictObject({
  matchLabels: optional(stringMap, "Labels that must all be present, with these values."),
  matchExpressions: optional(
    z.array(
      z.strictObject({
        key: name,
        operator: z.enum(SELECTOR_OPERATORS),
        values: optional(z.array(z.string()), "For In and NotIn only."),
      }),
    ),
    "Requirements that must all hold.",
  ),
});

const metadata = {
  labels: optional(stringMap, "Labels of the objects that this makes."),
  annotations: optional(stringMap, "Annotations of the objects that this makes."),
};

const scope = {
  namespaces: optional(filled(z.string()), "One object is made in each. Defaults to metadata.namespace."),
  namespaceSelector: optional(selectorSchema, "Adds the matching Namespaces of the sources, when building."),
};

const apiGroups = required(filled(z.string()), 'API groups; "" is the core group.');
const resources = required(filled(z.string()), "Plural names, such as pods or pods/log.");
const rule = {
  apiGroups,
  resources,
  resourceNames: optional(filled(z.string()), "Keeps the rule to objects of these names."),
  verbs: required(filled(z.string()), "Such as get, list and watch."),
};

const clusterRule = z.strictObject({
  ...rule,
  apiGroups: z.optional(apiGroups),
  resources: z.optional(resources),
  nonResourceURLs: optional(filled(z.string()), "Paths such as /metrics, in place of resources."),
});

const role = z.strictObject({ name, ...scope, ...metadata, rules: filled(z.strictObject(rule)) });

const clusterRole = z.strictObject({
  name,
  ...metadata,
  rules: z.optional(filled(clusterRule)),
  aggregationRule: optional(
    z.strictObject({ clusterRoleSelectors: filled(selectorSchema) }),
    "In place of rules: the cluster collects the rules of the matching ClusterRoles.",
  ),
});

const serviceAccount = z.strictObject({
  name,
  namespace: optional(z.string(), "Defaults to metadata.namespace."),
  ...metadata,
  automountServiceAccountToken: optional(z.boolean(), "Whether Pods get a token unless they decline."),
  longLivedToken: optional(z.boolean(), "Also make a Secret whose token never expires. Defaults to false."),
});

const user = z.strictObject({
  name,
  certificate: optional(z.boolean(), "Whether the user may be issued a certificate. Defaults to false."),
  groups: optional(z.array(name), "The groups written into that certificate."),
});

const subject = z.strictObject({
  kind: z.enum(["User", "Group", "ServiceAccount"]),
  name,
  namespace: optional(z.string(), "Of a ServiceAccount. Defaults to metadata.namespace."),
  apiGroup: optional(z.enum([RBAC_GROUP, ""]), "Not needed: it follows from the kind."),
});

const binding = {
  name: optional(name, "The exact name, for a binding of one role."),
  nameSuffix: optional(name, "In place of name: each object is named after its role, then this."),
  ...metadata,
  subjects: filled(subject),
};
const clusterRoles = required(filled(name), "The ClusterRoles to grant.");

const roleBinding = z.strictObject({
  ...binding,
  ...scope,
  roles: optional(filled(name), "The Roles to grant, which each namespace must have."),
  clusterRoles: z.optional(clusterRoles),
});

export const accessSchema = z.strictObject({
  apiVersion: z.literal("fleetward.dev/v1alpha1"),
  kind: z.literal("Access"),
  metadata: z.strictObject({
    name,
    namespace: optional(z.string(), "The namespace of the entries that name none."),
    ...metadata,
  }),
  spec: z.strictObject({
    roles: optional(z.array(role), "Roles, each made in one or more namespaces."),
    clusterRoles: optional(z.array(clusterRole), "ClusterRoles."),
    serviceAccounts: optional(z.array(serviceAccount), "ServiceAccounts."),
    users: optional(z.array(user), "The people that bindings may name. They make no object."),
    roleBindings: optional(z.array(roleBinding), "Grants inside namespaces."),
    clusterRoleBindings: optional(
      z.array(z.strictObject({ ...binding, clusterRoles })),
      "Grants across the whole cluster.",
    ),
  }),
});

/** For editors. Fields that need or exclude others are checked only when building. */
export function accessJsonSchema(): object {
  return { title: "Access", ...z.toJSONSchema(accessSchema, { target: "draft-7" }) };
}
