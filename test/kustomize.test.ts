import { existsSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { expect, onTestFinished, test } from "vitest";
import { renderSources } from "../src/engine/sources.ts";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD, configMap } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const render = (cwd, options = {}) => renderSources({ cwd, paths: ["app"], env: process.env, ...options });
const places = (findings) => findings.map(({ rule, file, line }) => `${rule} ${file}:${line}`);
const plain = ({ objects }) => objects.map(({ object }) => object);
const object = (apiVersion, kind, name, namespace = "") =>
  `---\napiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: ${name}${namespace && `, namespace: ${namespace}`}}\n`;
const ROLE = `${object("rbac.authorization.k8s.io/v1", "Role", "reader")}rules:\n  - verbs: [get]\n    resources: [pods]\n`;
const NO_PROGRAMS = { env: { PATH: "" } };

test.for([
  {
    name: "a missing file",
    text: "resources:\n  - b.yaml\n",
    found: "source/missing-file app/kustomization.yaml:2",
  },
  {
    name: "a misspelt field",
    text: "resources: []\nresource: [a.yaml]\n",
    found: "kustomize/invalid app/kustomization.yaml:2",
  },
  {
    name: "an empty kustomization",
    text: "kind: Kustomization\n",
    found: "kustomize/invalid app/kustomization.yaml:1",
  },
  { name: "a cycle", text: "resources:\n  - ../app\n", found: "kustomize/cycle app/kustomization.yaml:2" },
  {
    name: "a plain folder",
    text: "resources:\n  - ..\n",
    found: "kustomize/no-kustomization app/kustomization.yaml:2",
  },
  {
    name: "an object listed twice",
    text: "resources: [a.yaml, a.yaml]\n",
    found: "source/duplicate-object app/a.yaml:4",
  },
  {
    name: "a cycle through a generator",
    text: "generators: [g.yaml]\n",
    found: "kustomize/cycle app/sub/kustomization.yaml:1",
  },
])("$name is an error at its line, without Kustomize", async ({ text, found }) => {
  const cwd = folder({
    "app/kustomization.yaml": text,
    "app/a.yaml": configMap("a"),
    "app/g.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: [{name: p, manifests: [{path: sub}]}]`,
    "app/sub/kustomization.yaml": "resources: [..]\n",
  });
  expect(places((await render(cwd, NO_PROGRAMS)).findings)).toEqual([found]);
});

test("bases that double at every level are refused", async () => {
  const levels = Array.from({ length: 40 }, (_, i) => [
    `l${i}/kustomization.yaml`,
    `resources: [../l${i + 1}, ../l${i + 1}]`,
  ]);
  const cwd = folder({ ...Object.fromEntries(levels), "l40/kustomization.yaml": "resources: []" });
  const { findings } = await render(cwd, { paths: ["l0"], ...NO_PROGRAMS });
  expect(findings.map(({ rule }) => rule)).toContain("kustomize/limit");
});

test("an overlay with no Kustomize on PATH cannot run", () => {
  const cwd = folder({
    "kustomization.yaml": "namespace: x\nresources: [a.yaml]\n",
    "a.yaml": configMap("a"),
  });
  expect(fleetward(["build"], { cwd, ...NO_PROGRAMS })).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining("kubectl"),
  });
});

describeWith(["kustomize", "kubectl", "helm"], "with real Kustomize", () => {
  const real = (cwd, ...flags) => loadAll(run("kustomize", ["build", "app", ...flags], { cwd }).stdout);

  test("a tree that only lists resources is read directly, to the same objects and order", async () => {
    const all = [
      object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "w"),
      object("example.com/v1", "Zebra", "z"),
      object("v1", "Pod", "b"),
      object("v1", "Pod", "a", "web"),
      object("v1", "Pod", "c", "web-2"),
      object("a.example.com/v1", "Namespace", "other"),
      object("v1", "Namespace", "web"),
      object("apps/v1", "Deployment", "d"),
      `---\nkind: List\napiVersion: v1\nitems: [{apiVersion: v1, kind: Secret, metadata: {name: s}, stringData: {a: "no", b: &x c, d: *x}}]\n`,
    ];
    const cwd = folder({
      "app/kustomization.yml": "Resources: [all.yaml]\nbases: [../base]",
      "app/all.yaml": all.join(""),
      "base/Kustomization": "resources: [r.yaml]",
      "base/r.yaml": ROLE,
    });
    const direct = plain(await render(cwd, NO_PROGRAMS));
    expect(direct).toHaveLength(10);
    expect(direct).toEqual(real(cwd));
  });

  const OVERLAY = {
    "base/kustomization.yaml": "resources: [role.yaml, local.yaml]\n",
    "base/role.yaml": ROLE,
    "base/local.yaml": configMap("local", "  annotations: {config.kubernetes.io/local-config: 'true'}\n"),
    "part/kustomization.yaml": "kind: Component\nlabels: [{pairs: {part: one}}]\n",
    "configs/kustomization.yaml": "resources: [patch-config.yaml]\n",
    "configs/patch-config.yaml": `${object("builtin", "PatchTransformer", "t")}path: note.yaml\ntarget: {kind: Role}\n`,
    "app/note.yaml": "kind: Role\nmetadata:\n  name: any\n  annotations: {note: x}\n",
    "app/data/a file.txt": new Uint8Array([0, 255, 1]),
    "app/vars.env": "A=1\n",
    "app/kustomization.yaml": `namespace: web
namePrefix: p-
resources: [../base]
components: [../part]
transformers: [../configs]
configMapGenerator:
  - {name: made, files: [key=data/a file.txt, vars.env], envs: [vars.env]}
patches:
  - target: {kind: Role}
    patch: |
      - op: add
        path: /rules/-
        value:
          verbs: [delete]
`,
  };

  test("an overlay equals Kustomize's own build, also through kubectl", async () => {
    const cwd = folder(OVERLAY);
    const expected = real(cwd);
    expect(expected).toHaveLength(2);
    expect(plain(await render(cwd))).toEqual(expected);
    const onlyKubectl = folder();
    symlinkSync(run("sh", ["-c", "command -v kubectl"], { cwd }).stdout.trim(), join(onlyKubectl, "kubectl"));
    expect(plain(await render(cwd, { env: { PATH: onlyKubectl } }))).toEqual(expected);
  });

  test("notes that a kustomization asks for name its own files", async () => {
    const cwd = folder({
      ...OVERLAY,
      "app/kustomization.yaml":
        "resources: [../base]\nbuildMetadata: [originAnnotations]\nconfigMapGenerator: [{name: m}]",
    });
    expect(plain(await render(cwd))).toEqual(real(cwd));
  });

  test("fields point at the base or the patch that wrote them", async () => {
    const { objects } = await render(folder(OVERLAY));
    const at = (...path) => Object.values(objects[0].origin(path)).slice(0, 2).join(":");
    expect(at("rules", 0, "resources")).toBe("base/role.yaml:7");
    expect(at("rules", 1, "verbs")).toBe("app/kustomization.yaml:14");
    expect(at("metadata", "annotations", "note")).toBe("app/note.yaml:4");
    expect(at("metadata", "namespace")).toBe("app/kustomization.yaml:1");
  });

  test("a failure names the user's files, shows no secret and leaves no copy behind", () => {
    const temporary = folder();
    const build = (text) => {
      const cwd = folder({
        "kustomization.yaml": text,
        "a.yaml": configMap("a"),
        "b.yaml": configMap("a"),
        "p.yaml": configMap("absent", "data: {a: hunter2}"),
      });
      return fleetward(["build"], { cwd, env: { TMPDIR: temporary } });
    };
    const results = [
      build("namespace: x\nresources: [a.yaml, b.yaml]"),
      build("secretGenerator: [{name: s, literals: [a=hunter2, b]}]"),
      build("resources: [a.yaml]\npatches: [{path: p.yaml}]"),
      build("resources: [a.yaml]\npatches: [{patch: 'stringData: hunter2'}]"),
    ];
    expect(results[0].stderr).toMatch(/^b\.yaml:1:1: .*already registered/);
    expect(results[2].stderr).toContain("absent");
    for (const result of results)
      expect(result).toMatchObject({
        status: 1,
        stdout: "",
        stderr: expect.not.stringMatching(/hunter2|@\d|fleetward-/),
      });
    expect(readdirSync(temporary)).toEqual([]);
  });

  const operation = (op) =>
    `patches:\n- target: {kind: ConfigMap}\n  patch: |\n    - op: ${op}\n      path: /x/y\n      value: hunter2`;
  test.for([
    ["images:\n- name: a\n  newtags: b", "kustomization.yaml:4", "newtags"],
    ["images:\n- {name: a, newTag: v1}\n- {name: b, newTag: 1.1}", "kustomization.yaml:4", "newTag"],
    ["replicas:\n- {name: web, count: 1}", "kustomization.yaml:3", "web"],
    [
      "secretGenerator:\n- name: s\n- {name: t, behavior: merge}",
      "kustomization.yaml:4",
      "Secret t does not",
    ],
    ["patches:\n- patch: 'data: [hunter2'", "kustomization.yaml:2", "unable to parse"],
    ["patches:\n- path: p.yaml", "p.yaml:4", "b.c"],
    ["namespace: x\npatchesStrategicMerge: [p.yaml]", "p.yaml:4", "b.c"],
    ...["add", "replace", "remove"].map((op) => [operation(op), "kustomization.yaml:6", "/x/y"]),
  ])("a failure in a base is at the line that it is about: %j", async ([text, place, words]) => {
    const head = "apiVersion: v1\nkind: ConfigMap\n";
    const cwd = folder({
      "app/kustomization.yaml": "resources: [../base]",
      "base/kustomization.yaml": `resources: [a.yaml]\n${text}`,
      "base/a.yaml": configMap("a"),
      "base/p.yaml": `# Two lines\n# of comment.\n\n${head}metadata: {name: b.c}`,
    });
    const { findings } = await render(cwd);
    expect(places(findings)).toEqual([`kustomize/failed base/${place}`]);
    expect(findings[0].message).toContain(words);
    expect(findings[0].message).not.toContain("hunter2");
  });

  const USES = [
    (path) => `resources: [${path}]`,
    (path) => `PATCHES: [{PaTh: ${path}}]`,
    (path) => `patchesStrategicMerge: [${path}]`,
    (path) => `secretGenerator: [{name: s, files: [k=${path}]}]`,
    (path) => `configMapGenerator: [{name: s, envs: [${path}]}]`,
    (path) => `replacements: [{path: ${path}}]`,
    (path) => `openapi: {path: ${path}}\nresources: []`,
    (path) => `crds: [${path}]`,
    (path) => `configurations: [${path}]`,
    (path) => `generators: [${path}]`,
    (path) =>
      `transformers: ['{apiVersion: builtin, kind: PatchTransformer, metadata: {name: t}, path: ${path}}']`,
  ];

  test("no field reads outside the repository", async () => {
    for (const use of USES) {
      for (const path of ["../../outside.yaml", "link.yaml"]) {
        const top = folder({
          "outside.yaml": configMap("outside"),
          "repo/app/kustomization.yaml": use(path),
        });
        symlinkSync(join(top, "outside.yaml"), join(top, "repo/app/link.yaml"));
        const { objects, findings } = await render(join(top, "repo"));
        expect([objects, places(findings)]).toEqual([
          [],
          ["source/outside-repository app/kustomization.yaml:1"],
        ]);
      }
    }
  });

  test("no field fetches anything without --allow-remote", async () => {
    let requests = 0;
    const server = createServer((_, response) => response.end(configMap(`remote-${++requests}`)));
    await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${server.address().port}/a.yaml`;
    for (const use of USES) {
      const { unknowns } = await render(folder({ "app/kustomization.yaml": use(url) }));
      expect(places(unknowns)).toEqual(["kustomize/remote app/kustomization.yaml:1"]);
    }
    expect(requests).toBe(0);
    const allowed = await render(folder({ "app/kustomization.yaml": USES[0](url) }), { allowRemote: true });
    expect(plain(allowed)[0].metadata.name).toBe("remote-1");
  });

  test("a plugin is named as unknown, and never run", async () => {
    const note = "{config.kubernetes.io/function: 'exec: {path: ./run}'}";
    const cwd = folder({
      "app/kustomization.yaml": "namespace: x\ngenerators: [plugin.yaml]",
      "app/plugin.yaml": `apiVersion: example.com/v1\nkind: Maker\nmetadata: {name: m, annotations: ${note}}`,
    });
    writeFileSync(join(cwd, "app/run"), `#!/bin/sh\ntouch "${cwd}/ran"\n`, { mode: 0o755 });
    expect(places((await render(cwd)).unknowns)).toEqual(["kustomize/plugin app/plugin.yaml:1"]);
    expect(existsSync(join(cwd, "ran"))).toBe(false);
  });

  test("a chart is unknown until Helm is enabled", () => {
    const cwd = folder({
      "kustomization.yaml":
        "resources: [a.yaml]\nhelmCharts: [{name: web, releaseName: r, valuesFile: values.yaml}]",
      "a.yaml": configMap("a"),
      "values.yaml": "name: charted",
      "charts/web/Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0",
      "charts/web/templates/a.yaml": configMap("{{ .Values.name }}"),
    });
    const names = (...flags) => {
      const { status, stdout } = fleetward(["build", ...flags], { cwd });
      return [status, ...loadAll(stdout).map(({ metadata }) => metadata.name)];
    };
    expect([names(), names("--allow-partial"), names("--enable-helm")]).toEqual([
      [1],
      [0, "a"],
      [0, "a", "charted"],
    ]);
  });

  test("kubectl reads our output as we meant it", () => {
    const texts = [
      "no",
      "Y",
      "0644",
      "1e3",
      "1_000",
      "0x1F",
      "2024-01-02",
      "12:30:45",
      "~",
      "<<",
      "=",
      "1.10",
      ".inf",
      "a \nb",
      " a\n",
      "-",
      "0b-1",
      "+.5",
    ];
    const data = Object.fromEntries(
      texts.flatMap((text, i) => [
        [`k${i}`, text],
        [text, "key"],
      ]),
    );
    const cwd = folder({
      "in.json": JSON.stringify({
        apiVersion: "example.com/v1",
        kind: "Widget",
        metadata: { name: "a" },
        data,
      }),
      kubeconfig: "",
    });
    writeFileSync(join(cwd, "out.yaml"), fleetward(["build", "in.json"], { cwd }).stdout);
    const kubectl = run(
      "kubectl",
      ["--kubeconfig", "kubeconfig", "label", "--local", "-f", "out.yaml", "a=b", "-o", "json"],
      { cwd },
    );
    expect(JSON.parse(kubectl.stdout).data).toEqual(data);
  });
});

test("a file with @ in its name is no remote source", async () => {
  const cwd = folder({
    "app/kustomization.yaml": "resources:\n- agent@eu.yaml\n- git@example.invalid:team/repo",
    "app/agent@eu.yaml": configMap("a"),
  });
  const result = await render(cwd, NO_PROGRAMS);
  expect(plain(result)).toMatchObject([{ metadata: { name: "a" } }]);
  expect(places(result.unknowns)).toEqual(["kustomize/remote app/kustomization.yaml:3"]);
});
