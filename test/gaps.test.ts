import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { binding, diffFiles, documents, firewall, role, rule } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import { admins, configurationPolicy, deploying, FLEET, settings } from "./support/gaps.ts";

const LOOKUP = '{{ fromConfigMap "default" "sizing" "value" }}';
const deployment = (spec) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "web", namespace: "default" },
  spec,
});
const enforcing = (object, spec?) => deploying(configurationPolicy("web", [object], spec));

const HARMLESS = enforcing(deployment({ replicas: LOOKUP }));
const RISKY = enforcing(binding("viewers", "view", [LOOKUP]));

/** Nothing listens there, and nothing is fetched without --allow-remote. */
const overlay = (version, ...more) => ({
  "app/kustomization.yaml": `resources:\n  - http://127.0.0.1:1/base.git?ref=${version}\n  - settings.yaml\n${more.map((file) => `  - ${file}\n`).join("")}`,
  "app/settings.yaml": documents(settings("info")),
});

const levels = ({ changes }) => changes.map(({ effect, severity }) => `${effect} ${severity}`);

describe("check", () => {
  test.for([
    { name: "a subject", files: RISKY, isHarmless: false },
    {
      name: "a workload's account",
      files: enforcing(deployment({ template: { spec: { serviceAccountName: LOOKUP } } })),
      isHarmless: false,
    },
    { name: "the name of a binding", files: enforcing(binding(LOOKUP, "view", ["team"])), isHarmless: false },
    { name: "a replica count", files: HARMLESS, isHarmless: true },
    {
      name: "a subject that is only expected",
      files: enforcing(binding("viewers", "view", [LOOKUP]), { remediationAction: "inform" }),
      isHarmless: true,
    },
  ])("a template in $name is harmless: $isHarmless", async ({ files, isHarmless }) => {
    const { findings, summary, roots } = await checkFiles(files);
    expect(findings.find((finding) => finding.rule === "policy/templated")).toMatchObject({
      unknown: true,
      cause: "template",
      severity: isHarmless ? "info" : "warning",
    });
    expect([summary.coverage, roots[0].status]).toEqual(Array(2).fill(isHarmless ? "complete" : "partial"));
  });

  test.for([
    { files: RISKY, flags: [], status: 1 },
    { files: RISKY, flags: ["--allow-partial", "--fail-on", "warning"], status: 0 },
    { files: RISKY, flags: ["--fail-on", "never"], status: 0 },
    { files: HARMLESS, flags: ["--fail-on", "info"], status: 0 },
    { files: HARMLESS, flags: ["--fail-on-partial"], status: 1 },
  ])("exits $status with $flags", ({ files, flags, status }) => {
    expect(fleetward(["check", ...flags], { cwd: folder(files) }).status).toBe(status);
  });

  test("ends with a command that accepts today's gaps, and no later one", () => {
    const cwd = folder(RISKY);
    const run = (...args) => fleetward(args, { cwd });
    const lines = run("check", "deploy").stdout.trimEnd().split("\n");
    expect(lines).toContainEqual(
      expect.stringMatching(/^Gaps +\d filled in by a template, in deploy\/more.yaml$/),
    );
    const [, advised] = /^Next .*: fleetward (.*)$/.exec(lines.at(-1));
    expect(run(...advised.split(" ")).status).toBe(0);
    const accepted = ["check", "deploy", "--baseline", "fleetward-baseline.json"];
    expect([run(...accepted).status, run(...accepted, "--fail-on-partial").status]).toEqual([0, 1]);
    writeFileSync(
      join(cwd, "deploy/other.yaml"),
      documents(configurationPolicy("other", [binding("more", "view", [LOOKUP])])),
    );
    expect(run(...accepted).status).toBe(1);
  });

  test("a selector's further namespaces are a gap for a binding that is enforced", async () => {
    const { metadata, ...rest } = binding("viewers", "view", ["team"], "web");
    const files = enforcing(
      { ...rest, metadata: { name: metadata.name } },
      { namespaceSelector: { include: ["team-*", "web"] } },
    );
    const { findings, summary } = await checkFiles(files);
    expect(findings).toContainEqual(
      expect.objectContaining({ rule: "policy/further-namespaces", severity: "warning" }),
    );
    expect(summary.coverage).toBe("partial");
  });

  test("ends with the flag that closes the gaps, where one does", () => {
    expect(fleetward(["check"], { cwd: folder(overlay("v1")) }).stdout).toMatch(
      /\nNext .*: fleetward check --allow-remote\n$/,
    );
  });
});

describe("build", () => {
  test("prints no object that lacks a value", () => {
    const cwd = folder(HARMLESS);
    const build = (...flags) => fleetward(["build", "--cluster", "hub", "-o", "json", ...flags], { cwd });
    expect(build()).toMatchObject({ status: 1, stdout: "" });
    expect(JSON.parse(build("--allow-partial").stdout).map(({ kind }) => kind)).toEqual([
      "ConfigurationPolicy",
      "ConfigMap",
    ]);
  });
});

describe("diff", () => {
  const other = LOOKUP.replace("value", "other");

  test.for([
    {
      name: "a harmless template",
      base: HARMLESS,
      head: enforcing(deployment({ replicas: other })),
      gives: ["unknown low"],
    },
    { name: "a remote base's version", base: overlay("v1"), head: overlay("v2"), gives: ["unknown high"] },
    {
      name: "a file beside a remote base",
      base: overlay("v1"),
      head: { ...overlay("v1"), "app/settings.yaml": documents(settings("debug")) },
      gives: ["changed low"],
    },
    {
      name: "the clusters of a remote base",
      base: { ...overlay("v1"), "fleetward.yaml": FLEET.replace("deploy", "app") },
      head: { ...overlay("v1"), "fleetward.yaml": FLEET.replace("deploy, to: hub", "app") },
      gives: ["unknown high", "gained low"],
    },
  ])("an edit to $name gives $gives", async ({ base, head, gives }) => {
    expect(levels(await diffFiles(base, head))).toEqual(gives);
  });

  test("an edit to a templated subject is unknown and high", async () => {
    expect(levels(await diffFiles(RISKY, enforcing(binding("viewers", "view", [other]))))).toContain(
      "unknown high",
    );
  });

  test("a removal beside a gap that only changed is still reported", async () => {
    const base = { ...overlay("v1", "admins.yaml"), "app/admins.yaml": documents(admins()) };
    expect(levels(await diffFiles(base, overlay("v2")))).toEqual(["unknown high", "lost low"]);
  });

  test("a base that several overlays share is one change", async () => {
    const shared = (version) => ({
      ...overlay(version),
      "prod/kustomization.yaml": "resources: [../app]\n",
      "test/kustomization.yaml": "resources: [../app]\n",
    });
    expect((await diffFiles(shared("v1"), shared("v2"))).changes).toMatchObject([
      { subject: "app/kustomization.yaml", where: "prod, test" },
    ]);
  });

  test("--allow-partial lets through only what is unknown", () => {
    const gate = (head, ...flags) => {
      const under = (name, files) => Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]);
      const cwd = folder(Object.fromEntries([...under("old", overlay("v1")), ...under("new", head)]));
      return fleetward(["diff", "old", "new", "--fail-on", "high", ...flags], { cwd }).status;
    };
    const granting = { ...overlay("v2", "admins.yaml"), "app/admins.yaml": documents(admins()) };
    expect([
      gate(overlay("v2")),
      gate(overlay("v2"), "--allow-partial"),
      gate(granting, "--allow-partial"),
    ]).toEqual([1, 0, 1]);
  });

  test("a root that another takes in is a gain there, and a new overlay around it is not", async () => {
    const base = {
      "prod/kustomization.yaml": "resources: [settings.yaml]\n",
      "prod/settings.yaml": documents(settings("info")),
      "spare/kustomization.yaml": "resources: [admins.yaml]\n",
      "spare/admins.yaml": documents(admins()),
    };
    const levelsWith = async (file, text) => levels(await diffFiles(base, { ...base, [file]: text }));
    expect(await levelsWith("prod/kustomization.yaml", "resources: [settings.yaml, ../spare]\n")).toContain(
      "gained high",
    );
    expect(await levelsWith("wrapped/kustomization.yaml", "resources: [../spare]\n")).toEqual([
      "changed low",
    ]);
  });
});

describe("a change cannot excuse itself", () => {
  const redundant = role("reader", [rule(["get", "list"], ["pods"]), rule(["get"], ["pods"])]);
  const ssh = firewall("ssh", { sourceRanges: ["0.0.0.0/0"], allow: [{ protocol: "tcp", ports: ["22"] }] });
  const files = { ...deploying(admins(), redundant, ssh), "deploy/policy.yaml": RISKY["deploy/more.yaml"] };
  const waiving = (id, until = "2099-01-01") => ({
    ...files,
    "fleetward.yaml": `${FLEET}waivers: [{rule: ${id}, file: deploy, reason: agreed, until: ${until}}]\n`,
  });

  test.for([
    { id: "firewall/open-ssh", severity: "high" },
    { id: "rbac/cluster-admin", severity: "high" },
    { id: "policy/templated", severity: "high" },
    { id: "rbac/system-masters", severity: "high" },
    { id: "rbac/redundant-rule", severity: "medium" },
  ])("a waiver of $id is $severity", async ({ id, severity }) => {
    expect((await diffFiles(files, waiving(id))).changes).toMatchObject([
      { subject: `Waiver/${id}`, severity },
    ]);
  });

  test("a waiver that lasts longer is new, and one that ends sooner is not", async () => {
    const [sooner, later] = [waiving("firewall/open-ssh"), waiving("firewall/open-ssh", "2099-12-31")];
    expect([levels(await diffFiles(sooner, later)), levels(await diffFiles(later, sooner))]).toEqual([
      ["changed high"],
      [],
    ]);
  });

  test("a baseline is known by its content, and ranked by its new entries", async () => {
    const cwd = folder(files);
    fleetward(["check", "--write-baseline", "all.json"], { cwd });
    const whole = JSON.parse(readFileSync(join(cwd, "all.json"), "utf8"));
    const without = (id) => ({
      ...files,
      "ci/accepted.txt": JSON.stringify(
        { ...whole, findings: whole.findings.filter((entry) => entry.rule !== id) },
        null,
        2,
      ),
    });
    const adding = async (id) => levels(await diffFiles(without(id), without("")));
    expect(await adding("firewall/open-ssh")).toEqual(["changed high"]);
    expect(await adding("policy/templated")).toEqual(["changed high"]);
    expect(await adding("rbac/redundant-rule")).toEqual(["changed medium"]);
    expect(levels(await diffFiles(without(""), without("firewall/open-ssh")))).toEqual([]);
  });

  test.for([
    { name: "drops it", before: "clusters: {hub: {}}\nsources: [{path: deploy}, {path: access}]\n" },
    { name: "is new, and leaves it out", before: undefined },
  ])("a source is still reviewed when fleetward.yaml $name", async ({ before }) => {
    const { "fleetward.yaml": _config, ...plain } = deploying();
    const base = {
      ...plain,
      "access/a.yaml": documents(binding("a", "view", ["a"])),
      ...(before && { "fleetward.yaml": before }),
    };
    const head = { ...base, "fleetward.yaml": "clusters: {hub: {}}\nsources: [{path: deploy}]\n" };
    const quiet = await diffFiles(base, head);
    expect(quiet.changes).toContainEqual(expect.objectContaining({ subject: "access", effect: "changed" }));
    expect(quiet.summary.high).toBe(0);
    const { changes } = await diffFiles(base, { ...head, "access/b.yaml": documents(admins()) });
    expect(changes.filter(({ severity }) => severity === "high").map(({ subject }) => subject)).toEqual([
      "Group/contractors",
      "access",
    ]);
  });
});
