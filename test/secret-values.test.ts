// Plants a marker in each place that may hold a secret, and looks for it in every format of every offline command.
import { execFileSync } from "node:child_process";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { main } from "../src/cli/main.ts";
import { withoutSecrets } from "../src/adapters/cluster-readers/sealing.ts";
import { check, diff } from "../src/index.ts";
import { diffFiles } from "./support/diff.ts";
import { adminBinding } from "./support/every-format.ts";
import { folder } from "./support/folder.ts";
import { configMap, configuration, documents, entry, object, placed, policy } from "./support/policies.ts";
import { describeWith } from "./support/programs.ts";
import {
  admins,
  MISTAKES_WITH_SECRETS,
  OBJECTS_WITH_SECRETS,
  PLAIN,
  SECRET,
  SOURCES_WITH_SECRETS,
  WRAPPERS,
} from "./support/secret-places.ts";

const LEAK = new RegExp(
  [SECRET, SECRET.split("").toReversed().join(""), btoa(SECRET).slice(0, 8)].join("|"),
  "i",
);

/** Each is a command line and its formats. */
const REPORTS = [
  [["check", "--explain"], "text json markdown html sarif junit github"],
  [["diff", "HEAD", "--explain"], "text json markdown html"],
  [["who-can", "delete", "nodes"], "text json"],
  [["can-i", "--list", "--as", PLAIN], "text json"],
  [["reach", "--from", "internet"], "text json"],
];
const audits = (snapshot) => [[["audit", "--explain", "--snapshot", snapshot], "text json html csv junit"]];

/** A repository whose one commit holds only `.gitignore`, so that all the files are new. */
function repository(files) {
  const links = Object.entries(files).filter(([, content]) => typeof content !== "string");
  const plain = Object.entries(files).filter(([, content]) => typeof content === "string");
  const cwd = folder({ ".gitignore": "local.*\nrendered/\n", ...Object.fromEntries(plain) });
  for (const [name, { link }] of links) symlinkSync(link, join(cwd, name));
  for (const args of ["init -q", "add .gitignore", "-c user.name=a -c user.email=a@example.com commit -qm a"])
    execFileSync("git", args.split(" "), { cwd });
  return cwd;
}

async function run(cwd, args) {
  const streams = { stdout: "", stderr: "" };
  const status = await main(args, {
    cwd,
    env: process.env,
    out: (text) => (streams.stdout += text),
    err: (text) => (streams.stderr += text),
    status() {},
    isInteractive: () => false,
    hasColor: () => false,
  });
  return { status, ...streams };
}

const json = async (cwd, ...args) => JSON.parse((await run(cwd, [...args, "-o", "json"])).stdout);

/** By format. One run gives them all, where the command has `--report`. */
async function outputsOf(cwd, args, formats) {
  if (formats.length > 2) {
    const out = folder();
    const { stderr } = await run(cwd, [
      ...args,
      ...formats.map((each) => `--report=${each}=${join(out, each)}`),
    ]);
    return [["stderr", stderr], ...formats.map((each) => [each, readFileSync(join(out, each), "utf8")])];
  }
  const outputs = [];
  for (const format of formats) {
    const { stdout, stderr } = await run(cwd, [...args, "-o", format]);
    outputs.push([format, stdout + stderr]);
  }
  return outputs;
}

/** Gives the outputs by `COMMAND FORMAT`, once none has shown what it must not. */
async function expectNone(pattern, cwd, commands, flags = []) {
  const outputs = {};
  for (const [args, formats] of commands) {
    for (const [format, text] of await outputsOf(cwd, [...args, ...flags], formats.split(" "))) {
      expect(
        text.split("\n").filter((line) => pattern.test(line)),
        `${args[0]} ${format}`,
      ).toEqual([]);
      outputs[`${args[0]} ${format}`] = text;
    }
  }
  return outputs;
}

describe("a secret field", () => {
  test.for(Object.entries(OBJECTS_WITH_SECRETS))(
    "%s: a change is reported, without the value",
    async ([, own]) => {
      const text = documents(own);
      const other = text.replaceAll(SECRET, `${SECRET}b`).replace("LS0tLS1CRUdJTi", "YWFhLS0tLS1CRUdJTi");
      const rotated = await diffFiles({ "a.yaml": text }, { "a.yaml": other });
      expect(rotated.changes.flatMap(({ fields = [] }) => fields)).toContainEqual(
        expect.objectContaining({ after: "(hidden)" }),
      );
      const added = JSON.stringify(await diffFiles({ "a.yaml": "" }, { "a.yaml": text }));
      expect(added).toContain(PLAIN);
      expect(added + JSON.stringify([rotated, withoutSecrets(own, undefined)])).not.toMatch(LEAK);
    },
  );

  test.for(Object.entries(WRAPPERS))("is in no report, written %s", async ([, wrap]) => {
    const cwd = repository({ "a.yaml": documents(...wrap(Object.values(OBJECTS_WITH_SECRETS))) });
    const outputs = await expectNone(LEAK, cwd, REPORTS);
    expect(outputs["diff text"]).toContain("web/");
  });

  test("is in no audit, from the policy or from the cluster", async () => {
    const objects = Object.values(OBJECTS_WITH_SECRETS);
    const cwd = repository({ "a.yaml": documents(...WRAPPERS["in a policy"](objects)) });
    const live = documents(...objects)
      .replaceAll(SECRET, `${SECRET}b`)
      .replaceAll(PLAIN, "drifted");
    const outputs = await expectNone(LEAK, cwd, audits(folder({ "a.yaml": live })));
    expect(outputs["audit text"]).toContain("drifted");
  });

  test("is not what only points to a secret", async () => {
    const pointers = [
      configMap("web/a", {
        token: "/var/run/one",
        password: "$(TWO)",
        tlsSecret: "three",
        url: "ssh://git@four/a",
      }),
      object("example.com/v1", "Thing", "web/a", {
        spec: { secretKey: "five", key: "six", tokenFile: "seven" },
      }),
    ];
    const shown = JSON.stringify(await diffFiles({ "a.yaml": "" }, { "a.yaml": documents(...pointers) }));
    expect(shown).toMatch(/one.*TWO.*three.*four.*five.*six.*seven/);
    expect(shown).not.toContain("(hidden)");
  });
});

describeWith(["git", "kustomize"], "an ignored file or a sensitive value", () => {
  test.for(Object.entries(SOURCES_WITH_SECRETS))(
    "%s is built, and in no report",
    async ([, { files, flags = [] }]) => {
      const cwd = repository(files);
      const outputs = await expectNone(LEAK, cwd, REPORTS, flags);
      for (const command of ["check", "diff", "who-can"]) {
        expect(outputs[`${command} text`]).toContain(PLAIN);
        expect(outputs[`${command} text`]).toMatch(/User.\(hidden \d+\)/);
      }
      expect(await run(cwd, ["build", ...flags])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(SECRET),
      });
      await run(cwd, ["check", "--write-baseline", "accepted", ...flags]);
      expect(readFileSync(join(cwd, "accepted"), "utf8")).not.toMatch(LEAK);
      expect((await json(cwd, "check", "--baseline", "accepted", ...flags)).findings).toEqual([]);
    },
  );

  test("no mistake quotes one", async () => {
    const cwd = repository(MISTAKES_WITH_SECRETS);
    const outputs = await expectNone(LEAK, cwd, [...REPORTS, [["build"], "yaml"]]);
    const { findings } = JSON.parse(outputs["check json"]);
    expect(new Set(findings.map(({ file }) => file[0]))).toEqual(new Set("abcdef"));
    expect(JSON.stringify([await check({ cwd }), await diff({ cwd, base: "HEAD" })])).not.toMatch(LEAK);
  });

  test("audit names no object after one", async () => {
    const wanted = [configMap(`web/${SECRET}`), configMap("web/a", { [SECRET]: `${SECRET}2` })];
    const cwd = repository({
      "kustomization.yaml": "resources: [local.yaml, a.yaml]",
      "local.yaml": documents(...WRAPPERS["in a policy"](wanted)),
      "a.yaml": documents(configuration("plain", [entry("musthave", configMap(`web/${PLAIN}`))])),
    });
    const live = folder({ "a.yaml": documents(configMap("web/a", { [SECRET]: `${SECRET}3` })) });
    const outputs = await expectNone(LEAK, cwd, audits(live));
    expect(outputs["audit text"]).toContain(PLAIN);
    expect(JSON.parse(outputs["audit json"]).summary.NonCompliant).toBe(2);
  });

  test("two hidden subjects stay two, and a swap is a change and a new finding", async () => {
    const module = (name) =>
      `variable "a" { sensitive = true }\nvariable "b" { sensitive = true }\n${admins("x", name)}`;
    const variables = ["a", "b"].map((name) => ({ name, value: SECRET + name }));
    const { changes } = await diffFiles(
      { "main.tf": module("var.a") },
      { "main.tf": module("var.b") },
      { variables },
    );
    expect(changes.map(({ effect, subject, line }) => [effect, subject, line])).toEqual([
      ["gained", "User/(hidden 1)", expect.any(Number)],
      ["lost", "User/(hidden 2)", expect.any(Number)],
    ]);

    const cwd = folder({ "main.tf": module("var.a") });
    await run(cwd, ["check", "--var=a=first-user", "--write-baseline", "accepted"]);
    const fresh = async (user) =>
      (await json(cwd, "check", `--var=a=${user}`, "--baseline", "accepted")).findings;
    expect(await fresh("first-user")).toEqual([]);
    expect(await fresh("second-user")).toMatchObject([{ rule: "rbac/cluster-admin" }]);
    expect((await run(cwd, ["can-i", "get", "pods", "--as=first-user", "--var=a=first-user"])).status).toBe(
      0,
    );
  });

  test("an ignored file changes nothing that Terraform builds", async () => {
    const cwd = repository({
      "local.auto.tfvars": `users = ["${SECRET}"]\nranges = ["203.0.113.0/25", "203.0.113.128/25"]`,
      "main.tf": `variable "users" {}\nvariable "ranges" {}
${admins("a", '"${each.key}-${issensitive(each.key)}"').replace("{\n", "{\n  for_each = toset(var.users)\n")}
resource "google_compute_firewall" "a" {
  name          = "office"
  network       = "main"
  source_ranges = var.ranges
  allow { protocol = "tcp" }
}`,
    });
    expect((await json(cwd, "build"))[0].subjects[0].name).toBe(`${SECRET}-false`);
    const outputs = await expectNone(/zqmarker|203\.0\.113/, cwd, REPORTS);
    expect(outputs["reach text"]).toContain("allowed by office");
    expect(JSON.parse(outputs["check json"]).summary.coverage).toBe("complete");
  });

  test("a hub template reads an ignored value for build alone", async () => {
    const text = '{{hub fromConfigMap "policies" "a" "WORD" | upper hub}}';
    const hub = [
      policy("a", [entry("musthave", configMap("web/a", { a: text }))], { remediationAction: "enforce" }),
      ...placed("a", {}, ["a"]),
    ];
    const cwd = repository({
      "fleetward.yaml": "clusters: {hub: {}, one: {}}\nsources: [{path: app, to: hub}]",
      "app/local.env": `WORD=${SECRET}`,
      "app/a.yaml": documents(...hub),
      "app/kustomization.yaml": `resources: [a.yaml]
configMapGenerator: [{name: a, namespace: policies, envs: [local.env], options: {disableNameSuffixHash: true}}]`,
    });
    expect((await run(cwd, ["build", "--cluster", "one"])).stdout).toContain(SECRET.toUpperCase());
    const outputs = await expectNone(LEAK, cwd, REPORTS.slice(0, 2));
    expect(JSON.parse(outputs["check json"]).findings).toContainEqual(
      expect.objectContaining({ rule: "policy/templated" }),
    );
  });

  test("the ignored output that the user names keeps its names, but not its lines or values", async () => {
    const rendered = (value) => `${adminBinding("alice")}---\n${documents(configMap("web/a", { a: value }))}`;
    const cwd = repository({
      "rendered/old/a.yaml": rendered(SECRET),
      "rendered/new/a.yaml": rendered(`${SECRET}2`),
    });
    for (const path of ["rendered/new", "rendered/new/a.yaml"]) {
      const { stdout } = await run(cwd, ["check", path]);
      expect(stdout).toContain("User/alice");
      expect(stdout).not.toMatch(/name: |kind: /);
    }
    const outputs = await expectNone(LEAK, cwd, [[["diff", "rendered/old", "rendered/new"], "text json"]]);
    expect(outputs["diff text"]).toContain("~ data.a: (hidden)");
  });

  test("a file that is committed is shown, whatever .gitignore says", async () => {
    const cwd = repository({ "local.txt": PLAIN, "main.tf": admins("a", 'file("local.txt")') });
    execFileSync("git", ["add", "--force", "local.txt"], { cwd });
    expect((await run(cwd, ["check"])).stdout).toContain(PLAIN);
  });
});

describeWith(["git"], "an invisible character", () => {
  test("reaches no report raw", async () => {
    const name = "a\u202e\u2066\u061c\u200d\u00ad\u009b\u{e0041}z";
    const wanted = configuration(`p${name}`, [entry("musthave", configMap(`web/${name}`))]);
    const cwd = repository({
      "a.yaml": adminBinding(PLAIN) + `  - {kind: Group, name: "${name.replace("\u009b", "\\x9b")}"}\n`,
      "policy.yaml": documents(wanted).replaceAll("\u009b", "\\u009b"),
      [`${name}.yaml`]: "apiVersion: v1\nkind: [",
    });
    const batch = join(folder(), "questions");
    writeFileSync(batch, JSON.stringify({ user: name, verb: "get", resource: "pods" }));
    const others = [
      [["can-i", "--batch", batch], "json"],
      [["check", `--${name}`], "text"],
      ...audits(folder({ "a.yaml": documents(configMap("web/a")) })),
    ];
    const outputs = await expectNone(/[\p{Cf}\u009b]/u, cwd, [...REPORTS, ...others]);
    expect(outputs["who-can json"]).toContain("\\u202e");
    expect(outputs["audit text"]).toContain("\\u202e");
    expect(
      JSON.stringify(JSON.parse(outputs["check sarif"]).runs[0].results.map(({ message }) => message)),
    ).not.toMatch(/\p{Cf}/u);
  });
});
