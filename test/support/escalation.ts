const binding = (name, role, subject, namespace) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: namespace ? "RoleBinding" : "ClusterRoleBinding",
  metadata: { name, namespace },
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
  subjects: [subject],
});

const account = (namespace) => ({ kind: "ServiceAccount", namespace, name: "runner" });

/** A manifest in which a group reaches cluster-admin through an account in each of the namespaces. */
export function escalation(group: string, namespaces = ["ci", "release"]) {
  const subjects = [
    { apiGroup: "rbac.authorization.k8s.io", kind: "Group", name: group },
    ...namespaces.map(account),
  ];
  const objects = [
    {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRole",
      metadata: { name: "pod-runner" },
      rules: [{ apiGroups: [""], resources: ["pods"], verbs: ["create"] }],
    },
    ...namespaces.flatMap((name, i) => [
      { apiVersion: "v1", kind: "Namespace", metadata: { name } },
      { apiVersion: "v1", kind: "ServiceAccount", metadata: { namespace: name, name: "runner" } },
      binding("run-pods", "pod-runner", subjects[i], name),
    ]),
    binding("deploy", "cluster-admin", subjects.at(-1), undefined),
  ];
  return objects.map((object) => `${JSON.stringify(object, null, 2)}\n`).join("---\n");
}
