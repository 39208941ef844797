import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { FEATURES } from "../src/cli/features.ts";
import { LIMITS } from "../src/core/limits.ts";
import { DELIVERERS } from "../src/delivery/registry.ts";
import { hopsTo } from "../src/model/placed.ts";
import { checkFiles } from "./support/check.ts";
import { binding, diffFiles, documents, summary } from "./support/diff.ts";
import { fleetIn } from "./support/fleet.ts";
import {
  admins,
  crossplaneObject,
  deploying,
  manifestWork,
  placedPolicy,
  replicaSet,
  syncSet,
  template,
} from "./support/gaps.ts";

/** `CLUSTER: HOP > HOP` for each binding that is in force. */
const routesOf = ({ destinations }) =>
  destinations.flatMap(({ label, objects }) =>
    objects
      .filter(({ object, intent }) => object.kind === "ClusterRoleBinding" && intent === "applied")
      .map((placed) => `${label}: ${hopsTo(placed).join(" > ")}`),
  );

const accessIn = (result) => summary(result).filter((line) => line.startsWith("access"));

test("each deliverer is one folder and one row", () => {
  const folders = readdirSync(inProject("src/delivery"), { withFileTypes: true }).filter((each) =>
    each.isDirectory(),
  );
  expect(DELIVERERS.map(({ id }) => id).toSorted()).toEqual(folders.map(({ name }) => name).toSorted());
});

test.for(DELIVERERS)("the deliverer $id is loaded for its own kinds, and for no others", async (row) => {
  const loadedFor = async (...objects) => [...(await fleetIn(deploying(...objects))).deliverers.keys()];
  expect(await loadedFor()).toEqual([]);
  for (const { group, kind } of row.reads)
    expect(
      await loadedFor({ apiVersion: group ? `${group}/v1` : "v1", kind, metadata: { name: "one" } }),
    ).toEqual([row.id]);
});

test.for([
  { objects: [manifestWork("prod", [admins()])], route: "prod: ManifestWork prod/access" },
  { objects: [syncSet("prod", [admins()])], route: "prod: SyncSet default/access" },
  { objects: [syncSet("edge", [admins()])], route: "deploy (cluster edge): SyncSet default/access" },
  { objects: [template([admins()])], route: "hub: Template default/access" },
  {
    objects: [replicaSet([admins()])],
    route: "deploy (chosen by placement edge): ManifestWorkReplicaSet default/access",
  },
  {
    objects: [crossplaneObject(admins())],
    route: "deploy (chosen by the ProviderConfig default): Object access",
  },
  {
    objects: [template(placedPolicy("inner", { env: "prod" }, [admins()]))],
    route: "prod: Template default/access > policy policies/inner",
  },
  {
    objects: placedPolicy("outer", { name: "hub" }, [manifestWork("prod", [template([admins()])])]),
    route: "prod: policy policies/outer > ManifestWork prod/access > Template default/access",
  },
  {
    objects: placedPolicy("outer", { name: "hub" }, placedPolicy("inner", { env: "prod" }, [admins()])),
    route: "prod: policy policies/outer > policy policies/inner",
  },
])("follows a binding to $route", async ({ objects, route }) => {
  expect(routesOf(await fleetIn(deploying(...objects)))).toEqual([route]);
  const { changes } = await diffFiles(deploying(), deploying(...objects));
  expect(changes).toContainEqual(
    expect.objectContaining({ subject: "Group/contractors", effect: "gained", severity: "high" }),
  );
});

test("without an inventory, a policy that a policy creates and places is followed too", async () => {
  const nested = placedPolicy("outer", { name: "hub" }, placedPolicy("inner", { env: "prod" }, [admins()]));
  expect(routesOf(await fleetIn({ "deploy/all.yaml": documents(...nested) }))).toEqual([
    "deploy (env=prod): policy policies/outer > policy policies/inner",
  ]);
});

test("a placement may arrive in a later round than its policy", async () => {
  const [policy, ...placing] = placedPolicy("late", { env: "prod" }, [admins()]);
  const fleet = await fleetIn(deploying(policy, manifestWork("hub", [template(placing)])));
  expect(routesOf(fleet)).toEqual(["prod: policy policies/late"]);
});

test("a deployer that sends itself ends, and one that never ends is a gap", async () => {
  const deliverer = (next) => ({
    id: "echo",
    reads: [{ kind: "Echo" }],
    rules: async () => [],
    load: async () => ({
      route: async ([{ objects }]) => {
        const shipments = objects.map((placed) => ({
          by: { ...placed, deliverer: "echo", name: "echo" },
          isCertain: true,
        }));
        return {
          deployers: [],
          audiences: [],
          loads: [{ clusters: ["hub"], shipments: shipments.slice(-1), gaps: [] }],
        };
      },
      unpack: ({ shipments }) => ({
        gaps: [],
        objects: shipments.map(({ by }) => ({ ...by, object: next(by.object), via: { deliverer: "echo" } })),
      }),
    }),
  });
  const gapsWith = async (next) => {
    const echo = { apiVersion: "example.com/v1", kind: "Echo", metadata: { name: "echo" }, round: 0 };
    const fleet = await fleetIn(deploying(echo), {
      features: { ...FEATURES, deliverers: [deliverer(next)] },
    });
    return fleet.destinations[0].gaps.map(({ message }) => message);
  };
  expect(await gapsWith((object) => ({ ...object }))).toEqual([]);
  expect(await gapsWith((object) => ({ ...object, round: object.round + 1 }))).toEqual([
    expect.stringContaining(`limit of ${LIMITS.deliveryDepth} levels`),
  ]);
});

test("a Template's defaults are filled in, and a parameter without one is a gap only where it is read", async () => {
  const checked = async (object, parameters) =>
    (await checkFiles(deploying(template([object], parameters)))).findings;
  const bound = binding("team", "${ROLE}", ["team"]);
  expect(await checked(bound, [{ name: "ROLE", value: "cluster-admin" }])).toMatchObject([
    { rule: "rbac/cluster-admin" },
  ]);
  expect(await checked(bound, [{ name: "ROLE" }])).toContainEqual(
    expect.objectContaining({ rule: "wrapper/not-followed", severity: "warning", cause: "unset" }),
  );
  const greeting = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "a", namespace: "default" },
    data: { text: "${TEXT}" },
  };
  expect(await checked(greeting, [{ name: "TEXT" }])).toMatchObject([
    { rule: "wrapper/not-followed", harmless: true },
  ]);
});

test.for([
  { name: "a ManifestWork", wrap: (objects) => manifestWork("prod", objects), effect: "lost" },
  {
    name: "a ManifestWork that orphans",
    wrap: (objects) => manifestWork("prod", objects, { deleteOption: { propagationPolicy: "Orphan" } }),
    effect: "retained",
  },
  { name: "a SyncSet", wrap: (objects) => syncSet("prod", objects), effect: "retained" },
  {
    name: "a SyncSet that syncs",
    wrap: (objects) => syncSet("prod", objects, { resourceApplyMode: "Sync" }),
    effect: "lost",
  },
])("a binding that $name drops is $effect", async ({ wrap, effect }) => {
  expect(accessIn(await diffFiles(deploying(wrap([admins()])), deploying(wrap([]))))).toEqual([
    `access ${effect} Group/contractors prod`,
  ]);
});

test("an edit to a SyncSet's patches is unknown and high", async () => {
  const patching = (patch) =>
    deploying(
      syncSet("prod", [], {
        patches: [
          { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRoleBinding", name: "view", patch },
        ],
      }),
    );
  const { changes } = await diffFiles(patching("{}"), patching('{"subjects": []}'));
  expect(changes).toMatchObject([{ effect: "unknown", severity: "high" }]);
});
