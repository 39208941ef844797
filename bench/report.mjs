/** The figures of each command, and its times as multiples of the first command's. */
export function resultTable(results) {
  const [base] = Object.values(results);
  const rows = Object.entries(results).map(([label, { wall, cpu, megabytes }]) => [
    label,
    wall.toFixed(0),
    times(wall / base.wall),
    cpu.toFixed(0),
    times(cpu / base.cpu),
    megabytes?.toFixed(0) ?? "-",
  ]);
  const width = Math.max(...Object.keys(results).map((label) => label.length));
  return [["", "wall ms", "ratio", "CPU ms", "ratio", "peak MB"], ...rows]
    .map(([label, ...cells]) => `  ${label.padEnd(width)}${cells.map((cell) => cell.padStart(9)).join("")}`)
    .join("\n");
}

/**
 * A target is `{ of, underMegabytes }` or `{ of, atMost, times, less }`, which name commands by label.
 * Time is judged by the wall clock, after taking that of `less` (start-up, say) off both sides.
 */
export function judge(target, results) {
  const { met, text } = target.underMegabytes ? judgeMemory(target, results) : judgeTime(target, results);
  return { met, line: `  ${met ? "met   " : "MISSED"}  ${text}` };
}

function judgeMemory({ of, underMegabytes }, results) {
  const { megabytes } = results[of];
  const text = `${of}: ${megabytes?.toFixed(0)} MB; target under ${underMegabytes} MB`;
  return { met: megabytes < underMegabytes, text };
}

function judgeTime({ of, atMost, times: base, less }, results) {
  const net = (label, clock) => results[label][clock] - (less ? results[less][clock] : 0);
  const [wall, cpu] = ["wall", "cpu"].map((clock) => net(of, clock) / net(base, clock));
  const sides = `${of} / ${base}${less ? `, both less ${less}` : ""}`;
  return {
    met: wall > 0 && wall <= atMost,
    text: `${sides}: ${times(wall)} (CPU ${times(cpu)}); target ${atMost}x`,
  };
}

function times(ratio) {
  return `${ratio.toFixed(2)}x`;
}
