import { readdirSync, readFileSync } from "node:fs";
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

// A new domain that the linter's configuration does not know makes these tests fail.
const DOMAINS = [
  ...new Set([
    ..."generator policy rbac terraform firewall secrets".split(" "),
    ...readdirSync(inProject("src/domain")),
  ]),
].map((name) => `domain/${name}`);
const TOP_DOWN = [["bin"], ["cli"], ["operator"], ["fleet"], ["report"], ["adapters"], DOMAINS, ["core"]];
const PURE = ["report", ...DOMAINS, "core"];

/** One file for each pair of layers, keyed by its path. */
function plant(pairs: string[][]) {
  const entries = pairs.map(([from, to]) => {
    const up = "../".repeat(from.split("/").length);
    return [`src/${from}/uses-${to.replace("/", "-")}.ts`, importing(`${up}${to}/thing.ts`)];
  });
  return Object.fromEntries(entries);
}

const downward = TOP_DOWN.flatMap((level, index) =>
  level.flatMap((from) =>
    TOP_DOWN.slice(index + 1)
      .flat()
      .map((to) => [from, to]),
  ),
);
const sideways = DOMAINS.flatMap((from) => DOMAINS.filter((to) => to !== from).map((to) => [from, to]));
const inEach = (layers: string[], text: string) =>
  Object.fromEntries(layers.map((layer) => [`src/${layer}/planted.ts`, text]));

test.for([
  { name: "an upward import", files: plant(downward.map(([from, to]) => [to, from])) },
  { name: "an import of another domain", files: plant(sideways) },
  { name: "an import of a sibling domain", files: { "src/domain/rbac/a.ts": importing("../policy/b.ts") } },
  { name: "an upward import by way of src", files: { "src/core/a.ts": importing("../../src/cli/b.ts") } },
  { name: "an import of the library's entry", files: inEach(["core", "fleet"], importing("../index.ts")) },
  { name: "a lazy upward import", files: inEach(["core"], 'export const a = import("../cli/a.ts");\n') },
  { name: "an upward re-export", files: inEach(["core"], 'export * from "../fleet/a.ts";\n') },
  { name: "the file system in a pure layer", files: inEach(PURE, importing("node:fs/promises")) },
  { name: "a program in a pure layer", files: inEach(PURE, importing("node:child_process")) },
  { name: "an adapter in a report", files: inEach(["report"], importing("../adapters/files.ts")) },
  {
    name: "the environment in a pure layer",
    files: inEach(PURE, "export const home = process.env.HOME;\n"),
    rule: "eslint(no-restricted-globals)",
  },
  {
    name: "a cycle",
    files: {
      "src/core/a.ts": 'import { b } from "./b.ts";\nexport const a = (): unknown => b;\n',
      "src/core/b.ts": 'import { a } from "./a.ts";\nexport const b = (): unknown => a;\n',
    },
    rule: "import(no-cycle)",
  },
])("the linter refuses $name", ({ files, rule = RESTRICTED }) => {
  const everyFile = Object.keys(files).map((file) => `${file}: ${rule}`);
  expect(lint(files)).toEqual(everyFile.sort());
});

test("the linter accepts downward imports, and I/O in adapters", () => {
  const legal = downward.filter(([from, to]) => !(PURE.includes(from) && to === "adapters"));
  expect(lint({ ...plant(legal), ...inEach(["adapters"], importing("node:fs")) })).toEqual([]);
});
