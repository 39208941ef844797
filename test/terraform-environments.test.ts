import { expect, test } from "vitest";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { diffFiles, withEdits } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import { showing, terraform } from "./support/terraform.ts";

const admins = (name, group, rest = "") => `resource "kubernetes_cluster_role_binding" "admins" {
  ${rest}
  metadata { name = ${name} }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = "cluster-admin"
  }
  subject {
    kind = "Group"
    name = ${group}
  }
}
`;

const ROOT = {
  "infra/main.tf": `variable "group" {}\n${admins('"admins"', "var.group")}`,
  "infra/dev.tfvars": 'group = "developers"\n',
  "infra/env/prod.tfvars.json": '{"group": "operators"}\n',
  "infra/backend.tfvars": 'bucket = "state"\n',
};
const LISTED = { ...ROOT, "fleetward.yaml": "clusters: {a: {}}\nsources: [{path: infra}]\n" };
const BOTH = [
  ["without", ROOT],
  ["with", LISTED],
] as const;

test.for(BOTH)(
  "each variable file is reviewed, and one cause is one finding, %s clusters",
  async ([, files]) => {
    const { findings, roots } = await checkFiles(files);
    expect(roots.map(({ environment }) => environment)).toEqual(["dev.tfvars", "env/prod.tfvars.json"]);
    expect(findings).toMatchObject([
      {
        rule: "rbac/cluster-admin",
        environments: expect.arrayContaining(["dev.tfvars"]),
        subjects: ["Group/developers", "Group/operators"],
      },
    ]);
  },
);

test.for(BOTH)(
  "what one environment has does not hide what another gains, %s clusters",
  async ([, files]) => {
    const edited = withEdits(files, [["infra/env/prod.tfvars.json", "operators", "developers"]]);
    const { changes } = await diffFiles(files, edited);
    expect(changes.filter(({ effect }) => effect === "gained")).toMatchObject([
      { subject: "Group/developers", severity: "high" },
    ]);
  },
);

test.for(BOTH)("no environment's grant is denied, %s clusters", ([, files]) => {
  const cwd = folder(files);
  for (const group of ["developers", "operators"]) {
    const { stdout } = fleetward(["can-i", "delete", "nodes", "--as-group", group, "-o", "json"], { cwd });
    expect([group, JSON.parse(stdout).allowed]).toEqual([group, true]);
  }
});

test("a new variable file is compared with the root's defaults", async () => {
  const files = {
    "main.tf": `variable "note" { default = "a" }\n${admins('"admins"', '"ops"')}${showing("var.note")}`,
  };
  const { changes } = await diffFiles(files, { ...files, "prod.tfvars": 'note = "b"\n' });
  expect(changes).toMatchObject([{ area: "object", effect: "changed" }]);
});

test("a file that is named is the only one, and another module's is not the root's", async () => {
  const named = { ...ROOT, "fleetward.yaml": "sources: [{path: infra, varFile: infra/dev.tfvars}]\n" };
  const { findings } = await checkFiles(named);
  expect(findings.flatMap(({ subjects = [] }) => subjects)).toEqual(["Group/developers"]);
  const nested = await checkFiles(
    { ...ROOT, "infra/env/main.tf": 'variable "group" {}\n' },
    { paths: ["infra"] },
  );
  expect(nested.roots.filter(({ path }) => path === "infra")).toMatchObject([{ environment: "dev.tfvars" }]);
});

test("build takes no variable file by itself", () => {
  const { status, stderr } = fleetward(["build", "infra"], { cwd: folder(ROOT) });
  expect([status, stderr]).toEqual([1, expect.stringContaining("var.group has no value")]);
});

const NAMED = admins('"admins-${terraform.workspace}"', '"ops"');
const MAPPED = admins('{ prod = "admins" }[terraform.workspace]', '"ops"');

test.for<[string, string, object, string[], number]>([
  ["build", NAMED, {}, ["admins-default"], 0],
  ["a review", NAMED, { isReview: true }, ["admins-default"], 1],
  ["a review of a module that has no default workspace", MAPPED, { isReview: true }, [], 1],
  ["a review that is told", NAMED, { isReview: true, env: { TF_WORKSPACE: "prod" } }, ["admins-prod"], 0],
])("the workspace in %s", ([, source, options, names, gapCount]) => {
  const { objects, findings, gaps } = terraform(source, options);
  expect([objects.map(({ metadata }) => metadata.name), findings]).toEqual([names, []]);
  expect(gaps).toEqual(Array(gapCount).fill(expect.stringContaining("TF_WORKSPACE")));
});
