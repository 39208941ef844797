import { join } from "node:path";
import { fleetward } from "../commands.mjs";
import { driftedAmong, writeSnapshots } from "../workloads/snapshots.mjs";

/** A run counts only if it finds the planted drift, and passes all the rest. */
function audit(cwd, count) {
  writeSnapshots(cwd, count);
  return fleetward(["audit", "--snapshot", "snapshots", "-o", "json"], {
    cwd,
    status: 1,
    check(stdout) {
      const { summary } = JSON.parse(stdout);
      const drifted = driftedAmong(count);
      if (summary.NonCompliant !== drifted || summary.Compliant !== 5 * count - drifted)
        throw new Error(`the verdicts are wrong: ${JSON.stringify(summary)}`);
    },
  });
}

export const benchmarks = [
  {
    name: "many-clusters",
    title: "5 policies on 350 and on 3,500 saved clusters",
    runs: 3,
    prepare: (folder) => ({
      "350 clusters": audit(join(folder, "small"), 350),
      "3500 clusters": audit(join(folder, "large"), 3500),
    }),
    targets: [
      { of: "3500 clusters", atMost: 10, times: "350 clusters" },
      { of: "3500 clusters", underSeconds: 20 },
      { of: "3500 clusters", underMegabytes: 1000 },
    ],
  },
];
