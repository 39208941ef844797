import { expect, test } from "vitest";
import { audit } from "../src/index.ts";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { configMap, configuration, documents, entry, object, verdictsOf } from "./support/policies.ts";

const INVENTORY = { "fleetward.yaml": "clusters: {dev: {}, prod: {}}\nsources: [{path: policy.yaml}]\n" };
const flags = (value, uid?) => documents(configMap("web/flags", { on: value }, { uid }));
const OTHER = documents(configMap("web/other"));

function audited(files) {
  const policy = configuration("flags", [entry("musthave", configMap("web/flags", { on: "yes" }))]);
  const cwd = folder({ "policy.yaml": documents(policy), ...files });
  return audit({ cwd, paths: ["policy.yaml"], snapshots: ["dumps"] });
}

test.for([
  ["in two folders", { "dumps/a/all.yaml": flags("yes"), "dumps/b/all.yaml": flags("yes") }, "Unknown"],
  ["with two contents", { "dumps/a.yaml": flags("yes"), "dumps/b.yaml": flags("no") }, "Unknown"],
  ["with two uids", { "dumps/a.yaml": flags("yes", "1"), "dumps/b.yaml": flags("yes", "2") }, "Unknown"],
  [
    "with one uid",
    { "dumps/a/all.yaml": flags("yes", "1"), "dumps/b/all.yaml": flags("no", "1") },
    "Compliant",
  ],
  ["alike and side by side", { "dumps/a.yaml": flags("yes"), "dumps/b.yaml": flags("yes") }, "Compliant"],
])("a folder that holds an object twice, %s", async ([, files, verdict]) => {
  expect(verdictsOf(await audited(files))).toEqual({ dumps: { flags: verdict } });
});

test("one cluster's dump may be spread over folders", async () => {
  const result = await audited({ ...INVENTORY, "dumps/dev/a.yaml": flags("yes"), "dumps/web/a.yaml": OTHER });
  expect(verdictsOf(result)).toEqual({ dumps: { flags: "Compliant" } });
});

test("folders that are named after clusters are those clusters", async () => {
  const result = await audited({
    ...INVENTORY,
    "dumps/dev/a.yaml": flags("yes"),
    "dumps/prod/a.yaml": OTHER,
  });
  expect(verdictsOf(result)).toEqual({ dev: { flags: "Compliant" }, prod: { flags: "NonCompliant" } });
});

test("files that are named after clusters are refused", async () => {
  await expect(
    audited({ ...INVENTORY, "dumps/dev.yaml": flags("yes"), "dumps/prod.yaml": OTHER }),
  ).rejects.toThrow("dev.yaml and prod.yaml, which are named after clusters");
});

test("can-i answers for each cluster's dump, or not at all", () => {
  const RBAC = "rbac.authorization.k8s.io";
  const bound = (name) =>
    documents(
      object(`${RBAC}/v1`, "ClusterRoleBinding", "support", {
        roleRef: { apiGroup: RBAC, kind: "ClusterRole", name },
        subjects: [{ kind: "Group", name: "support" }],
      }),
    );
  const dumps = { "dumps/dev/a.yaml": bound("view"), "dumps/prod/a.yaml": bound("cluster-admin") };
  const ask = (files) =>
    fleetward("can-i delete nodes --as-group support --snapshot dumps".split(" "), { cwd: folder(files) });
  expect(ask({ ...INVENTORY, ...dumps }).stdout).toMatch(/^yes\n\nprod: yes[^]*\ndev: no/);
  expect(ask(dumps)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("may hold several clusters"),
  });
});
