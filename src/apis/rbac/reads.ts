// The objects and fields that decide who may do what.
import { fieldsIn, kindsIn, type Extent } from "../../core/extent.ts";
import type { Path } from "../../core/value.ts";
import { RBAC_GROUP } from "../../core/well-known.ts";

/** OpenShift stores these as RBAC objects, but they have other fields. */
export const OPENSHIFT_GROUP = "authorization.openshift.io";

/** Kinds of OCM, RBAC Manager and OLM that describe roles and bindings in fields of their own. */
export const GRANTORS = new Map<string, Path>([
  ["ClusterPermission", ["spec"]],
  ["RBACDefinition", ["rbacBindings"]],
  ["ClusterServiceVersion", ["spec", "install"]],
]);

export const AUTOUPDATE = "rbac.authorization.kubernetes.io/autoupdate";

const TEMPLATE = ["spec", "template", "spec"];
export const POD_SPECS = new Map<string, { group: string; path: Path }>([
  ["Pod", { group: "", path: ["spec"] }],
  ["ReplicationController", { group: "", path: TEMPLATE }],
  ["Job", { group: "batch", path: TEMPLATE }],
  ["CronJob", { group: "batch", path: ["spec", "jobTemplate", ...TEMPLATE] }],
  ...["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet"].map(
    (kind) => [kind, { group: "apps", path: TEMPLATE }] as const,
  ),
]);

const TOKEN_FIELDS: readonly Path[] = [
  ["serviceAccountName"],
  ["serviceAccount"],
  ["automountServiceAccountToken"],
  ["volumes", "*", "projected", "sources", "*", "serviceAccountToken"],
];

const KEEPS_DEFAULTS = ["metadata", "annotations", AUTOUPDATE];
const LABELS = ["metadata", "labels"];

/** All that the authorizer's answer rests on. */
export const GRANT_READS: readonly Extent[] = [
  ...fieldsIn(RBAC_GROUP, ["Role"], [["rules"], KEEPS_DEFAULTS]),
  ...fieldsIn(RBAC_GROUP, ["ClusterRole"], [["rules"], ["aggregationRule"], LABELS, KEEPS_DEFAULTS]),
  ...fieldsIn(RBAC_GROUP, ["RoleBinding", "ClusterRoleBinding"], [["roleRef"], ["subjects"], KEEPS_DEFAULTS]),
  ...kindsIn(OPENSHIFT_GROUP, ["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"]),
  ...[...GRANTORS].map(([kind, path]) => ({ kind, path })),
];

const TOKEN = [["type"], ["metadata", "annotations", "kubernetes.io/service-account.name"]];

/** All that a chain rests on: whoever reads a stored token acts as its account. */
export const CHAIN_READS: readonly Extent[] = [...GRANT_READS, ...kindsIn("", ["Secret"], TOKEN)];

const ACCOUNT_READS: readonly Extent[] = [
  ...fieldsIn("", ["ServiceAccount"], [["automountServiceAccountToken"]]),
  ...fieldsIn("", ["Secret"], TOKEN),
];

export const RBAC_READS: readonly Extent[] = [
  ...GRANT_READS,
  ...ACCOUNT_READS,
  ...fieldsIn("", ["Namespace"], [LABELS]),
  ...fieldsIn(
    "apiextensions.k8s.io",
    ["CustomResourceDefinition"],
    [
      ["spec", "group"],
      ["spec", "names"],
      ["spec", "scope"],
      ["spec", "versions", "*", "subresources"],
    ],
  ),
  ...[...POD_SPECS].flatMap(([kind, { group, path }]) =>
    fieldsIn(
      group,
      [kind],
      TOKEN_FIELDS.map((field) => [...path, ...field]),
    ),
  ),
];
