// What sources say of the parts that they cannot evaluate.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { check } from "../src/index.ts";
import { fleetward } from "./support/commands.ts";
import { adminBinding } from "./support/every-format.ts";
import { configMap, fleetIn } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const REMOTE = "https://git.example.com/base?ref=v1";
const LOCKED = "\0GITCRYPT\0one";

/** With no Kustomize on PATH, nothing could be fetched even by mistake. */
async function gapsIn(files: Record<string, string>, rule: string) {
  const { roots } = await fleetIn(files, { paths: ["app"], env: {} });
  return roots.flatMap(({ gaps }) => gaps).filter((gap) => gap.rule === rule);
}

describe.for([
  {
    name: "a remote base",
    rule: "kustomize/remote",
    lists: `resources: ["${REMOTE}", a.yaml]`,
    own: ["ref=v1", "ref=v2"],
  },
  {
    name: "a locked file",
    rule: "source/left-out",
    lists: "resources: [locked.yaml, a.yaml]",
    own: ["\0one", "\0two"],
  },
  {
    name: "a chart",
    rule: "kustomize/helm",
    lists: "resources: [a.yaml]\nhelmCharts: [{name: web, valuesFile: values.yaml}]",
    own: ["admin: false", "admin: true"],
  },
  {
    name: "a chart in the repository",
    rule: "kustomize/helm",
    lists: "resources: [a.yaml]\nhelmCharts: [{name: web}]",
    own: ["{{ .Values.a }}", "{{ .Values.b }}"],
  },
  {
    name: "a generator plugin",
    rule: "kustomize/plugin",
    lists: "resources: [a.yaml]\ngenerators: [plugin.yaml]",
    own: ["echo 1", "echo 2"],
  },
])("the basis of $name", ({ rule, lists, own }) => {
  const FILES = {
    "base/kustomization.yaml": `${lists}\n`,
    "base/a.yaml": configMap("local"),
    "base/locked.yaml": LOCKED,
    "base/values.yaml": "admin: false\n",
    "base/charts/web/Chart.yaml": "name: web\n",
    "base/charts/web/templates/a.yaml": "{{ .Values.a }}\n",
    "base/plugin.yaml": "apiVersion: example.com/v1\nkind: Script\nmetadata: {name: a}\nrun: ./make.sh\n",
    "base/make.sh": "echo 1\n",
    "part/kustomization.yaml": "kind: Component\nnamePrefix: part-\n",
    "other/kustomization.yaml": "resources: []\nnameSuffix: -other\n",
    "app/kustomization.yaml": `resources: [../base, ../other]
components: [../part]
namespace: web
patches: [{path: open.yaml}, {path: local.yaml}]
configMapGenerator: [{name: made, literals: [level=info]}]
`,
    "app/open.yaml": adminBinding("hidden"),
    "app/local.yaml": `${configMap("local")}data: {size: small}\n`,
  };
  const basisWith = async (from: string, to: string) => {
    const edited = Object.entries(FILES).map(([name, text]) => [name, text.replaceAll(from, to)]);
    expect(from === to || Object.values(FILES).some((text) => text.includes(from))).toBe(true);
    const [gap] = await gapsIn(Object.fromEntries(edited), rule);
    expect(gap.mayHide).toEqual([{}]);
    return gap.basis;
  };

  test.for([
    ["itself", ...own],
    ["a setting around it", "namespace: web", "namespace: kube-system"],
    ["a patch that may reach it", "cluster-admin", "view"],
    ["a component", "part-", "piece-"],
    ["a generator that merges", "name: made,", "name: made, behavior: merge,"],
    ["a patch that gains a target", "path: local.yaml", "path: local.yaml, target: {kind: ConfigMap}"],
  ])("changes with %s", async ([, from, to]) => {
    expect(await basisWith(from, to)).not.toBe(await basisWith("", ""));
  });

  test.for([
    ["a comment", "resources:", "# why\nresources:"],
    ["line endings", "\n", "\r\n"],
    ["a patch of a known object", "size: small", "size: large"],
    ["a generated object", "level=info", "level=debug"],
    ["a layer beside it", "-other", "-another"],
  ])("outlasts %s", async ([, from, to]) => {
    const before = await basisWith("", "");
    expect([await basisWith(from, to), before]).toEqual([before, expect.any(String)]);
  });

  test("is unknown where fields are copied between objects", async () => {
    expect(await basisWith("namespace: web", "replacements: [{source: {kind: ConfigMap}}]")).toBeUndefined();
  });
});

test("what transforms known objects has no basis, and a validator hides nothing", async () => {
  const plugin = (name) => `apiVersion: example.com/v1\nkind: Script\nmetadata: {name: ${name}}\n`;
  const files = {
    "app/kustomization.yaml": `components: ["${REMOTE}"]\ntransformers: [a.yaml]\nvalidators: [b.yaml]\n`,
    "app/a.yaml": plugin("a"),
    "app/b.yaml": plugin("b"),
  };
  expect(await gapsIn(files, "kustomize/remote")).toMatchObject([{ basis: undefined }]);
  expect(await gapsIn(files, "kustomize/plugin")).toMatchObject([
    { basis: undefined, mayHide: [{}] },
    { mayHide: [] },
  ]);
});

test("a locked file of a generated Secret hides no other kind", async () => {
  const files = {
    "app/kustomization.yaml": "secretGenerator: [{name: a, envs: [a.env]}]",
    "app/a.env": LOCKED,
  };
  const [{ cause, mayHide }] = await gapsIn(files, "source/left-out");
  expect([cause, mayHide.map(({ kind }) => kind)]).toEqual(["encrypted", ["ConfigMap", "Secret"]]);
});

test("a gap in a policy rests on that policy's settings, and on no other's", async () => {
  const basisOf = async (own: string, other: string) => {
    const policies = `[{name: a, remediationAction: ${own}, manifests: [{path: remote}]}, {name: b, remediationAction: ${other}, manifests: [{path: b.yaml}]}]`;
    const files = {
      "app/config.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: ${policies}`,
      "app/remote/kustomization.yaml": `resources: ["${REMOTE}"]`,
      "app/b.yaml": configMap("b"),
    };
    return (await gapsIn(files, "kustomize/remote"))[0].basis;
  };
  const before = await basisOf("inform", "inform");
  expect(await basisOf("inform", "enforce")).toBe(before);
  expect(await basisOf("enforce", "inform")).not.toBe(before);
});

test("a kpt function has a basis only if it writes the same to every object", async () => {
  const gapsWith = (label: string) => {
    const steps = `[{image: set-labels, configMap: {team: ${label}}}, {image: starlark}, {image: starlark}]`;
    return gapsIn({ "app/Kptfile": `kind: Kptfile\npipeline: {mutators: ${steps}}` }, "kpt/function");
  };
  const [[labels, first, second], [other]] = [await gapsWith("a"), await gapsWith("b")];
  expect([labels.basis === other.basis, first.basis, first.message === second.message]).toEqual([
    false,
    undefined,
    false,
  ]);
});

test("a remote source is named without its credentials", async () => {
  const addresses = [
    "https://user:hunter2@git.example.com/a?ref=v1",
    "https://hunter2@git.example.com/b//sub",
    "https://git.example.com/c.yaml?token=hunter2",
    "git::ssh://user:hun/ter2@git.example.com/d",
    "git@git.example.com:team/e",
  ];
  const gaps = await gapsIn(
    { "app/kustomization.yaml": `resources: ${JSON.stringify(addresses)}` },
    "kustomize/remote",
  );
  expect(gaps.map(({ message }) => message.split(": ")[1])).toEqual([
    "https://git.example.com/a",
    "https://git.example.com/b//sub",
    "https://git.example.com/c.yaml",
    "ssh://git.example.com/d",
    "git.example.com:team/e",
  ]);
});

describe("a baseline entry for a remote base", () => {
  const listing = (...names) =>
    `resources: ${JSON.stringify(names.map((name) => `https://git.example.com/${name}`))}`;
  const freshWith = async (baseline: string, ...names) => {
    const cwd = folder({ "kustomization.yaml": listing(...names), "baseline.json": baseline });
    return (await check({ cwd, baseline: "baseline.json" })).findings.map(({ message }) =>
      message.split("/").at(-1),
    );
  };

  test("accepts that base at any version, and no other", async () => {
    const cwd = folder({ "kustomization.yaml": listing("a?ref=v1"), "a.yaml": configMap("a") });
    fleetward(["check", "--write-baseline", "baseline.json"], { cwd });
    const baseline = readFileSync(`${cwd}/baseline.json`, "utf8");
    expect([await freshWith(baseline, "b", "a?ref=v2"), await freshWith(baseline, "b")]).toEqual([
      ["b"],
      ["b"],
    ]);
  });

  test("that 0.1.0 wrote, without the address, accepts one", async () => {
    const [rule, about, message] = [
      "kustomize/remote",
      "kustomization.yaml",
      "this remote source was not fetched",
    ];
    const fingerprint = createHash("sha256")
      .update(JSON.stringify([rule, about, message]))
      .digest("hex")
      .slice(0, 20);
    const entry = { rule, about, message, fingerprint, severity: "warning", roots: ["."], clusters: [] };
    const baseline = JSON.stringify({ version: 1, findings: [entry] });
    expect([await freshWith(baseline, "a"), await freshWith(baseline, "a", "b")]).toEqual([[], ["b"]]);
  });
});

describeWith(["kustomize"], "a change to an object that was not fetched", () => {
  const deployment = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
  const rootWith = async (resources: string, more: string) => {
    const files = {
      "base/kustomization.yaml": `resources: [${resources}]\nnamespace: web\n`,
      "base/a.yaml": adminBinding("known"),
      "part/kustomization.yaml": "kind: Component\npatches: [{path: web.yaml}]",
      "part/web.yaml": deployment,
      "app/kustomization.yaml": `resources: [../base]\nnamePrefix: x-\n${more}`,
      "app/web.yaml": deployment,
      "app/placed.yaml": deployment.replace("name: web", "name: web, namespace: web"),
    };
    return (await fleetIn(files, { paths: ["app"] })).roots[0];
  };

  test.for([
    "patches: [{path: web.yaml}]",
    "patches: [{path: web.yaml}]\ncomponents: [../part]",
    "patches: [{path: placed.yaml}]\ncomponents: [../part]",
    "patches: [{path: web.yaml}, {target: {kind: Deployment}, patch: '- {op: add, path: /spec/a/-, value: b}'}]",
    "configMapGenerator: [{name: settings, behavior: merge, literals: [a=b]}]",
  ])("hides none of the known objects: %j", async (more) => {
    const { objects, gaps } = await rootWith(`a.yaml, "${REMOTE}"`, more);
    expect(objects.map(({ object }) => object.metadata.name)).toEqual(["x-known"]);
    expect(gaps).toMatchObject([{ rule: "kustomize/remote", basis: expect.any(String) }]);
    expect((await rootWith("a.yaml", more)).findings).toMatchObject([{ rule: "kustomize/failed" }]);
  });
});
