// What every row of the analyses and of compliance promises.
import { readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ANALYSES } from "../src/analyses/registry.ts";
import { EVALUATORS } from "../src/compliance/registry.ts";
import { extentOf, isOfKinds, overlap } from "../src/core/extent.ts";
import { valueAt, withField } from "../src/core/value.ts";
import { DELIVERERS } from "../src/delivery/registry.ts";
import { audit } from "../src/index.ts";
import { fleetIn } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";
import { configMap, configuration, documents, entry, object, placed, policy } from "./support/policies.ts";

const RBAC = "rbac.authorization.k8s.io";
const COMPUTE = "compute.cnrm.cloud.google.com/v1beta1";
const PROJECT = { annotations: { "cnrm.cloud.google.com/project-id": "host" } };

const account = { kind: "ServiceAccount", name: "ci", namespace: "web" };
const binding = (name, role, subject) =>
  object(`${RBAC}/v1`, "ClusterRoleBinding", name, {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
    subjects: [subject],
  });
const deployment = (path, pod) =>
  object("apps/v1", "Deployment", path, { spec: { replicas: 2, template: { spec: pod } } });

/** Every row must have something to say of these: a new one adds its own kinds. */
const OBJECTS = [
  object("v1", "Namespace", "web", { metadata: PROJECT }),
  object("v1", "ServiceAccount", "web/ci"),
  configMap("web/settings", { level: "debug" }),
  object("v1", "Secret", "web/token", {
    metadata: { annotations: { "kubernetes.io/service-account.name": "ci" } },
    type: "kubernetes.io/service-account-token",
    stringData: { note: "text" },
  }),
  deployment("web/shop", {
    containers: [{ name: "shop", image: "shop:1", env: [{ name: "A", value: "b" }] }],
  }),
  deployment("system/fleetward", {
    containers: [{ name: "operator", image: "fleetward:1", args: ["operator", "--controllers=pass-secret"] }],
  }),
  object(`${RBAC}/v1`, "ClusterRole", "reader", {
    metadata: { labels: { [`${RBAC}/aggregate-to-view`]: "true" } },
    rules: [{ apiGroups: [""], resources: ["secrets"], verbs: ["get"] }],
  }),
  binding("admin", "cluster-admin", account),
  binding("viewer", "view", { kind: "User", name: "dev" }),
  object("secrets.premiscale.com/v1alpha1", "PassSecret", "web/database", {
    spec: {
      encryptedData: { "bad key": "web/database" },
      managedSecret: { metadata: { name: "database", namespace: "web" } },
    },
  }),
  object(COMPUTE, "ComputeNetwork", "web/main", { spec: { resourceID: "shared", mtu: 1460 } }),
  object(COMPUTE, "ComputeFirewall", "web/ssh", {
    spec: {
      description: "For the on-call team",
      networkRef: { name: "main" },
      sourceRanges: ["0.0.0.0/0"],
      allow: [{ protocol: "tcp", ports: ["22"] }],
    },
  }),
  configuration("bare", [entry("musthave", configMap("web/flags", { on: "yes" }))]),
  policy("baseline", [entry("musthave", configMap("web/limits", { most: "9" }))]),
  policy("forgotten", [entry("mustnothave", configMap("web/old"))]),
  ...placed("all", {}, ["baseline"]),
].map((each) => ({
  ...JSON.parse(JSON.stringify(each)),
  metadata: {
    ...JSON.parse(JSON.stringify(each.metadata)),
    labels: { team: "shop", ...each.metadata.labels },
    annotations: { owner: "shop", ...each.metadata.annotations },
  },
  status: { phase: "Ready" },
}));

const CALLER = { user: "dev", groups: [] };
const QUESTIONS = [
  ["can-i", { caller: CALLER, spelling: { verb: "get", resource: "secrets" } }],
  ["can-i --list", { caller: CALLER }],
  ["who-can", { verb: "delete", resource: "nodes" }],
  ["who-can", { verb: "read", resource: "passsecret/database" }],
  ["reach", { from: "internet" }],
];

/** An error is an answer too, such as that no PassSecret has the name. */
async function attempt(work) {
  try {
    return await work();
  } catch (error) {
    return error.message;
  }
}

async function analysed(row, objects) {
  const fleet = await fleetIn({ "all.yaml": documents(...objects) });
  const said = [];
  for (const group of (await row.load()).groups) {
    for await (const hits of group.run(fleet))
      said.push(...hits.map(({ rule, violation }) => [rule.id, violation.severity, violation.message]));
  }
  for (const [name, question] of QUESTIONS.filter(([each]) => row.questions?.[each]))
    said.push(await attempt(async () => (await row.questions[name]())(fleet, question)));
  return said;
}

async function audited(_row, objects) {
  const cwd = folder({ "all.yaml": documents(...objects), "one/all.yaml": documents(OBJECTS[0]) });
  const { clusters, causes } = await audit({ cwd, paths: ["all.yaml"], snapshots: ["one"] });
  return [...clusters.flatMap(({ policies }) => policies), ...causes];
}

function leavesOf(value, path = []) {
  if (typeof value !== "object") return [path];
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([step, child]) => leavesOf(child, [...path, step]));
}

const FIELDS = OBJECTS.flatMap((each, index) => leavesOf(each).map((path) => ({ index, path }))).filter(
  ({ path }) => path[0] !== "apiVersion" && path[0] !== "kind",
);

const another = (value) => ({ string: `${value}x`, number: value + 1, boolean: !value })[typeof value];

function changed(fields) {
  const objects = [...OBJECTS];
  for (const { index, path } of fields)
    objects[index] = withField(objects[index], path, another(valueAt(objects[index], ...path)));
  return objects;
}

const isIn = (reads, { index, path }) => overlap([extentOf(OBJECTS[index], path)], reads);

/** What a policy holds, and where it goes, is decided before any row is asked. */
const DELIVERY = DELIVERERS.flatMap(({ reads }) => reads);

describe.for([
  { name: "analyses", rows: ANALYSES, answers: analysed },
  { name: "compliance", rows: EVALUATORS, answers: audited },
])("$name", ({ name, rows, answers }) => {
  test("has a folder for each row, and a row for each folder", () => {
    const folders = readdirSync(new URL(`../src/${name}`, import.meta.url), { withFileTypes: true })
      .filter((each) => each.isDirectory())
      .map((each) => each.name);
    expect(rows.map(({ id }) => id).toSorted()).toEqual(folders.toSorted());
  });

  test.for(rows)("$id says what it reads, unless it judges any object", ({ reads = [], isAlwaysLoaded }) => {
    expect(reads.length > 0).toBe(!isAlwaysLoaded);
  });

  const narrow = rows.filter(({ reads }) => reads);

  test.for(narrow)("no field outside its reads changes what $id says", async (row) => {
    const before = await answers(row, OBJECTS);
    const outside = FIELDS.filter((field) => !isIn([...row.reads, ...DELIVERY], field));
    await fc.assert(
      fc.asyncProperty(fc.subarray(outside), async (fields) => {
        expect(await answers(row, changed(fields))).toEqual(before);
      }),
      { seed: 1, numRuns: 8, examples: [[outside]] },
    );
  });

  test.for(narrow)("the fields inside its reads do change what $id says", async (row) => {
    expect(OBJECTS.some((each) => isOfKinds(each, row.loadsFor ?? row.reads))).toBe(true);
    const inside = FIELDS.filter((field) => isIn(row.reads, field));
    expect(await answers(row, changed(inside))).not.toEqual(await answers(row, OBJECTS));
  });
});

test.for([
  ["Deployment", "shop", ["spec", "replicas"], false],
  ["Deployment", "shop", ["spec", "template", "spec", "containers", 0, "image"], false],
  ["Deployment", "shop", ["spec", "template", "spec", "containers", 0, "env"], false],
  ["ClusterRoleBinding", "admin", ["metadata", "annotations", "owner"], false],
  ["ConfigMap", "settings", ["data"], false],
  ["Secret", "token", ["data"], false],
  ["ComputeFirewall", "ssh", ["spec", "description"], false],
  ["Deployment", "shop", ["spec", "template", "spec", "serviceAccountName"], true],
  ["Deployment", "shop", ["spec", "template", "spec", "automountServiceAccountToken"], true],
  ["ClusterRole", "reader", ["metadata", "labels", "team"], true],
  ["ClusterRoleBinding", "admin", ["subjects", 0, "name"], true],
  ["Namespace", "web", ["metadata", "labels", "team"], true],
  ["Secret", "token", ["type"], true],
])("some row reads %s %s at %j: %s", ([kind, name, path, isRead]) => {
  const index = OBJECTS.findIndex((each) => each.kind === kind && each.metadata.name === name);
  const reads = [...ANALYSES, ...EVALUATORS].flatMap((row) => row.reads ?? []);
  expect(isIn(reads, { index, path })).toBe(isRead);
});
