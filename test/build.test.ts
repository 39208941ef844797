import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, SourceError } from "../src/index.ts";
import { built, fleetward, run } from "./support/commands.ts";
import { contentsOf, folder } from "./support/folder.ts";
import { CONFIG_HEAD, configMap } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

const names = (stdout) => JSON.parse(stdout).map(({ metadata }) => metadata.name);

test("files and standard input are built in the order given, with Lists unpacked", () => {
  const input = JSON.stringify({
    kind: "List",
    items: [{ apiVersion: "v1", kind: "Secret", metadata: { name: "piped" } }],
  });
  const { stdout } = fleetward(["build", "a.yaml", "-", "-o", "json"], {
    cwd: folder({ "a.yaml": configMap("a") }),
    input,
  });
  expect(names(stdout)).toEqual(["a", "piped"]);
});

test("a config read alone finds its manifests in its own folder, or the nearest above", () => {
  const config = `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: [{name: p, manifests: [{path: a.yaml}]}]`;
  const cwd = folder({ "x/own.yaml": config, "x/sub/nested.yaml": config, "x/a.yaml": configMap("a") });
  for (const path of ["x/own.yaml", "x/sub/nested.yaml"]) {
    expect(names(fleetward(["build", path, "-o", "json"], { cwd }).stdout)).toEqual([
      "p",
      "placement-p",
      "binding-p",
    ]);
  }
});

test("a plain manifest is read as kubectl reads it, with a warning where Kustomize would differ", () => {
  const cwd = folder({
    "a.yaml": configMap("a", "immutable: yes\ndata: {note: 'no', big: x, at: 2024-01-02T03:04:05Z}\n"),
  });
  const { stdout, stderr } = fleetward(["build", "a.yaml", "-o", "json"], { cwd });
  expect(JSON.parse(stdout)[0].immutable).toBe(true);
  expect(stderr.match(/^a\.yaml:.*/gm)).toEqual([
    expect.stringMatching(/:5:1: warning: kubectl reads immutable as a boolean/),
  ]);
});

test("one broken part keeps stdout empty, unless a partial result is asked for", () => {
  const cwd = folder({ "a.yaml": configMap("a"), "b.yaml": "kind: ConfigMap\n" });
  expect(fleetward(["build", "a.yaml", "b.yaml"], { cwd })).toMatchObject({ status: 1, stdout: "" });
  const { status, stdout } = fleetward(["build", "a.yaml", "b.yaml", "--allow-partial", "-o", "json"], {
    cwd,
  });
  expect([status, names(stdout)]).toEqual([1, ["a"]]);
});

test("control characters from a file never reach the terminal", () => {
  const cwd = folder({ "kustomization.yaml": '"\\e[2Jfield\\nforged": 1\n' });
  expect(fleetward(["build"], { cwd }).stderr).toContain(String.raw`\u001b[2Jfield\u000aforged`);
});

test("a wrong flag cannot run, and a closed pipe ends quietly", () => {
  const cwd = folder({ "a.yaml": Array.from({ length: 5000 }, (_, i) => configMap(`a${i}`)).join("---\n") });
  expect(fleetward(["build", "--nonsense"], { cwd }).status).toBe(2);
  expect(
    run("sh", ["-c", '"$0" "$1" build a.yaml | head -1', process.execPath, built("fleetward")], { cwd }),
  ).toEqual({ status: 0, stdout: "---\n", stderr: "" });
});

test("a slow reader gets all of a large output, also through a pipe that does not block", () => {
  const cwd = folder({
    "a.yaml": Array.from({ length: 5000 }, (_, i) => configMap(`a${i}`)).join("---\n"),
    // Opening the stream is what makes the pipe non-blocking.
    "open.cjs": "process.stdout;",
  });
  const script =
    '"$0" --require ./open.cjs "$1" build a.yaml | { read first; sleep 0.2; echo "$first"; cat; }';
  expect(run("sh", ["-c", script, process.execPath, built("fleetward")], { cwd })).toEqual(
    fleetward(["build", "a.yaml"], { cwd }),
  );
});

describe("--out", () => {
  const role = (name) =>
    `---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: "${name}"}\n`;
  const out = (cwd, ...paths) => fleetward(["build", ...paths, "--out", "out"], { cwd });

  test("writes a file for each object, and removes only its own stale ones", () => {
    const cwd = folder({
      "a.yaml": configMap("a"),
      "s.yaml": configMap("s").replace("ConfigMap", "Secret"),
      "out/README.md": "mine",
    });
    out(cwd, "a.yaml", "s.yaml");
    expect(statSync(join(cwd, "out/secret_s.yaml")).mode & 0o077).toBe(0);
    out(cwd, "a.yaml", "absent.yaml", "--allow-partial");
    expect(readdirSync(join(cwd, "out"))).toContain("secret_s.yaml");
    out(cwd, "a.yaml", "--rebind");
    expect(readdirSync(join(cwd, "out"))).toEqual([".fleetward-output", "README.md", "configmap_a.yaml"]);
  });

  const APPS = { "apps/one/a.yaml": configMap("a"), "apps/two/b.yaml": configMap("b") };
  const FLEET = {
    "fleetward.yaml": "clusters: {x: {}, y: {}}\nsources: [{path: apps/one}, {path: apps/two, to: x}]",
  };

  test.for([
    { what: "fewer PATHs", first: "apps/one apps/two", next: "apps/one" },
    { what: "a PATH below", first: "apps", next: "apps/one" },
    { what: "a subfolder", first: ".", next: ".", from: "apps/one" },
    { what: "a subfolder in Git", first: ".", next: ".", from: "apps/one", isGit: true },
    { what: "another cluster", first: "--cluster x", next: "--cluster y", files: FLEET },
    { what: "a part of a fleet", first: "--cluster x", next: "apps/one --cluster x", files: FLEET },
  ])("removes nothing for $what, until --rebind", ({ first, next, from = ".", files, isGit }) => {
    const [cwd, dir] = [folder({ ...APPS, ...files }), folder()];
    if (isGit) run("git", ["init", "-q"], { cwd });
    const write = (args, at) =>
      fleetward(["build", ...args.split(" "), "--out", dir], { cwd: join(cwd, at) });
    expect(write(first, ".").status).toBe(0);
    const before = contentsOf(dir);
    expect(write(next, from)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/1 file .*--rebind/),
    });
    expect(contentsOf(dir)).toEqual(before);
    expect(write(`${next} --rebind`, from).status).toBe(0);
    expect(readdirSync(dir)).toEqual([".fleetward-output", "configmap_a.yaml"]);
  });

  test("an index of format 1 takes the PATHs of its next run, within which files come and go", () => {
    const cwd = folder({
      ...APPS,
      "out/.fleetward-output": "fleetward output, format 1\nconfigmap_a.yaml\nconfigmap_old.yaml\n",
      "out/configmap_a.yaml": configMap("a"),
      "out/configmap_old.yaml": configMap("old"),
    });
    expect(out(cwd, "apps").stderr).toBe("Wrote 2 files to out, and removed 1.\n");
    expect(out(cwd, "apps/one").status).toBe(2);
    rmSync(join(cwd, "apps/two"), { recursive: true });
    expect(out(cwd, "apps").stderr).toBe("Wrote 1 file to out, and removed 1.\n");
  });

  test("odd names stay inside the folder and apart from each other", () => {
    const cwd = folder({ "a.yaml": ["../../x", "a:b", "A:b", "a-b", "x".repeat(400)].map(role).join("") });
    expect(out(cwd, "a.yaml").status).toBe(0);
    expect(new Set(readdirSync(join(cwd, "out")).map((name) => name.toLowerCase())).size).toBe(6);
  });

  test("changes nothing when a file is someone else's, the index is unsafe, or two objects clash", () => {
    const cwd = folder({
      "a.yaml": configMap("a"),
      "b.yaml": configMap("a", "data: {}"),
      "out/configmap_a.yaml": "mine",
    });
    expect(out(cwd, "a.yaml").status).toBe(2);
    expect(out(cwd, "a.yaml", "b.yaml").status).toBe(1);
    writeFileSync(
      join(cwd, "out/.fleetward-output"),
      "fleetward output, format 1\nconfigmap_a.yaml\n../b.yaml\n",
    );
    expect(out(cwd, "a.yaml").status).toBe(2);
    expect(readFileSync(join(cwd, "out/configmap_a.yaml"), "utf8")).toBe("mine");
  });
});

test("the library gives what -o json prints, and rejects with the findings", async () => {
  const cwd = folder({ "a.yaml": configMap("a"), "b.yaml": "a: [" });
  expect(await build({ cwd, paths: ["a.yaml"] })).toEqual(
    JSON.parse(fleetward(["build", "a.yaml", "-o", "json"], { cwd }).stdout),
  );
  const error = await build({ cwd, paths: ["b.yaml"] }).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SourceError);
  expect(error.findings).toMatchObject([{ file: "b.yaml", rule: "yaml/syntax" }]);
});

test("a block at the end of a file with no last line break gets one from kubectl, but not from Kustomize", () => {
  const manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: |\n    x";
  const cwd = folder({ "a.yaml": manifest, "kustomization.yaml": "resources: [a.yaml]" });
  const data = (path) => JSON.parse(fleetward(["build", path, "-o", "json"], { cwd }).stdout)[0].data;
  expect([data("a.yaml"), data(".")]).toEqual([{ a: "x\n" }, { a: "x" }]);
});

test("empty standard input is an error, and removes nothing from --out", () => {
  const cwd = folder();
  fleetward(["build", "-", "--out", "out"], { cwd, input: configMap("a") });
  const result = fleetward(["build", "-", "--out", "out"], { cwd, input: "" });
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining("standard input is empty") });
  expect(readdirSync(join(cwd, "out"))).toContain("configmap_a.yaml");
});

describe("a file that is not read", () => {
  const unknowns = ({ stderr }) => stderr.match(/^.*(?=:1:1: unknown)/gm) ?? [];
  const LOCKED = "\0GITCRYPT\0text";

  test("stops the build if it may hold objects, and is named by a partial one", async () => {
    const doubtful = {
      "chart/Chart.yaml": "name: a\n",
      "locked.yaml": LOCKED,
      "looped.yaml": '{{ include "all" . }}\n',
      "main.jsonnet": "{}",
      "testdata/moved.yaml": configMap("moved"),
      "vault.yaml": "$ANSIBLE_VAULT;1.1;AES256\n6162\n",
    };
    const harmless = {
      "chart/values.yaml": "a: 1\n",
      "empty.yaml": "# nothing\n",
      "node_modules/a/b.yaml": configMap("vendored"),
      "owners.yaml": "approvers:\n  - web\n",
      "prod.tfvars": "a = 1\n",
      "testdata/answers.json": "[1]",
      "tsconfig.json": "{\n  // not JSON\n}\n",
    };
    const cwd = folder({ "app/a.yaml": configMap("a"), ...harmless, ...doubtful });
    const links = { "gone.yaml": "nowhere", "gone.md": "nowhere", folder: "nowhere", again: "app" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
    expect(fleetward(["build"], { cwd })).toMatchObject({ status: 1, stdout: "" });
    await expect(build({ cwd })).rejects.toThrow(SourceError);
    const partial = fleetward(["build", "--allow-partial", "-o", "json"], { cwd });
    expect([partial.status, names(partial.stdout)]).toEqual([0, ["a"]]);
    expect(unknowns(partial)).toEqual([...Object.keys(doubtful), "folder", "gone.yaml"].toSorted());
  });

  test("stops nothing if another PATH reads it, or if it is for another cluster", () => {
    const cwd = folder({
      "fleetward.yaml":
        "clusters: {a: {}, b: {}}\nsources: [{path: a, to: a}, {path: a/testdata, to: a}, {path: b, to: b}]",
      "a/a.yaml": configMap("a"),
      "a/testdata/more.yaml": configMap("more"),
      "b/b.yaml": configMap("b"),
      "b/locked.yaml": LOCKED,
    });
    expect(names(fleetward(["build", "--cluster=a", "-o", "json"], { cwd }).stdout)).toEqual(["a", "more"]);
    expect(unknowns(fleetward(["build", "--cluster=b"], { cwd }))).toEqual(["b/locked.yaml"]);
  });

  describeWith(["git"], "in a partial checkout", () => {
    test("counts for a folder, a module's pattern and a submodule", () => {
      const cwd = folder({
        "plain/a.yaml": configMap("a"),
        "plain/far/b.yaml": configMap("b"),
        "module/main.tf": `resource "kubectl_manifest" "all" {
          for_each  = fileset(path.module, "*/*.yaml")
          yaml_body = file(each.value)
        }`,
        "module/far/c.yaml": configMap("c"),
        "whole/d.yaml": configMap("d"),
        ".gitmodules": "",
      });
      const git = (...args) => expect(run("git", args, { cwd }).status).toBe(0);
      git("init", "-q");
      git("add", "-A");
      git("update-index", "--add", "--cacheinfo", `160000,${"a".repeat(40)},plain/vendor`);
      git("sparse-checkout", "set", "--no-cone", "/*", "!far/");
      expect(
        ["plain", "module", "whole"].map((path) => unknowns(fleetward(["build", path], { cwd }))),
      ).toEqual([["plain/far/b.yaml", "plain/vendor"], ["module/far/c.yaml"], []]);
    });
  });
});

describeWith(["kustomize"], "a partial build", () => {
  test.for(["", "namePrefix: x-\n"])("leaves out a policy that lacks some of its objects: %j", (prefix) => {
    const policies =
      "[{name: whole, manifests: [{path: a.yaml}]}, {name: part, manifests: [{path: a.yaml}, {path: b.yaml}]}]";
    const cwd = folder({
      "kustomization.yaml": `${prefix}generators: [config.yaml]\n`,
      "config.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}\npolicies: ${policies}`,
      "a.yaml": configMap("a"),
    });
    const built = JSON.parse(fleetward(["build", "--allow-partial", "-o", "json"], { cwd }).stdout);
    expect(built.filter(({ kind }) => kind === "Policy").map(({ metadata }) => metadata.name)).toEqual([
      expect.stringContaining("whole"),
    ]);
  });
});
