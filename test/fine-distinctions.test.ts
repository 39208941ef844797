// Pairs of inputs that differ in one detail which decides the result, for each engine through the library.
import { describe, expect, test } from "vitest";
import { audit, build, check } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { diffFiles, firewall } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import { generator } from "./support/generator-examples.ts";
import { binding, grant, role, rule, yaml } from "./support/rbac.ts";
import {
  configMap,
  documents,
  inProduction,
  INVENTORY,
  object,
  OCM,
  placement,
  placementBinding,
  policy,
} from "./support/rule-examples.ts";

const rulesIn = ({ findings }) => findings.map((finding) => finding.rule);
const rulesFor = async (text, files = {}) => rulesIn(await checkFiles({ "all.yaml": text, ...files }));

test("the generator numbers shared bindings from 2", async () => {
  const members = ["a", "b", "c"].flatMap((env) =>
    [1, 2].map(
      (n) => `- {name: ${env}${n}, placement: {placementName: ${env}}, manifests: [{path: m/a.yaml}]}`,
    ),
  );
  const { files } = generator({
    top: "placementBindingDefaults: {name: shared}",
    others: members.join("\n"),
  });
  const bindings = (await build({ cwd: folder(files), paths: ["config.yaml"] })).filter(
    ({ kind }) => kind === "PlacementBinding",
  );
  expect(bindings.map(({ metadata, placementRef }) => `${metadata.name} ${placementRef.name}`)).toEqual([
    "shared a",
    "shared2 b",
    "shared3 c",
    "binding-p placement-p",
  ]);
});

describe("a Terraform override replaces the nested blocks of its type", () => {
  const body = (verb) => `{\n api_groups = [""]\n resources = ["pods"]\n verbs = ["${verb}"]\n}`;
  const BLOCKS = {
    plain: (verb) => `rule ${body(verb)}`,
    dynamic: (verb) => `dynamic "rule" {\n for_each = [1]\n content ${body(verb)}\n}`,
  };
  const reader = (text) => `resource "kubernetes_cluster_role" "reader" {\n${text}\n}\n`;

  test.for([
    ["dynamic", "plain"],
    ["plain", "dynamic"],
  ])("%s by %s", async ([base, override]) => {
    const cwd = folder({
      "main.tf": reader(`metadata { name = "reader" }\n${BLOCKS[base]("delete")}`),
      "override.tf": reader(BLOCKS[override]("get")),
    });
    expect(await build({ cwd })).toMatchObject([{ rules: [{ verbs: ["get"] }] }]);
  });
});

test.for([
  ["NoSelect", false],
  ["PreferNoSelect", true],
])(
  "a cluster with a NoSelect taint, when %s is tolerated, is passed over: %s",
  async ([effect, isPassedOver]) => {
    const tainted = object(
      "cluster.open-cluster-management.io/v1",
      "ManagedCluster",
      "east",
      "spec: {taints: [{key: busy, effect: NoSelect}]}",
    );
    const hub = documents(
      policy("p"),
      placement(
        "any",
        "{matchExpressions: [{key: retired, operator: DoesNotExist}]}",
        `tolerations: [{key: busy, operator: Exists, effect: ${effect}}]`,
      ),
      placementBinding("any", "any", "p"),
    );
    const rules = await rulesFor(hub, {
      "fleetward.yaml": "clusters: clusters.yaml\n",
      "clusters.yaml": tainted,
    });
    expect(rules.includes("policy/selector-matches-nothing")).toBe(isPassedOver);
  },
);

test.for([
  ["platform.base", "Compliant"],
  ["base", "Pending"],
])(
  "audit looks for a dependency from elsewhere under the hub's name for it: %s",
  async ([name, compliant]) => {
    const spec = `dependencies: [{apiVersion: ${OCM}/v1, kind: Policy, namespace: platform, name: base, compliance: Compliant}]`;
    const cwd = folder({
      ...INVENTORY,
      "hub.yaml": documents(policy("p", { spec }), inProduction("p")),
      "east/all.yaml": documents(
        configMap("web/flags", "data: {mode: strict}"),
        object(`${OCM}/v1`, "Policy", `east/${name}`, "status: {compliant: Compliant}"),
      ),
    });
    const { clusters } = await audit({ cwd, paths: ["hub.yaml"], snapshots: ["east"] });
    expect(clusters).toMatchObject([{ name: "east", policies: [{ name: "p", compliant }] }]);
  },
);

describe("RBAC", () => {
  test.for([
    ["a", true],
    ["b", true],
    ["c", false],
  ])("a role that aggregates teams a and b takes the rules of %s: %s", async ([team, isTaken]) => {
    const clusterRoleSelectors = ["a", "b"].map((each) => ({ matchLabels: { team: each } }));
    const objects = [
      { ...role("all"), aggregationRule: { clusterRoleSelectors } },
      role("part", [rule("list", "secrets")], { team }),
      binding("all", "all", "User/dev"),
    ];
    expect((await rulesFor(yaml(objects))).includes("rbac/secret-access")).toBe(isTaken);
  });

  test.for([
    ["cronjobs", true],
    ["jobs", false],
  ])("editing %s leads to an account of their namespace: %s", async ([resource, leads]) => {
    const objects = [
      ...grant("web/editor", "User/dev", rule("update,patch", resource, "batch")),
      binding("installer", "cluster-admin", "ServiceAccount/web/installer"),
    ];
    expect((await rulesFor(yaml(objects))).includes("rbac/escalation-path")).toBe(leads);
  });
});

test.for([
  ["11.0.0.0/8", true],
  ["11.0.0.0/9", false],
  ["2600::/16", true],
  ["2600::/17", false],
])("%s is wide enough to be the internet: %s", async ([range, isWide]) => {
  const ssh = firewall("ssh", { sourceRanges: [range], allow: [{ protocol: "tcp", ports: ["22"] }] });
  expect((await rulesFor(yaml([ssh]))).includes("firewall/open-ssh")).toBe(isWide);
});

test.for([
  ["shared/ca", false],
  ["web/db", true],
])("one grant's target does not open another's path: %s is refused: %s", async ([path, isRefused]) => {
  const passGrant = (name, spec) =>
    object("fleetward.dev/v1alpha1", "PassSecretGrant", name, `spec: {namespaces: [web], ${spec}}`);
  const text = documents(
    passGrant("own", "paths: [web/]"),
    passGrant("lending", "paths: [shared/], targetNamespaces: [shop]"),
    object(
      "secrets.premiscale.com/v1alpha1",
      "PassSecret",
      "web/lent",
      `spec: {encryptedData: {value: ${path}}, managedSecret: {metadata: {name: lent, namespace: shop}}}`,
    ),
  );
  expect((await rulesFor(text)).includes("secrets/not-granted")).toBe(isRefused);
});

test.for([
  ["verbs", rule("get", "pods"), rule("get,list", "pods")],
  ["resources", rule("get", "pods"), rule("get", "pods,services")],
  ["apiGroups", rule("get", "events"), rule("get", "events", ",events.k8s.io")],
  ["resourceNames", rule("get", "secrets", "", "one"), rule("get", "secrets")],
  [
    "nonResourceURLs",
    { verbs: ["get"], nonResourceURLs: ["/logs"] },
    { verbs: ["get"], nonResourceURLs: ["/logs", "/metrics"] },
  ],
])("diff sees a rule that widens only in its %s", async ([, before, after]) => {
  const [base, head] = [before, after].map((each) => ({ "all.yaml": yaml(grant("r", "User/dev", each)) }));
  expect((await diffFiles(base, head)).changes).toContainEqual(
    expect.objectContaining({ area: "access", effect: "gained", subject: "User/dev" }),
  );
});

describe("setting findings aside", () => {
  const WILDCARD = yaml([role("vendor", [rule("*", "pods")])]);

  test.for<[string, string, string[]]>([
    ["vendor", "ours", []],
    ["vendor", "theirs", ["rbac/wildcard", "waiver/stale"]],
    ["other", "ours", ["rbac/wildcard", "waiver/stale"]],
  ])("a waiver of %s in %s needs both to match", async ([name, file, expected]) => {
    const waiver = `{rule: rbac/wildcard, object: ClusterRole/${name}, file: ${file}, reason: known, until: 2999-01-01}`;
    const result = await checkFiles({
      "fleetward.yaml": `waivers: [${waiver}]\n`,
      "ours/all.yaml": WILDCARD,
      "theirs/all.yaml": configMap(),
    });
    expect(rulesIn(result).toSorted()).toEqual(expected);
  });

  test("a baseline does not excuse a finding that spreads to another root", async () => {
    const overlay = "resources: [../base]\n";
    const cwd = folder({
      "base/kustomization.yaml": "resources: [all.yaml]\n",
      "base/all.yaml": WILDCARD,
      "lab/kustomization.yaml": overlay,
      "prod/kustomization.yaml": overlay,
    });
    fleetward(["check", "lab", "--write-baseline", "lab.json"], { cwd });
    const rulesOf = async (...paths) => rulesIn(await check({ cwd, paths, baseline: "lab.json" }));
    expect([await rulesOf("lab"), await rulesOf("lab", "prod")]).toEqual([[], ["rbac/wildcard"]]);
  });
});
