import { writeFiles } from "./files.mjs";

const each = (count, write) => Array.from({ length: count }, (_, i) => write(i, `team-${i % 50}`)).join("");

const variables = (count) => `roles_list = [${each(
  count,
  (i, namespace) => `
  {
    name      = "role-${i}"
    namespace = "${namespace}"
    rules = [
      { api_groups = [""], resources = ["pods", "services"], verbs = ["get", "list", "watch"] },
      { api_groups = ["apps"], resources = ["deployments"], verbs = ["patch"], resource_names = ["app-${i}"] },
    ]
  },`,
)}
]
cluster_roles_list = []
sa_list            = []
bindings = [${each(
  count,
  (i, namespace) => `
  {
    type       = "role_binding"
    prefix     = "team"
    namespaces = ["${namespace}"]
    roles      = ["role-${i}"]
    users      = [{ name = "user-${i}", group = "${namespace}" }]
    groups     = ["group-${i}"]
  },`,
)}
]
`;

const access = (count) => `apiVersion: fleetward.dev/v1alpha1
kind: Access
metadata:
  name: teams
spec:
  roles:${each(
    count,
    (i, namespace) => `
    - name: role-${i}
      namespaces: [${namespace}]
      rules:
        - {apiGroups: [""], resources: [pods, services], verbs: [get, list, watch]}
        - {apiGroups: [apps], resources: [deployments], verbs: [patch], resourceNames: [app-${i}]}`,
  )}
  roleBindings:${each(
    count,
    (i, namespace) => `
    - nameSuffix: team
      namespaces: [${namespace}]
      roles: [role-${i}]
      subjects:
        - {kind: User, name: user-${i}}
        - {kind: Group, name: group-${i}}`,
  )}
`;

/** Writes so many roles and as many bindings, in the form that the file's name implies. */
export function writeAccess(folder, file, count) {
  writeFiles(folder, { [file]: file.endsWith(".tfvars") ? variables(count) : access(count) });
}
