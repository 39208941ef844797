// Runs the built command with a small heap, so that a limit which comes too late shows as a crash.
// The operator's limits are tested with its listener and its controllers.
import { chmodSync, readFileSync, truncateSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LIMITS } from "../src/core/limits.ts";
import { built, run } from "./support/commands.ts";
import { configMap, fleetIn } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";

const capped = (args, options) =>
  run(process.execPath, ["--max-old-space-size=512", built("fleetward"), ...args], options);

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const filesOf = (count, make) => Object.assign({}, ...times(count, make));

const resource = (value, more = "") =>
  `resource "kubernetes_config_map" "a" {\n${more}\nmetadata { name = "a" }\ndata = { a = ${value} }\n}\n`;
const hcl = (value, locals = "") => ({ "main.tf": `${resource(value)}locals {\n${locals}\n}\n` });
const inLoops = (body) =>
  hcl(`length([for a in range(1000) : [for b in range(1000) : [for c in range(1000) : ${body}]]])`);

const template = (text) => ({
  "a.json": JSON.stringify({
    apiVersion: "policy.open-cluster-management.io/v1",
    kind: "ConfigurationPolicy",
    metadata: { name: "a" },
    spec: { remediationAction: "enforce", "object-templates-raw": text },
  }),
});

const list = (count, prefix) => JSON.stringify(times(count, (i) => `${prefix}${i}`));
const aliases = times(30, (i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]\n`).join("");

test.for([
  ["YAML nesting", "300 levels", { "a.yaml": `${configMap("a")}data: ${"[".repeat(100_000)}` }],
  ["YAML aliases", "16 MiB", { "a.yaml": `${configMap("a")}a0: &a0 x\n${aliases}` }],
  ["aliases in fleetward.yaml", "16 MiB", { "fleetward.yaml": `a0: &a0 x\n${aliases}` }],
  ...[
    { patches: [{ path: "patch" }] },
    { patches: [{ patch: `a0: &a0 x\n${aliases}` }] },
    { replacements: [{ path: "patch" }] },
  ].map((fields, i) => [
    `aliases that only Kustomize would read (${i + 1})`,
    "16 MiB",
    { "kustomization.yaml": JSON.stringify(fields), patch: `${configMap("a")}a0: &a0 x\n${aliases}` },
  ]),
  [
    "a value that many objects share",
    "256 MiB",
    { "main.tf": `${resource("local.a", "count = 5000")}locals { a = format("%5000000s", "") }` },
  ],
  [
    "nested kustomizations",
    "64 levels",
    filesOf(70, (i) => ({ [`${i}/kustomization.yaml`]: `resources: [${i < 69 ? `../${i + 1}` : ""}]` })),
  ],
  [
    "bases that double",
    "100000 folders",
    filesOf(20, (i) => ({
      [`${i}/kustomization.yaml`]: `resources: [${i < 19 ? `../${i + 1}, ../${i + 1}/` : ""}]`,
    })),
  ],
  [
    "an access file",
    "200,?000",
    {
      "a.tfvars": `roles_list = []\ncluster_roles_list = []\nsa_list = []\nbindings = [{
        type = "role_binding", prefix = "a", groups = ["a"]
        namespaces = ${list(1000, "n")}, cluster_roles = ${list(1000, "r")}
      }]`,
    },
  ],
  ["HCL nesting", "200 levels", hcl("[".repeat(100_000))],
  ["nesting in JSON for Terraform", "200 levels", { "main.tf.json": "[".repeat(100_000) }],
  ["nesting in a variable file", "200 levels", { "a.tfvars": `roles_list = ${"[".repeat(100_000)}` }],
  [
    "a chain of locals",
    "500 levels",
    hcl("local.a0", `${times(2000, (i) => `a${i} = local.a${i + 1}\n`).join("")}a2000 = 1`),
  ],
  ["loops that make objects", "10000000 steps", inLoops("{ a = c }")],
  ["loops that make lists", "10000000 steps", inLoops("length([])")],
  ["a growing string", "64 MiB", hcl('indent(2000000000, "a\\nb")')],
  ["a string split into its characters", "64 MiB", hcl('length(split("", format("%30000000s", "")))')],
  ["an exponent", "10,?000", hcl("1e99999999")],
  ["range", "1,?024", hcl("length(range(1e9))")],
  ["setproduct", "250,?000", hcl("length(setproduct(range(1000), range(1000), range(1000)))")],
  [
    "a template that renders itself",
    "64 levels",
    { ...hcl('templatefile("self", {})'), self: '${templatefile("self", {})}' },
  ],
  ["count", "50,?000", { "main.tf": resource(1, "count = 1e12") }],
  [
    "modules that multiply",
    "100,?000",
    {
      "main.tf": 'module "a" {\nsource = "./a"\ncount = 1000\n}',
      "a/main.tf": 'module "b" {\nsource = "../b"\ncount = 1000\n}',
      "b/main.tf": resource(1, "count = 0"),
    },
  ],
  [
    "nested modules",
    "32",
    filesOf(40, (i) => ({
      [`${i}/main.tf`]: i < 39 ? `module "a" { source = "../${i + 1}" }` : resource(1),
    })),
  ],
  ["nesting in a policy template", "200 levels", template(`{{ ${"(".repeat(100_000)} }}`)],
])("%s is refused at %s", ([, limit, files]) => {
  const { stdout, stderr } = capped(["check", "-o", "json"], { cwd: folder(files) });
  expect(stderr).not.toMatch(/^\s+at |FATAL/m);
  const { findings, summary } = JSON.parse(stdout);
  expect(findings.map(({ message }) => message).join("\n")).toMatch(new RegExp(limit));
  expect(summary.coverage).not.toBe("complete");
});

test.for([
  ["loops", "5,000,000 steps", "{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}"],
  ["text", "16 MiB", '{{ repeat 2000000000 "a" }}'],
])("a policy template's runaway %s leaves an audit unknown at %s", ([, limit, text]) => {
  const cwd = folder({ ...template(text), "cluster/a.yaml": configMap("a") });
  const { stdout } = capped(["audit", "a.json", "--snapshot", "cluster", "-o", "json"], { cwd });
  expect(JSON.parse(stdout).clusters).toMatchObject([{ policies: [{ compliant: "Unknown" }] }]);
  expect(stdout).toContain(limit);
});

test("a file past the limit is refused, as a source, a batch and standard input", () => {
  const cwd = folder({ "a.yaml": configMap("a"), "large/a.yaml": configMap("a") });
  truncateSync(join(cwd, "large/a.yaml"), LIMITS.fileBytes + 1);
  const input = " ".repeat(LIMITS.fileBytes + 1);
  for (const { status, stderr } of [
    capped(["build", "large"], { cwd }),
    capped(["can-i", "-f", "a.yaml", "--batch", "large/a.yaml"], { cwd }),
    capped(["build", "-"], { cwd, input }),
  ]) {
    expect(status).toBeGreaterThan(0);
    expect(stderr).toContain("larger than the limit of 64 MiB");
    expect(stderr).not.toMatch(/^\s+at /m);
  }
});

test("a long line of unclosed template actions is a plain mistake", async () => {
  const { roots } = await fleetIn({ "a.yaml": `${configMap("a")}a: "" ${"{{".repeat(500_000)}` });
  expect(roots).toMatchObject([{ status: "failed" }]);
});

/** The findings for an overlay, when `kustomize` is this shell script. */
async function builtBy(script) {
  const bin = folder({ kustomize: `#!/bin/sh\n${script}\n` });
  chmodSync(join(bin, "kustomize"), 0o755);
  const env = { PATH: bin + delimiter + process.env.PATH };
  const { roots } = await fleetIn({ "kustomization.yaml": "namePrefix: a" }, { env });
  return roots.flatMap(({ findings }) => findings.map(({ message }) => message));
}

test("Kustomize is stopped when it prints without end", async () => {
  expect(await builtBy("exec cat /dev/zero")).toEqual([
    "Kustomize was stopped at the limit of 64 MiB of output",
  ]);
});

test("Kustomize is stopped at its deadline", async () => {
  const { kustomizeSeconds } = LIMITS;
  onTestFinished(() => void Object.assign(LIMITS, { kustomizeSeconds }));
  Object.assign(LIMITS, { kustomizeSeconds: 0.2 });
  expect(await builtBy("exec sleep 1000")).toEqual(["Kustomize was stopped at the limit of 0.2 seconds"]);
});

test("docs/limits.md states every limit once, and no other", () => {
  const page = readFileSync(new URL("../docs/limits.md", import.meta.url), "utf8");
  const stated = [...page.matchAll(/\| (\d[^|]*)\|$/gm)].flatMap(([, cell]) =>
    [...cell.matchAll(/(\d[\d,]*)( MiB)?/g)].map(
      ([, figure, unit]) => Number(figure.replaceAll(",", "")) * (unit ? 2 ** 20 : 1),
    ),
  );
  const ascending = (a, b) => a - b;
  expect(stated.toSorted(ascending)).toEqual(Object.values(LIMITS).toSorted(ascending));
});
