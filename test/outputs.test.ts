import {
  existsSync,
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { replaceFiles } from "../src/adapters/whole-file.ts";
import { outputKindOf } from "../src/report/recognise.ts";
import { built, fleetward, run } from "./support/commands.ts";
import { binding, documents } from "./support/diff.ts";
import { configMap } from "./support/fleet.ts";
import { contentsOf, folder } from "./support/folder.ts";

const SOURCES = {
  "app/admins.yaml": documents(binding("admins", "cluster-admin", ["admins"])),
  "app/policy.yaml": documents({
    apiVersion: "policy.open-cluster-management.io/v1",
    kind: "ConfigurationPolicy",
    metadata: { name: "a" },
    spec: {
      remediationAction: "inform",
      "object-templates": [
        {
          complianceType: "musthave",
          objectDefinition: { apiVersion: "v1", kind: "Namespace", metadata: { name: "web" } },
        },
      ],
    },
  }),
  "other/namespace.json": '{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "web"}}',
  "other/settings.env": "TIER=gold\n",
  "other/outputs.tf": "",
  "dump/a.yaml": configMap("a"),
  "README.md": "Our pipeline ends with:\n\n```\nResult   0 errors, 0 warnings\n```\n",
};

function expectRefusal(cwd, command, says) {
  const before = contentsOf(cwd);
  expect(fleetward(command.split(" "), { cwd })).toEqual({
    status: 2,
    stdout: "",
    stderr: expect.stringContaining(says),
  });
  expect(contentsOf(cwd)).toEqual(before);
}

describe("reports and baselines", () => {
  test.for([
    "check app --write-baseline app/admins.yaml",
    "check app --report json=new.json --report json=other/namespace.json",
    "check app --write-baseline new.json --report text=other/settings.env",
    "check app --report markdown=other/outputs.tf",
    "check app --report text=README.md",
    "check app --report json=link",
    "check app --report json=linked/admins.yaml",
    "check app --report json=hard",
    "diff app other --report json=other/namespace.json",
    "audit app --snapshot dump --report csv=dump/a.yaml",
  ])("no other file is replaced, read or not: %s", (command) => {
    const cwd = folder(SOURCES);
    symlinkSync("app/admins.yaml", join(cwd, "link"));
    symlinkSync("app", join(cwd, "linked"));
    linkSync(join(cwd, "app/admins.yaml"), join(cwd, "hard"));
    expectRefusal(cwd, command, "so it is not replaced");
  });

  test.for([
    ["--report json=a --report text=./a", "a file of its own"],
    ["--write-baseline a --report json=a", "a file of its own"],
    ["--report json=a --report text=dangling", "a file of its own"],
    ["--report json=empty --report text=hard", "a file of its own"],
    ["--report json=a --report text=a/b", "a file of its own"],
    ["--write-baseline a --report json=other", "it is a folder"],
    ["--write-baseline a --report json=README.md/a", "is a file"],
  ])("nothing is written unless all can be: %s", ([flags, says]) => {
    const cwd = folder({ ...SOURCES, empty: "" });
    symlinkSync("a", join(cwd, "dangling"));
    linkSync(join(cwd, "empty"), join(cwd, "hard"));
    expectRefusal(cwd, `check app ${flags}`, says);
  });

  test.for([
    ["check app", "text json markdown junit github html sarif"],
    ["diff other app", "text json markdown html"],
    ["diff app app", "text json markdown html"],
    ["audit app --snapshot dump", "text json html csv junit"],
    ["audit dump --snapshot dump", "text json html csv junit"],
  ])("every earlier report of %s is replaced", ([command, names]) => {
    const [cwd, formats] = [folder(SOURCES), names.split(" ")];
    fleetward([...command.split(" "), ...formats.map((name) => `--report=${name}=out/${name}`)], { cwd });
    const read = () => formats.map((name) => readFileSync(join(cwd, "out", name), "utf8"));
    // As Git may check them out.
    expect(read().map((text) => outputKindOf(text.replaceAll(/\r?\n/g, "\r\n")))).toEqual(
      formats.map(() => "report"),
    );
    const { stdout } = fleetward(
      ["check", "dump", "-o", "json", ...formats.map((name) => `--report=json=out/${name}`)],
      { cwd },
    );
    expect(read()).toEqual(formats.map(() => stdout));
  });

  test("a baseline is replaced only by a baseline, even after a bad merge", () => {
    const cwd = folder({ ...SOURCES, "b.json": "" });
    const record = () => fleetward(["check", "app", "--write-baseline", "b.json"], { cwd }).status;
    expect(record()).toBe(0);
    const whole = readFileSync(join(cwd, "b.json"), "utf8");
    expectRefusal(cwd, "check app --baseline b.json --report json=b.json", "is not a report");
    writeFileSync(join(cwd, "b.json"), `\ufeff${whole.replace('"rule"', "\n<<<<<<< HEAD\n$&")}`);
    expect([record(), readFileSync(join(cwd, "b.json"), "utf8")]).toEqual([0, whole]);
  });

  test("the file that standard output goes to is added to, or else left alone", () => {
    const cwd = folder({ ...SOURCES, log: "earlier\n" });
    const shell = (rest) =>
      run("sh", ["-c", `"$0" "$1" check dump ${rest}`, process.execPath, built("fleetward")], { cwd });
    expect(shell("--report markdown=/dev/stdout >>log").status).toBe(0);
    expect(readFileSync(join(cwd, "log"), "utf8")).toMatch(/^earlier\nRoots.*<!-- fleetward check -->/s);
    expect(shell("--report json=same >same")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("of its own"),
    });
  });
});

test("files are replaced together, or not at all", () => {
  const cwd = folder({ a: "old", file: "" });
  expect(() =>
    replaceFiles([
      [join(cwd, "a"), "new"],
      [join(cwd, "file/b"), "new"],
    ]),
  ).toThrow("cannot be written");
  expect(contentsOf(cwd)).toEqual({ a: "old", file: "" });
});

test("build --out neither replaces nor removes its own earlier file while that is a source", () => {
  const cwd = folder({
    "a.yaml": configMap("a"),
  });
  expect(fleetward(["build", "a.yaml", "--out", "out"], { cwd }).status).toBe(0);
  symlinkSync("out/configmap_a.yaml", join(cwd, "link.yaml"));
  linkSync(join(cwd, "out/configmap_a.yaml"), join(cwd, "hard.yaml"));
  writeFileSync(
    join(cwd, "main.tf"),
    'resource "kubernetes_manifest" "a" {\n  manifest = yamldecode(file("out/configmap_a.yaml"))\n}\n',
  );
  for (const source of ["out", "out -o json", "link.yaml", "hard.yaml", "main.tf"])
    expectRefusal(cwd, `build ${source} --out out`, "is a source of this build");
  expect(fleetward(["build", "a.yaml", "--out", "out"], { cwd }).status).toBe(0);
});

describe("snapshot", () => {
  const TAKE = "snapshot app --out out --kubeconfig absent --context a";

  test("checks every folder before it reads a cluster", () => {
    const cwd = folder({ ...SOURCES, "out/b/objects.jsonl": "mine", "out/c/objects.jsonl": "" });
    symlinkSync("../../other/namespace.json", join(cwd, "out/c/fleetward-snapshot.json"));
    expectRefusal(cwd, `${TAKE} --context b`, "is not part of a snapshot");
    expectRefusal(cwd, `${TAKE} --context c`, "is not part of a snapshot");
    expectRefusal(cwd, `${TAKE} --context A`, "would share a folder");
  });

  test("keeps its files private in a folder that is not", () => {
    const cwd = folder({ ...SOURCES, "out/a/README.md": "" });
    for (let turn = 0; turn < 2; turn++) expect(fleetward(TAKE.split(" "), { cwd }).status).toBe(1);
    expect(readdirSync(join(cwd, "out/a"))).toEqual([
      "README.md",
      "fleetward-snapshot.json",
      "objects.jsonl",
    ]);
    expect(statSync(join(cwd, "out/a/objects.jsonl")).mode & 0o077).toBe(0);
  });
});

test("init writes neither over a file nor through a link", () => {
  const cwd = folder({ ...SOURCES, "app/fleetward.yaml": "" });
  symlinkSync("../absent.yaml", join(cwd, "other/fleetward.yaml"));
  for (const name of ["app", "other"]) expectRefusal(cwd, `init ${name}`, "exists already");
  expect(fleetward(["init", "dump"], { cwd }).status).toBe(0);
  expect(readdirSync(join(cwd, "dump"))).toEqual(["a.yaml", "fleetward.yaml"]);
});

test("plugin install follows no link, even with --force", () => {
  const cwd = folder({ ...SOURCES, ".git/HEAD": "" });
  const plugin = join(cwd, "home/policy.open-cluster-management.io/v1/policygenerator/PolicyGenerator");
  mkdirSync(join(plugin, ".."), { recursive: true });
  symlinkSync(join(cwd, "app/admins.yaml"), plugin);
  symlinkSync("home", join(cwd, "linked"));
  expectRefusal(cwd, "plugin install --home home", "is another program");
  expectRefusal(cwd, "plugin install --home linked --force", "is a symbolic link in a repository");
  expect(fleetward(["plugin", "install", "--home", "home", "--force"], { cwd }).status).toBe(0);
  expect([existsSync(plugin), contentsOf(cwd)["app/admins.yaml"]]).toEqual([
    true,
    SOURCES["app/admins.yaml"],
  ]);
});
