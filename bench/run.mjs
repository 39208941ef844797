// npm run bench [NAME…]: every file in areas/ exports `benchmarks`. See docs/development.md.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { inProject } from "../scripts/project.mjs";
import { measure } from "./measure.mjs";
import { judge, resultTable } from "./report.mjs";

const DEFAULT_RUNS = 7;

async function loadBenchmarks() {
  const all = [];
  for (const file of readdirSync(inProject("bench/areas")).filter((name) => name.endsWith(".mjs"))) {
    const area = basename(file, ".mjs");
    const { benchmarks } = await import(`./areas/${file}`);
    all.push(...benchmarks.map((benchmark) => ({ ...benchmark, area, name: `${area}/${benchmark.name}` })));
  }
  return all;
}

function choose(all) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: { runs: { type: "string" } },
  });
  if (!/^[1-9]\d*$/.test(values.runs ?? "1")) throw new Error("--runs takes a whole number above 0");
  const isCalled = (wanted, { area, name }) => wanted === area || wanted === name;
  const unknown = positionals.find((wanted) => !all.some((benchmark) => isCalled(wanted, benchmark)));
  if (unknown) {
    throw new Error(
      `no area or benchmark is called ${unknown}:\n  ${all.map(({ name }) => name).join("\n  ")}`,
    );
  }
  return all
    .filter(
      (benchmark) => positionals.length === 0 || positionals.some((wanted) => isCalled(wanted, benchmark)),
    )
    .map((benchmark) => ({ ...benchmark, runs: Number(values.runs ?? benchmark.runs ?? DEFAULT_RUNS) }));
}

/** Prints one benchmark's figures, and returns whether it met its targets. */
async function runBenchmark({ name, title, runs, prepare, observe, targets = [] }) {
  console.log(`\n${name}: ${title}${observe ? "" : ` (median of ${runs})`}`);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "fleetward-bench-")));
  try {
    if (observe) return await observe(scratch);
    const results = await measure(await prepare(join(scratch, "input")), runs, scratch);
    const verdicts = targets.map((target) => judge(target, results));
    console.log([resultTable(results), ...verdicts.map(({ line }) => line)].join("\n"));
    return verdicts.every(({ met }) => met);
  } catch (error) {
    console.log(`  FAILED  ${error.message}`);
    return false;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

const all = await loadBenchmarks();
let chosen;
try {
  chosen = choose(all);
} catch (error) {
  console.error(`${error.message}\nusage: npm run bench -- [AREA | AREA/NAME]… [--runs N]`);
  process.exit(2);
}
console.log(
  `Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
for (const benchmark of chosen) {
  if (!(await runBenchmark(benchmark))) process.exitCode = 1;
}
