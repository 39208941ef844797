import { describe, expect, test } from "vitest";
import { binding, diffFiles, documents, firewall, role, rule, summary, withEdits } from "./support/diff.ts";

const [CONFIG, GENERATOR, CARRIED, TEAM] = [
  "fleetward.yaml",
  "hub/generator.yaml",
  "hub/audit.yaml",
  "shop/team.yaml",
];
const AUDIT_ROLE = role("audit", [rule(["get", "list"], ["pods"])]);
const AUDIT_BINDING = binding("audit", "audit", ["auditors", "interns"]);
const configMap = (data) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "banner", namespace: "shop" },
  data,
});
const sshFrom = (...sourceRanges) =>
  firewall("ssh", { sourceRanges, allow: [{ protocol: "tcp", ports: ["22"] }] });

const FLEET = {
  [CONFIG]: `clusters:
  hub: {}
  east: {tier: gold}
  lab: {tier: trial}
sources:
  - {path: hub, to: hub}
  - {path: shop, to: {tier: gold}}
`,
  [GENERATOR]: `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: fleet}
policyDefaults:
  namespace: gov
  remediationAction: enforce
  complianceType: musthave
  pruneObjectBehavior: None
  placement:
    labelSelector:
      tier: trial
policies:
  - name: audit
    manifests: [{path: audit.yaml}]
`,
  [CARRIED]: documents(AUDIT_ROLE, AUDIT_BINDING),
  [TEAM]: documents(binding("sellers", "view", ["sellers"], "shop")),
  "shop/login.yaml": documents({
    apiVersion: "secrets.premiscale.com/v1alpha1",
    kind: "PassSecret",
    metadata: { name: "login", namespace: "vault" },
    spec: {
      encryptedData: { password: "shop/login" },
      managedSecret: { metadata: { name: "login", namespace: "shop" } },
    },
  }),
};

const carrying = (...objects) => [CARRIED, documents(...objects)];
const adding = (...objects) => ["shop/more.yaml", documents(...objects)];
const MOVE = [GENERATOR, "tier: trial", "tier: gold"];
const PRUNE = [GENERATOR, "None", "DeleteIfCreated"];
const EXACT = [GENERATOR, "musthave", "mustonlyhave"];
const INFORM = [GENERATOR, "enforce", "inform"];
const NO_INTERNS = carrying(AUDIT_ROLE, binding("audit", "audit", ["auditors"]));
const both = (effect, ...clusters) =>
  ["auditors", "interns"].map((name) => ["access", effect, `Group/${name}`, ...clusters].join(" "));
const ARRIVES = [...both("gained", "east"), "policy gained gov/audit east"];
const STAYS = [...both("retained", "lab"), "policy retained gov/audit lab"];
const GOES = [...both("lost", "lab"), "policy lost gov/audit lab"];
const robot = (namespace) => ({ kind: "ServiceAccount", name: "robot", namespace });
const VIEW_LABEL = { "rbac.authorization.k8s.io/aggregate-to-view": "true" };
const users = (...entries) => [
  "shop/users.yaml",
  documents({
    apiVersion: "fleetward.dev/v1alpha1",
    kind: "Access",
    metadata: { name: "users" },
    spec: { users: entries },
  }),
];
const raw = (text) => [CARRIED, `object-templates-raw: |\n  ${text}\n`];

/** `given` edits both sides, and `edits` the head. */
async function compare({ given = [], edits }, options = {}) {
  const base = withEdits(FLEET, given);
  return diffFiles(base, withEdits(base, edits), options);
}

function expectEach(cases) {
  test.for(cases)("$name", async (each) => {
    const result = await compare(each);
    expect(summary(result)).toEqual(each.gives.toSorted());
    expect(result.changes.filter(({ effect, hint }) => effect === "retained" && !hint)).toEqual([]);
    const elsewhere = result.changes.filter(({ file, line }) => each.at && `${file}:${line}` !== each.at);
    expect(elsewhere).toEqual([]);
  });
}

describe("what a policy takes away", () =>
  expectEach([
    {
      name: "nothing, when it leaves without pruning",
      edits: [MOVE],
      gives: [...ARRIVES, ...STAYS],
      at: `new/${GENERATOR}:11`,
    },
    {
      name: "its objects, when it leaves with pruning",
      given: [PRUNE],
      edits: [MOVE],
      gives: [...ARRIVES, ...GOES],
    },
    {
      name: "nothing, when pruning comes with the move",
      edits: [PRUNE, MOVE],
      gives: [...ARRIVES, ...STAYS, "policy changed gov/audit east"],
    },
    {
      name: "no subject, under musthave",
      given: [PRUNE],
      edits: [NO_INTERNS],
      gives: ["access retained Group/interns lab"],
    },
    {
      name: "no verb, under musthave",
      edits: [[CARRIED, "get, list", "get"]],
      gives: both("retained", "lab"),
    },
    {
      name: "a subject, under mustonlyhave",
      given: [EXACT],
      edits: [NO_INTERNS],
      gives: ["access lost Group/interns lab"],
    },
    {
      name: "a subject, as mustonlyhave comes in",
      edits: [EXACT, NO_INTERNS],
      gives: ["access lost Group/interns lab", "policy changed gov/audit lab"],
    },
    {
      name: "no whole object, under mustonlyhave",
      given: [EXACT],
      edits: [carrying(AUDIT_ROLE)],
      gives: both("retained", "lab"),
    },
    {
      name: "an object, as pruning comes to a policy that stays",
      edits: [PRUNE, carrying(AUDIT_ROLE)],
      gives: [...both("lost", "lab"), "policy changed gov/audit lab"],
    },
    { name: "nothing, by turning to inform", given: [PRUNE], edits: [INFORM], gives: STAYS },
    {
      name: "nothing, when its source is removed",
      edits: [[CONFIG, "  - {path: hub, to: hub}\n", ""]],
      gives: STAYS,
      at: `old/${CONFIG}:6`,
    },
    {
      name: "what it forbids",
      edits: [[GENERATOR, "musthave", "mustnothave"]],
      gives: [
        ...both("lost", "lab"),
        "object gained ClusterRole/audit lab",
        "object gained ClusterRoleBinding/audit lab",
        "policy changed gov/audit lab",
      ],
    },
    {
      name: "no roleRef, which cannot change",
      given: [EXACT],
      edits: [
        carrying(
          AUDIT_ROLE,
          role("nodes", [rule(["get"], ["nodes"])]),
          binding("audit", "nodes", ["auditors", "interns"]),
        ),
      ],
      gives: [...both("gained", "lab"), ...both("retained", "lab")],
    },
    {
      name: "a subject that another of its name overwrites",
      given: [carrying(AUDIT_ROLE, binding("audit", "audit", [robot("a")]))],
      edits: [[CARRIED, "namespace: a", "namespace: b"]],
      gives: ["access gained ServiceAccount/b/robot lab", "access lost ServiceAccount/a/robot lab"],
    },
    {
      name: "no key of a ConfigMap, under musthave",
      given: [carrying(configMap({ a: "1", b: "2" }))],
      edits: [carrying(configMap({ a: "3" }))],
      gives: ["object changed ConfigMap/shop/banner lab", "object retained ConfigMap/shop/banner lab"],
    },
    {
      name: "no range of a firewall rule, under musthave",
      given: [carrying(sshFrom("10.1.0.0/16", "10.3.0.0/16"))],
      edits: [carrying(sshFrom("10.1.0.0/16"))],
      gives: ["traffic retained projects/edge/global/networks/vpc lab"],
    },
    {
      name: "no aggregation label that it stops mentioning",
      given: [EXACT, MOVE, carrying(role("extra", [rule(["get"], ["nodes"])], undefined, VIEW_LABEL))],
      edits: [carrying(role("extra", [rule(["get"], ["nodes"])]))],
      gives: ["access retained Group/sellers east", "object retained ClusterRole/extra east"],
    },
  ]));

describe("access", () =>
  expectEach([
    {
      name: "comes with enforce",
      given: [INFORM],
      edits: [[GENERATOR, "inform", "enforce"]],
      gives: [...both("gained", "lab"), "policy changed gov/audit lab"],
      at: `new/${GENERATOR}:6`,
    },
    {
      name: "does not come with inform",
      given: [INFORM],
      edits: [[CARRIED, "get, list", "get, list, watch"]],
      gives: ["object changed ClusterRole/audit lab"],
    },
    {
      name: "follows a cluster's labels",
      edits: [[CONFIG, "hub: {}", "hub: {tier: trial}"]],
      gives: [...both("gained", "hub"), "object changed Cluster/hub hub", "policy gained gov/audit hub"],
      at: `new/${CONFIG}:2`,
    },
    {
      name: "follows a source to more clusters",
      edits: [[CONFIG, "to: {tier: gold}", "to: [east, lab]"]],
      gives: [
        "access gained Group/sellers lab",
        "object gained PassSecret/vault/login lab",
        "secrets gained shop/login lab",
      ],
      at: `new/${CONFIG}:7`,
    },
    {
      name: "comes by aggregation",
      edits: [adding(role("extra", [rule(["list"], ["secrets"])], undefined, VIEW_LABEL))],
      gives: ["access gained Group/sellers east", "secrets gained shop/login east"],
    },
    {
      name: "to a workload exposes an entry",
      edits: [
        adding(role("run", [rule(["create"], ["jobs"], "batch")]), binding("run", "run", ["ci"], "shop")),
      ],
      gives: ["access gained Group/ci east", "secrets gained shop/login east"],
    },
    {
      name: "to Secrets elsewhere does not",
      edits: [adding(binding("ci", "edit", ["ci"], "other"))],
      gives: ["access gained Group/ci east"],
    },
    {
      name: "that another grant covers is no change",
      edits: [adding(role("pods", [rule(["get"], ["pods"])]), binding("pods", "pods", ["sellers"], "shop"))],
      gives: [],
    },
    {
      name: "through a role that no source defines is unknown",
      edits: [adding(binding("x", "vendor-role", ["ci"]))],
      gives: ["access unknown Group/ci east"],
    },
    {
      name: "of a role that nothing binds is still listed",
      given: [adding(role("spare", [rule(["get"], ["nodes"])]))],
      edits: [["shop/more.yaml", "[get]", "[delete]"]],
      gives: ["object changed ClusterRole/spare east"],
    },
    {
      name: "stays with a certificate's group",
      given: [users({ name: "contractor", groups: ["sellers"], certificate: true })],
      edits: [["shop/users.yaml"]],
      gives: ["access retained User/contractor east"],
    },
    {
      name: "comes with a certificate's group",
      edits: [users({ name: "contractor", groups: ["sellers"], certificate: true })],
      gives: ["access gained User/contractor east"],
    },
  ]));

describe("a side that is broken or partial", () =>
  expectEach([
    {
      name: "loses nothing to a syntax error",
      edits: [[TEAM, "subjects:", "subjects: ["]],
      gives: ["object unknown shop east"],
    },
    {
      name: "loses nothing to a broken generator",
      edits: [[GENERATOR, "policies:", "policies: ["]],
      gives: ["object unknown hub/generator.yaml east hub lab"],
    },
    {
      name: "loses nothing to a broken config",
      edits: [[CONFIG, "sources:", "sources: ["]],
      gives: ["object unknown fleetward.yaml east hub lab"],
    },
    {
      name: "still shows the files beside the broken one",
      edits: [[TEAM], ["shop/login.yaml", "spec:", "spec: ["]],
      gives: ["access lost Group/sellers east", "object unknown shop east"],
    },
    {
      name: "hides no gain behind a broken base",
      given: [[TEAM, "subjects:", "subjects: ["]],
      edits: [[TEAM, "subjects: [", "subjects:"]],
      gives: ["access gained Group/sellers east", "object unknown shop east"],
    },
    {
      name: "says that a template changed",
      given: [raw('{{ fromSecret "a" "b" "c" }}')],
      edits: [[CARRIED, '"c"', '"d"']],
      gives: ["policy unknown gov/audit lab"],
    },
    {
      name: "says that what a template reads changed",
      given: [raw('{{hub fromConfigMap "shop" "banner" "a" hub}}'), adding(configMap({ a: "1" }))],
      edits: [adding(configMap({ a: "2" }))],
      gives: ["object changed ConfigMap/shop/banner east", "policy unknown gov/audit lab"],
    },
    {
      name: "says that a placement cannot be followed",
      edits: [[GENERATOR, "labelSelector:\n      tier: trial", "placementName: elsewhere"]],
      gives: ["policy unknown gov/audit east hub", "policy unknown gov/audit lab"],
    },
    {
      name: "says that a Helm chart changed",
      given: [["shop/chart/Chart.yaml", "name: a\n"]],
      edits: [["shop/chart/templates/_x.tpl", "x"]],
      gives: ["object unknown shop/chart/templates/_x.tpl"],
    },
    {
      name: "says that other Terraform resources changed",
      given: [
        ["shop/iam/main.tf", 'resource "google_project_iam_member" "a" {\n  role = "roles/viewer"\n}\n'],
      ],
      edits: [["shop/iam/main.tf", "viewer", "owner"]],
      gives: ["object unknown shop/iam"],
      at: "new/shop/iam/main.tf:2",
    },
    {
      name: "closes no traffic with an invalid range",
      given: [adding(sshFrom("10.1.0.0/16"))],
      edits: [["shop/more.yaml", "/16", "/33"]],
      gives: [
        "object unknown ComputeFirewall/edge/ssh east",
        "traffic retained projects/edge/global/networks/vpc east",
      ],
    },
  ]));

describe("without an inventory", () => {
  const given = [[CONFIG]];
  expectEach([
    {
      name: "selectors stand for clusters",
      given,
      edits: [MOVE],
      gives: [...ARRIVES, ...STAYS].map((line) => line.replace(/ (east|lab)$/, "")),
    },
    {
      name: "a wider selector leaves nothing behind",
      given,
      edits: [
        [GENERATOR, "tier: trial", "matchExpressions: [{key: tier, operator: In, values: [trial, gold]}]"],
      ],
      gives: [...both("gained"), "policy gained gov/audit"],
    },
    {
      name: "a folder that moves changes no access",
      given,
      edits: [[TEAM], ["shop/teams/sellers.yaml", FLEET[TEAM]]],
      gives: ["object changed shop/teams"],
    },
    {
      name: "a copy of a folder is a new environment",
      given,
      edits: [["outlet/team.yaml", FLEET[TEAM]]],
      gives: ["access gained Group/sellers"],
    },
    {
      name: "a role is followed into the folders that bind it",
      given: [
        ...given,
        ["roles/a.yaml", documents(role("a", [rule(["get"], ["nodes"])]))],
        adding(binding("a", "a", ["ci"])),
      ],
      edits: [["roles/a.yaml", "[get]", "[get, list]"]],
      gives: ["access gained Group/ci", "object changed ClusterRole/a"],
    },
  ]);
});

test("a chain is reported when its last hop is what is new", async () => {
  const given = [adding(binding("ci", "edit", ["ci"], "tools"))];
  const { changes, findings } = await compare({
    given,
    edits: [["shop/robot.yaml", documents(binding("robot", "cluster-admin", [robot("tools")]))]],
  });
  const chained = changes.find(({ chain }) => chain);
  expect(chained).toMatchObject({ subject: "Group/ci", severity: "high", file: "new/shop/robot.yaml" });
  expect(chained.chain.map(({ subject }) => subject)).toEqual(["Group/ci", "ServiceAccount/tools/robot"]);
  expect(findings.introduced.map((finding) => finding.rule)).toContain("rbac/escalation-path");
});

test("a finding is resolved by its fix, and not by a waiver", async () => {
  const given = [adding(binding("root", "cluster-admin", ["ci"]))];
  const waiver =
    "waivers: [{rule: rbac/cluster-admin, object: ClusterRoleBinding/root, reason: r, until: 2999-01-01}]\nsources:";
  const [fixed, waived] = [
    await compare({ given, edits: [["shop/more.yaml"]] }),
    await compare({ given, edits: [[CONFIG, "sources:", waiver]] }),
  ];
  expect(fixed.findings.resolved).toMatchObject([{ rule: "rbac/cluster-admin", file: "old/shop/more.yaml" }]);
  expect([waived.findings.resolved, summary(waived)]).toEqual([
    [],
    ["object changed Waiver/rbac/cluster-admin"],
  ]);
});

test("--clusters keeps a cluster that matches on one side only", async () => {
  const result = await compare(
    { edits: [[CONFIG, "east: {tier: gold}", "east: {}"], NO_INTERNS] },
    { clusters: "tier=gold" },
  );
  expect(summary(result)).toContain("access lost Group/sellers east");
  expect(summary(result).join()).not.toContain("lab");
});

describe("secret values", () => {
  const secret = (password) => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "key", namespace: "shop" },
    stringData: { password },
  });
  const module = (path, value) => [
    `${path}/main.tf`,
    `variable "v" {\n  sensitive = true\n  default = "${value}"\n}
resource "kubernetes_config_map" "a" {\n  metadata {\n    name = "a"\n    namespace = "shop"\n  }\n  data = { a = var.v }\n}
resource "kubernetes_cluster_role_binding" "a" {\n  metadata { name = "a" }
  role_ref {\n    api_group = "rbac.authorization.k8s.io"\n    kind = "ClusterRole"\n    name = "view"\n  }
  subject {\n    kind = "Group"\n    name = var.v\n  }\n}\n`,
  ];
  const inPolicy = [GENERATOR, "audit.yaml", "module"];
  test.for([
    { name: "a Secret", given: [adding(secret("hush-one"))], edits: [adding(secret("hush-two"))] },
    { name: "a new Secret", edits: [adding(secret("hush-two"))] },
    {
      name: "a Secret in a policy",
      given: [carrying(secret("hush-one"))],
      edits: [carrying(secret("hush-two"))],
    },
    {
      name: "a Secret in a policy that moves",
      given: [carrying(secret("hush-one"))],
      edits: [MOVE, carrying(secret("hush-two"))],
    },
    {
      name: "a sensitive variable",
      given: [module("shop/module", "hush-one")],
      edits: [module("shop/module", "hush-two")],
    },
    {
      name: "a sensitive variable in a policy",
      given: [inPolicy, module("hub/module", "hush-one")],
      edits: [module("hub/module", "hush-two")],
    },
    {
      name: "a sensitive variable in a policy that moves",
      given: [inPolicy, module("hub/module", "hush-one")],
      edits: [MOVE, module("hub/module", "hush-two")],
    },
  ])("are hidden in $name", async (each) => {
    const text = JSON.stringify(await compare(each));
    expect(text).toContain("(hidden)");
    expect(text).not.toContain("hush");
  });
});

describe("a store", () => {
  const [OWNER, LEAVER] = ["1111111111111111", "2222222222222222"];
  // The framing of an OpenPGP message: a session key for each recipient, then the data.
  const message = (keys, data = 0) =>
    Buffer.from([...keys.flatMap((key) => [0xc1, 10, 3, ...Buffer.from(key, "hex"), 1]), 0xd2, 2, 1, data]);
  const [IDS, ENTRY] = ["shop/store/.gpg-id", "shop/store/shop/login.gpg"];
  const given = [
    [IDS, `${OWNER}\n${LEAVER}\n`],
    [ENTRY, message([OWNER, LEAVER])],
  ];
  expectEach([
    {
      name: "keeps a recipient who only leaves .gpg-id",
      given,
      edits: [[IDS, `${LEAVER}\n`, ""]],
      gives: ["secrets retained shop/login"],
      at: `old/${IDS}:2`,
    },
    {
      name: "wants rotating after re-encryption",
      given,
      edits: [
        [IDS, `${OWNER}\n`],
        [ENTRY, message([OWNER])],
      ],
      gives: ["secrets lost shop/login", "secrets retained shop/login"],
    },
    {
      name: "shows a recipient whom .gpg-id does not name",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER, "3".repeat(16)])]],
      gives: ["secrets gained shop/login"],
    },
    {
      name: "shows a new value",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER], 7)]],
      gives: ["secrets changed shop/login"],
    },
    {
      name: "cannot judge a hidden recipient",
      given,
      edits: [[ENTRY, message([OWNER, LEAVER, "0".repeat(16)])]],
      gives: ["secrets unknown shop/login"],
    },
    { name: "means the same with its ids respelt", given, edits: [[IDS, LEAVER, `0x${LEAVER}`]], gives: [] },
  ]);
});
