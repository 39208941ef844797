import { cpus, totalmem, type } from "node:os";

/** The figures of each command, and its times as multiples of the first command's. */
export function resultTable(results) {
  const [base] = Object.values(results);
  const rows = Object.entries(results).map(([label, { runs, wall, cpu, megabytes }]) => [
    label,
    String(runs),
    wall.toFixed(0),
    times(wall / base.wall),
    cpu.toFixed(0),
    times(cpu / base.cpu),
    megabytes?.toFixed(0) ?? "-",
  ]);
  const width = Math.max(...Object.keys(results).map((label) => label.length));
  return [["", "runs", "wall ms", "ratio", "CPU ms", "ratio", "peak MB"], ...rows]
    .map(([label, ...cells]) => `  ${label.padEnd(width)}${cells.map((cell) => cell.padStart(9)).join("")}`)
    .join("\n");
}

/**
 * A target is `{ of, atMost, times, less }`, `{ of, underSeconds }` or `{ of, underMegabytes }`, which name
 * commands by label. Time is judged by the wall clock, after taking that of `less` (start-up, say)
 * off both sides. Returns a verdict: `{ what, figure, target, met }`, with `cpu` for a time.
 */
export function judge(target, results) {
  if (target.underSeconds) return judgeSeconds(target, results);
  return target.underMegabytes ? judgeMemory(target, results) : judgeTime(target, results);
}

function judgeMemory({ of, underMegabytes }, results) {
  const { megabytes } = results[of];
  return {
    what: `peak memory of ${of}`,
    figure: `${megabytes?.toFixed(0)} MB`,
    target: `under ${underMegabytes} MB`,
    met: megabytes < underMegabytes,
  };
}

function judgeSeconds({ of, underSeconds }, results) {
  const seconds = results[of].wall / 1000;
  return {
    what: `time of ${of}`,
    figure: `${seconds.toFixed(2)} s`,
    target: `under ${underSeconds} s`,
    met: seconds < underSeconds,
  };
}

function judgeTime({ of, atMost, times: base, less }, results) {
  const net = (label, clock) => results[label][clock] - (less ? results[less][clock] : 0);
  const [wall, cpu] = ["wall", "cpu"].map((clock) => net(of, clock) / net(base, clock));
  return {
    what: `${of} / ${base}${less ? `, both less ${less}` : ""}`,
    figure: `${times(wall)} (${net(of, "wall").toFixed(0)} / ${net(base, "wall").toFixed(0)} ms)`,
    cpu: times(cpu),
    target: `at most ${atMost}x`,
    met: wall > 0 && wall <= atMost,
  };
}

export function verdictLine({ what, figure, cpu, target, met }) {
  return `  ${met ? "met   " : "MISSED"}  ${what}: ${figure}${cpu ? `, CPU ${cpu}` : ""}; target ${target}`;
}

/** Every verdict as Markdown, for docs/performance.md. `load` is the load average before the first run. */
export function summary(verdicts, load) {
  const processor = `${cpus().length} x ${cpus()[0]?.model.trim()}`;
  const memory = `${(totalmem() / 2 ** 30).toFixed(0)} GiB`;
  const rows = verdicts.map(({ name, what, figure, cpu = "", target, met }) => [
    `\`${name}\``,
    what,
    figure,
    cpu,
    target,
    met ? "yes" : "**no**",
  ]);
  const head = ["Benchmark", "Measure", "Result", "By CPU time", "Target", "Met"];
  return [
    `Node ${process.version} on ${type()} ${process.arch}, ${processor}, ${memory}; load average ${load.toFixed(1)} at the start.`,
    "",
    ...[head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`),
  ].join("\n");
}

function times(ratio) {
  return `${ratio.toFixed(2)}x`;
}
