import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { inProject } from "../scripts/project.mjs";

// Extra certificates are parsed at start-up, which would pad both sides of every ratio.
const ENV = { ...process.env, NODE_EXTRA_CA_CERTS: undefined, NODE_OPTIONS: undefined, LC_ALL: "C" };

// Node cannot read a child's CPU time. Bash can, for any program, and leaves its own start out.
const TIMED = 'TIMEFORMAT="%3R %3U %3S"; time "$@" >"$BENCH_OUTPUT" 2>&1';

/**
 * Measures `{ label: { argv, cwd, env, status, check, mostRuns } }`. The commands take turns, so that a
 * machine that gets busier slows all alike. Returns `{ label: { runs, wall, cpu, megabytes } }`, with times in ms.
 */
export async function measure(commands, runs, scratch) {
  const rows = [];
  for (const [label, command] of Object.entries(commands)) {
    rows.push({ label, command, megabytes: await firstRun(command, scratch), times: [] });
  }
  for (let round = 0; round < runs; round++) {
    for (const { command, times } of round % 2 ? rows.toReversed() : rows)
      if (round < (command.mostRuns ?? runs)) times.push(timedRun(command, scratch));
  }
  return Object.fromEntries(
    rows.map(({ label, megabytes, times }) => [
      label,
      {
        runs: times.length,
        wall: median(times.map(({ wall }) => wall)),
        cpu: median(times.map(({ cpu }) => cpu)),
        megabytes,
      },
    ]),
  );
}

/** Not timed: it fills the disk cache, has its output checked, and gives the peak of resident memory. */
async function firstRun(command, scratch) {
  const [program, ...args] = command.argv;
  const isNode = program === process.execPath;
  const preload = isNode ? ["--require", inProject("bench/peak-memory.cjs")] : [];
  const files = ["stdout", "stderr", "peak"].map((name) => join(scratch, name));
  const descriptors = files.map((file) => openSync(file, "w"));
  const child = spawn(program, [...preload, ...args], {
    cwd: command.cwd,
    env: { ...ENV, ...command.env },
    stdio: ["ignore", ...descriptors],
  });
  for (const descriptor of descriptors) closeSync(descriptor);
  let sampled;
  const sampler = setInterval(() => (sampled = linuxPeak(child.pid) ?? sampled), 2);
  const [status] = await once(child, "exit").finally(() => clearInterval(sampler));
  const [stdout, stderr, peak] = files.map((file) => readFileSync(file, "utf8"));
  requireStatus(command, status, () => stderr);
  command.check?.(stdout);
  const kibibytes = isNode ? Number(peak) : sampled;
  return kibibytes ? (kibibytes * 1024) / 1e6 : undefined;
}

/** For programs that cannot report their own peak. Undefined off Linux, and once the program has ended. */
function linuxPeak(pid) {
  try {
    return Number(/^VmHWM:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
  } catch {
    return undefined;
  }
}

function timedRun(command, scratch) {
  const output = join(scratch, "output");
  const { status, stderr, error } = spawnSync("bash", ["-c", TIMED, "bash", ...command.argv], {
    cwd: command.cwd,
    env: { ...ENV, ...command.env, BENCH_OUTPUT: output },
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  if (error) throw error;
  requireStatus(command, status, () => readFileSync(output, "utf8"));
  const [wall, user, system] = stderr.split(" ").map((seconds) => Number(seconds) * 1000);
  return { wall, cpu: user + system };
}

function requireStatus({ argv, status: wanted = 0 }, status, output) {
  if (status !== wanted) throw new Error(`${argv.join(" ")} exited ${status}\n${output().slice(0, 2000)}`);
}

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
