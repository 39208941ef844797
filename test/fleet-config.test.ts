import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { loadFleet } from "../src/engine/load.ts";
import { fleetward } from "./support/commands.ts";
import { configMap, fleetIn, rootsOf, skipsOf } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";

const CONFIG = `version: 1
clusters:
  hub:
  prod-1: {env: prod, tier: gold, size: "9"}
  prod-2: {env: prod}
  staging-1: {env: staging}
contexts: {hub: admin@hub}
sources:
  - {path: all}
  - {path: infra, to: {env: prod}, varFile: prod.tfvars}
  - {path: infra, to: [staging-1], vars: {name: staging}}
waivers:
  - {rule: rbac/wildcard, object: ClusterRole/a, reason: vendor role, until: 2027-06-30}
`;
const FILES = {
  "fleetward.yaml": CONFIG,
  "all/a.yaml": configMap("a"),
  "forgotten/b.yaml": configMap("b"),
  "infra/main.tf":
    'variable "name" {}\nresource "kubernetes_namespace" "n" {\n  metadata {\n    name = var.name\n  }\n}\n',
  "infra/prod.tfvars": 'name = "prod"\n',
};

test.for([CONFIG, `\ufeff${CONFIG.replaceAll("\n", "\r\n")}`])(
  "sources go to their clusters with their variables",
  async (text) => {
    const fleet = await fleetIn({ ...FILES, "fleetward.yaml": text });
    expect(fleet.findings).toEqual([]);
    expect(
      fleet.destinations.map(({ label, objects }) => [
        label,
        ...objects.map(({ object }) => object.metadata),
      ]),
    ).toEqual([
      ["hub", { name: "a" }],
      ["prod-1 and 1 more", { name: "a" }, { name: "prod" }],
      ["staging-1", { name: "a" }, { name: "staging" }],
    ]);
    expect(fleet.clusters?.map(({ kubeContext }) => kubeContext)).toEqual([
      "admin@hub",
      "prod-1",
      "prod-2",
      "staging-1",
    ]);
    expect(fleet.waivers.map(({ until, origin }) => [until, origin([]).line])).toEqual([["2027-06-30", 13]]);
    expect(skipsOf(fleet)).toEqual({ "not used by the sources of fleetward.yaml": ["forgotten/b.yaml"] });
  },
);

test.for([
  ["version: 1", "version: 2", 1, "upgrade fleetward"],
  ["waivers:", "waiver:", 12, 'did you mean "waivers"?'],
  ['"9"', "9", 4, "put the value in quotes"],
  ["{hub: admin", "{hubb: admin", 7, 'did you mean "hub"?'],
  ["path: all", "path: alll", 9, 'did you mean "all"?'],
  ["to: {env: prod}", "to: {env: prd}", 10, 'did you mean "prod"?'],
  ["prod.tfvars", "prd.tfvars", 10, 'did you mean "prod.tfvars"?'],
  ["[staging-1]", "[stagin-1]", 11, 'did you mean "staging-1"?'],
  ["vars:", "var:", 11, 'did you mean "vars"?'],
  ["2027-06-30", "2027-02-30", 13, "write a day of the calendar as YYYY-MM-DD"],
  ["reason: vendor role,", "", 13, "add reason"],
] as const)("%s as %s is reported at its line", async ([from, to, line, hint]) => {
  const { findings } = await fleetIn({ ...FILES, "fleetward.yaml": CONFIG.replace(from, to) });
  expect(findings).toMatchObject([{ file: "fleetward.yaml", line, hint }]);
});

test("a source may not leave the repository, and a mistake leaves every cluster incomplete", async () => {
  const fleet = await fleetIn({ ...FILES, "fleetward.yaml": CONFIG.replace("path: all", "path: ..") });
  expect(fleet.findings).toMatchObject([{ rule: "source/outside-repository", line: 9 }]);
  expect(fleet.destinations.map(({ isComplete }) => isComplete)).toEqual([false, false, false]);
});

test("a path below the config keeps its clusters, which are then only partly known", async () => {
  const fleet = await fleetIn(FILES, { paths: ["all"] });
  expect(fleet.destinations).toMatchObject([{ label: "hub and 3 more", isComplete: false }]);
});

test("varFile picks one of a folder's access files", async () => {
  const empty = "roles_list = []\n";
  const fleet = await fleetIn({
    "fleetward.yaml": "sources: [{path: rbac, varFile: prod.tfvars}]",
    "rbac/prod.tfvars": empty,
    "rbac/dev.tfvars": empty,
  });
  expect(rootsOf(fleet)).toEqual(["complete access rbac/prod.tfvars"]);
});

test.for([
  ["env=prod", "prod-1 prod-2"],
  ["env==prod, tier!=gold", "prod-2"],
  ["env in (prod, staging),!tier", "prod-2 staging-1"],
  ["env notin (prod)", "hub staging-1"],
  ["tier", "prod-1"],
  ["size>3", "prod-1"],
  ["hub,prod-2", "hub prod-2"],
])("--clusters %s", async ([clusters, names]) => {
  const { destinations } = await fleetIn(FILES, { clusters });
  expect(destinations.flatMap((each) => each.clusters).join(" ")).toBe(names);
});

test.for([
  ["env=prd", 'did you mean "env=prod"?'],
  ["stagin-1", 'did you mean "staging-1"?'],
  ["env in (prod", "neither a cluster's name nor a selector"],
  ["", "neither a cluster's name nor a selector"],
])("--clusters '%s' is refused", async ([clusters, message]) => {
  await expect(fleetIn(FILES, { clusters })).rejects.toThrow(message);
});

test("build --cluster prints what enforced policies put there", () => {
  const build = (name: string) =>
    fleetward(["build", "examples/fleet", "--cluster", name], { cwd: inProject(".") });
  expect(build("staging-1")).toMatchObject({ status: 0, stdout: expect.stringContaining("name: support\n") });
  expect(build("prod-1")).toMatchObject({
    status: 0,
    stdout: expect.not.stringContaining("name: support\n"),
  });
  expect(build("prod1")).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining('"prod-1"?'),
  });
});

test("init drafts a config that reads the same objects, and never replaces one", async () => {
  const cwd = folder({
    "true/a.yaml": configMap("a"),
    "true/base/kustomization.yaml": "resources: [b.yaml]",
    "true/base/b.yaml": configMap("b"),
    "a: b/kustomization.yaml": "resources: [../true/base]",
  });
  const before = fleetward(["build"], { cwd });
  expect(fleetward(["init"], { cwd }).status).toBe(0);
  const draft = readFileSync(join(cwd, "fleetward.yaml"), "utf8");
  expect(rootsOf(await loadFleet({ cwd, env: {} }))).toEqual([
    "complete kustomization a: b",
    "complete manifests true/a.yaml",
  ]);
  expect(fleetward(["build"], { cwd })).toEqual(before);
  expect(fleetward(["init"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("exists"),
  });
  expect(readFileSync(join(cwd, "fleetward.yaml"), "utf8")).toBe(draft);
});
