import { afterAll, beforeAll, expect, test } from "vitest";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const NAMESPACES = `
{apiVersion: v1, kind: Namespace, metadata: {name: web, labels: {team: web}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: billing}}
`;

const VARIABLES = `
roles_list = [{
  name      = "config"
  namespace = "billing"
  rules     = [{ api_groups = [""], resources = ["configmaps"], verbs = ["get"], resource_names = ["rates"] }]
}]
sa_list = [{ name = "reporter", namespace = "billing" }]
bindings = [
  {
    type       = "role_binding"
    prefix     = "reports"
    namespaces = ["billing"]
    roles      = ["config"]
    sa         = [{ name = "reporter", namespace = "billing" }]
  },
  {
    type          = "cluster_role_binding"
    namespaces    = ["billing"]
    cluster_roles = ["view"]
    users         = [{ name = "auditor@example.com", group = "audit" }]
  },
]
`;

const ACCESS = `
apiVersion: fleetward.dev/v1alpha1
kind: Access
metadata: {name: web, labels: {owner: web}, annotations: {example.com/ticket: "42"}}
spec:
  clusterRoles:
    - name: monitor
      aggregationRule: {clusterRoleSelectors: [{matchLabels: {example.com/monitor: "true"}}]}
    - name: metrics
      labels: {example.com/monitor: "true"}
      rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
  serviceAccounts:
    - {name: scraper, namespace: web, automountServiceAccountToken: false}
  roleBindings:
    - name: developers
      namespaceSelector: {matchLabels: {team: web}}
      clusterRoles: [edit]
      subjects: [{kind: Group, name: developers}]
  clusterRoleBindings:
    - nameSuffix: web
      clusterRoles: [monitor]
      subjects: [{kind: ServiceAccount, name: scraper, namespace: web}]
`;

describeWith(CLUSTER_PROGRAMS, "access files on a real API server", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ controllers: true });
  }, 180_000);
  afterAll(() => cluster?.stop());

  test("the objects are accepted, grant what was written, and apply again unchanged", async () => {
    const cwd = folder({ "namespaces.yaml": NAMESPACES, "team.tfvars": VARIABLES, "access.yaml": ACCESS });
    const { stdout } = fleetward(["build", "namespaces.yaml", "team.tfvars", "access.yaml"], { cwd });
    const kubectl = (command: string) => cluster.kubectl(command.split(" "), stdout);
    expect(kubectl("apply --server-side --validate=strict -f -")).toMatchObject({ status: 0, stderr: "" });

    const can = (question: string) => kubectl(`auth can-i ${question}`).stdout.trim();
    const eventually = (read: () => string) => expect.poll(read, { timeout: 30_000 });
    await eventually(() => can("get /metrics --as=system:serviceaccount:web:scraper")).toBe("yes");
    expect([
      can("get configmaps/rates -n billing --as=system:serviceaccount:billing:reporter"),
      can("get configmaps/other -n billing --as=system:serviceaccount:billing:reporter"),
      can("create deployments -n web --as=someone --as-group=developers"),
      can("create deployments -n billing --as=someone --as-group=developers"),
      // The widening that the build warns of.
      can("list pods -n web --as=auditor@example.com"),
    ]).toEqual(["yes", "no", "yes", "no", "yes"]);

    const token = "get secret reporter-token-secret -n billing -o jsonpath={.data.token}";
    await eventually(() => kubectl(token).stdout).not.toBe("");
    expect(kubectl("get secrets -n web -o name").stdout).toBe("");
    expect(kubectl("diff --server-side -f -")).toMatchObject({ status: 0, stdout: "" });
  });
});
