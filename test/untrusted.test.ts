// What a stranger's pull request must not achieve. Kustomize's file fields and plugins, Git's config and the
// escaping in each report are covered beside those features.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { privateFolder } from "../src/adapters/private-files.ts";
import { build, check } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { adminBinding, adminObject, EVERY_FORMAT, json } from "./support/every-format.ts";
import { configMap } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const rulesOf = ({ findings }) => findings.map(({ rule }) => rule);
const named = (name) => `resource "kubernetes_namespace" "a" {\n  metadata { name = ${name} }\n}\n`;
const generator = (entry, defaults = "") => `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: a}
policyDefaults: {namespace: a, ${defaults}}
policies: [{name: a, manifests: [${entry}]}]
`;

describe("a grant cannot be hidden", () => {
  const binding = JSON.stringify(adminObject("a"));
  const localBinding = adminBinding("a").replace(
    "metadata:",
    "$&\n  annotations: {config.kubernetes.io/local-config: 'true'}",
  );
  const wrapper = `apiVersion: example.com/v1\nkind: Note\nmetadata: {name: a}\nitems: [${binding}]\n`;

  // kubectl 1.34 finds the binding in each of these.
  test.for([
    ["in the items of a kind that is no List", wrapper],
    [
      "behind escapes in its keys",
      binding.replaceAll('"kind"', '"\\u006bind"').replace('"api', '"\\u0061pi'),
    ],
    ["after another tool's settings", `apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n---\n${binding}`],
    ["as local-config beside another object", `${configMap("a")}---\n${localBinding}`],
    ["after a kubeconfig", `apiVersion: v1\nkind: Config\n---\n${binding}`],
    ["after a policy fragment", `object-templates: []\n---\n${binding}`],
    [
      "under the fields of a plan",
      json({ ...adminObject("a"), format_version: "1.2", terraform_version: "1" }),
    ],
  ])("%s", async ([, text]) => {
    expect(rulesOf(await checkFiles({ "a.yaml": text }))).toContain("rbac/cluster-admin");
  });

  const commented = (character) =>
    adminBinding("a").replace(/subjects:.*/s, `# none${character}subjects: [{kind: User, name: a}]\n`);

  test.for(["0085", "2028", "2029"])("in a comment that U+%s ends", async (code) => {
    const character = String.fromCharCode(parseInt(code, 16));
    const { findings } = await checkFiles({
      "field/a.yaml": commented(character),
      "whole/a.yaml": `# none\n${adminBinding("a")}`.replaceAll("\n", character),
      "module/a.yaml": commented(character),
      "module/main.tf":
        'resource "kubernetes_manifest" "a" {\n  manifest = try(yamldecode(file("a.yaml")), {})\n}\n',
    });
    expect(findings.map(({ file, line, message }) => [file, line, message.includes(`U+${code}`)])).toEqual([
      ["field/a.yaml", 9, true],
      ["module/a.yaml", 9, true],
      ["whole/a.yaml", 1, true],
    ]);
  });

  test("between a merge and a repeated key", async () => {
    const text = adminBinding("a").replace("name: cluster-admin", "name: view\n  <<: {name: view}\n  $&");
    expect((await checkFiles({ "a.yaml": text })).roots).toMatchObject([{ status: "failed" }]);
  });

  const ask = (files) =>
    fleetward(["can-i", "get", "secrets", "--as", "a", "-o", "json"], {
      cwd: folder({ "other.yaml": configMap("a"), ...files }),
    }).stdout;

  test("in a ManifestWork", async () => {
    const head = "apiVersion: work.open-cluster-management.io/v1\nkind: ManifestWork\nmetadata: {name: a}";
    const files = { "a.yaml": `${head}\nspec: {workload: {manifests: [${binding}]}}` };
    expect(rulesOf(await checkFiles(files))).toEqual(["rbac/cluster-admin"]);
    expect(JSON.parse(ask(files))).toMatchObject({ allowed: true });
  });

  test("in a skipped file, without the answer naming it", () => {
    const answer = ask({ "testdata/a.yaml": binding, "node_modules/a.yaml": binding });
    expect(answer).toContain("testdata/a.yaml, skipped (test fixtures)");
    expect(answer).toContain("node_modules, skipped (downloaded dependencies)");
  });

  test.for([
    [
      "in a file that OpenTofu passes over",
      { "a/main.tf": named('"a"'), "a/main.tofu": named('"b"') },
      "a/main.tf",
    ],
    ["in a language that is not read", { "a/main.jsonnet": binding }, "a/main.jsonnet"],
  ])("%s, without being listed", async ([, files, listed]) => {
    expect((await checkFiles(files)).skipped).toMatchObject([{ files: [listed] }]);
  });

  test("by a Terraform module that only hashes its file", async () => {
    const { skipped } = await checkFiles({
      "app/a.yaml": binding,
      "tf/main.tf": named('filemd5("../app/a.yaml")'),
    });
    expect(skipped).toEqual([{ reason: expect.stringContaining("makes no object"), files: ["app/a.yaml"] }]);
  });

  describeWith(["kustomize"], "from an overlay", () => {
    test("in the items of a kind that is no List", async () => {
      const files = { "kustomization.yaml": "resources: [a.yaml]\nnamePrefix: a", "a.yaml": wrapper };
      expect(rulesOf(await checkFiles(files))).toContain("rbac/cluster-admin");
    });
  });
});

describe.for([
  ["through ..", "../outside"],
  ["through a link", "link"],
  ["among Git's own files", ".git/inner"],
])("nothing is read %s", ([, place]) => {
  const kptfile = EVERY_FORMAT["sources/package/Kptfile"].replace("setters.yaml", `${place}/a.yaml`);

  test.for([
    ["a generator's manifest", "a.yaml", generator(`{path: ${place}/a.yaml}`)],
    ["a generator's folder", "a.yaml", generator(`{path: ${place}}`)],
    [
      "a generator's placement",
      "a.yaml",
      generator("{path: own.yaml}", `placement: {placementPath: ${place}/a.yaml}`),
    ],
    [
      "a generator's schema",
      "a.yaml",
      generator(`{path: own.yaml, openapi: {path: ${place}/a.yaml}, patches: [{a: b}]}`),
    ],
    ["file", "main.tf", named(`try(file("${place}/a.yaml"), "a")`)],
    ["filebase64", "main.tf", named(`filebase64("${place}/a.yaml")`)],
    ["filesha256", "main.tf", named(`filesha256("${place}/a.yaml")`)],
    ["fileexists", "main.tf", named(`fileexists("${place}/a.yaml")`)],
    ["fileset", "main.tf", named(`length(fileset("${place}", "*"))`)],
    ["templatefile", "main.tf", named(`templatefile("${place}/a.yaml", {})`)],
    ["a module", "main.tf", `module "a" { source = "./${place}" }`],
    [
      "kubectl_path_documents",
      "main.tf",
      `data "kubectl_path_documents" "a" { pattern = "${place}/*.yaml" }\n${named("data.kubectl_path_documents.a.documents[0]")}`,
    ],
    ["a kpt function's config", "Kptfile", kptfile],
    ["a fleet's source", "fleetward.yaml", `sources: [{path: ${place}}]`],
    ["a fleet's variable file", "fleetward.yaml", `sources: [{path: ., varFile: ${place}/a.yaml}]`],
    ["a fleet's inventory", "fleetward.yaml", `clusters: ${place}/a.yaml`],
  ])("by %s", async ([, name, text]) => {
    const top = folder({
      "outside/a.yaml": adminBinding("hunter2"),
      "repository/.git/inner/a.yaml": adminBinding("hunter2"),
      "repository/own.yaml": configMap("a"),
      [`repository/${name}`]: text,
    });
    symlinkSync("../outside", join(top, "repository/link"));
    const result = await check({ cwd: join(top, "repository") });
    expect(rulesOf(result)).toContain("source/outside-repository");
    expect(JSON.stringify(result)).not.toContain("hunter2");
  });
});

test("a pattern over the whole repository passes over Git's own files", async () => {
  const cwd = folder({ ".git/config": "", "main.tf": named('join("-", fileset(".", "**"))') });
  expect(await build({ cwd })).toMatchObject([{ metadata: { name: "main.tf" } }]);
});

test("a committed link does not choose which file a report or a build overwrites", () => {
  const top = folder({
    "outside/kept": "kept",
    "repository/.git/HEAD": "",
    "repository/a.yaml": configMap("a"),
  });
  const cwd = join(top, "repository");
  symlinkSync("../outside/kept", join(cwd, "report"));
  symlinkSync("../outside", join(cwd, "out"));
  for (const args of [
    "check --report json=report",
    "check --write-baseline out/kept",
    "build a.yaml --out out/more",
    "snapshot --out out --context a --kubeconfig absent",
  ]) {
    const { status, stderr } = fleetward(args.split(" "), { cwd });
    expect([status, stderr]).toEqual([2, expect.stringContaining("is a symbolic link in a repository")]);
  }
  expect(() => privateFolder(join(cwd, "out/users/a"))).toThrow("is a symbolic link in a repository");
  expect(readdirSync(join(top, "outside"))).toEqual(["kept"]);
  expect(readFileSync(join(top, "outside/kept"), "utf8")).toBe("kept");
});

test.for([
  "who-can get pods",
  "can-i --list --as a",
  "reach --from 192.0.2.1 --to 10.0.0.1 --port tcp/22",
  "diff before .",
])("names cannot steer the terminal or forge a line in %s", (command) => {
  const name = "a\u001b[2J\u202e\n::error::b";
  const cwd = folder({
    "before/a.yaml": configMap("a"),
    [`${name}/a.json`]: json({ ...adminObject("a"), metadata: { name } }),
    [`${name}/rules.json`]: EVERY_FORMAT["sources/network/rules.json"].replace('"ssh"', JSON.stringify(name)),
  });
  const { stdout, stderr } = fleetward(command.split(" "), { cwd });
  expect(stdout).toContain(String.raw`a\u001b[2J\u202e\u000a::error::b`);
  for (const raw of ["\u001b", "\u202e", "\n::error"]) expect(stdout + stderr).not.toContain(raw);
});

test("Terraform starts no program that a module names", async () => {
  const cwd = folder({
    "main.tf": `data "external" "a" { program = ["touch", "started"] }
resource "terraform_data" "a" {
  provisioner "local-exec" { command = "touch started" }
}
${named("data.external.a.result.name")}`,
  });
  expect((await check({ cwd })).roots).toMatchObject([{ status: "partial" }]);
  expect(readdirSync(cwd)).toEqual(["main.tf"]);
});

test.for([
  ["a remote base", { "kustomization.yaml": "resources: ['https://ci:hunter2@example.com/base']" }],
  ["a generator's path", { "a.yaml": generator("{path: 'https://ci:hunter2@example.com/a.yaml'}") }],
])("a password in the address of %s is not shown", ([, files]) => {
  const { stdout } = fleetward(["check"], { cwd: folder(files) });
  expect(stdout).toMatch(/kustomize.remote|source.missing-file/);
  expect(stdout).not.toContain("hunter2");
});

describeWith(["kustomize"], "Kustomize", () => {
  test("fetches no address that is dressed as an inline patch", async () => {
    const requests = [];
    const server = createServer((request, response) => response.end(String(requests.push(request.url))));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const address = JSON.stringify(`http://127.0.0.1:${server.address().port}/a: b`);
    const result = await checkFiles({
      "a/kustomization.yaml": `patches: [{path: ${address}}]`,
      "b/kustomization.yaml": `patchesStrategicMerge: [${address}]`,
    });
    expect(requests).toEqual([]);
    expect(result.roots.map(({ reasons }) => reasons)).toEqual([["remote base"], ["remote base"]]);
  });

  test("takes no folder's or file's name for an option", async () => {
    const cwd = folder({
      "--enable-alpha-plugins/kustomization.yaml": "resources: [--help]\nnamePrefix: a-",
      "--enable-alpha-plugins/--help": configMap("b"),
    });
    expect(await build({ cwd })).toMatchObject([{ metadata: { name: "a-b" } }]);
  });

  test("does not quote the Secret's value that a replacement fails on", async () => {
    const result = await checkFiles({
      "a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: hunter2}",
      "kustomization.yaml": `resources: [a.yaml]
replacements:
  - source: {kind: Secret, fieldPath: stringData.a, options: {delimiter: ",", index: 4}}
    targets: [{select: {kind: Secret}, fieldPaths: [stringData.a]}]`,
    });
    expect(result.findings[0].message).toMatch(/index 4 is out of bounds for value …$/);
  });
});
