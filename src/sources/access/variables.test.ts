import { expect, test } from "vitest";
import { formatPath } from "../../core/value.ts";
import { expandAccess } from "./expand.ts";
import { looksLikeAccessVariables } from "./recognise.ts";
import { checkMentions } from "./references.ts";
import { readModuleVariables } from "./variables.ts";

// A position's "file" is the path of the field, so that tests can say which field a message points at.
const read = (object) =>
  readModuleVariables({ object, origin: (path) => ({ file: formatPath(path), line: 1, column: 1 }) });
function build(variables) {
  const [result] = expandAccess([read(variables)], { beside: [], namespaces: new Map() });
  return { ...result, findings: [...result.findings, ...checkMentions([result.model], [])] };
}
const names = ({ objects }) =>
  objects.map(({ object: o }) => `${o.kind} ${o.metadata.namespace ?? ""}/${o.metadata.name}`);

const rule = { api_groups: [""], resources: ["pods"], verbs: ["get"] };
const role = { name: "logs", namespace: "web", rules: [rule] };
const binding = { type: "role_binding", prefix: "p", namespaces: ["web"], roles: ["logs"], groups: ["devs"] };
const wide = { type: "cluster_role_binding", prefix: "p", cluster_roles: ["view"], groups: ["devs"] };
const without = (object, key) => Object.fromEntries(Object.entries(object).filter(([k]) => k !== key));
const binds = (...bindings) => ({ roles_list: [role], bindings });
const rules = (...list) => ({ roles_list: [{ ...role, rules: list }] });

test("makes the module's objects, under its names", () => {
  const result = build({
    ...binds({ ...binding, cluster_roles: ["view"] }, wide),
    sa_list: [{ name: "ci", namespace: "web" }],
  });
  expect(result.findings).toEqual([]);
  expect(names(result)).toEqual([
    "ServiceAccount web/ci",
    "Secret web/ci-token-secret",
    "Role web/logs",
    "RoleBinding web/logs-p-role",
    "RoleBinding web/view-p-cluster-role",
    "ClusterRoleBinding /view-p",
  ]);
});

test("a Role's lists are sets, a ClusterRole's are not, and items keep their origin", () => {
  const repeated = { ...rule, verbs: ["list", "list", "get"], resource_names: null };
  const [own, cluster] = build({
    ...rules(repeated),
    cluster_roles_list: [{ name: "c", rules: [repeated] }],
  }).objects;
  expect(own.object.rules).toEqual([{ apiGroups: [""], resources: ["pods"], verbs: ["list", "get"] }]);
  expect(cluster.object.rules[0].verbs).toEqual(["list", "list", "get"]);
  expect(own.origin(["rules", 0, "verbs", 1]).file).toBe("roles_list[0].rules[0].verbs[2]");
  expect(own.origin(["rules", 0, "apiGroups"]).file).toBe("roles_list[0].rules[0].api_groups");
});

test("defaults fill in only the keys that a binding leaves out, and are blamed for them", () => {
  const own = { ...without(without(binding, "groups"), "prefix"), users: [{ name: "dev", group: "g" }] };
  const [, filled, emptied] = build({
    ...binds(own, { ...own, prefix: 7, groups: [] }),
    default_bindings: { prefix: "std", groups: ["all"] },
  }).objects;
  expect(
    [filled, emptied].map(({ object }) => [object.metadata.name, object.subjects.map((s) => s.name)]),
  ).toEqual([
    ["logs-std-role", ["dev", "all"]],
    ["logs-7-role", ["dev"]],
  ]);
  expect(filled.origin(["subjects", 1, "name"]).file).toBe("default_bindings.groups[0]");
  expect(filled.origin(["roleRef", "name"]).file).toBe("bindings[0].roles[0]");
});

test("keeps what issuing credentials needs", () => {
  const users = [{ name: "dev@example.com", group: "web" }, { name: "solo" }];
  const { model, findings } = read({
    ...binds({ ...binding, users }, { ...wide, users }),
    k8s_api_endpoint: "https://api.example.com",
    k8s_auth_cluster_ca_certificate: { raw: "pem", encoded: "ignored" },
    k8s_insecure: "true",
    output_files_path: "out",
  });
  expect(findings).toEqual([]);
  expect(model.users).toMatchObject([
    { id: "dev@example.com-web", name: "dev@example.com", groups: ["web"], certificate: true },
    { id: "solo", groups: [] },
  ]);
  expect(model.kubeconfig).toEqual({
    server: "https://api.example.com",
    certificateAuthorityData: "cGVt",
    insecure: true,
    outputPath: "out",
  });
});

const users = (...pairs) => binds({ ...binding, users: pairs.map(([name, group]) => ({ name, group })) });

test.for([
  ["ignored-roles", "bindings[0].roles", binds({ ...wide, roles: ["logs"] }), "role_binding"],
  ["missing-prefix", "bindings[0]", binds(without(binding, "prefix")), "prefix"],
  ["dropped-key", "bindings[0].sa_list", binds({ ...binding, sa_list: [] }), '"sa"'],
  ["dropped-key", "bindings[0].constructor", binds({ ...binding, constructor: 1 }), "remove it"],
  [
    "dropped-key",
    "roles_list[0].rules[0].resource_name",
    rules({ ...rule, resource_name: [] }),
    '"resource_names"',
  ],
  ["dropped-key", "roles_list[0].rules[0].comment", rules({ ...rule, comment: "why" }), "remove it"],
  [
    "dropped-key",
    "roles_list[0].rules[0].non_resource_urls",
    rules({ ...rule, non_resource_urls: ["/"] }),
    "Access",
  ],
  ["dropped-key", "bindings[0].user", binds({ ...binding, user: [] }), '"users"'],
  ["undeclared-role", "bindings[0].roles[0]", binds({ ...binding, roles: ["log"] }), '"logs"'],
  ["undeclared-role", "bindings[0].roles[0]", binds({ ...binding, roles: ["view"] }), "under cluster_roles"],
  ["undeclared-role", "bindings[0].roles[0]", binds({ ...binding, namespaces: ["web", "db"] }), "declare it"],
  [
    "undeclared-role",
    "bindings[0].cluster_roles[0]",
    binds({ ...binding, cluster_roles: ["logs"] }),
    "under roles",
  ],
  ["undeclared-role", "bindings[0].cluster_roles[0]", binds({ ...wide, cluster_roles: ["veiw"] }), '"view"'],
  [
    "undeclared-service-account",
    "bindings[0].sa[0].name",
    binds({ ...binding, sa: [{ name: "ci", namespace: "web" }] }),
    "declare",
  ],
  ["split-user", "bindings[0].users[1]", users(["dev", "a"], ["dev", "b"]), "one group"],
  ["unknown-variable", "k8s_cluster_nam", { ...binds(binding), k8s_cluster_nam: "a" }, '"k8s_cluster_name"'],
])("warns of %s at %s, and still builds", ([name, file, variables, hint]) => {
  const { objects, findings } = build(variables);
  expect(findings).toMatchObject([
    { rule: `access/${name as string}`, severity: "warning", file, hint: expect.stringContaining(hint) },
  ]);
  expect(objects).not.toEqual([]);
});

test.for([
  ["not-an-access-file", "", { region: "eu" }],
  ["cluster-wide", "bindings[0].namespaces", binds({ ...wide, namespaces: ["web"] })],
  ...["resource_name", "resourceNames", "names", "namespaces"].map((key) => [
    "unknown-field",
    `roles_list[0].rules[0].${key}`,
    rules({ ...rule, [key]: ["a"] }),
  ]),
  ["unknown-field", "roles_list[0].resource_names", { roles_list: [{ ...role, resource_names: ["a"] }] }],
  ["unknown-field", "cluster_roles_list[0].namespace", { cluster_roles_list: [role] }],
  ["unknown-field", "bindings[0].resource_names", binds({ ...binding, resource_names: ["a"] })],
  ["unknown-field", "bindings[0].namespace", binds({ ...wide, namespace: "web" })],
  [
    "unknown-field",
    "bindings[0].user",
    { ...binds({ ...binding, user: [] }), default_bindings: { users: [{ name: "a" }] } },
  ],
  ["unknown-variable", "binding", { roles_list: [], binding: [] }],
  ["missing-field", "roles_list[0]", { roles_list: [without(role, "namespace")] }],
  ["missing-field", "roles_list[0].rules", rules()],
  ["missing-field", "roles_list[0].rules[0].api_groups", rules({ ...rule, api_groups: [] })],
  ["missing-field", "bindings[0]", binds(without(binding, "type"))],
  ["missing-field", "bindings[0]", binds(without(binding, "roles"))],
  ["missing-field", "bindings[0]", binds(without(binding, "namespaces"))],
  ["missing-field", "bindings[0]", binds(without(wide, "cluster_roles"))],
  [
    "missing-field",
    "bindings[0]",
    { ...binds(without(binding, "groups")), default_bindings: { groups: ["all"] } },
  ],
  [
    "missing-field",
    "k8s_auth_cluster_ca_certificate.raw",
    { bindings: [], k8s_auth_cluster_ca_certificate: { raw: "" } },
  ],
  ["wrong-value", "bindings[0].type", binds({ ...binding, type: "rolebinding" })],
  ["wrong-type", "bindings[0].groups", binds({ ...binding, groups: "devs" })],
  ["wrong-type", "bindings[0].users[0]", binds({ ...binding, users: ["dev"] })],
  ["wrong-type", "roles_list[0].rules[0].verbs[0]", rules({ ...rule, verbs: [null] })],
  ["invalid-name", "bindings[0].prefix", binds({ ...binding, prefix: "a/b" })],
  ["invalid-name", "sa_list[0].namespace", { sa_list: [{ name: "ci", namespace: "*" }] }],
  ["name-collision", "bindings[1].roles[0]", binds(binding, binding)],
  ["name-collision", "bindings[0].namespaces[1]", binds({ ...binding, namespaces: ["web", "web"] })],
  ["name-collision", "roles_list[1].name", { roles_list: [role, role] }],
  ["name-collision", "cluster_roles_list[0].name", { cluster_roles_list: [{ name: "view", rules: [rule] }] }],
  ["name-collision", "bindings[0].users[1]", users(["a-b", "c"], ["a", "b-c"])],
  [
    "name-collision",
    "bindings[1].cluster_roles[0]",
    binds(
      { ...wide, cluster_roles: ["system:a-b"], prefix: "c" },
      { ...wide, cluster_roles: ["system:a"], prefix: "b-c" },
    ),
  ],
])("refuses %s at %s", ([name, file, variables]) => {
  expect(build(variables)).toMatchObject({
    objects: [],
    findings: [{ rule: `access/${name as string}`, severity: "error", file }],
  });
});

test("reports every mistake in one run", () => {
  const { findings } = build({
    ...rules({ ...rule, verbs: [] }),
    bindings: [{ ...binding, type: "x" }, wide, wide],
  });
  expect(findings.map((f) => f.rule)).toEqual([
    "access/missing-field",
    "access/wrong-value",
    "access/name-collision",
  ]);
});

test.for([
  ["200000 objects", { namespaces: 1000, roles: 201, groups: 1 }],
  ["64 MiB", { namespaces: 1000, roles: 10, groups: 1000 }],
])("refuses to expand to more than %s", ([limit, counts]) => {
  const lists = Object.entries(counts).map(([key, length]) => [
    key,
    Array.from({ length }, (_, i) => `n${i}`),
  ]);
  const { findings } = build(binds({ ...binding, ...Object.fromEntries(lists) }));
  expect(findings).toMatchObject([{ rule: "access/too-large", message: expect.stringContaining(limit) }]);
});

test.for([
  ["roles_list = [", true],
  ['{"sa_list":[]}', true],
  ['bindings = [{ type = "role_binding" }]', true],
  ['bindings = { "roles/viewer" = [] }', false],
  ["# roles_list = []\nextra_roles_list = []", false],
])("recognises %j: %s", ([text, expected]) => {
  expect(looksLikeAccessVariables(text)).toBe(expected);
});
