import { expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

function build(files: Record<string, string>, ...args: string[]) {
  const { status, stdout, stderr } = fleetward(["build", ...args, "-o", "json"], { cwd: folder(files) });
  const objects = stdout ? JSON.parse(stdout) : [];
  return { status, stderr, objects, names: objects.map(nameOf) };
}

const nameOf = ({ kind, metadata }) => `${kind} ${metadata.namespace ?? ""}/${metadata.name}`;

const VARIABLES = `# The web team.
roles_list = [{
  name      = "logs"
  namespace = "web"
  rules     = [{ api_groups = [""], resources = ["pods/log"], verbs = ["get"] }]
}]
sa_list = [{ name = "ci", namespace = "web" }]
bindings = [{
  type          = "role_binding"
  prefix        = "support"
  namespaces    = ["web"]
  roles         = ["logs"]
  cluster_roles = ["view"]
  sa            = [{ name = "ci", namespace = "web" }]
  groups        = ["support"]
}]
`;

const access = (spec: string) =>
  `apiVersion: fleetward.dev/v1alpha1\nkind: Access\nmetadata: {name: web}\nspec:${spec}`;
const SAME_AS_ACCESS = access(`
  roles:
    - {name: logs, namespaces: [web], rules: [{apiGroups: [""], resources: [pods/log], verbs: [get]}]}
  serviceAccounts:
    - {name: ci, namespace: web, automountServiceAccountToken: true, longLivedToken: true}
  roleBindings:
    - nameSuffix: support
      namespaces: [web]
      roles: [logs]
      clusterRoles: [view]
      subjects: [{kind: ServiceAccount, name: ci, namespace: web}, {kind: Group, name: support}]
`);
const SELECTING = access(`
  roleBindings:
    - name: viewers
      namespaceSelector: {matchLabels: {team: web}}
      clusterRoles: [view]
      subjects: [{kind: Group, name: web}]
`);
const NAMESPACE = "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: web}}}";

test("both forms, however they are saved, give the same objects", () => {
  const clean = build({ "team.tfvars": VARIABLES }, "team.tfvars");
  expect(clean).toMatchObject({ status: 0, stderr: "", objects: { length: 5 } });
  expect(build({ "team.tfvars": `\ufeff${VARIABLES.replaceAll("\n", "\r\n")}` }, "team.tfvars")).toEqual(
    clean,
  );
  expect(build({ "access.yaml": SAME_AS_ACCESS }, "access.yaml")).toEqual(clean);
});

test("a JSON variable file takes its strings literally", () => {
  const binding = { type: "cluster_role_binding", prefix: "a", cluster_roles: ["view"], groups: ["${x}"] };
  const { objects } = build({ "a.tfvars.json": JSON.stringify({ bindings: [binding] }) }, "a.tfvars.json");
  expect(objects).toMatchObject([{ metadata: { name: "view-a" }, subjects: [{ name: "${x}" }] }]);
});

test.for([
  {
    from: '"role_binding"',
    to: '"cluster_role_binding"',
    status: 0,
    said: /team.tfvars:11:3.*every namespace/,
  },
  { from: '["logs"]', to: '["log"]', status: 0, said: /team.tfvars:12:20[^]*did you mean "logs"/ },
  {
    from: '"role_binding"',
    to: '"rolebinding"',
    status: 1,
    said: /team.tfvars:9:3[^]*did you mean "role_binding"/,
  },
  { from: '["view"]', to: '["view", "view"]', status: 1, said: /team.tfvars:13:28.*made twice/ },
  {
    from: '["logs"]',
    to: '[for r in ["log"] : r]',
    status: 0,
    said: /team.tfvars:12:[^]*did you mean "logs"/,
  },
  { from: '"support"\n', to: "var.team\n", status: 1, said: /team.tfvars:10:19/ },
  { from: '"logs"\n', to: '"logs\n', status: 1, said: /team.tfvars:3:/ },
])("$to is reported at its line", ({ from, to, status, said }) => {
  const result = build({ "team.tfvars": VARIABLES.replace(from, to) }, "team.tfvars");
  expect(result).toMatchObject({ status, stderr: expect.stringMatching(said) });
  expect(result.objects.length > 0).toBe(status === 0);
});

test("another module's variable file is refused", () => {
  const files = { "network.tfvars": 'region = "eu"\n' };
  expect(build(files, "network.tfvars")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("not for the RBAC module"),
  });
});

test("--var and --var-file replace variables, in the order given", () => {
  const files = { "team.tfvars": VARIABLES, "prod.tfvars": 'region = "eu"\nsa_list = []\nroles_list = []\n' };
  const accounts = 'sa_list=[{ name = "bot", namespace = "ops" }]';
  const flags = [
    "--var-file",
    "prod.tfvars",
    "--var",
    accounts,
    "--var",
    "bindings=[]",
    "--var",
    "k8s_cluster_name=a b",
  ];
  expect(build(files, "team.tfvars", ...flags)).toMatchObject({
    status: 0,
    names: ["ServiceAccount ops/bot", "Secret ops/bot-token-secret"],
  });
});

test("other sources of the run supply roles and Namespaces", () => {
  const files = {
    "team.tfvars": VARIABLES.replace('["view"]', '["reader"]'),
    "a/roles.yaml": access(
      '\n  clusterRoles: [{name: reader, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}]',
    ),
    "b/access.yaml": SELECTING,
    "c/namespace.yaml": NAMESPACE,
  };
  expect(build(files, "team.tfvars").stderr).toContain("access/undeclared-role");
  expect(build(files, "b/access.yaml").stderr).toContain("access/selector-matches-nothing");
  expect(build(files, ...Object.keys(files))).toMatchObject({
    stderr: "",
    names: expect.arrayContaining(["RoleBinding shop/viewers"]),
  });
});

test("a generator wraps both forms, and its other entries supply the Namespaces", () => {
  const config = `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: access}
policyDefaults: {namespace: policies, placement: {labelSelector: {env: prod}}}
policies:
  - {name: viewers, manifests: [{path: access.yaml}]}
  - {name: support, manifests: [{path: team.tfvars}]}
  - {name: namespaces, manifests: [{path: namespace.yaml}]}
`;
  const files = {
    "generator.yaml": config,
    "access.yaml": SELECTING,
    "team.tfvars": VARIABLES,
    "namespace.yaml": NAMESPACE,
  };
  const { objects, stderr } = build(files, "generator.yaml");
  const wrapped = (name: string) =>
    objects
      .find((object) => nameOf(object) === `Policy policies/${name}`)
      .spec["policy-templates"][0].objectDefinition.spec["object-templates"].map((t) =>
        nameOf(t.objectDefinition),
      );
  expect(stderr).toBe("");
  expect(wrapped("viewers")).toEqual(["RoleBinding shop/viewers"]);
  expect(wrapped("support")).toEqual(build(files, "team.tfvars").names);
});

describeWith(["kustomize"], "Kustomize", () => {
  test("an overlay's namespace and labels reach the objects", () => {
    const files = {
      "kustomization.yaml": "namespace: shop\nlabels: [{pairs: {env: prod}}]\nresources: [access.yaml]\n",
      "access.yaml": access("\n  serviceAccounts: [{name: ci}]"),
    };
    expect(build(files, ".").objects).toEqual([
      {
        apiVersion: "v1",
        kind: "ServiceAccount",
        metadata: { name: "ci", namespace: "shop", labels: { env: "prod" } },
      },
    ]);
  });
});

test("a JSON variable file may hold a comment under the key //", () => {
  const cwd = folder({ "a.tfvars.json": '{"//": "Ours.", "sa_list": [{"name": "a", "namespace": "b"}]}' });
  const result = fleetward(["build", "a.tfvars.json", "--strict"], { cwd });
  expect(result).toMatchObject({ status: 0, stdout: expect.stringContaining("kind: ServiceAccount") });
});

test("a cluster_role_binding with namespaces is printed as the module would apply it, and goes nowhere else", () => {
  const cwd = folder({
    "a.tfvars":
      'bindings = [{ type = "cluster_role_binding", prefix = "p", namespaces = ["web"], cluster_roles = ["view"], groups = ["devs"] }]',
    "config.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: [{name: p, manifests: [{path: a.tfvars}]}]\n`,
    empty: "",
  });
  const outcome = (command) => {
    const { status, stdout, stderr } = fleetward(command.split(" "), { cwd });
    return [
      status,
      /(error|warning)\b.*ignores namespaces/s.exec(stdout + stderr)?.[1],
      stdout.includes("roleRef"),
    ];
  };
  expect(outcome("build a.tfvars")).toEqual([0, "warning", true]);
  for (const command of [
    "build a.tfvars --out out",
    "build config.yaml",
    "check a.tfvars",
    "apply a.tfvars --dry-run --kubeconfig empty",
  ])
    expect([command, ...outcome(command)]).toEqual([command, 1, "error", false]);
});
