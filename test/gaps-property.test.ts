// Take a grant that diff calls high, hide it behind any gap or wrapper, and diff still calls the change high.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diff } from "../src/index.ts";
import { fleetward } from "./support/commands.ts";
import { binding, documents, firewall, role, rule } from "./support/diff.ts";
import { folder } from "./support/folder.ts";
import * as make from "./support/gaps.ts";

/** Each gives the objects of a harmless version, and of one that grants too much. */
const GRANTS = [
  (isRisky) => [binding("team", isRisky ? "cluster-admin" : "view", ["team"])],
  (isRisky) => [binding("team", "admin", isRisky ? ["team", "guests"] : ["team"], "default")],
  (isRisky) => [
    role("reader", [rule(["get", "list"], [isRisky ? "secrets" : "pods"])]),
    binding("team", "reader", ["team"]),
  ],
  (isRisky) => [
    firewall("ssh", {
      sourceRanges: [isRisky ? "0.0.0.0/0" : "10.0.0.0/8"],
      allow: [{ protocol: "tcp", ports: ["22"] }],
    }),
  ],
];

const LOOKUP = '{{ fromConfigMap "default" "sizing" "value" }}';

const WRAPPERS = {
  manifestWork: (objects) => [make.manifestWork("prod", objects)],
  unlistedCluster: (objects) => [make.manifestWork("edge", objects)],
  replicaSet: (objects) => [make.replicaSet(objects)],
  syncSet: (objects) => [make.syncSet("prod", objects)],
  template: (objects) => [make.template(objects)],
  crossplane: (objects) => [make.crossplaneObject({ apiVersion: "v1", kind: "List", items: objects })],
  policy: (objects, depth) => make.placedPolicy(`policy-${depth}`, { env: "prod" }, objects),
  unknownPlacement: (objects, depth) => make.placedPolicy(`policy-${depth}`, {}, objects).toSpliced(1, 1),
  barePolicy: (objects, depth) => [make.configurationPolicy(`bare-${depth}`, objects)],
  rawTemplate(objects, depth) {
    const entries = objects.map((objectDefinition) => ({ complianceType: "musthave", objectDefinition }));
    const raw = `{{ if (lookup "v1" "Namespace" "" "web") }}\n${JSON.stringify(entries)}\n{{ end }}\n`;
    return [
      make.configurationPolicy(`raw-${depth}`, [], {
        "object-templates": undefined,
        "object-templates-raw": raw,
      }),
    ];
  },
  templatedName: (objects, depth) => [
    make.configurationPolicy(
      `named-${depth}`,
      objects.map((object) => ({
        ...object,
        metadata: { ...object.metadata, name: object.metadata.name + LOOKUP },
      })),
    ),
  ],
  mistypedLabel: (objects) =>
    objects.map((object) => ({ ...object, metadata: { ...object.metadata, labels: { reviewed: true } } })),
};

const digest = (text) =>
  Buffer.from(text)
    .toString("hex")
    .split("")
    .reduce((sum, digit) => (sum * 31 + parseInt(digit, 16)) % 2 ** 32, 7)
    .toString(16)
    .padStart(64, "0");
const remote = (text) => `http://127.0.0.1:1/base.git?ref=${digest(text).slice(-8)}`;
const hcl = (text) => JSON.stringify(text).replaceAll("${", "$${");
const terraform = (text, meta, more = "") => ({
  "main.tf": `${more}${text
    .split("---\n")
    .map((body, i) => `resource "kubectl_manifest" "m${i}" {\n  ${meta}\n  yaml_body = ${hcl(body)}\n}\n`)
    .join("")}`,
});

/** Each gives the files that deploy some YAML. A link leads out of the repository. */
const STORES = {
  plain: (text) => ({ "a.yaml": text }),
  gitCrypt: (text) => ({ "a.yaml": `\0GITCRYPT\0${digest(text)}` }),
  sops: (text) => ({
    "a.yaml": `apiVersion: ENC[a]\nkind: ENC[b]\nspec: ENC[${digest(text)}]\nsops: {version: 3.9.0}\n`,
  }),
  lfs: (text) => ({
    "a.yaml": `version https://git-lfs.github.com/spec/v1\noid sha256:${digest(text)}\nsize 10\n`,
  }),
  link: (text) => ({ "a.yaml": { target: `/nowhere/${digest(text)}.yaml` } }),
  jsonnet: (text) => ({ "a.jsonnet": `std.parseYaml(${JSON.stringify(text)})\n` }),
  jinja: (text) => ({ "a.yaml": `{% if enabled %}\n${text}{% endif %}\n` }),
  fixture: (text) => ({ "testdata/a.yaml": text }),
  broken: (text) => ({ "a.yaml": `${text}\t- oops: [\n` }),
  chart: (text) => ({
    "Chart.yaml": "apiVersion: v2\nname: access\nversion: 1.0.0\n",
    "templates/a.yaml": text,
  }),
  remoteBase: (text) => ({ "kustomization.yaml": `resources: ["${remote(text)}"]\n` }),
  remoteModule: (text) => ({ "main.tf": `module "access" {\n  source = "git::${remote(text)}"\n}\n` }),
  unsetVariable: (text) => terraform(text, "count = var.enabled ? 1 : 0", 'variable "enabled" {}\n'),
  workspace: (text) => terraform(text, 'count = terraform.workspace == "prod" ? 1 : 0'),
};

const names = (table) => fc.constantFrom(...Object.keys(table));
const hidings = fc.record({
  grant: fc.nat(GRANTS.length - 1),
  wrappers: fc.array(names(WRAPPERS), { maxLength: 3 }),
  store: names(STORES),
  isNew: fc.boolean(),
  hasInventory: fc.boolean(),
});

/** A folder with the two sides, `old` and `new`. */
function sidesOf({ grant, wrappers, store, isNew, hasInventory }) {
  const cwd = folder({});
  for (const [side, isRisky] of [
    ["old", false],
    ["new", true],
  ]) {
    const objects = wrappers.reduce(
      (inner, name, depth) => WRAPPERS[name](inner, depth),
      GRANTS[grant](isRisky),
    );
    const own = Object.entries(isNew && !isRisky ? {} : STORES[store](documents(...objects)));
    const config = hasInventory ? make.FLEET : "sources: [{path: deploy}]\n";
    const files = {
      ...make.deploying(),
      "fleetward.yaml": config,
      ...Object.fromEntries(own.map(([name, text]) => [`deploy/access/${name}`, text])),
    };
    for (const [name, content] of Object.entries(files)) {
      const path = join(cwd, side, name);
      mkdirSync(dirname(path), { recursive: true });
      if (content.target) symlinkSync(content.target, path);
      else writeFileSync(path, content);
    }
  }
  return cwd;
}

const highsOf = async (hiding) =>
  (await diff({ cwd: sidesOf(hiding), base: "old", head: "new" })).summary.high;
const PLAIN = { grant: 0, wrappers: [], store: "plain", isNew: false, hasInventory: true };

test("a hidden grant is still high", async () => {
  const examples = [
    ...GRANTS.map((_, grant) => ({ ...PLAIN, grant })),
    ...Object.keys(WRAPPERS).map((name) => ({ ...PLAIN, wrappers: [name] })),
    ...Object.keys(STORES).map((store) => ({ ...PLAIN, store })),
  ].map((hiding) => [hiding]);
  await fc.assert(
    fc.asyncProperty(hidings, async (hiding) => (await highsOf(hiding)) > 0),
    { seed: 14, numRuns: 250, examples },
  );
});

test("the same hiding is no change while the grant stays as it is", async () => {
  await fc.assert(
    fc.asyncProperty(hidings, async (hiding) => {
      const cwd = sidesOf(hiding);
      return (await diff({ cwd, base: "new", head: "new" })).changes.length === 0;
    }),
    { seed: 15, numRuns: 60 },
  );
});

test("a high change in a gap makes --fail-on high exit 1", () => {
  const cwd = sidesOf({ ...PLAIN, store: "gitCrypt" });
  expect(fleetward(["diff", "old", "new", "--fail-on", "high"], { cwd }).status).toBe(1);
});
