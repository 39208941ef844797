// Names that Kubernetes, Open Cluster Management and our own API fix, and that several features need.

export const RBAC_GROUP = "rbac.authorization.k8s.io";
export const POLICY_GROUP = "policy.open-cluster-management.io";
export const CLUSTER_GROUP = "cluster.open-cluster-management.io";
export const APPS_GROUP = "apps.open-cluster-management.io";
export const WORK_GROUP = "work.open-cluster-management.io";
export const FLEETWARD_GROUP = "fleetward.dev";

/** kubectl keeps a copy of the whole object in this annotation. */
export const LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration";

/** Every cluster has these. */
export const BUILTIN_NAMESPACES: readonly string[] = [
  "default",
  "kube-node-lease",
  "kube-public",
  "kube-system",
];

export const CRD_TYPE = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" };
/** The names that Kustomize looks for in a folder. */
export const KUSTOMIZATION_FILE = /^(kustomization\.ya?ml|Kustomization)$/;

/** The rule of every gap that is a file, or a value, which was not read. */
export const LEFT_OUT = "source/left-out";

/** The start of each value that SOPS has encrypted. */
export const SOPS_MARK = "ENC[AES256_GCM,";
