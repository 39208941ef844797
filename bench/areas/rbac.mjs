import { join } from "node:path";
import { emptyNode, fleetward, floor } from "../commands.mjs";
import { writeFiles } from "../workloads/files.mjs";
import { writeTenants } from "../workloads/tenants.mjs";

const SHAPES = 10;

/** A run counts only if it reports every planted flaw. */
function check(cwd, planted) {
  return fleetward(["check", "-o", "json"], {
    cwd,
    status: 1,
    check(stdout) {
      const found = new Set(JSON.parse(stdout).findings.map(({ rule, file }) => `${rule} ${file}`));
      const missed = planted.find(({ rule, file }) => !found.has(`${rule} ${file}`));
      if (missed) throw new Error(`${missed.rule} was not reported in ${missed.file}`);
    },
  });
}

const namespaces = (cwd, count) => check(cwd, writeTenants(cwd, count));

function clusters(cwd, count) {
  const shapes = Array.from({ length: SHAPES }, (_, i) => `shape-${i}`);
  const inventory = Array.from(
    { length: count },
    (_, i) => `  cluster-${i}: {shape: ${shapes[i % SHAPES]}}\n`,
  );
  const sources = shapes.map((shape) => `  - {path: ${shape}, to: {shape: ${shape}}}\n`);
  writeFiles(cwd, { "fleetward.yaml": `clusters:\n${inventory.join("")}sources:\n${sources.join("")}` });
  const planted = shapes.flatMap((shape) =>
    writeTenants(join(cwd, shape), 60, shape).map(({ rule, file }) => ({ rule, file: `${shape}/${file}` })),
  );
  return check(cwd, planted);
}

export const benchmarks = [
  {
    name: "check",
    title: "the RBAC of 1,000 namespaces",
    runs: 5,
    prepare: (folder) => ({ floor: floor(folder), check: namespaces(folder, 1000) }),
    targets: [
      { of: "check", atMost: 5, times: "floor" },
      { of: "check", underMegabytes: 500 },
    ],
  },
  {
    name: "many-namespaces",
    title: "from 1,000 to 10,000 namespaces",
    runs: 3,
    prepare: (folder) => ({
      "1000 namespaces": namespaces(join(folder, "small"), 1000),
      "10000 namespaces": { ...namespaces(join(folder, "large"), 10_000), mostRuns: 1 },
      "empty script": emptyNode(),
    }),
    targets: [{ of: "10000 namespaces", atMost: 12, times: "1000 namespaces", less: "empty script" }],
  },
  {
    name: "many-clusters",
    title: `from 10 to 3,500 clusters of ${SHAPES} shapes`,
    runs: 3,
    prepare: (folder) => ({
      "10 clusters": clusters(join(folder, "small"), 10),
      "3500 clusters": clusters(join(folder, "large"), 3500),
    }),
    targets: [{ of: "3500 clusters", atMost: 1.5, times: "10 clusters" }],
  },
];
