// The bundler, on a miniature project whose packages say when they load.
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";

const PROJECT = {
  "package.json": JSON.stringify({ type: "module", dependencies: { commander: "1", modern: "1", old: "1" } }),
  "node_modules/commander/package.json": '{"name": "commander", "version": "1.2.3", "license": "MIT"}',
  "node_modules/commander/LICENSE": "Terms of the bundled package",
  "node_modules/commander/index.js": 'exports.greeting = "héllo";',
  "node_modules/modern/package.json": '{"type": "module", "exports": "./index.js"}',
  "node_modules/modern/index.js": 'console.log("loaded"); export default "a"; export const named = "b";',
  "node_modules/old/index.js": 'module.exports = () => "c"; module.exports.named = "d";',
  "src/heavy.ts": `
    import modern, { named } from "modern";
    import old, * as all from "old";
    export const letters = modern + named + old() + all.named;`,
  "src/index.ts": 'export const letters = async () => (await import("./heavy.ts")).letters;',
  "src/bin/policy-generator.ts": "console.log(import.meta.url);",
  "src/adapters/gpg/worker.ts": "",
  "src/bin/fleetward.ts": `
    import { greeting } from "commander";
    import { letters } from "../index.ts";
    if (process.argv[2] === "heavy") letters().then(console.log);
    else console.log(greeting);`,
};

function bundled(changes = {}) {
  const cwd = folder({ ...PROJECT, ...changes });
  cpSync(inProject("scripts"), join(cwd, "scripts"), { recursive: true });
  symlinkSync(inProject("node_modules/esbuild"), join(cwd, "node_modules/esbuild"));
  const node = (...args: string[]) => run(process.execPath, args, { cwd });
  return { cwd, node, result: node("scripts/bundle.mjs") };
}

test("packages of either module kind load with the code that imports them, and not before", () => {
  const { node, result } = bundled();
  expect(result).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(node("dist/fleetward.cjs").stdout).toBe("héllo\n");
  expect(node("dist/fleetward.cjs", "heavy").stdout).toBe("loaded\nabcd\n");
  const library =
    'import("./dist/index.js").then(async (api) => console.log(console.log("in") ?? await api.letters()))';
  expect(node("--eval", library).stdout).toBe("in\nloaded\nabcd\n");
});

test("a command runs through a link of another name, and knows where it really is", () => {
  const { cwd } = bundled();
  const link = join(folder(), "PolicyGenerator");
  symlinkSync(join(cwd, "dist/policy-generator.cjs"), link);
  expect(run(link, [], { cwd }).stdout).toBe(`file://${cwd}/dist/policy-generator.cjs\n`);
});

test("V8 accepts the code cache, and a command runs with one that it refuses", () => {
  const { cwd, node } = bundled();
  const rejected = 'require("./dist/fleetward.cjs").script.cachedDataRejected';
  expect(node("--print", rejected).stdout).toBe("héllo\nfalse\n");
  const caches = readdirSync(join(cwd, "dist")).filter((name) => name.endsWith(".cache"));
  for (const name of caches) writeFileSync(join(cwd, "dist", name), "from some other V8");
  expect(node("--print", rejected).stdout).toBe("héllo\ntrue\n");
});

test("the notices hold the licence of what is bundled, and only that", () => {
  const notices = readFileSync(join(bundled().cwd, "dist/THIRD-PARTY-NOTICES.txt"), "utf8");
  expect(notices).toContain("commander 1.2.3 (MIT)\n\nTerms of the bundled package");
  expect(notices).not.toContain("modern");
});

test("a package that users would not have installed fails the bundle", () => {
  const { result } = bundled({ "src/heavy.ts": 'export { build as letters } from "esbuild";' });
  expect(result.status).toBe(1);
  expect(result.stderr).toContain('esbuild is used at run time: list it under "dependencies"');
});
