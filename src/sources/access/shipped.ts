/** The ClusterRoles that every cluster has for people. */
export const USER_FACING_ROLES: readonly string[] = ["view", "edit", "admin", "cluster-admin"];

/** Whether Kubernetes itself provides an object. The prefix `system:` is reserved for its roles. */
export function isShipped(kind: string, namespace: string, name: string): boolean {
  if (kind === "ServiceAccount") return name === "default";
  if (kind === "ClusterRole") return USER_FACING_ROLES.includes(name) || name.startsWith("system:");
  if (kind !== "Role" || !["kube-system", "kube-public"].includes(namespace)) return false;
  return name.startsWith("system:") || name === "extension-apiserver-authentication-reader";
}
