// Without a fleetward.yaml, folders of plain manifests may well go to one cluster.
import { expect, test } from "vitest";
import { findingsIn } from "./support/check.ts";

const rbac = (kind, metadata, fields) =>
  `---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: ${kind}, metadata: {${metadata}}, ${fields}}\n`;
const binds = (role, subject) => `roleRef: {kind: ClusterRole, name: ${role}}, subjects: [{${subject}}]`;
const editors = (group) =>
  rbac("RoleBinding", "name: edit, namespace: ci", binds("edit", `kind: Group, name: ${group}`));
const DEPLOYER = rbac(
  "ClusterRoleBinding",
  "name: deployer",
  binds("cluster-admin", "kind: ServiceAccount, name: deployer, namespace: ci"),
);
const CHAIN = { "team/a.yaml": editors("devs"), "platform/a.yaml": DEPLOYER };
const chains = (files) => findingsIn(files, /escalation-path/);

test("a chain across folders is a warning that names its condition", async () => {
  expect(await chains(CHAIN)).toMatchObject([
    { severity: "warning", file: "team/a.yaml", message: expect.stringContaining("go to one cluster") },
  ]);
});

test("a chain within a folder stays one error", async () => {
  const files = { ...CHAIN, "team/b.yaml": DEPLOYER };
  expect(await chains(files)).toMatchObject([{ severity: "error" }]);
});

test("fleetward.yaml can keep the folders apart", async () => {
  const config = "clusters: {a: {}, b: {}}\nsources: [{path: team, to: a}, {path: platform, to: b}]\n";
  expect(await chains({ ...CHAIN, "fleetward.yaml": config })).toEqual([]);
});

test("environments are joined within themselves", async () => {
  const files = {
    "dev/team/a.yaml": editors("devs"),
    "prod/team/a.yaml": editors("release"),
    "prod/platform/a.yaml": DEPLOYER,
  };
  expect(await chains(files)).toMatchObject([{ subjects: ["Group/release"] }]);
});

test("a role that one folder aggregates to view counts for another's binding", async () => {
  const files = {
    "roles/a.yaml": rbac(
      "ClusterRole",
      'name: more, labels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}',
      'rules: [{apiGroups: [""], resources: [secrets], verbs: [list]}]',
    ),
    "team/a.yaml": rbac("RoleBinding", "name: a, namespace: web", binds("view", "kind: Group, name: devs")),
  };
  expect(await findingsIn(files, /secret-access/)).toMatchObject([
    { file: "roles/a.yaml", subjects: ["Group/devs"] },
  ]);
});
