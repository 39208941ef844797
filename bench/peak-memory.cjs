// Preloaded into a measured Node program: reports its peak resident memory, in KiB, on descriptor 3.
const { readFileSync, writeSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

function peak() {
  if (process.platform !== "linux") return String(process.resourceUsage().maxRSS);
  // On Linux, maxRSS starts at the size of the parent, which holds the workloads.
  return /^VmHWM:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))[1];
}

if (isMainThread) process.on("exit", () => writeSync(3, peak()));
