import { expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";

const MODULE = `variable "name" {}
resource "kubernetes_namespace" "n" {
  metadata { name = var.name }
}
`;
const PLAIN = "apiVersion: v1\nkind: Namespace\nmetadata: {name: plain}\n";
const generator = (path: string) => `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: g}
policyDefaults: {namespace: policies}
policies:
  - name: p
    manifests: [{path: ${path}}]
`;

test.for(["bundle", "bundle/main.tf"])("build %s takes --var and --var-file in order", (path) => {
  const cwd = folder({ "bundle/main.tf": MODULE, "prod.tfvars": 'name = "from-file"' });
  const args = ["build", path, "--var", "name=from-flag", "--var-file", "prod.tfvars", "-o", "json"];
  expect(JSON.parse(fleetward(args, { cwd }).stdout)).toEqual([
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "from-file" } },
  ]);
});

test("a gap prints nothing, unless it is allowed", () => {
  const cwd = folder({ "main.tf": `${MODULE}resource "helm_release" "h" {}` });
  const env = { TF_VAR_name: "web" };
  expect(fleetward(["build"], { cwd, env })).toMatchObject({ status: 1, stdout: "" });
  expect(fleetward(["build", "--allow-partial"], { cwd, env })).toMatchObject({
    stdout: expect.stringContaining("name: web"),
    stderr: expect.stringContaining("helm_release.h is not rendered"),
  });
});

test("a state is read from standard input", () => {
  const resources = [
    { mode: "managed", type: "kubernetes_namespace", values: { metadata: [{ name: "web" }] } },
  ];
  const input = JSON.stringify({
    format_version: "1.0",
    terraform_version: "1.11.5",
    values: { root_module: { resources } },
  });
  expect(fleetward(["build", "-"], { cwd: folder(), input }).stdout).toContain("name: web");
});

test.for(["bundle", "bundle/main.tf"])("a generator wraps %s in a policy", (path) => {
  const cwd = folder({ "bundle/main.tf": MODULE, "g.yaml": generator(path) });
  const { stdout } = fleetward(["build", "g.yaml", "--var", "name=web"], { cwd });
  expect(stdout).toMatch(/objectDefinition:\s+apiVersion: v1\s+kind: Namespace\s+metadata:\s+name: web/);
});

test("a generator names the YAML that a Terraform folder leaves out", () => {
  const cwd = folder({ "bundle/main.tf": MODULE, "bundle/plain.yaml": PLAIN, "g.yaml": generator("bundle") });
  const { stderr } = fleetward(["build", "g.yaml", "--var", "name=web"], { cwd });
  expect(stderr).toMatch(/bundle\/plain.yaml:1.*is in no policy/);
});

test("a generator reads a folder's YAML when its Terraform has nothing for a cluster", () => {
  const files = { "bundle/main.tf": 'resource "google_project" "p" {}', "bundle/plain.yaml": PLAIN };
  const cwd = folder({ ...files, "g.yaml": generator("bundle") });
  expect(fleetward(["build", "g.yaml"], { cwd }).stdout).toContain("name: plain");
});
