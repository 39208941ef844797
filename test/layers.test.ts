import { readdirSync, readFileSync } from "node:fs";
import { sep } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";

const RESTRICTED = "eslint(no-restricted-imports)";

/** Lints the files under the project's own configuration, and returns `file: rule` for each complaint. */
function lint(files: Record<string, string>) {
  const cwd = folder({ ...files, ".oxlintrc.json": readFileSync(inProject(".oxlintrc.json")) });
  const linter = inProject("node_modules/oxlint/bin/oxlint");
  const { status, stdout } = run(process.execPath, [linter, "--format=json"], { cwd });
  const { diagnostics, number_of_files } = JSON.parse(stdout);
  expect(number_of_files).toBe(Object.keys(files).length);
  expect(status).toBe(diagnostics.length > 0 ? 1 : 0);
  return diagnostics.map(({ filename, code }) => `${filename}: ${code}`).sort();
}

const importing = (path: string) => `import { thing } from "${path}";\nexport const used = thing;\n`;

const FEATURES = ["sources", "delivery", "analyses", "compliance"];
const BELOW_FEATURES = ["core", "model", "languages", "apis"];
const OUTER = ["report", "adapters", "engine", "cluster", "operator"];
const MAY_IMPORT = {
  core: [],
  model: ["core"],
  languages: ["core"],
  apis: ["core", "model", "languages"],
  ...Object.fromEntries(FEATURES.map((name) => [name, BELOW_FEATURES])),
  report: ["core", "model"],
  adapters: ["core", "model", "apis"],
  engine: ["core", "model", "adapters"],
  cluster: ["core", "model", "apis", "adapters", "engine"],
  operator: ["core", "model", "apis", "adapters"],
  cli: [...BELOW_FEATURES, ...FEATURES, ...OUTER],
  bin: ["cli"],
};
const LAYERS = Object.keys(MAY_IMPORT);
const PURE = [...BELOW_FEATURES, ...FEATURES, "report"];
const BLIND = ["languages", "apis", ...FEATURES];
/** The folders below a layer. The linter needs an entry for each depth. */
const DEPTHS = [[], ["a"], ["a", "b"], ["a", "b", "c"]];

/** A file at each depth of each layer. `text` is given the way up to the layer's own folder. */
function plant(layers, text, { name = "planted", depths = DEPTHS } = {}) {
  const entries = layers.flatMap((layer) =>
    depths.map((below) => [
      ["src", layer, ...below, `${name}.ts`].join("/"),
      text("../".repeat(below.length)),
    ]),
  );
  return Object.fromEntries(entries);
}

/** An import for each pair of layers that the table allows, or forbids. */
function pairs(isAllowed: boolean) {
  const planted = LAYERS.map((to) =>
    plant(
      LAYERS.filter((from) => from !== to && MAY_IMPORT[from].includes(to) === isAllowed),
      (up) => importing(`${up}../${to}/registry.ts`),
      { name: `uses-${to}` },
    ),
  );
  return Object.assign({}, ...planted);
}

const cycle = (keyword: string) => ({
  "src/core/a.ts": `${keyword} { B } from "./b.ts";\nexport class A {\n  b?: B;\n}\n`,
  "src/core/b.ts": `${keyword} { A } from "./a.ts";\nexport class B {\n  a?: A;\n}\n`,
});
const inCore = (text: string) => ({ "src/core/a.ts": text });

test("the rules know every folder and depth, and excuse no file", () => {
  const folders = readdirSync(inProject("src"), { withFileTypes: true }).filter((each) => each.isDirectory());
  expect(folders.map(({ name }) => name).sort()).toEqual(LAYERS.toSorted());
  const paths = BLIND.flatMap((layer) => readdirSync(inProject(`src/${layer}`), { recursive: true }));
  expect(paths.filter((path) => path.split(sep).length > DEPTHS.length)).toEqual([]);
  const { overrides } = JSON.parse(readFileSync(inProject(".oxlintrc.json"), "utf8"));
  const excused = overrides.filter(({ rules }) =>
    [rules["no-restricted-imports"], rules["import/no-cycle"]].includes("off"),
  );
  expect(excused.flatMap(({ files }) => files)).toEqual(["**/*.test.ts"]);
});

test.for([
  { name: "an import that the table lacks", files: pairs(false) },
  {
    name: "an import of a sibling",
    files: plant(BLIND, (up) => importing(`${up}other/thing.ts`), { depths: DEPTHS.slice(1) }),
  },
  {
    name: "a command's import of a feature",
    files: Object.fromEntries(FEATURES.map((to) => [`src/cli/${to}.ts`, importing(`../${to}/a/thing.ts`)])),
  },
  { name: "the library's import of a feature", files: { "src/index.ts": importing("./sources/a/thing.ts") } },
  { name: "an upward import by way of src", files: inCore(importing("../../src/cli/b.ts")) },
  {
    name: "an import of the library's entry",
    files: plant([...new Set([...PURE, ...OUTER])], (up) => importing(`${up}../index.ts`)),
  },
  { name: "a lazy upward import", files: inCore('export const a = import("../cli/a.ts");\n') },
  { name: "an upward re-export", files: inCore('export * from "../engine/a.ts";\n') },
  { name: "an upward type", files: inCore('import type { A } from "../model/a.ts";\nexport type B = A;\n') },
  ...["node:fs/promises", "node:child_process", "https"].map((module) => ({
    name: `${module} in a pure layer`,
    files: plant(PURE, () => importing(module)),
  })),
  ...["process.env.HOME", "fetch"].map((global) => ({
    name: `${global} in a pure layer`,
    files: plant(PURE, () => `export const used = ${global};\n`),
    rule: "eslint(no-restricted-globals)",
  })),
  { name: "a cycle", files: cycle("import"), rule: "import(no-cycle)" },
  { name: "a cycle of types alone", files: cycle("import type"), rule: "import(no-cycle)" },
])("the linter refuses $name", ({ files, rule = RESTRICTED }) => {
  const everyFile = Object.keys(files).map((file) => `${file}: ${rule}`);
  expect([...new Set(lint(files))]).toEqual(everyFile.sort());
});

test("the linter accepts the table's imports, a feature's own files, and I/O in adapters", () => {
  const own = plant(BLIND, (up) => importing(`${up.slice(3) || "./"}thing.ts`), { depths: DEPTHS.slice(1) });
  expect(lint({ ...pairs(true), ...own, ...plant(["adapters"], () => importing("node:fs")) })).toEqual([]);
});
