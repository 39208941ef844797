import { describe, expect, test } from "vitest";
import {
  ARRIVES,
  AUDIT_ROLE,
  CARRIED,
  CONFIG,
  EXACT,
  GENERATOR,
  GOES,
  INFORM,
  MOVE,
  NO_INTERNS,
  PRUNE,
  STAYS,
  TEAM,
  VIEW_LABEL,
  adding,
  both,
  carrying,
  compare,
  configMap,
  expectEach,
  robot,
  sshFrom,
  users,
} from "./support/diff-fleet.ts";
import { binding, documents, role, rule, summary } from "./support/diff.ts";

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
      name: "nothing, when its source is no longer listed",
      edits: [[CONFIG, "  - {path: hub, to: hub}\n", ""]],
      gives: ["object changed hub"],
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

describe("what an object's own settings keep", () => {
  const marked = (object, annotations) => ({ ...object, metadata: { ...object.metadata, annotations } });
  const helpers = binding("helpers", "view", ["helpers"], "shop");
  const [LOGIN, MORE, VPC] = ["shop/login.yaml", "shop/more.yaml", "projects/edge/global/networks/vpc"];
  const retaining = [
    [LOGIN, "spec:\n", "spec:\n  deletionPolicy: Retain\n"],
    [TEAM, "name: view", "name: edit"],
  ];
  expectEach([
    ...[
      { "argocd.argoproj.io/sync-options": "Validate=false,Prune=false" },
      { "kustomize.toolkit.fluxcd.io/prune": "disabled" },
    ].map((annotations) => ({
      name: `a binding, under ${Object.keys(annotations).join()}`,
      given: [adding(marked(helpers, annotations))],
      edits: [[MORE]],
      gives: ["access retained Group/helpers east"],
    })),
    {
      name: "a firewall rule that is abandoned",
      given: [adding(marked(sshFrom("10.1.0.0/16"), { "cnrm.cloud.google.com/deletion-policy": "abandon" }))],
      edits: [[MORE]],
      gives: [`traffic retained ${VPC} east`],
    },
    {
      name: "a firewall rule that turns from allow to deny",
      given: [adding(sshFrom("10.1.0.0/16"))],
      edits: [[MORE, "allow", "deny"]],
      gives: ["object retained ComputeFirewall/edge/ssh east", `traffic lost ${VPC} east`],
    },
    {
      name: "the Secret of a PassSecret that is removed",
      given: retaining,
      edits: [[LOGIN]],
      gives: ["object retained PassSecret/vault/login east", "secrets retained shop/login east"],
    },
    {
      name: "the Secret that a PassSecret no longer names",
      given: retaining,
      edits: [[LOGIN, "namespace: shop", "namespace: till"]],
      gives: ["object changed PassSecret/vault/login east", "secrets retained shop/login east"],
    },
  ]);
});

test.for([
  ["passsecrets", "secrets.premiscale.com"],
  ["policies", "policy.open-cluster-management.io"],
  ["manifestworks", "work.open-cluster-management.io"],
])("writing %s is high, since a controller acts on them", async ([resource, group]) => {
  const writer = role("writer", [rule(["create"], [resource], group)]);
  const { changes } = await compare({ edits: [adding(writer, binding("writers", "writer", ["a"], "till"))] });
  expect(changes).toMatchObject([{ subject: "Group/a", severity: "high" }]);
});

describe("one cause", () =>
  expectEach([
    {
      name: "disabling a policy is told once, where it leaves",
      edits: [[GENERATOR, "- name: audit\n", "- name: audit\n    disabled: true\n"]],
      gives: STAYS,
    },
    {
      name: "a namespace's label is blamed for what a policy of another root sends there",
      given: [
        MOVE,
        [GENERATOR, "- name: audit\n", "- name: audit\n    namespaceSelector: {matchLabels: {open: all}}\n"],
        carrying({ ...binding("guests", "view", ["guests"], "any"), metadata: { name: "guests" } }),
        adding(
          ...[
            ["hall", "all"],
            ["till", "none"],
          ].map(([name, open]) => ({
            apiVersion: "v1",
            kind: "Namespace",
            metadata: { name, labels: { open } },
          })),
        ),
      ],
      edits: [["shop/more.yaml", "open: none", "open: all"]],
      gives: ["access gained Group/guests east", "object changed Namespace/till east"],
      at: "new/shop/more.yaml:11",
    },
  ]));
