import { join } from "node:path";
import { emptyNode, fleetward } from "../commands.mjs";
import { writeFirewalls } from "../workloads/firewall.mjs";

function check(folder, count, options = {}) {
  const cwd = join(folder, [count, ...Object.keys(options)].join("-"));
  writeFirewalls(cwd, count, options);
  const expectCopies = (stdout) => {
    const isCopy = ({ rule, object }) => rule === "firewall/shadowed-rule" && object.name.startsWith("copy-");
    const [found, wanted] = [
      JSON.parse(stdout).findings.filter(isCopy).length,
      options.disabled ? 0 : count / 100,
    ];
    if (found !== wanted) throw new Error(`${found} copies are reported as shadowed, not ${wanted}`);
  };
  return fleetward(["check", "-o", "json"], { cwd, check: expectCopies });
}

export const benchmarks = [
  {
    name: "analysis",
    title: "shadowing, redundancy and exposure in one network; disabled rules are only read",
    runs: 3,
    prepare: (folder) => ({
      "empty script": emptyNode(),
      "1000 rules": check(folder, 1000),
      "1000 crossing slabs": check(folder, 1000, { shape: "slabs" }),
      "10000 rules": check(folder, 10_000),
      "10000 disabled rules": check(folder, 10_000, { disabled: true }),
    }),
    targets: [
      { of: "10000 rules", atMost: 12, times: "1000 rules", less: "empty script" },
      { of: "1000 rules", underSeconds: 1 },
      { of: "10000 rules", underSeconds: 10 },
      { of: "10000 rules", underMegabytes: 300 },
    ],
  },
];
