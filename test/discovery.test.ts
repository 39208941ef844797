import { chmodSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run } from "./support/commands.ts";
import { configMap, fleetIn, rootsOf, skipsOf, yaml, loadFleet } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";

const generator = (path: string) => `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: g}
policyDefaults: {namespace: policies}
policies: [{name: p, manifests: [{path: ${path}}]}]
`;
const MODULE = 'resource "kubernetes_namespace" "n" {\n  metadata {\n    name = "web"\n  }\n}\n';

test("each kind of root is found once, and fragments belong to theirs", async () => {
  const fleet = await fleetIn({
    "base/kustomization.yaml": "resources: [a.yaml]",
    "base/a.yaml": configMap("a"),
    "prod/kustomization.yaml": "resources: [../base]\ngenerators: [config/g.yaml]",
    "prod/config/g.yaml": generator("inputs"),
    "prod/inputs/b.yaml": configMap("b"),
    "prod/unlisted.yaml": configMap("u"),
    "alone/g.yaml": generator("inner"),
    "alone/inner/kustomization.yaml": "resources: [c.yaml]",
    "alone/inner/c.yaml": configMap("c"),
    "infra/main.tf": 'module "m" {\n  source = "../modules/m"\n}\n',
    "modules/m/main.tf": MODULE,
    "access/team.tfvars": "roles_list = []\n",
    "store/.gpg-id": "ops@example.com\n",
    "store/web/.gpg-id": "web@example.com\n",
    "plain/d.yaml": configMap("d"),
    "plain/e.json": yaml({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "e" } }),
  });
  expect(rootsOf(fleet)).toEqual([
    "complete access access/team.tfvars",
    "complete generator alone/g.yaml",
    "complete terraform infra",
    "complete manifests plain",
    "complete kustomization prod",
    "complete manifests prod/unlisted.yaml",
    "complete pass-store store",
  ]);
  expect(fleet.skipped).toEqual([]);
  const prod = fleet.roots.find(({ path }) => path === "prod");
  const inputs = [...(prod?.inputs ?? [])].map((path) => prod?.files.display(path));
  expect(inputs).toEqual(expect.arrayContaining(["base/a.yaml", "prod/inputs", "prod/inputs/b.yaml"]));
  expect(inputs).not.toContain("plain/d.yaml");
});

test.for([
  { index: "fleetward output, format 1\r\na.yaml\r\n", read: ["b", "below"] },
  { index: "a.yaml\n", read: ["a", "b", "below"] },
])("an output folder's files are read unless a sound index lists them: $read", async ({ index, read }) => {
  const { roots } = await fleetIn({
    "out/.fleetward-output": index,
    "out/a.yaml": configMap("a"),
    "out/b.yaml": configMap("b"),
    "out/in/a.yaml": configMap("below"),
  });
  expect(roots.flatMap(({ objects }) => objects.map(({ object }) => object.metadata.name))).toEqual(read);
});

test("what is not read is listed by reason", async () => {
  const fleet = await fleetIn({
    "test/a.yaml": configMap("an-environment"),
    "e2e/a.yaml": configMap("a"),
    "e2e/run_test.go": "",
    "testdata/a.yaml": "apiVersion: v1\nkind: [",
    "chart/Chart.yaml": "apiVersion: v2\nname: c",
    "out/.fleetward-output": "fleetward output, format 1\na.yaml\n",
    "out/a.yaml": configMap("a"),
    "ci.yaml": "on: [push",
    "play.yaml": "- k8s:\n    definition:\n      apiVersion: v1\n      kind: Pod\n",
    "off.yaml": "# apiVersion: v1\n# kind: Pod\n",
    "kind.yaml": "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n",
    "raw.yaml": "object-templates-raw: |\n  []\n",
    "loop.yaml": `{{ range .Items }}\n${configMap("a")}{{ end }}\n`,
    "value.yaml": configMap("{{ name }}"),
    "part/kustomization.yaml": "kind: Component\npatches: [{path: p.yaml}]",
    "part/p.yaml": configMap("p"),
  });
  expect(rootsOf(fleet)).toEqual(["partial manifests chart", "complete manifests test"]);
  expect(skipsOf(fleet)).toEqual({
    "test fixtures": ["e2e/a.yaml", "testdata/a.yaml"],
    "written by build --out": ["out/a.yaml"],
    "not Kubernetes": ["ci.yaml", "play.yaml"],
    "only comments": ["off.yaml"],
    "settings of other tools": ["kind.yaml"],
    "policy fragments that no generator includes": ["raw.yaml"],
    "templates that nothing includes": ["loop.yaml", "value.yaml"],
    "Components that nothing includes": ["part/kustomization.yaml", "part/p.yaml"],
  });
});

test.for([
  { name: "broken YAML", content: `${configMap("a")} data: {` },
  { name: "broken YAML beside a quoted template", content: `${configMap("'{{ a }}'")} data: {` },
  { name: "broken JSON", content: '{"apiVersion": "v1", "kind": "Pod",' },
  { name: "a misspelt apiVersion", content: configMap("a").replace("apiVersion", "apiversion") },
  { name: "Latin-1", content: Buffer.from(`# é\n${configMap("a")}`, "latin1") },
])("a manifest with $name is an error, and other roots go on", async ({ content }) => {
  const fleet = await fleetIn({ "bad/a.yaml": content, "good/a.yaml": configMap("a") });
  expect(rootsOf(fleet)).toEqual(["failed manifests bad", "complete manifests good"]);
  expect(fleet.destinations.map(({ isComplete }) => isComplete)).toEqual([false, true]);
});

test("a ring of kustomizations is reported, and a remote base makes a root partial", async () => {
  const fleet = await fleetIn({
    "a/kustomization.yaml": "resources: [../b]",
    "b/kustomization.yaml": "resources: [../a]",
    "c/kustomization.yaml": "resources: [https://example.com/base]",
  });
  expect(rootsOf(fleet)).toEqual(["failed kustomization a", "partial kustomization c"]);
  expect(fleet.roots[1]?.reasons).toEqual(["remote base"]);
});

test("paths that Argo CD and Flux sync are roots", async () => {
  const metadata = { name: "x" };
  const fleet = await fleetIn({
    "apps/all.yaml": yaml(
      {
        apiVersion: "argoproj.io/v1alpha1",
        kind: "Application",
        metadata,
        spec: { source: { path: "base" } },
      },
      {
        apiVersion: "kustomize.toolkit.fluxcd.io/v1",
        kind: "Kustomization",
        metadata,
        spec: { path: "./tree" },
      },
    ),
    "base/kustomization.yaml": "resources: []",
    "prod/kustomization.yaml": "resources: [../base]",
    "tree/a/a.yaml": configMap("a"),
    "tree/b/b.yaml": configMap("b"),
  });
  expect(fleet.roots.map(({ path }) => path)).toEqual(["apps", "base", "prod", "tree"]);
});

test("a kpt package is one root, in which the outer setters win", async () => {
  const kptfile = (values: string, more = "") =>
    `apiVersion: kpt.dev/v1\nkind: Kptfile\npipeline:\n  mutators:\n  - {image: example.com/apply-setters:v0.2, ${values}}\n${more}`;
  const fleet = await fleetIn({
    "pkg/Kptfile": kptfile("configPath: setters.yaml", "  - image: example.com/set-labels:v1\n"),
    "pkg/setters.yaml": `${configMap("setters")}data: {team: web}`,
    "pkg/sub/Kptfile": kptfile("configMap: {team: inner, env: prod}"),
    "pkg/sub/a.yaml": configMap("x-y # kpt-set: ${team}-${env}"),
    "pkg/local.yaml": `${configMap("l")}  annotations: {config.kubernetes.io/local-config: "true"}`,
  });
  expect(rootsOf(fleet)).toEqual(["partial kpt pkg"]);
  expect(fleet.roots[0]?.objects.map(({ object }) => object.metadata)).toEqual([{ name: "web-prod" }]);
  expect(fleet.roots[0]?.gaps).toMatchObject([{ rule: "kpt/function", file: "pkg/Kptfile", line: 6 }]);
});

test("Git's ignored files are left out, and its config starts no program", async () => {
  const cwd = folder({
    ".gitignore": "ignored/\n*.local.yaml\n",
    "ignored/a.yaml": configMap("a"),
    "--help/a.yaml": configMap("a"),
    "--help/b.local.yaml": configMap("b"),
    "app/kustomization.yaml": "resources: [secret.local.yaml]",
    "monitor.sh": '#!/bin/sh\ntouch "$(dirname "$0")/ran"\n',
  });
  chmodSync(join(cwd, "monitor.sh"), 0o755);
  for (const args of [["init"], ["add", ".gitignore"], ["config", "core.fsmonitor", join(cwd, "monitor.sh")]])
    run("git", args, { cwd });
  const fleet = await loadFleet({ cwd, env: process.env });
  expect(rootsOf(fleet)).toEqual(["complete manifests --help", "partial kustomization app"]);
  expect(fleet.roots[0]?.objects).toHaveLength(1);
  expect(rootsOf(await loadFleet({ cwd, env: process.env, paths: ["ignored"] }))).toEqual([
    "complete manifests ignored",
  ]);
  expect(existsSync(join(cwd, "ran"))).toBe(false);
  run("git", ["ls-files", "--others"], { cwd });
  expect(existsSync(join(cwd, "ran"))).toBe(true);
});

test("links to folders, to themselves and out of the repository are not followed", async () => {
  const cwd = folder({ "a/a.yaml": configMap("a") });
  symlinkSync("..", join(cwd, "a/up"));
  symlinkSync("self.yaml", join(cwd, "self.yaml"));
  symlinkSync(join(folder({ "b.yaml": configMap("b") }), "b.yaml"), join(cwd, "b.yaml"));
  const fleet = await loadFleet({ cwd, env: process.env });
  expect(rootsOf(fleet)).toEqual(["complete manifests a"]);
  expect(Object.values(skipsOf(fleet))).toEqual([["a/up", "b.yaml", "self.yaml"]]);
});

test("a folder that is a root names what it leaves out, and an empty one is an error", async () => {
  const fleet = await fleetIn(
    { "kustomization.yaml": "resources: []", "other/a.yaml": configMap("a") },
    { paths: ["."] },
  );
  expect(skipsOf(fleet)).toEqual({ "not used by the root that was named": ["other/a.yaml"] });
  expect((await fleetIn({})).findings).toMatchObject([{ rule: "source/no-root", severity: "error" }]);
});

test("a caller may respell paths", async () => {
  const { roots } = await fleetIn({ "a/a.yaml": configMap("a") }, { display: (path) => `old/${path}` });
  expect([roots[0]?.path, roots[0]?.objects[0]?.origin([]).file]).toEqual(["old/a", "old/a/a.yaml"]);
});

test("a policy fragment beside an object does not fail its root", async () => {
  const { roots } = await fleetIn({ "a.yaml": `${configMap("a")}\n---\nobject-templates-raw: "[]"\n` });
  expect(roots).toMatchObject([
    { status: "complete", objects: [{}], findings: [{ rule: "source/stray-fragment" }] },
  ]);
});
