// An answer is certain exactly when no gap could overturn it.
import { describe, expect, test } from "vitest";
import { FEATURES } from "../src/cli/features.ts";
import { extentOf } from "../src/core/extent.ts";
import { startOf } from "../src/core/origin.ts";
import { fileSource } from "../src/core/text-source.ts";
import { ask } from "../src/engine/ask.ts";
import { auditFleet } from "../src/engine/audit/audit.ts";
import { prepareSurvey } from "../src/engine/audit/survey.ts";
import { destinationOf } from "../src/engine/deliver/destination.ts";
import { gapAt } from "../src/model/gap.ts";
import { audit } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { binding, diffFiles, firewall, role, rule } from "./support/diff.ts";
import { fleetIn } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";
import { configMap, configuration, documents, entry, object, placed, policy } from "./support/policies.ts";

const T = '{{ fromConfigMap "default" "settings" "value" }}';
const CONFIG = { "fleetward.yaml": "clusters: {prod: {}}\nsources: [{path: deploy}]\n" };
const BROKEN = { "deploy/broken.yaml": "apiVersion: v1\nkind: [\n" };

const enforced = (definition) =>
  configuration("p", [entry("musthave", definition)], { remediationAction: "enforce" });
const deployed = (objects, more = {}) => ({ ...CONFIG, "deploy/all.yaml": documents(...objects), ...more });
const REPLICAS = enforced(object("apps/v1", "Deployment", "web/shop", { spec: { replicas: T } }));

/** What a source states when it gives an object without one field. */
const lacking = (source, path) =>
  gapAt(
    startOf("all.yaml"),
    { rule: "source/unknown", message: "a value is not known", hint: "give it" },
    { cause: "unset", mayHide: [extentOf(source, path)] },
  );

describe("access", () => {
  const KNOWN = [role("lister", [rule(["list"], ["pods"])]), binding("support", "lister", ["support"])];
  const caller = { user: "", groups: ["support"] };
  const DELETE = { verb: "delete", resource: "pods", namespace: "web" };
  const unknownRules = (name) => enforced(role(name, [rule([T], ["pods"])]));

  test.for([
    ["a replica count", REPLICAS, true],
    ["a subject of a role that allows it", enforced(binding("b", "edit", [T])), false],
    ["a subject of a role that does not", enforced(binding("b", "view", [T])), true],
    ["a subject in that namespace", enforced(binding("b", "edit", [T], "web")), false],
    ["a subject in another namespace", enforced(binding("b", "edit", [T], "db")), true],
    ["the namespace of a binding", enforced(binding("b", "edit", ["support"], T)), false],
    ["the role of the caller's binding", enforced(binding("b", T, ["support"])), false],
    ["the role of someone else's", enforced(binding("b", T, ["others"])), true],
    ["both the role and the subject", enforced(binding("b", T, [T])), false],
    [
      "what a deployer holds",
      enforced(
        object("work.open-cluster-management.io/v1", "ManifestWork", "prod/w", { spec: { workload: T } }),
      ),
      false,
    ],
    ["a rule of the caller's role", unknownRules("lister"), false],
    ["a rule of a role that nobody holds", unknownRules("spare"), true],
  ])("a no, when what is unknown is %s", async ([, source, certain]) => {
    const fleet = await fleetIn(deployed([...KNOWN, source]));
    expect(await ask("can-i", fleet, { caller, spelling: DELETE })).toMatchObject({
      allowed: false,
      certain,
    });
    const line = JSON.stringify({ groups: ["support"], ...DELETE, allowed: false });
    const { failures } = await ask("can-i --batch", fleet, fileSource("batch", line));
    expect(failures).toHaveLength(certain ? 0 : 1);
  });

  test("a subject of a role counts once that role's rules are unknown too", async () => {
    const hidden = configuration("q", [entry("musthave", binding("b", "spare", [T]))], {
      remediationAction: "enforce",
    });
    const fleet = await fleetIn(deployed([...KNOWN, unknownRules("spare"), hidden]));
    expect((await ask("can-i", fleet, { caller, spelling: DELETE })).certain).toBe(false);
  });

  test("further namespaces of a selector take no yes away, and leave a no in question", async () => {
    const everywhere = { ...binding("b", "edit", ["support"], "web"), metadata: { name: "b" } };
    const spec = { remediationAction: "enforce", namespaceSelector: { include: ["*"] } };
    const objects = [
      object("v1", "Namespace", "web"),
      configuration("p", [entry("musthave", everywhere)], spec),
    ];
    const fleet = await fleetIn(deployed(objects));
    const askIn = (namespace) => ask("can-i", fleet, { caller, spelling: { ...DELETE, namespace } });
    expect(await askIn("web")).toMatchObject({ allowed: true, certain: true });
    expect(await askIn("db")).toMatchObject({ allowed: false, certain: false });
  });

  test.for([
    ["the names in its rule", ["rules", 0, "resourceNames"], false],
    ["further rules", ["rules"], true],
    ["another rule", ["rules", 1, "resourceNames"], true],
  ])("a yes, when what a source lacks is %s", async ([, path, certain]) => {
    const fleet = await fleetIn(deployed(KNOWN));
    const gaps = [lacking(KNOWN[0], path)];
    const destinations = [
      destinationOf({ label: "prod", clusters: ["prod"], roots: fleet.roots, gaps }, fleet),
    ];
    const question = { caller, spelling: { ...DELETE, verb: "list" } };
    expect(await ask("can-i", { ...fleet, destinations }, question)).toMatchObject({
      allowed: true,
      certain,
    });
  });

  test("a hidden object takes no yes away, since RBAC only adds", async () => {
    const fleet = await fleetIn(deployed(KNOWN, BROKEN));
    const spelling = { ...DELETE, verb: "list" };
    expect(await ask("can-i", fleet, { caller, spelling })).toMatchObject({ allowed: true, certain: true });
    expect((await ask("can-i", fleet, { caller, spelling: DELETE })).certain).toBe(false);
  });

  test.for([
    ["a replica count", deployed([...KNOWN, REPLICAS]), true],
    ["a whole file", deployed(KNOWN, BROKEN), false],
  ])("lists are complete or not when %s is unknown", async ([, files, complete]) => {
    const fleet = await fleetIn(files);
    for (const { answers } of [
      await ask("can-i --list", fleet, { caller }),
      await ask("who-can", fleet, DELETE),
    ])
      expect(answers.map((each) => [each.complete, /broken.yaml/.test(each.unseen)])).toEqual([
        [complete, !complete],
      ]);
  });
});

describe("traffic", () => {
  const SSH = [{ protocol: "tcp", ports: ["22"] }];
  const OFFICE = firewall("office", { sourceRanges: ["203.0.113.0/24"], allow: SSH });
  const elsewhere = { networkRef: { external: "projects/edge/global/networks/other" } };
  const unknown = (action, more = {}) =>
    enforced(firewall("x", { sourceRanges: [T], [action]: SSH, ...more }));

  /** Whether an allowed and a denied packet are each answered with certainty. */
  async function certainties(files, request = {}) {
    const fleet = await fleetIn(files, request);
    const reach = (from) => ask("reach", fleet, { from, to: "tag:web", port: "tcp/22", network: "vpc" });
    const answers = [await reach("203.0.113.7"), await reach("198.51.100.7")];
    expect(answers.map(({ allowed }) => allowed)).toEqual([true, false]);
    return answers.map(({ certain }) => certain);
  }

  test.for([
    ["a replica count", deployed([OFFICE, REPLICAS]), [true, true]],
    ["a whole file", deployed([OFFICE], BROKEN), [false, false]],
    ["the range of an allow", deployed([OFFICE, unknown("allow")]), [true, false]],
    ["the range of a deny", deployed([OFFICE, unknown("deny")]), [false, true]],
    ["a range in another network", deployed([OFFICE, unknown("deny", elsewhere)]), [true, true]],
  ])("when %s is unknown", async ([, files, expected]) => {
    expect(await certainties(files)).toEqual(expected);
  });

  test("nothing is certain from some of a fleet's sources", async () => {
    const config = "clusters: {prod: {}}\nsources: [{path: deploy}, {path: more}]\n";
    const files = deployed([OFFICE], {
      "fleetward.yaml": config,
      "more/all.yaml": documents(configMap("web/a")),
    });
    expect(await certainties(files, { paths: ["deploy"] })).toEqual([false, false]);
  });

  const connector = (kind) => (priority) => ({
    "policy/rule.yaml": documents(
      object("compute.cnrm.cloud.google.com/v1beta1", kind, "edge/p", { spec: { priority } }),
    ),
  });
  const terraform = (type) => (priority) => ({
    "policy/main.tf": `resource "${type}" "p" {\n  priority = ${priority}\n}\n`,
  });
  const listing = (priority) => ({
    "policy/live.json": JSON.stringify([
      { kind: "compute#firewallPolicy", name: "1", rules: [{ priority }] },
    ]),
  });

  test.for([
    ["a hierarchical policy's rule", connector("ComputeFirewallPolicyRule")],
    ["a network policy's association", connector("ComputeNetworkFirewallPolicyAssociation")],
    ["a rule in Terraform", terraform("google_compute_firewall_policy_rule")],
    ["a regional policy in Terraform", terraform("google_compute_region_network_firewall_policy_with_rules")],
    ["a listed policy", listing],
  ])("%s is a gap", async ([, written]) => {
    const base = { "net/all.yaml": documents(OFFICE) };
    const [one, other] = [1, 2].map((priority) => ({ ...base, ...written(priority) }));
    expect(await certainties(one)).toEqual([false, false]);
    expect((await checkFiles(one)).findings).toContainEqual(
      expect.objectContaining({ rule: "firewall/not-analysed", unknown: true }),
    );
    const highs = async (from, to) => (await diffFiles(from, to)).summary.high;
    expect([
      await highs(base, one),
      await highs(one, other),
      await highs(one, base),
      await highs(one, one),
    ]).toEqual([1, 1, 1, 0]);
  });
});

describe("audit", () => {
  const FLAGS = configMap("web/flags", { on: "yes" });
  const MET = [policy("flags", [entry("musthave", FLAGS)]), ...placed("all", {}, ["flags"])];
  const inner = configuration("inner", [entry("musthave", policy("nested", []))], {
    remediationAction: "enforce",
  });
  const firewallGap = {
    "deploy/main.tf": 'resource "google_compute_firewall_policy" "p" {}\n',
    "fleetward.yaml": "clusters: {prod: {}}\nsources: [{path: deploy/all.yaml}, {path: deploy/main.tf}]\n",
  };

  test.for([
    ["no gap", deployed(MET), "Compliant"],
    ["a file that cannot be read", deployed(MET, BROKEN), "Unknown"],
    ["a gap that can hold no policy", deployed(MET, firewallGap), "Compliant"],
    ["a Policy that another creates", deployed([...MET, inner]), "Unknown"],
  ])("with %s", async ([, files, verdict]) => {
    const cwd = folder({ ...files, "saved/prod/all.yaml": documents(FLAGS) });
    const { summary, clusters } = await audit({ cwd, snapshots: ["saved/prod"], policies: ["flags"] });
    expect([summary.verdict, clusters[0].compliant]).toEqual([verdict, verdict]);
  });

  test.for([
    ["the policy", MET[0], "Unknown"],
    ["its placement", MET[1], "Unknown"],
    ["another policy", policy("other", []), "Compliant"],
  ])("a policy's own verdict, when a field of %s is missing", async ([, source, verdict]) => {
    const cwd = folder({ ...deployed(MET), "saved/prod/all.yaml": documents(FLAGS) });
    const survey = await prepareSurvey({ cwd, env: {}, features: FEATURES, snapshots: ["saved/prod"] });
    const { clusters } = await auditFleet({ ...survey, hidden: [lacking(source, ["spec"])] });
    expect(clusters[0].policies[0].compliant).toBe(verdict);
  });
});
