// npm run bench [NAME…]: every file in areas/ exports `benchmarks`. See docs/development.md.
import { mkdtempSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { inProject } from "../scripts/project.mjs";
import { measure } from "./measure.mjs";
import { judge, resultTable, summary, verdictLine } from "./report.mjs";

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

async function timedVerdicts({ runs, prepare, targets = [] }, scratch) {
  const results = await measure(await prepare(join(scratch, "input")), runs, scratch);
  console.log(resultTable(results));
  return targets.map((target) => judge(target, results));
}

/** Prints one benchmark's figures, and returns its verdicts. */
async function runBenchmark(benchmark) {
  const { name, title, observe } = benchmark;
  console.log(`\n${name}: ${title}`);
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "fleetward-bench-")));
  try {
    const verdicts = await (observe ? observe(scratch) : timedVerdicts(benchmark, scratch));
    for (const verdict of verdicts) console.log(verdictLine(verdict));
    return verdicts.map((verdict) => ({ ...verdict, name }));
  } catch (error) {
    console.log(`  FAILED  ${error.message}`);
    return [{ name, what: title, figure: "did not run", target: "", met: false }];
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
const [load] = loadavg();
const verdicts = [];
for (const benchmark of chosen) verdicts.push(...(await runBenchmark(benchmark)));
console.log(`\n${summary(verdicts, load)}`);
if (!verdicts.every(({ met }) => met)) process.exitCode = 1;
