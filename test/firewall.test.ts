// Firewall rules through the commands: every kind of source, the findings, and reach.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compareTraffic } from "../src/analyses/firewall/compare.ts";
import { checkFleet } from "../src/engine/check/check.ts";
import { fleetward } from "./support/commands.ts";
import { loadFleet } from "./support/fleet.ts";
import { diffFiles } from "./support/diff.ts";
import { folder } from "./support/folder.ts";

const MAIN = "projects/host/global/networks/main";
const SSH = { sourceRanges: ["10.0.0.0/8"], allow: [{ protocol: "tcp", ports: ["22"] }] };
const OPEN = { ...SSH, sourceRanges: ["0.0.0.0/0"] };
const DENY = { priority: 1, sourceRanges: ["0.0.0.0/0"], deny: [{ protocol: "all" }] };
const LOCAL = { networkRef: { external: "main" } };

const objectOf = (name, spec) => ({
  apiVersion: "compute.cnrm.cloud.google.com/v1beta1",
  kind: "ComputeFirewall",
  metadata: { name, namespace: "net" },
  spec: { networkRef: { external: MAIN }, ...spec },
});
const rules = (specs: Record<string, object>) =>
  Object.entries(specs)
    .map(([name, spec]) => JSON.stringify(objectOf(name, spec)))
    .join("\n---\n");
const listed = (name, fields = {}) => ({
  kind: "compute#firewall",
  name,
  network: `https://www.googleapis.com/compute/v1/${MAIN}`,
  sourceRanges: ["0.0.0.0/0"],
  allowed: [{ IPProtocol: "tcp", ports: ["22"] }],
  ...fields,
});
const policy = (remediationAction, spec) =>
  JSON.stringify({
    apiVersion: "policy.open-cluster-management.io/v1",
    kind: "ConfigurationPolicy",
    metadata: { name: "firewall", namespace: "net" },
    spec: {
      remediationAction,
      severity: "low",
      "object-templates": [{ complianceType: "musthave", objectDefinition: objectOf("carried", spec) }],
    },
  });

const fleetOf = (files) => loadFleet({ cwd: folder(files), env: {} });
const checked = async (files) => (await checkFleet(await fleetOf(files), new Date())).against(undefined);

async function findings(files) {
  const all = (await checked(files)).findings.filter(({ rule }) => rule.startsWith("firewall/"));
  return all.map(({ rule, object, line }) => `${rule.slice(9)} ${object?.name ?? line}`).toSorted();
}

describe("exposure is judged on effective traffic", () => {
  const ALL = ["open-rdp a", "open-sensitive-port a", "open-ssh a"];
  test.for([
    { name: "omitted ports", specs: { a: { ...OPEN, allow: [{ protocol: "6" }] } }, found: ALL },
    { name: "no source", specs: { a: { allow: SSH.allow } }, found: ["no-source a", "open-ssh a"] },
    { name: "all of IPv6", specs: { a: { ...SSH, sourceRanges: ["::/0"] } }, found: ["open-ssh a"] },
    {
      name: "host bits",
      specs: { a: { ...SSH, sourceRanges: ["10.0.0.0/0"] } },
      found: ["host-bits a", "open-ssh a"],
    },
    { name: "an office", specs: { a: { ...SSH, sourceRanges: ["203.0.113.0/24"] } }, found: [] },
    { name: "a disabled rule", specs: { a: { ...OPEN, disabled: true } }, found: [] },
    {
      name: "a deny that ties",
      specs: { a: OPEN, b: { ...DENY, priority: 1000 } },
      found: ["redundant-rule b", "shadowed-rule a"],
    },
    {
      name: "a deny of one range",
      specs: { a: OPEN, b: { ...DENY, sourceRanges: ["1.0.0.0/8"] } },
      found: ["open-ssh a"],
    },
    {
      name: "a deny for one tag",
      specs: { a: OPEN, b: { ...DENY, targetTags: ["x"] } },
      found: ["open-ssh a"],
    },
    {
      name: "a way around the proxy",
      specs: {
        a: { ...SSH, sourceRanges: ["35.235.240.0/20"] },
        b: { ...SSH, sourceRanges: ["203.0.113.7"] },
      },
      found: ["iap-bypass b"],
    },
    {
      name: "the default network",
      specs: { a: { ...SSH, networkRef: { name: "default" } } },
      found: ["default-network a"],
    },
  ])("$name", async ({ specs, found }) => {
    expect(await findings({ "rules.yaml": rules(specs) })).toEqual(found);
  });
});

const annotatedRule = (annotations, spec = SSH) => {
  const object = objectOf("a", spec);
  const entries = Object.entries(annotations).map(([key, value]) => [`cnrm.cloud.google.com/${key}`, value]);
  return JSON.stringify({
    ...object,
    metadata: { ...object.metadata, annotations: Object.fromEntries(entries) },
  });
};

describe("what the controller would hold back is told before the merge", () => {
  const WEB = [{ protocol: "tcp", ports: ["443"] }];
  const ask = (text) =>
    JSON.parse(
      fleetward(["reach", "--from", "10.1.1.1", "--to", "instance", "--port", "tcp/443", "-o", "json"], {
        cwd: folder({ "rules.yaml": text }),
      }).stdout,
    );

  test.for([
    ["error firewall/no-source", rules({ a: { allow: WEB } })],
    [
      "warning firewall/no-source",
      rules({ a: { deny: WEB }, b: { ...SSH, priority: 2000, allow: [{ protocol: "tcp" }] } }),
    ],
    ["error schema/unknown-field", rules({ a: { ...SSH, targetTag: ["web"] } })],
    ["error schema/unknown-field", rules({ a: { ...SSH, allow: [{ protocol: "tcp", port: ["22"] }] } })],
    ["error firewall/invalid-annotation", annotatedRule({ "deletion-polcy": "abandon" })],
    ["error firewall/invalid-annotation", annotatedRule({ "actuation-mode": "paused" })],
    ["error firewall/invalid-annotation", annotatedRule({ project_id: "host" })],
    [
      undefined,
      annotatedRule({ "actuation-mode": "Paused", "deletion-policy": "abandon", "folder-id": "1" }),
    ],
  ])("check gives %s, case %#", async ([expected, text]) => {
    const found = (await checked({ "rules.yaml": text })).findings;
    expect(found.map(({ severity, rule }) => `${severity} ${rule}`)).toEqual(expected ? [expected] : []);
  });

  test("a missing source fails check, unless a baseline holds it, even as a warning", () => {
    const cwd = folder({ "rules.yaml": rules({ a: { allow: WEB } }) });
    expect(fleetward(["check"], { cwd }).status).toBe(1);
    fleetward(["check", "--write-baseline", "baseline.json"], { cwd });
    const file = join(cwd, "baseline.json");
    const released = readFileSync(file, "utf8").replace('"error"', '"warning"');
    expect(released).toContain('"warning"');
    writeFileSync(file, released);
    expect(fleetward(["check", "--baseline", "baseline.json"], { cwd }).status).toBe(0);
  });

  test("reach takes a missing source as open, and says so", () => {
    expect(ask(rules({ a: { allow: WEB } }))).toMatchObject({
      verdict: "allowed",
      notes: [expect.stringContaining("a has no source")],
    });
    expect(ask(rules({ a: { ...OPEN, allow: WEB } }))).toMatchObject({ notes: [], certain: true });
  });

  test("reach is not certain beside a paused rule", () => {
    expect(ask(annotatedRule({ "actuation-mode": "Paused" }))).toMatchObject({
      verdict: "denied",
      certain: false,
    });
  });

  const TAGGED = { ...SSH, targetTags: ["web"] };
  const PAUSED = { "actuation-mode": "Paused" };
  test.for([
    {
      name: "a dropped source",
      head: rules({ a: { ...TAGGED, sourceRanges: undefined } }),
      gives: ["traffic gained"],
    },
    {
      name: "a closing that an omission holds back",
      head: rules({ a: { ...SSH, allow: WEB } }),
      gives: ["object retained", "traffic gained", "traffic lost"],
    },
    {
      name: "the same, with the omission spelt out",
      head: rules({ a: { ...SSH, allow: WEB, targetTags: [] } }),
      gives: ["traffic gained", "traffic lost"],
    },
    {
      name: "a paused rule that is disabled",
      base: annotatedRule(PAUSED, TAGGED),
      head: annotatedRule(PAUSED, { ...TAGGED, disabled: true }),
      gives: ["object retained", "traffic lost"],
    },
    {
      name: "a paused rule that is removed",
      base: `${annotatedRule(PAUSED)}\n---\n${rules({ b: { ...SSH, allow: WEB } })}`,
      head: rules({ b: { ...SSH, allow: WEB } }),
      gives: ["traffic retained"],
    },
  ])("diff of $name", async ({ base = rules({ a: TAGGED }), head, gives }) => {
    const { changes } = await diffFiles({ "rules.yaml": base }, { "rules.yaml": head });
    expect(changes.map(({ area, effect }) => `${area} ${effect}`).toSorted()).toEqual(gives);
  });
});

test("a rule that several cover jointly names just those", async () => {
  const specs = {
    left: { ...DENY, targetTags: ["a"] },
    right: { ...DENY, targetTags: ["b"] },
    idle: { ...DENY, targetTags: ["c"] },
    ssh: { ...SSH, targetTags: ["a", "b"] },
  };
  const shadowed = (await checked({ "rules.yaml": rules(specs) })).findings.find(
    ({ rule }) => rule === "firewall/shadowed-rule",
  );
  expect(shadowed).toMatchObject({
    line: 7,
    message: expect.stringContaining("left, right together"),
    related: [{ line: 1 }, { line: 3 }],
  });
});

describe("networks across the fleet", () => {
  const apart = (extra) => ({
    "dev/rules.yaml": rules({ ssh: { ...OPEN, ...extra } }),
    "prod/rules.yaml": rules({ block: { ...DENY, ...extra } }),
  });

  test("a stated project joins roots, and a shared name does not", async () => {
    expect(await findings(apart({}))).toContain("shadowed-rule ssh");
    expect(await findings(apart(LOCAL))).toContain("open-ssh ssh");
  });

  test("one environment's version of a rule does not hide another's", async () => {
    const files = { "dev/rules.yaml": rules({ ssh: OPEN }), "prod/rules.yaml": rules({ ssh: DENY }) };
    expect(await findings(files)).toEqual(["contested-rule ssh", "open-ssh ssh", "redundant-rule ssh"]);
  });

  test("a deny that is sent nowhere, or only expected, hides nothing", async () => {
    const config =
      "version: 1\nclusters: {one: {env: prod}}\nsources: [{path: a}, {path: b, to: {env: dev}}]\n";
    const open = { "a/rules.yaml": rules({ ssh: OPEN }) };
    expect(
      await findings({ ...open, "fleetward.yaml": config, "b/rules.yaml": rules({ block: DENY }) }),
    ).toContain("open-ssh ssh");
    expect(await findings({ ...open, "b/policy.yaml": policy("inform", DENY) })).toEqual(["open-ssh ssh"]);
    expect(await findings({ ...open, "b/policy.yaml": policy("enforce", DENY) })).toContain(
      "shadowed-rule ssh",
    );
  });

  test("a templated range is unknown, not invalid", async () => {
    const spec = { ...SSH, sourceRanges: ['{{ fromConfigMap "net" "ranges" "office" }}'] };
    expect(await findings({ "policy.yaml": policy("enforce", spec) })).toEqual(["not-analysed carried"]);
  });

  test("a declared rule replaces its listed self", async () => {
    const live = { "live/rules.json": JSON.stringify([listed("ssh")]) };
    expect(await findings({ ...live, "rules.yaml": rules({ ssh: OPEN }) })).toEqual(["open-ssh ssh"]);
    expect(await findings({ ...live, "rules.yaml": rules({ ssh: SSH }) })).toEqual(["drifted-rule ssh"]);
  });

  test("a comparison pairs each environment with itself", async () => {
    const files = (dev) => ({
      "dev/rules.yaml": rules({ ssh: { ...dev, ...LOCAL } }),
      "prod/rules.yaml": rules({ ssh: { ...OPEN, ...LOCAL } }),
    });
    const networks = compareTraffic(await fleetOf(files(SSH)), await fleetOf(files(OPEN)));
    expect(networks).toMatchObject([
      {
        scope: "dev",
        changes: [{ effect: "opened", isInternet: true, sensitive: ["SSH"], example: { port: 22 } }],
      },
    ]);
  });

  test("stating the project of an unchanged network changes no traffic", async () => {
    const files = (external) => ({ "a/rules.yaml": rules({ ssh: { ...SSH, networkRef: { external } } }) });
    expect(
      compareTraffic(await fleetOf(files("main")), await fleetOf(files("projects/net/global/networks/main"))),
    ).toEqual([]);
  });
});

describe("listings", () => {
  test.for([
    { name: "gcloud's array", listing: [listed("ssh", { kind: undefined })], more: [] },
    { name: "one rule", listing: listed("ssh"), more: [] },
    {
      name: "one page",
      listing: { nextPageToken: "x", kind: "compute#firewallList", items: [listed("ssh")] },
      more: ["not-analysed 2"],
    },
    {
      name: "effective firewalls",
      listing: { firewallPolicys: [{}], firewalls: [listed("ssh")] },
      more: ["not-analysed 2"],
    },
  ])("$name", async ({ listing, more }) => {
    const text = `\uFEFF${JSON.stringify(listing, null, 1).replaceAll("\n", "\r\n")}`;
    expect(await findings({ "live.json": text })).toEqual([...more, "open-ssh ssh"]);
  });

  test("one that was cut short fails", async () => {
    expect(
      (await checked({ "live.json": JSON.stringify([listed("ssh")]).slice(0, -20) })).roots,
    ).toMatchObject([{ status: "failed" }]);
  });
});

describe("Terraform", () => {
  const MODULE = `resource "google_compute_network" "vpc" {
  name = "main"
}
resource "google_service_account" "web" {}
data "google_netblock_ip_ranges" "health" {}
resource "google_compute_firewall" "ssh" {
  name                    = "ssh"
  network                 = google_compute_network.vpc.id
  target_service_accounts = [google_service_account.web.email]
  source_ranges = [
    "10.0.0.0/8",
    "10.1.0.0/0",
  ]
  allow {
    protocol = "tcp"
    ports    = [22]
  }
}
resource "google_compute_firewall" "again" {
  name                    = "again"
  network                 = google_compute_network.vpc.name
  target_service_accounts = [google_service_account.web.email]
  source_ranges           = ["10.0.0.0/8"]
  dynamic "allow" {
    for_each = ["22"]
    content {
      protocol = "tcp"
      ports    = [allow.value]
    }
  }
}
resource "google_compute_firewall" "health" {
  name          = "health"
  network       = google_compute_network.vpc.self_link
  source_ranges = data.google_netblock_ip_ranges.health.cidr_blocks_ipv4
  allow { protocol = "tcp" }
}
module "each" {
  source   = "./rule"
  for_each = data.google_netblock_ip_ranges.health.cidr_blocks_ipv4
}
resource "kubernetes_namespace" "web" {
  metadata { name = "web" }
}
`;
  const FILES = { "main.tf": MODULE, "rule/main.tf": 'resource "google_compute_firewall" "x" {}\n' };

  test("rules meet through their network, at their own lines, and what is unknown is said", async () => {
    const { findings: all, roots } = await checked(FILES);
    expect(all.map(({ line, rule }) => `${line} ${rule}`)).toEqual([
      "10 firewall/open-ssh",
      "12 firewall/host-bits",
      "20 firewall/shadowed-rule",
      "32 terraform/unknown-value",
      "40 terraform/unknown-value",
    ]);
    expect(roots).toMatchObject([{ status: "partial" }]);
  });

  test("build gives the Kubernetes objects alone, whatever is unknown about rules", () => {
    const cwd = folder({ ...FILES, "live/rules.json": JSON.stringify([listed("ssh")]) });
    const { status, stdout, stderr } = fleetward(["build", ".", "live", "-o", "json"], { cwd });
    expect([status, stderr, JSON.parse(stdout).map(({ kind }) => kind)]).toEqual([0, "", ["Namespace"]]);
  });

  test("a sensitive range is never shown", async () => {
    const result = await checked({
      ...FILES,
      "main.tf": MODULE.replace('"10.1.0.0/0"', 'sensitive("10.77.0.0/0")'),
    });
    expect(JSON.stringify(result)).toContain("is sensitive");
    expect(JSON.stringify(result.findings.map(({ message }) => message))).not.toContain("10.77");
  });
});

describe("reach", () => {
  const RULES = {
    database: { sourceTags: ["web"], targetTags: ["db"], allow: [{ protocol: "tcp", ports: ["5432"] }] },
    ssh: { ...SSH, targetServiceAccounts: [{ external: "ops@example.com" }] },
    https: { sourceRanges: ["0.0.0.0/0"], targetTags: ["web"], allow: [{ protocol: "tcp", ports: ["443"] }] },
    quarantine: { direction: "EGRESS", targetTags: ["sick"], deny: [{ protocol: "all" }] },
  };
  const ask = (args: string, input = "", specs: Record<string, object> = RULES) =>
    fleetward(["reach", ...args.split(" ")], { cwd: folder({ "rules.yaml": rules(specs) }), input });

  test.for([
    [
      "--from tag:web --to tag:db --port tcp/5432",
      0,
      "ingress allowed by database, priority 1000 (rules.yaml:1)",
    ],
    ["--from tag:web,tag:sick --to tag:db --port tcp/5432", 1, "egress denied by quarantine"],
    [
      "--from 10.0.0.0/7 --to sa:OPS@example.com --port tcp/22",
      0,
      "denied: tcp/22 from 11.0.0.0/8 to sa:ops@example.com",
    ],
    ["--from fd20::1,tag:web --to tag:db --port tcp/5432", 2, "unknown"],
    ["--from internet", 0, "tcp/443 from the internet to tag:web"],
    ["--from 10.0.0.1 --to fd20::1", 2, "one end is IPv4"],
    ["--from internet --port tcp/70000", 2, "is not a protocol with optional ports"],
    ["--from internet --to tag:web --port 22", 2, "as in tcp/22"],
    ["--from internet --to tag:web --port tcp/443,80", 2, "as in tcp/80"],
    ["--from 203.0.113.7 --to tag:web --port protocol/6", 0, "allowed: tcp/443"],
    ["--from internet --to tag:wbe", 1, "Note: no rule names tag:wbe."],
    ["--from internet --network mian", 2, 'did you mean "main"'],
  ] as const)("%s", ([args, code, text]) => {
    const { status, stdout, stderr } = ask(args);
    expect([status, stdout + stderr]).toEqual([code, expect.stringContaining(text)]);
  });

  test("a deny that Google would refuse makes no answer certain", () => {
    const block = { ...DENY, sourceRanges: ["0.0.0.0/0", "::/0"] };
    const answer = JSON.parse(ask("--from internet -o json", "", { ...RULES, block }).stdout);
    expect(answer).toMatchObject({
      certain: false,
      networks: [{ unseen: [expect.stringContaining("block counts, but Google Cloud would refuse it")] }],
    });
  });

  test("--clusters picks networks, and keeps the rules that other clusters give them", () => {
    const cwd = folder({
      "fleetward.yaml": `clusters: {a: {}, b: {}, c: {}}\nsources: [{path: a, to: a}, {path: b, to: b}]`,
      "a/rules.yaml": rules({ internal: SSH }),
      "b/rules.yaml": rules({ open: OPEN, local: { ...OPEN, ...LOCAL } }),
    });
    const on = (name) =>
      fleetward(["reach", "--from", "internet", "--clusters", name, "-o", "json"], { cwd });
    expect(JSON.parse(on("a").stdout).networks).toMatchObject([{ network: MAIN, verdict: "allowed" }]);
    expect(JSON.parse(on("b").stdout).networks).toHaveLength(2);
    expect(on("c")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no firewall rule is sent to c"),
    });
  });

  const question = {
    protocol: "tcp",
    port: 443,
    source: { ip: "203.0.113.7" },
    destination: { tags: ["web"] },
  };

  test("a batch's answers can be kept as tests, which fail when a rule changes or cannot be read", () => {
    const { stdout } = ask("--batch -", JSON.stringify(question));
    expect(JSON.parse(stdout)).toMatchObject({ allowed: true, rules: [{ name: "https", line: 5 }] });
    expect(ask("--batch -", stdout).status).toBe(0);
    expect(ask("--batch -", stdout, { ...RULES, block: DENY })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("denied by block"),
    });
    const broken = { ...RULES, block: { ...DENY, sourceRanges: ["office"] } };
    expect(ask("--batch -", stdout, broken)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("the rule block is left out"),
    });
  });

  test("every bad line of a batch is reported, and nothing is answered", () => {
    const lines = [question, { ...question, prot: 1 }, { ...question, source: { ip: "010.0.0.1" } }].map(
      (line) => JSON.stringify(line),
    );
    const { status, stdout, stderr } = ask("--batch -", [...lines, "{"].join("\r\n"));
    expect([status, stdout, stderr.match(/(?<=<stdin>:)\d/g)]).toEqual([2, "", ["2", "3", "4"]]);
  });
});
