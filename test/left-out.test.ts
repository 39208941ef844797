// Files that may hold objects and are not read.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, diff } from "../src/index.ts";
import { fleetward, run } from "./support/commands.ts";
import { adminBinding, json } from "./support/every-format.ts";
import { configMap, fleetIn, loadFleet, rootsOf, yaml } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const LOCKED = "\0GITCRYPT\0text";
const POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
const SEALED = "ENC[AES256_GCM,data:YQ==,iv:aXY=,tag:dGFn,type:str]";
const WHOLE = { apiVersion: SEALED, kind: SEALED, metadata: { name: SEALED }, sops: { mac: SEALED } };
const TEMPLATE = adminBinding("{{ admin }}");
const LISTED = { "fleetward.yaml": "sources: [{path: app}]" };

const gapsOf = ({ roots }) => roots.flatMap(({ gaps }) => gaps);
const filesOf = (fleet) =>
  gapsOf(fleet)
    .map(({ file }) => file)
    .sort();
const namesOf = ({ roots }) =>
  roots.flatMap(({ objects }) => objects.map(({ object }) => object.metadata.name)).sort();

const syncing = (path: string, recurse = true) =>
  yaml({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "sync" },
    spec: { source: { path, directory: { recurse } } },
  });

test.for([
  ["b.yaml", LOCKED, "encrypted", "beside"],
  ["b.json", POINTER, "unreadable", "beside"],
  ["b.yaml", "$ANSIBLE_VAULT;1.1;AES256\n6162\n", "encrypted", "beside"],
  [
    "b.yaml",
    `apiVersion: ${SEALED}\nkind: ${SEALED}\nmetadata:\n  name: ${SEALED}\n`,
    "encrypted",
    "anywhere",
  ],
  ["b.json", json(WHOLE), "encrypted", "anywhere"],
  ["b.jsonnet", "{}", "unsupported", "beside"],
  ["b.yaml.j2", TEMPLATE, "unsupported", "beside"],
  ["web/Chart.yaml", "name: web\n", "template", "anywhere"],
  ["b.yaml", TEMPLATE, "template", "deployed"],
  ["b.yaml", '{{ include "all" . }}\n', "template", "deployed"],
])("%s holding %j is a gap that is %s, %s", async ([name, text, cause, where]) => {
  const own = { [`app/${name}`]: text, "other/a.yaml": configMap("a") };
  const causes = async (files) =>
    gapsOf(await fleetIn({ ...own, ...files }))
      .filter(({ file }) => file === `app/${name}`)
      .map((gap) => gap.cause);
  expect(await causes({})).toEqual(where === "anywhere" ? [cause] : []);
  expect(await causes({ "app/a.yaml": configMap("a") })).toEqual(where === "deployed" ? [] : [cause]);
  expect(await causes(LISTED)).toEqual([cause]);
  expect(await causes({ "other/sync.yaml": syncing("app") })).toEqual([cause]);
  await expect(build({ cwd: folder(own) })).rejects.toThrow(`app/${name}`);
});

test("files that hold no objects, or that another root's tool passes over, are no gap", async () => {
  const fleet = await fleetIn({
    ...LISTED,
    "app/a.yaml": configMap("a"),
    "app/picture.png": POINTER,
    "app/owners.yaml": "approvers: [web]\n",
    "app/node_modules/b/b.yaml": LOCKED,
    "app/overlay/kustomization.yaml": "resources: []",
    "app/overlay/b.yaml.tpl": TEMPLATE,
    "app/overlay/testdata/refused.yaml": adminBinding("refused"),
  });
  expect([filesOf(fleet), namesOf(fleet)]).toEqual([[], ["a"]]);
});

test("a chart is one gap, which rests on all its files and on nothing beside it", async () => {
  const gapsWith = async (files) =>
    gapsOf(
      await fleetIn({
        ...LISTED,
        "app/web/Chart.yaml": "name: web",
        "app/web/charts/db/Chart.yaml": "name: db",
        ...files,
      }),
    );
  const before = await gapsWith({});
  expect(before).toMatchObject([{ file: "app/web/Chart.yaml", basis: expect.any(String) }]);
  expect(await gapsWith({ "app/a.yaml": configMap("a") })).toEqual(before);
  expect(await gapsWith({ "app/web/templates/_all.tpl": "a" })).not.toEqual(before);
});

test("a link is a gap if it may lead to objects that are not read", async () => {
  const cwd = folder({ ...LISTED, "app/sub/a.yaml": configMap("a"), "common/b.yaml": configMap("b") });
  const outside = folder({ "c.yaml": configMap("c") });
  const links = {
    "out.yaml": join(outside, "c.yaml"),
    "gone.yaml": "no",
    gone: "no",
    shared: "../common",
    "gone.md": "no",
    again: "sub",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, "app", name));
  const fleet = await loadFleet({ cwd, env: {} });
  expect([filesOf(fleet), namesOf(fleet)]).toEqual([
    ["app/gone", "app/gone.yaml", "app/out.yaml", "app/shared"],
    ["a"],
  ]);
});

test("a stand-in is a gap, and no mistake, whichever source asks for it", async () => {
  const fleet = await fleetIn({
    "module/main.tf": 'resource "kubectl_manifest" "a" { yaml_body = file("a.yaml") }',
    "module/a.yaml": LOCKED,
    "policy/config.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: [{name: a, manifests: [{path: a.yaml}]}]`,
    "policy/a.yaml": POINTER,
  });
  expect(rootsOf(fleet)).toEqual(["partial terraform module", "partial generator policy/config.yaml"]);
  expect(gapsOf(await fleetIn({ "a.yaml": LOCKED }, { paths: ["a.yaml"] }))).toMatchObject([
    { cause: "encrypted" },
  ]);
});

describe("a fixture", () => {
  const FILES = {
    "app/a.yaml": configMap("a"),
    "app/fixtures/b.yaml": adminBinding("b"),
    "app/fixtures/answers.json": "[1]",
  };

  test.for([
    ["nothing deploys it", {}, ["a"]],
    ["a source holds it", LISTED, ["a", "b"]],
    ["its folder is synced", { "sync.yaml": syncing("app/fixtures", false) }, ["a", "b", "sync"]],
    ["all below a folder is synced", { "sync.yaml": syncing("app") }, ["a", "b", "sync"]],
    ["only the folder above is synced", { "sync.yaml": syncing("app", false) }, ["a", "sync"]],
  ] as const)("is reviewed as deployed, or not, when %s", async ([, files, names]) => {
    expect(namesOf(await fleetIn({ ...FILES, ...files }))).toEqual(names);
  });

  test("stays undeployed under the config that init drafts", async () => {
    const cwd = folder(FILES);
    expect(fleetward(["init"], { cwd }).status).toBe(0);
    expect(namesOf(await loadFleet({ cwd, env: {} }))).toEqual(["a"]);
  });

  test("is built only when it is named", async () => {
    const cwd = folder({ ...FILES, ...LISTED });
    await expect(build({ cwd })).rejects.toThrow(/^app\/fixtures\/b.yaml:1:1: [^\n]*$/);
    expect(await build({ cwd, allowPartial: true })).toHaveLength(1);
    expect(await build({ cwd, paths: ["app", "app/fixtures"] })).toHaveLength(2);
  });
});

test("an object marked local-config counts where only kubectl would apply it", async () => {
  const marked = (name) => `${configMap(name)}  annotations: {config.kubernetes.io/local-config: "true"}\n`;
  const files = {
    "plain/a.yaml": marked("plain"),
    "overlay/kustomization.yaml": "resources: []",
    "overlay/a.yaml": marked("overlay"),
    "package/Kptfile": "kind: Kptfile",
    "package/sub/a.yaml": marked("package"),
  };
  expect(namesOf(await fleetIn(files))).toEqual(["plain"]);
  expect(namesOf(await fleetIn(files, { paths: ["package/sub"] }))).toEqual([]);
});

describe("values that SOPS has encrypted", () => {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db" },
    stringData: { key: SEALED },
    sops: { mac: SEALED },
  };

  test.for([
    ["a manifest", {}],
    ["a kustomization", { "kustomization.yaml": "resources: [a.yaml, b.yaml]" }],
    [
      "a policy",
      {
        "config.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: [{name: a, manifests: [{path: a.yaml}]}]`,
      },
    ],
  ])("in %s hide only themselves, and are never built", async ([, more]) => {
    const files = { "a.yaml": yaml(secret), "b.yaml": configMap("b"), ...more };
    expect(gapsOf(await fleetIn(files))).toMatchObject([
      { cause: "encrypted", mayHide: [{ kind: "Secret", name: "db", path: ["stringData", "key"] }] },
    ]);
    const cwd = folder(files);
    await expect(build({ cwd })).rejects.toThrow("SOPS");
    const built = JSON.stringify(await build({ cwd, allowPartial: true }));
    expect([built.includes("ENC["), built.includes("ConfigMap")]).toEqual([false, true]);
  });

  test("hide everything when the kind is among them", async () => {
    const fleet = await fleetIn({ "a.yaml": yaml(WHOLE) }, { paths: ["a.yaml"] });
    expect([namesOf(fleet), gapsOf(fleet).map(({ mayHide }) => mayHide)]).toEqual([[], [[{}]]]);
  });

  test("are built where the cluster is meant to get them so", async () => {
    const cwd = folder({
      "a.yaml": yaml({ ...secret, apiVersion: "isindir.github.com/v1alpha3", kind: "SopsSecret" }),
    });
    expect(await build({ cwd })).toHaveLength(1);
  });
});

describe.for([
  ["kustomization.yaml", "resources: [app/a.yaml]"],
  ["main.tf", 'resource "kubectl_manifest" "a" { yaml_body = file("app/a.yaml") }'],
])("a %s at the top", ([name, text]) => {
  const FILES = { [name]: text, "app/a.yaml": configMap("a"), "access/b.yaml": adminBinding("b") };

  test("hides no root from a review, unless it is named", async () => {
    expect(namesOf(await fleetIn(FILES))).toEqual(["a", "b"]);
    expect(namesOf(await fleetIn({ ...FILES, "fleetward.yaml": "clusters: {prod: {}}" }))).toEqual([
      "a",
      "b",
    ]);
    expect(namesOf(await fleetIn(FILES, { paths: ["."] }))).toEqual(["a"]);
    const { changes } = await diff({ base: folder({ ...FILES, "access/b.yaml": "" }), head: folder(FILES) });
    expect(changes.map(({ subject }) => subject)).toContain("User/b");
  });

  test("is all that is built", async () => {
    expect(await build({ cwd: folder(FILES) })).toHaveLength(1);
  });
});

describeWith(["git"], "a submodule", () => {
  test("is a gap that rests on its commit, checked out or not", async () => {
    const cwd = folder({ ...LISTED, ".gitmodules": "", "app/a.yaml": configMap("a") });
    const git = (...args) => expect(run("git", args, { cwd }).status).toBe(0);
    const gapsAt = async (digit: string) => {
      git("update-index", "--add", "--cacheinfo", `160000,${digit.repeat(40)},app/vendor`);
      return gapsOf(await loadFleet({ cwd, env: process.env }));
    };
    git("init", "-q");
    git("add", "-A");
    mkdirSync(join(cwd, "app/vendor"));
    const first = await gapsAt("a");
    expect(first).toMatchObject([{ file: "app/vendor", cause: "outside" }]);
    git("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "first");
    expect((await diff({ cwd, base: "HEAD" })).changes).toEqual([]);
    expect(await gapsAt("b")).not.toEqual(first);
    writeFileSync(join(cwd, "app/vendor/b.yaml"), adminBinding("b"));
    expect(await gapsAt("a")).toMatchObject([
      { file: "app/vendor", basis: expect.not.stringMatching(first[0].basis) },
    ]);
  });
});
