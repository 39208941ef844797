import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Ajv } from "ajv";
import { load } from "js-yaml";
import { describe, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { check } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD } from "./support/generator.ts";

const account = (name, more = "") =>
  `apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: ${name}, namespace: web}\n${more}\n`;
const BROKEN = { "app/a.yaml": account("robot", "secrts: []") };
const REMOTE = { "remote/kustomization.yaml": "resources: [https://example.com/base]\n" };
const run = (files, ...args) => fleetward(["check", ...args], { cwd: folder(files) });

describe("the command", () => {
  test("prints the place, the line, the fix and the coverage", () => {
    expect(run(BROKEN)).toMatchObject({
      status: 1,
      stdout: `error    app/a.yaml:4:1  schema/unknown-field
  ServiceAccount: unknown field secrts
    4 | secrts: []
      | ^
  fix: did you mean "secrets"?

Roots    1: 1 complete; 1 object
Skipped  nothing
Result   1 error, 0 warnings
`,
    });
  });

  test("the library returns what -o json prints", async () => {
    const cwd = folder(BROKEN);
    const printed = JSON.parse(fleetward(["check", "-o", "json"], { cwd }).stdout);
    expect(await check({ cwd })).toEqual(printed);
    expect(printed.findings).toMatchObject([
      { object: { kind: "ServiceAccount", namespace: "web", name: "robot" }, roots: ["app"] },
    ]);
  });

  test.for([
    ["a sound source", { "a.yaml": account("a") }, [], 0],
    ["--fail-on never", BROKEN, ["--fail-on", "never"], 0],
    ["a partial root", { "a/a.yaml": account("a"), ...REMOTE }, [], 1],
    ["--allow-partial", { "a/a.yaml": account("a"), ...REMOTE }, ["--allow-partial"], 0],
    ["--fail-on-partial", { "a/a.yaml": account("a"), ...REMOTE }, ["--fail-on-partial"], 1],
    ["a file that does not parse", { "a.yaml": account("a", "b: [") }, ["a.yaml"], 1],
    ["an empty folder", {}, [], 2],
    ["an empty folder, whatever the threshold", {}, ["--fail-on", "never"], 2],
    ["only what is unknown", REMOTE, [], 1],
    ["a path that does not exist", BROKEN, ["gone"], 2],
    ["an unknown format", BROKEN, ["--report", "pdf=a.pdf"], 2],
    ["a report that cannot be written", BROKEN, ["--report", "json=app"], 2],
    ["a missing baseline", BROKEN, ["--baseline", "gone.json"], 2],
    [
      "a newer baseline",
      { ...BROKEN, "b.json": '{"version": 2, "findings": []}' },
      ["--baseline", "b.json"],
      2,
    ],
    [
      "a damaged baseline",
      { ...BROKEN, "b.json": '{"version": 1, "findings": [1]}' },
      ["--baseline", "b.json"],
      2,
    ],
  ])("the exit code for %s", ([, files, args, status]) => {
    const result = fleetward(["check", args].flat(), { cwd: folder(files) });
    expect(result.status).toBe(status);
    expect(result.stderr).not.toMatch(/^\s+at /m);
  });

  test("the example fleet is sound, and needs no program but Node", () => {
    const { status, stdout } = fleetward(["check", "examples/fleet"], {
      cwd: inProject(),
      env: { PATH: "" },
    });
    expect(stdout).toContain("Result   0 errors");
    expect(status).toBe(0);
  });

  test("the pre-commit hook's command line finds a mistake", () => {
    const [{ entry }] = load(readFileSync(inProject(".pre-commit-hooks.yaml"), "utf8"));
    expect(fleetward(entry.split(" ").slice(1), { cwd: folder(BROKEN) }).status).toBe(1);
  });

  test("explain describes a rule, lists an area and corrects a slip", () => {
    const explain = (word) => fleetward(["explain", word], { cwd: inProject() });
    expect(explain("yaml/syntax").stdout).toMatch(/^yaml\/syntax \(error\)\n.*Fix: /s);
    expect(explain("waiver").stdout).toMatch(/^waiver\/expired .*\nwaiver\/stale .*\n$/);
    expect(explain("yaml/sintax")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('"yaml/syntax"'),
    });
  });
});

test("a line that several roots share is reported once", async () => {
  const overlay = "resources: [../base]\n";
  const { findings } = await checkFiles({
    "base/kustomization.yaml": "resources: [a.yaml]\n",
    "base/a.yaml": BROKEN["app/a.yaml"],
    "dev/kustomization.yaml": overlay,
    "prod/kustomization.yaml": overlay,
  });
  expect(findings).toMatchObject([{ file: "base/a.yaml", roots: ["dev", "prod"] }]);
});

describe("excerpts", () => {
  const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
  const manifest = (value) =>
    `resource "kubernetes_manifest" "a" {\n  manifest = { apiVersion = "v1", kind = "Namespace", metadata = { name = "a" }, oops = ${value} }\n}\n`;
  test.for([
    ["a Secret's field", { "a.yaml": `${secret}data: {a: hunter2!}` }],
    ["a misspelt field", { "a.yaml": `${secret}strngDta: {a: hunter2}` }],
    ["a Secret that does not parse", { "a.yaml": `${secret}stringData:\n  a: "hunter2\n` }],
    [
      "a misspelt kind",
      { "a.yaml": "{apiVersion: v1, kind: Secrte, metadata: {name: a}, data: {a: hunter2}}" },
    ],
    ...["{{ hunter2 }}", "{{ $hunter2 }}", "{{ 1hunter2", "{{hub hunter2 hub}}"].map((value) => [
      `braces in a policy's Secret: ${value}`,
      {
        "a.yaml": `${secret}stringData: {a: '${value}'}`,
        "g.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: p, namespaceSelector: {include: [a]}}\npolicies: [{name: a, manifests: [{path: a.yaml}]}]`,
      },
    ]),
    [
      "a generator's literal",
      { "kustomization.yaml": "secretGenerator:\n- {name: a, literals: [a=hunter2}" },
    ],
    [
      "a variable file",
      {
        "main.tf": `variable "a" { sensitive = true }\n${manifest(1)}`,
        "terraform.tfvars": 'a = "hunter2" !',
      },
    ],
    [
      "a sensitive default",
      {
        "main.tf": `variable "a" {\n  sensitive = true\n  type = number\n  default = "hunter2"\n}\n${manifest("var.a")}`,
      },
    ],
    [
      "a local that is sensitive elsewhere",
      { "a.tf": 'locals { a = "hunter2" ! }', "main.tf": manifest("sensitive(local.a)") },
    ],
  ])("never show %s", ([, files]) => {
    const { status, stdout, stderr } = run(files);
    expect(status).toBe(1);
    expect(stdout + stderr).not.toContain("hunter2");
  });

  test("show Terraform that holds nothing secret", () => {
    expect(run({ "main.tf": manifest(1) }).stdout).toContain("2 |   manifest = {");
  });
});

describe("formats", () => {
  const HOSTILE = "</a>&```\\n::error::x %0A [l](u) {0} \\e[2J @all";
  function reports() {
    const cwd = folder({ "a b,c#/x.yaml": account("a", `"${HOSTILE}": 1`), ...REMOTE });
    const formats = ["text", "json", "markdown", "junit", "github", "sarif"];
    const { status } = fleetward(
      ["check", ...formats.flatMap((name) => ["--report", `${name}=out/${name}`])],
      { cwd },
    );
    expect(status).toBe(1);
    return Object.fromEntries(formats.map((name) => [name, readFileSync(join(cwd, "out", name), "utf8")]));
  }

  test("each states what was not analysed, and keeps the repository's text as text", () => {
    const all = reports();
    for (const text of Object.values(all)) {
      expect(text).toContain("partial");
      expect(text).not.toContain("\u001b");
      expect(text).not.toMatch(/^\s*::error::x/m);
    }
    expect(all.github.split("\n")[1]).toMatch(
      /^::error file=a b%2Cc#\/x.yaml,line=4,col=1,title=schema\/unknown-field::.*%250A/,
    );
    expect(all.junit).toContain("&#60;/a&#62;&#38;");
    expect(all.junit).toContain(
      '<testsuites name="fleetward check" tests="4" failures="2" errors="0" skipped="1">',
    );
    expect(all.markdown).toMatch(/^````text\nServiceAccount: unknown field <\/a>.*\n.*\n````$/m);
  });

  test("SARIF is one run that meets the published schema", () => {
    // The schema is of draft 4, whose `id` Ajv no longer takes; its other keywords mean the same in draft 7.
    const {
      $schema: _draft,
      id: _id,
      ...schema
    } = createRequire(import.meta.url)("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
    const formats = {
      "uri-reference": /^[\w\-.~%/!*'()]+$/,
      uri: (text) => URL.canParse(text),
      "date-time": true,
    };
    const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
    const log = JSON.parse(reports().sarif);
    validate(log);
    expect(validate.errors).toBeNull();
    expect(log.runs).toHaveLength(1);
    const [{ results, tool }] = log.runs;
    expect(results.map(({ ruleId }) => ruleId).toSorted()).toEqual(tool.driver.rules.map(({ id }) => id));
    expect(results[0].message.text).toContain("\\[l\\](u) {{0}}");
    results[0].level = "info";
    expect(validate(log)).toBe(false);
  });

  test("Markdown fits in a comment, and says what it left out", () => {
    const many = Array.from({ length: 900 }, (_, i) => account(`a${i}`, "secrts: []")).join("---\n");
    const { stdout } = run({ "a.yaml": many }, "-o", "markdown");
    expect(stdout.length).toBeLessThan(65_536);
    expect(stdout).toMatch(/900 errors.*\d+ more findings did not fit/s);
  });
});

describe("waivers", () => {
  const waived = (fields) =>
    checkFiles({
      ...BROKEN,
      "fleetward.yaml": `waivers:\n  - {rule: schema/unknown-field, reason: vendor, ${fields}}\n`,
    });
  const rules = ({ findings }) => findings.map(({ rule }) => rule);

  test.for(["object: ServiceAccount/web/robot", "file: app", "file: app/a.yaml"])(
    "%s covers the finding",
    async (what) => {
      expect(await waived(`${what}, until: 2999-01-01`)).toMatchObject({
        findings: [],
        waived: [{ waiver: { reason: "vendor", until: "2999-01-01" } }],
      });
    },
  );

  test("one holds on its last day, and is reported after it", async () => {
    expect(
      rules(await waived(`file: app, until: ${new Date(Date.now() + 60_000).toISOString().slice(0, 10)}`)),
    ).toEqual([]);
    expect(rules(await waived("file: app, until: 2001-01-01"))).toEqual([
      "schema/unknown-field",
      "waiver/expired",
    ]);
  });

  test("one that matches nothing is reported, with the object that was probably meant", async () => {
    expect((await waived("object: ServiceAccount/robot, until: 2999-01-01")).findings).toMatchObject([
      { rule: "schema/unknown-field" },
      {
        rule: "waiver/stale",
        severity: "warning",
        line: 2,
        hint: 'did you mean "ServiceAccount/web/robot"?',
      },
    ]);
    expect(rules(await waived("file: ap, until: 2999-01-01"))).toContain("waiver/stale");
  });
});

describe("a baseline", () => {
  const policy = (action) => `apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata: {name: p}
spec:
  remediationAction: ${action}
  object-templates:
    - {complianceType: musthave, objectDefinition: {apiVersion: v1, kind: Namespace, metadata: {name: web}, oops: 1}}
`;
  const FILES = {
    ...BROKEN,
    "app/p.yaml": policy("inform"),
    "fleetward.yaml": "clusters: {one: {}}\nsources: [{path: app}]\n",
  };

  async function after(changes) {
    const cwd = folder(FILES);
    expect(fleetward(["check", "--write-baseline", "b.json"], { cwd })).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("2 baselined"),
    });
    for (const [name, text] of Object.entries(changes)) writeFileSync(join(cwd, name), text);
    const { findings, baselined, summary } = await check({ cwd, baseline: "b.json" });
    return [findings.length, baselined.length, summary.unusedBaselineEntries];
  }

  test.for([
    [
      "survives moved lines",
      { "app/a.yaml": `# moved\n\n${account("other")}---\n${BROKEN["app/a.yaml"]}` },
      [0, 2, 0],
    ],
    [
      "survives a move to another file",
      { "app/a.yaml": account("other"), "app/b.yaml": BROKEN["app/a.yaml"] },
      [0, 2, 0],
    ],
    ["counts what was fixed", { "app/a.yaml": account("robot") }, [0, 1, 1]],
    [
      "shows a second mistake in the same object",
      { "app/a.yaml": account("robot", "secrts: []\nmore: 1") },
      [1, 2, 0],
    ],
    ["shows the same mistake in another object", { "app/b.yaml": account("other", "secrts: []") }, [1, 2, 0]],
    ["shows a warning that became an error", { "app/p.yaml": policy("enforce") }, [1, 1, 1]],
    [
      "shows what reaches a further cluster",
      { "fleetward.yaml": "clusters: {one: {}, two: {}}\nsources: [{path: app}]\n" },
      [2, 0, 2],
    ],
  ])("%s", async ([, changes, expected]) => {
    expect(await after(changes)).toEqual(expected);
  });

  test("is not overwritten by a run that analysed nothing", () => {
    const cwd = folder({ "b.json": "kept" });
    expect(fleetward(["check", "--write-baseline", "b.json"], { cwd }).status).toBe(2);
    expect(readFileSync(join(cwd, "b.json"), "utf8")).toBe("kept");
  });
});

describe("what a rule cannot judge makes its root partial", () => {
  const subject = { kind: "Group", name: "everyone" };
  const roleRef = { kind: "ClusterRole", name: "cluster-admin" };
  const binding = { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", roleRef };
  const enforcing = (entry) => ({
    apiVersion: "policy.open-cluster-management.io/v1",
    kind: "ConfigurationPolicy",
    spec: { remediationAction: "enforce", "object-templates": [{ complianceType: "musthave", ...entry }] },
  });

  test.for([
    {
      name: "a binding in a ManifestWork",
      rule: "rbac/not-evaluated",
      object: {
        apiVersion: "work.open-cluster-management.io/v1",
        kind: "ManifestWork",
        spec: { workload: { manifests: [binding] } },
      },
    },
    {
      name: "a ClusterPermission",
      rule: "rbac/not-evaluated",
      object: {
        apiVersion: "rbac.open-cluster-management.io/v1alpha1",
        kind: "ClusterPermission",
        spec: { clusterRoleBinding: { roleRef, subject } },
      },
    },
    {
      name: "bindings that a selector picks",
      rule: "rbac/not-evaluated",
      object: enforcing({ objectSelector: {}, objectDefinition: { ...binding, subjects: [subject] } }),
    },
    {
      name: "part of a firewall rule",
      rule: "firewall/not-analysed",
      object: enforcing({
        objectDefinition: {
          apiVersion: "compute.cnrm.cloud.google.com/v1beta1",
          kind: "ComputeFirewall",
          metadata: { name: "ssh", namespace: "net" },
          spec: { sourceRanges: ["0.0.0.0/0"] },
        },
      }),
    },
  ])("$name", async ({ object, rule }) => {
    const text = JSON.stringify({ ...object, metadata: { name: "a" } });
    expect(await checkFiles({ "a/object.yaml": text })).toMatchObject({
      findings: [{ rule, unknown: true }],
      roots: [{ status: "partial" }],
      summary: { coverage: "partial" },
    });
  });
});

test("a baseline does not excuse a new subject that the message leaves unnamed", () => {
  const admins = (last) =>
    JSON.stringify({
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "ClusterRoleBinding",
      metadata: { name: "admins" },
      roleRef: { kind: "ClusterRole", name: "cluster-admin" },
      subjects: ["a", "b", "c", last].map((name) => ({ kind: "User", name })),
    });
  const cwd = folder({ "admins.yaml": admins("d") });
  fleetward(["check", "--write-baseline", "baseline.json"], { cwd });
  const again = () =>
    JSON.parse(fleetward(["check", "--baseline", "baseline.json", "-o", "json"], { cwd }).stdout);
  expect(again().findings).toEqual([]);
  writeFileSync(join(cwd, "admins.yaml"), admins("e"));
  expect(again().findings).toMatchObject([{ subjects: ["User/a", "User/b", "User/c", "User/e"] }]);
});

describe("repositories as GitOps tools take them", () => {
  const json = (...objects) => objects.map((object) => JSON.stringify(object)).join("\n---\n");
  const rbac = (kind, metadata, fields) => ({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind,
    metadata,
    ...fields,
  });
  const reading = (resource) => ({ rules: [{ apiGroups: [""], resources: [resource], verbs: ["list"] }] });
  const binding = rbac(
    "ClusterRoleBinding",
    { name: "devs" },
    { roleRef: { kind: "ClusterRole", name: "reader" }, subjects: [{ kind: "Group", name: "devs" }] },
  );
  const verdicts = async (files) =>
    (await checkFiles(files)).findings.map(
      ({ severity, unknown, rule, file }) => `${unknown ? "unknown" : severity} ${rule} ${file}`,
    );

  test("a role from another folder brings the roles that it aggregates", async () => {
    const labels = { reader: "yes" };
    const roles = json(
      rbac(
        "ClusterRole",
        { name: "reader" },
        { aggregationRule: { clusterRoleSelectors: [{ matchLabels: labels }] } },
      ),
      rbac("ClusterRole", { name: "part", labels }, reading("secrets")),
    );
    expect(await verdicts({ "roles/a.yaml": roles, "team/a.yaml": json(binding) })).toEqual([
      "warning rbac/secret-access roles/a.yaml",
    ]);
  });

  test("a role that other folders define differently is unknown", async () => {
    const role = (resource) => json(rbac("ClusterRole", { name: "reader" }, reading(resource)));
    expect(
      await verdicts({ "a/a.yaml": role("pods"), "b/a.yaml": role("secrets"), "team/a.yaml": json(binding) }),
    ).toEqual(["unknown rbac/not-evaluated team/a.yaml"]);
  });

  const patches = [{ patch: "[]" }];
  test.for([
    ["kustomize.toolkit.fluxcd.io/v1", "Kustomization", { path: "./app", patches }, true],
    ["kustomize.toolkit.fluxcd.io/v1", "Kustomization", { path: "./elsewhere", patches }, false],
    ["argoproj.io/v1alpha1", "Application", { sources: [{ path: "app", kustomize: { patches } }] }, true],
    ["argoproj.io/v1alpha1", "Application", { source: { path: "app" } }, false],
  ] as const)("patches at sync time: %s %s %j", async ([apiVersion, kind, spec, isUnknown]) => {
    const files = {
      "app/a.yaml": account("robot"),
      "sync/a.yaml": json({ apiVersion, kind, metadata: { name: "a" }, spec }),
    };
    expect(await verdicts(files)).toEqual(isUnknown ? ["unknown source/sync-override sync/a.yaml"] : []);
  });

  test("SOPS's ciphertext is no mistake, and a placeholder is no error", async () => {
    const secret = (name, value, more = {}) =>
      json({ apiVersion: "v1", kind: "Secret", metadata: { name }, data: { key: value }, ...more });
    const files = {
      "a.yaml": secret("a", "ENC[AES256_GCM,data:x,type:str]", { sops: { version: "3.9.0" } }),
      "b.yaml": secret("b", "ENC[AES256_GCM,data:x,type:str]"),
      "c.yaml": secret("c", "${ENCODED}"),
      "d.yaml": "apiVersion: ENC[x]\nkind: ENC[x]\nmetadata:\n  namespace: ENC[x]\nsops: {}\n",
    };
    expect(await verdicts(files)).toEqual([
      "error schema/wrong-value b.yaml",
      "warning schema/wrong-value c.yaml",
      "unknown source/left-out d.yaml",
    ]);
  });
});

test("a newer baseline asks for an upgrade, not for a rewrite", () => {
  const cwd = folder({ ...BROKEN, "b.json": '{"version": 2, "findings": []}' });
  expect(fleetward(["check", "--baseline", "b.json"], { cwd }).stderr).toContain("upgrade fleetward");
});
