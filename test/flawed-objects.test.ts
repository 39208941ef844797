// A mistake in one field does not hide the rest of its object from review.
import { describe, expect, test } from "vitest";
import { checkFiles } from "./support/check.ts";
import { binding, diffFiles, documents, firewall, role, rule, summary } from "./support/diff.ts";

const only = (...objects) => ({ "all.yaml": documents(...objects) });
const rulesIn = async (...objects) => (await checkFiles(only(...objects))).findings.map((each) => each.rule);
const changes = (base, head) => diffFiles(only(...base), only(...head));
const highs = (result) => summary({ changes: result.changes.filter(({ severity }) => severity === "high") });

const NAMESPACE = { apiVersion: "v1", kind: "Namespace", metadata: { name: "web" } };
const mislabelled = (object) => ({ ...object, metadata: { ...object.metadata, labels: { reviewed: true } } });

describe("a binding", () => {
  const ADMIN = binding("b", "cluster-admin", ["ops"]);

  test.for([
    ["a mistyped label", mislabelled(ADMIN)],
    ["one bad subject", binding("b", "cluster-admin", ["ops", { kind: "Usr", name: "dev" }])],
    ["a version that is not served", { ...ADMIN, apiVersion: "rbac.authorization.k8s.io/v1beta1" }],
  ])("with %s is reviewed", async ([, flawed]) => {
    expect(await rulesIn(flawed)).toContain("rbac/cluster-admin");
    expect(highs(await changes([NAMESPACE], [NAMESPACE, flawed]))).toContain("access gained Group/ops");
  });

  test("that names another role, beside a mistake, is reviewed", async () => {
    const result = await changes([binding("b", "view", ["ops"])], [mislabelled(ADMIN)]);
    expect(highs(result)).toContain("access gained Group/ops");
  });

  test("gains when its mistake is corrected", async () => {
    expect(highs(await changes([mislabelled(ADMIN)], [ADMIN]))).toContain("access gained Group/ops");
  });

  test("that stays rejected is no change, and hides none", async () => {
    const [flawed, other] = [mislabelled(ADMIN), binding("c", "view", ["dev"])];
    expect(summary(await changes([flawed], [flawed, other]))).toEqual(["access gained Group/dev"]);
    const twin = binding("c", "cluster-admin", ["ops"]);
    expect(highs(await changes([flawed], [flawed, twin]))).toEqual(["access gained Group/ops"]);
  });

  test("that is rejected revokes nothing", async () => {
    const result = await changes([binding("b", "cluster-admin", ["ops", "dev"])], [mislabelled(ADMIN)]);
    expect(summary(result).filter((line) => line.startsWith("access"))).toEqual([
      "access retained Group/dev",
    ]);
  });
});

test("a role with one bad rule is reviewed by its others", async () => {
  const flawed = role("r", [rule(["get"], ["secrets"]), { resources: ["pods"], verbs: ["get"] }]);
  const bound = binding("b", "r", ["ops"]);
  expect(await rulesIn(flawed, bound)).toEqual(
    expect.arrayContaining(["rbac/rejected-object", "rbac/secret-access"]),
  );
});

describe("a firewall rule", () => {
  const SSH = { sourceRanges: ["0.0.0.0/0"], allow: [{ protocol: "tcp", ports: ["22"] }] };
  const ssh = (spec = {}) => firewall("ssh", { ...SSH, ...spec });
  const PRIVATE = ssh({ sourceRanges: ["10.0.0.0/8"] });
  const OPENED = "traffic gained projects/edge/global/networks/vpc";

  test.for([
    ["a quoted priority", { priority: "900" }],
    ["one bad range", { sourceRanges: ["10.0.0.0/33", "0.0.0.0/0"] }],
    ["one bad port", { allow: [{ protocol: "tcp", ports: ["22", "http"] }] }],
    ["a range without its brackets", { sourceRanges: "0.0.0.0/0" }],
    ["a direction in lower case", { direction: "ingress" }],
  ])("with %s still opens SSH", async ([, spec]) => {
    expect(await rulesIn(ssh(spec))).toContain("firewall/open-ssh");
    expect(highs(await changes([PRIVATE], [ssh(spec)]))).toContain(OPENED);
  });

  test.for([
    ["its only range", { sourceRanges: ["10.0.0.0/33"] }],
    ["its only port", { allow: [{ protocol: "tcp", ports: [true] }] }],
  ])("does not open everything by a mistake in %s", async ([, spec]) => {
    expect(await rulesIn(ssh(spec))).not.toContain("firewall/open-ssh");
  });

  test("that is quoted behind a deny opens nothing, and a flawed deny hides nothing", async () => {
    const deny = (priority) => firewall("no", { sourceRanges: ["0.0.0.0/0"], deny: SSH.allow, priority });
    expect(await rulesIn(ssh({ priority: "900" }), deny(800))).not.toContain("firewall/open-ssh");
    expect(await rulesIn(ssh({ priority: "700" }), deny(800))).toContain("firewall/open-ssh");
    expect(await rulesIn(ssh(), deny("800"))).toContain("firewall/open-ssh");
  });

  test("opens when its mistake is corrected", async () => {
    expect(highs(await changes([ssh({ priority: "900" })], [ssh({ priority: 900 })]))).toContain(OPENED);
  });

  test("that cannot be applied closes nothing", async () => {
    const result = summary(await changes([ssh()], [ssh({ sourceRanges: ["10.0.0.0/8"], priority: "900" })]));
    expect(result.filter((line) => line.startsWith("traffic"))).toEqual([
      OPENED.replace("gained", "retained"),
    ]);
  });
});

describe("a PassSecret with one bad key", () => {
  const claim = (encryptedData) => ({
    apiVersion: "secrets.premiscale.com/v1alpha1",
    kind: "PassSecret",
    metadata: { name: "db", namespace: "web" },
    spec: { encryptedData, managedSecret: { metadata: { name: "db", namespace: "web" } } },
  });
  const READER = binding("b", "edit", ["dev"], "web");
  const secrets = async (base, head) =>
    summary(await changes([READER, claim(base)], [READER, claim(head)])).filter((line) =>
      line.startsWith("secrets"),
    );

  test.for([[{ "bad key": "web/a" }], [{ other: 7 }]])("is reviewed by its others: %j", async ([bad]) => {
    expect(await secrets({ a: "web/a" }, { a: "web/a", root: "admin/root", ...bad })).toEqual([
      "secrets gained admin/root",
    ]);
  });

  test("revokes nothing", async () => {
    const base = { a: "web/a", root: "admin/root" };
    expect(await secrets(base, { a: "web/a" })).toEqual(["secrets lost admin/root"]);
    expect(await secrets(base, { "bad key": "web/a" })).toEqual(["secrets retained admin/root"]);
  });
});
