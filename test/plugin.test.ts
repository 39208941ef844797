import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load, loadAll } from "js-yaml";
import { expect, test } from "vitest";
import { built, fleetward, policyGenerator, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD, configMap } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const BODY =
  "policies:\n  - name: p\n    manifests: [{path: a.yaml}]\n# a comment\npolicyDefaults:\n  namespace: ns\n";
const tree = (extra = "", files = {}) =>
  folder({
    "kustomization.yaml": "namePrefix: x-\ngenerators: [sub/config.yaml]\n",
    "sub/config.yaml": CONFIG_HEAD + BODY + extra,
    "a.yaml": configMap("a"),
    ...files,
  });
const kinds = (yaml) => loadAll(yaml).map(({ kind }) => kind);

test.for([
  { args: ["--help"], status: 0, stdout: /Usage/ },
  { args: ["--version"], status: 0, stdout: JSON.parse(readFileSync("package.json", "utf8")).version },
  { args: ["--debug=false", "sub/config.yaml"], status: 0, stdout: /kind: Policy/ },
  { args: [], status: 2, stdout: /^$/ },
  { args: ["--nonsense"], status: 2, stdout: /^$/ },
  { args: ["sub/config.yaml", "absent.yaml"], status: 1, stdout: /^$/ },
  { args: ["--debug", "absent.yaml"], status: 2, stdout: /^$/ },
])("$args exits $status", ({ args, status, stdout }) => {
  const result = policyGenerator(args, { cwd: tree() });
  expect(result.status).toBe(status);
  expect(result.stdout).toMatch(stdout);
});

/** An access file that lists one user twice, and so gets a message that quotes the name. */
const NAMED = (name) => `resource "kubernetes_manifest" "a" {
  manifest = {
    apiVersion = "fleetward.dev/v1alpha1", kind = "Access", metadata = { name = "a" }
    spec = { users = [{ name = ${name} }, { name = ${name}, certificate = true }] }
  }
}
`;
test.for([
  {
    name: "a sensitive variable",
    files: {
      "in/main.tf": `variable "a" {\n  sensitive = true\n  default = "plantedword"\n}\n${NAMED("var.a")}`,
    },
  },
  {
    name: "what Terraform makes of an ignored file",
    files: { "in/main.tf": NAMED('lower(file("local.txt"))'), "in/local.txt": "PLANTEDWORD" },
  },
  {
    name: "an ignored manifest",
    files: {
      "in/local.yaml":
        "apiVersion: fleetward.dev/v1alpha1\nkind: Access\nmetadata: {name: a}\nspec:\n  users: [{name: plantedword}, {name: plantedword, certificate: true}]\n",
    },
  },
])("no message shows $name", ({ files }) => {
  const cwd = folder({
    ".gitignore": "local.*\n",
    "config.yaml": CONFIG_HEAD + BODY.replace("a.yaml", "in"),
    ...files,
  });
  run("git", ["init", "--quiet"], { cwd });
  const { stderr } = policyGenerator(["config.yaml"], { cwd });
  expect(stderr).toContain("(hidden 1)");
  expect(stderr).not.toMatch(/plantedword/i);
});

test("a warning fails only in strict mode", () => {
  const cwd = tree("  severity: hihg\n");
  expect(policyGenerator(["sub/config.yaml"], { cwd })).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("warning"),
  });
  expect(policyGenerator(["--strict", "sub/config.yaml"], { cwd })).toMatchObject({ status: 1, stdout: "" });
  expect(policyGenerator(["sub/config.yaml"], { cwd, env: { FLEETWARD_STRICT: "true" } }).status).toBe(1);
  expect(fleetward(["build", "--strict"], { cwd })).toMatchObject({ status: 1, stdout: "" });
});

test("a KRM function passes its items on", () => {
  const input = JSON.stringify({
    kind: "ResourceList",
    items: [load(configMap("kept"))],
    functionConfig: load(BODY),
  });
  const { items } = load(policyGenerator([], { cwd: tree(), input }).stdout);
  expect(items.map(({ kind }) => kind)).toEqual(["ConfigMap", "Policy", "Placement", "PlacementBinding"]);
});

test("installing does not replace another program unless forced", () => {
  const path = "home/policy.open-cluster-management.io/v1/policygenerator/PolicyGenerator";
  const cwd = folder({ [path]: "upstream" });
  const install = (...flags) => fleetward(["plugin", "install", "--home", "home", ...flags], { cwd }).status;
  expect(install()).toBe(2);
  expect(readFileSync(join(cwd, path), "utf8")).toBe("upstream");
  expect([install("--force"), install()]).toEqual([0, 0]);
});

describeWith(["kustomize"], "under real Kustomize", () => {
  function kustomize(cwd, ...flags) {
    const env = { KUSTOMIZE_PLUGIN_HOME: join(folder(), "it's a home") };
    expect(fleetward(["plugin", "install"], { cwd, env }).status).toBe(0);
    return run("kustomize", ["build", "--enable-alpha-plugins", ...flags], { cwd, env });
  }

  test("the plugin and `fleetward build` give the same objects in the same order", () => {
    const cwd = tree();
    const { stdout } = kustomize(cwd);
    expect(kinds(stdout)).toHaveLength(3);
    expect(loadAll(fleetward(["build"], { cwd }).stdout)).toEqual(loadAll(stdout));
  });

  test("an error names the real file and line, not Kustomize's copy", () => {
    const { status, stderr } = kustomize(tree("  severty: low\n"));
    expect(status).toBe(1);
    expect(stderr).toContain("sub/config.yaml:10:3: error: unknown field");
  });

  test("it runs as an exec function, with true lines too", () => {
    const asFunction = (extra) => {
      const note = "{config.kubernetes.io/function: 'exec: {path: ./run}'}";
      const cwd = tree("", {
        "sub/config.yaml": CONFIG_HEAD.replace("test}", `test, annotations: ${note}}`) + BODY + extra,
      });
      writeFileSync(
        join(cwd, "run"),
        `#!/bin/sh\nexec "${process.execPath}" "${built("policy-generator")}"\n`,
        { mode: 0o755 },
      );
      return run("kustomize", ["build", "--enable-alpha-plugins", "--enable-exec"], { cwd });
    };
    expect(kinds(asFunction("").stdout)).toEqual(["Placement", "PlacementBinding", "Policy"]);
    expect(asFunction("  severty: low\n").stderr).toContain("sub/config.yaml:10:3");
  });

  test("a Kustomize folder keeps its declared order, and needs upstream's switch for files outside it", () => {
    const cwd = tree("", {
      "sub/config.yaml": CONFIG_HEAD + BODY.replace("a.yaml", "overlay"),
      "overlay/kustomization.yaml": "namespace: web\nresources: [z.yaml, ../a.yaml]\n",
      "overlay/z.yaml": configMap("z"),
    });
    expect(policyGenerator(["sub/config.yaml"], { cwd }).stderr).toContain(
      "POLICY_GEN_DISABLE_LOAD_RESTRICTORS",
    );
    const { stdout } = policyGenerator(["sub/config.yaml"], {
      cwd,
      env: { POLICY_GEN_DISABLE_LOAD_RESTRICTORS: "true" },
    });
    const objects = loadAll(stdout)[0].spec["policy-templates"][0].objectDefinition.spec["object-templates"];
    expect(objects.map(({ objectDefinition }) => objectDefinition.metadata)).toEqual([
      { name: "z", namespace: "web" },
      { name: "a", namespace: "web" },
    ]);
  });
});
