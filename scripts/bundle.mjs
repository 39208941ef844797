// Builds dist/: the commands, the library and the licence notices. docs/development.md has the layout.
import { build } from "esbuild";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { cacheCode } from "./bundle/code-cache.mjs";
import { embeddedForEsbuild } from "./bundle/embedded.mjs";
import { externals } from "./bundle/externals.mjs";
import { notices } from "./bundle/notices.mjs";
import { inProject, ROOT } from "./project.mjs";

/**
 * Each becomes dist/NAME.cjs. `warmUp` is a typical command line, run in scripts/bundle/warm-up/, whose
 * code is then cached. A worker thread's entry is a row without one.
 */
const ENTRIES = [
  {
    name: "fleetward",
    source: "src/bin/fleetward.ts",
    warmUp: ["build", ".", "access/team.yaml", "access/team.tfvars"],
  },
  { name: "policy-generator", source: "src/bin/policy-generator.ts", warmUp: ["policy-generator.yaml"] },
  { name: "gpg-worker", source: "src/adapters/gpg/worker.ts" },
];

/** What every run needs. All other packages stay in node_modules, and load with the code that uses them. */
const BUNDLED_PACKAGES = ["@exodus/bytes", "commander", "js-yaml", "signal-exit", "zod"];

const { values: flags } = parseArgs({ options: { readable: { type: "boolean", default: false } } });

const COMMON = {
  absWorkingDir: ROOT,
  outdir: "dist",
  bundle: true,
  platform: "node",
  target: "node20.19",
  legalComments: "none",
  metafile: true,
  write: false,
};

function bundleEntries() {
  return build({
    ...COMMON,
    entryPoints: ENTRIES.map(({ name, source }) => ({ in: source, out: `${name}.code` })),
    format: "cjs",
    minify: !flags.readable,
    plugins: [embeddedForEsbuild, externals(BUNDLED_PACKAGES, "cjs")],
    // The launcher calls this function. A script compiled from a cache has no working import().
    banner: { js: '(function (require, importMeta) {"use strict";' },
    footer: { js: "})" },
    define: { "import.meta": "importMeta" },
    supported: { "dynamic-import": false },
  });
}

function bundleLibrary() {
  return build({
    ...COMMON,
    entryPoints: ["src/index.ts"],
    format: "esm",
    // In one file, the packages of lazily imported code would all load at the top.
    splitting: true,
    chunkNames: "chunk-[hash]",
    plugins: [externals(BUNDLED_PACKAGES, "esm")],
  });
}

function writeDist(results) {
  rmSync(inProject("dist"), { recursive: true, force: true });
  mkdirSync(inProject("dist"));
  for (const { path, contents } of results.flatMap(({ outputFiles }) => outputFiles)) {
    writeFileSync(path, contents);
  }
  const launcher = readFileSync(inProject("scripts/bundle/launcher.cjs"));
  for (const { name } of ENTRIES) writeFileSync(inProject("dist", `${name}.cjs`), launcher, { mode: 0o755 });
  writeFileSync(inProject("dist/THIRD-PARTY-NOTICES.txt"), notices(results.map(({ metafile }) => metafile)));
}

try {
  writeDist(await Promise.all([bundleEntries(), bundleLibrary()]));
  await Promise.all(
    ENTRIES.filter(({ warmUp }) => warmUp).map(({ name, warmUp }) => cacheCode(name, warmUp)),
  );
} catch (error) {
  // esbuild has printed its own errors.
  if (!error.errors) throw error;
  process.exitCode = 1;
}
