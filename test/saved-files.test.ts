// Files as people save them give the clean result, or a message that names the cause.
import { readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, check } from "../src/index.ts";
import { checkFiles } from "./support/check.ts";
import { fleetward } from "./support/commands.ts";
import { adminBinding, adminObject, EVERY_FORMAT, json } from "./support/every-format.ts";
import { configMap } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const adminsIn = ({ findings }) =>
  findings
    .filter(({ rule }) => rule === "rbac/cluster-admin")
    .map(({ message }) => /^User\/(\S+)/.exec(message)[1]);
const errorsIn = ({ findings }) =>
  findings.filter(({ severity }) => severity === "error").map((f) => `${f.file}:${f.line} ${f.message}`);

describe("every format", () => {
  const saved = (names, change) =>
    Object.fromEntries(
      Object.entries(EVERY_FORMAT).map(([name, text]) => [name, names.test(name) ? change(text) : text]),
    );

  /** Each finding with the text of its line, which stays the same when lines move. */
  async function resultOf(files, cwd = folder(files)) {
    const { findings, roots, skipped } = await check({ cwd });
    const lineOf = ({ file, line }) => files[file].split("\n")[line - 1].trim();
    return { roots, skipped, findings: findings.map((f) => [f.rule, f.file, lineOf(f), f.message]) };
  }

  test("is read in full when clean", async () => {
    const result = await checkFiles(EVERY_FORMAT);
    expect(adminsIn(result).join(" ")).toBe(
      "access kustomize decoded heredoc tf-json first second template kpt yaml json plan generator tfvars",
    );
    expect(errorsIn(result)).toEqual([expect.stringMatching(/^sources.network.rules.json:8 ssh opens SSH/)]);
    expect(result.skipped).toEqual([]);
  });

  test.for([
    ["CRLF", /./, (text) => text.replaceAll("\n", "\r\n")],
    ["a byte-order mark", /./, (text) => `\ufeff${text}`],
    ["no final newline", /./, (text) => text.trimEnd()],
    ["a leading comment with accents", /(?<!json)$/, (text) => `# généré\n\n${text}`],
    // In a heredoc's first line, and for yamldecode, OpenTofu refuses these too.
    ["spaces at the ends of lines", /(?<!\.tf)$/, (text) => text.replaceAll("\n", " \n")],
    ["empty documents", /(?<!decoded)\.yaml$|Kptfile/, (text) => `---\n# none\n---\n${text}---\n`],
    [
      "tabs for indentation, where the format has them",
      /json$|tfvars$/,
      (text) => text.replaceAll("\n  ", "\n\t"),
    ],
  ])("gives the same findings at the same lines with %s", async ([, names, change]) => {
    expect(await resultOf(saved(names, change))).toEqual(await resultOf(EVERY_FORMAT));
  });

  test("gives the same in a folder with spaces and accents, reached through a link", async () => {
    const top = folder(
      Object.fromEntries(Object.entries(EVERY_FORMAT).map(([k, v]) => [`mes dépôts/${k}`, v])),
    );
    symlinkSync("mes dépôts", join(top, "link"));
    expect(await resultOf(EVERY_FORMAT, join(top, "link"))).toEqual(await resultOf(EVERY_FORMAT));
  });

  const isForTerraform = (name) => /^sources\/(module|variables)\//.test(name);

  test.for(Object.keys(EVERY_FORMAT).filter(isForTerraform))(
    "names the encoding of %s in UTF-16",
    async (name) => {
      const result = await checkFiles({ ...EVERY_FORMAT, [name]: utf16(EVERY_FORMAT[name]) });
      expect(errorsIn(result).join("\n")).toContain("not UTF-8 text");
    },
  );

  test("but Terraform's gives the same result in UTF-16", async () => {
    const wide = Object.entries(EVERY_FORMAT).map(([name, text]) => [
      name,
      isForTerraform(name) ? text : utf16(text),
    ]);
    expect(await checkFiles(Object.fromEntries(wide))).toEqual(await checkFiles(EVERY_FORMAT));
  });

  test("names the documents of a UTF-16 file that Kustomize would drop", async () => {
    const files = { "a.yaml": utf16(`${configMap("a")}---\n${adminBinding("b")}`) };
    expect(adminsIn(await checkFiles(files))).toEqual(["b"]);
    expect(errorsIn(await checkFiles({ ...files, "kustomization.yaml": "resources: [a.yaml]" }))).toEqual([
      expect.stringMatching(/^a.yaml:6 Kustomize drops this document/),
    ]);
  });

  test("tells a bad byte, at its line, from a replacement character", async () => {
    const text = (last) => `${configMap("a")}# ${last}\n`;
    expect(errorsIn(await checkFiles({ "a.yaml": text("\uFFFD") }))).toEqual([]);
    expect(errorsIn(await checkFiles({ "a.yaml": Buffer.from(text("é"), "latin1") }))).toEqual([
      "a.yaml:5 a.yaml is not UTF-8 text",
    ]);
  });

  test("names the encoding of a .gpg-id in UTF-16", async () => {
    const result = await checkFiles({ "store/.gpg-id": utf16("ops@example.com\n") });
    expect(errorsIn(result)).toEqual(["store/.gpg-id:1 store/.gpg-id is not UTF-8 text"]);
  });

  test("goes on past a generator config that cannot be read", async () => {
    const config = Buffer.from(`# é\n${EVERY_FORMAT["sources/policy/generator.yaml"]}`, "latin1");
    const result = await checkFiles({ "a/generator.yaml": config, "b/a.yaml": adminBinding("a") });
    expect(errorsIn(result)).toEqual(["a/generator.yaml:1 a/generator.yaml is not UTF-8 text"]);
    expect(adminsIn(result)).toEqual(["a"]);
  });
});

describe("a manifest", () => {
  const [a, b] = [adminObject("a"), adminObject("b")];
  const { apiVersion, kind, ...untyped } = a;
  const withoutSubjects = adminBinding("a").replace(/subjects:.*/s, "");

  // kubectl 1.34 finds these same objects in each.
  test.for([
    ["a List", json({ apiVersion: "v1", kind: "List", items: [a, b] }), ["a", "b"]],
    ["a list from the API server", json({ apiVersion, kind: `${kind}List`, items: [untyped] }), ["a"]],
    ["JSON objects in a row, as jq prints them", json(a) + json(b), ["a", "b"]],
    ["JSON objects, one a line", `${JSON.stringify(a)}\n${JSON.stringify(b)}`, ["a", "b"]],
    [
      "files joined with their marks",
      `\ufeff${adminBinding("a")}---\n\ufeff# b\n${adminBinding("b")}`,
      ["a", "b"],
    ],
    ["carriage returns alone", adminBinding("a").replaceAll("\n", "\r"), ["a"]],
    ["two merges in one map", `${withoutSubjects}<<: {subjects: [{kind: User, name: a}]}\n<<: {}\n`, ["a"]],
    [
      "a line separator in a JSON string",
      json({ ...a, metadata: { name: "a", annotations: { a: "\u2028" } } }),
      ["a"],
    ],
  ])("is read as kubectl reads %s", async ([, text, admins]) => {
    const result = await checkFiles({ "a.yaml": text });
    expect(errorsIn(result)).toEqual([]);
    expect(adminsIn(result)).toEqual(admins);
  });

  test("in a row of JSON objects has its own lines", async () => {
    const { findings } = await checkFiles({ "a.json": `${JSON.stringify(a)}\n${json(b)}` });
    expect(findings.map(({ line }) => line)).toEqual([1, 14]);
  });

  test.for([
    ["a no-break space", adminBinding("a").replace(": ", ":\u00A0"), /^a.yaml:1 .* no-break/],
    ["tabs", adminBinding("a").replaceAll("\n  ", "\n\t"), /^a.yaml:4 .* tab/],
    ["Latin-1", Buffer.from(`# é\n${adminBinding("a")}`, "latin1"), /not UTF-8/],
    ["UTF-16 without a mark", Buffer.from(adminBinding("a"), "utf16le"), /control characters/],
    ["brackets around its objects", json([a]), /is a list, not an object/],
    ["an empty item in a List", json({ apiVersion: "v1", kind: "List", items: [null, a] }), /^a.yaml:5 /],
  ])("with %s is an error that says so", async ([, text, error]) => {
    expect(errorsIn(await checkFiles({ "a.yaml": text }))).toEqual([expect.stringMatching(error)]);
  });

  test("that was pasted with no-break spaces shows them", () => {
    const cwd = folder({ "a.yaml": `${configMap("a")}\u00a0\u00a0namespace: a\n` });
    expect(fleetward(["check"], { cwd }).stdout).toContain("unknown field \\u00a0\\u00a0namespace");
  });
});

test("a file that is not what its name promises is skipped for its true reason", async () => {
  const { skipped } = await checkFiles({
    "a.yaml": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
    "b.tfvars": Buffer.from("\0GITCRYPT\0\xff\xfe", "latin1"),
    "fleetward.yml": "clusters: {prod: {}}\n",
    "c/Kustomization.yaml": "resources: []\n",
  });
  expect(skipped).toEqual([
    { reason: expect.stringContaining("Git LFS"), files: ["a.yaml", "b.tfvars"] },
    { reason: expect.stringContaining("misnamed"), files: ["c/Kustomization.yaml", "fleetward.yml"] },
  ]);
});

// Other systems refuse such a name.
test.runIf(process.platform === "linux")(
  "a folder with a Latin-1 name is not passed over in silence",
  async () => {
    const cwd = folder({ "a.yaml": configMap("a"), "a/cafe/a.yaml": adminBinding("a") });
    renameSync(join(cwd, "a/cafe"), Buffer.concat([Buffer.from(join(cwd, "a/caf")), Buffer.of(0xe9)]));
    expect(errorsIn(await check({ cwd })).join()).toContain("the name of a/caf\uFFFD is not UTF-8");
  },
);

test.runIf(process.platform === "linux")(
  "a Latin-1 name on a file that is no source does no harm",
  async () => {
    const cwd = folder({ "a.yaml": configMap("a"), "notes.pdf": "" });
    renameSync(join(cwd, "notes.pdf"), Buffer.from(join(cwd, "caf\u00E9.pdf"), "latin1"));
    expect(await check({ cwd })).toMatchObject({ findings: [], summary: { coverage: "complete" } });
  },
);

test("a batch and a baseline may have CRLF and a byte-order mark", async () => {
  const windows = (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`;
  const question = { user: "a", verb: "get", resource: "pods" };
  const traffic = { network: "default", direction: "INGRESS", protocol: "tcp", port: 22 };
  const ends = { source: { ip: "192.0.2.1" }, destination: { ip: "10.0.0.1" } };
  const sources = { "a.yaml": adminBinding("a"), "rules.json": EVERY_FORMAT["sources/network/rules.json"] };
  const cwd = folder(sources);
  for (const [command, line] of [
    ["can-i", question],
    ["reach", { ...traffic, ...ends }],
  ]) {
    const { stdout } = fleetward([command, "--batch", "-"], {
      cwd,
      input: windows(`${JSON.stringify(line)}\n\n`),
    });
    expect(JSON.parse(stdout)).toMatchObject({ ...line, allowed: true });
  }
  fleetward(["check", "--write-baseline", "baseline"], { cwd });
  const baseline = windows(readFileSync(join(cwd, "baseline"), "utf8"));
  expect((await checkFiles({ ...sources, baseline }, { baseline: "baseline" })).findings).toEqual([]);
});

test.for(["__proto__", "constructor"])("%s is an ordinary key and name", async (key) => {
  const own = (name) => `${configMap(name)}  namespace: a\ndata: {${key}: before}\n`;
  const objects = await build({
    cwd: folder({
      "fleetward.yaml": `clusters: {${key}: {}}\nsources: [{path: sources, to: ${key}, vars: {${key}: after}}]`,
      "sources/plain.yaml": own("plain").replace("before", "after"),
      "sources/input.yaml": own("patched"),
      "sources/generator.yaml": `apiVersion: policy.open-cluster-management.io/v1
kind: PolicyGenerator
metadata: {name: a}
policyDefaults: {namespace: a}
policies: [{name: a, manifests: [{path: input.yaml, patches: [{data: {${key}: after}}]}]}]`,
      "sources/module/main.tf": `variable "${key}" {}
resource "kubernetes_config_map" "${key}" {
  metadata { name = "terraform" }
  data = { ${key} = var.${key} }
}`,
    }),
  });
  expect(JSON.stringify(objects).match(/"data":\{.*?\}/g)).toEqual(
    Array(3).fill(`"data":{"${key}":"after"}`),
  );
});

test.for([
  ["check", { "fleetward.yaml": "version: 9" }],
  ["build a.yaml --out out", { "out/.fleetward-output": "fleetward output, format 9\n" }],
  ["check --snapshot saved", { "saved/fleetward-snapshot.json": '{"version": 9}' }],
])("%s refuses a file from a later fleetward, and says to upgrade", ([command, files]) => {
  const cwd = folder({ "a.yaml": configMap("a"), ...files });
  const { status, stdout, stderr } = fleetward(command.split(" "), { cwd });
  expect(status).toBeGreaterThan(0);
  expect(stdout + stderr).toMatch(/has format version 9, and this fleetward reads version [12].*upgrade/s);
});
