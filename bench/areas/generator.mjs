import { join, resolve } from "node:path";
import { emptyNode, floor, policyGenerator, printing } from "../commands.mjs";
import { CONFIG, PATCH_MARK, writePatchedPath, writePolicies } from "../workloads/policies.mjs";

const PATCHES_PER_POLICY = 3;
const MEMORY = { of: "PolicyGenerator", underMegabytes: 200 };

/** How much worse than proportional a time may grow before it counts as not linear. */
const SLACK = 1.2;

const outputHas = (policies, patches) => printing({ "\nkind: Policy\n": policies, [PATCH_MARK]: patches });

function policies(cwd, count, patched = false) {
  writePolicies(cwd, count, { patched });
  return policyGenerator([CONFIG], {
    cwd,
    check: outputHas(count, patched ? count * PATCHES_PER_POLICY : 0),
  });
}

function patchedPath(cwd, count) {
  writePatchedPath(cwd, count);
  return policyGenerator([CONFIG], { cwd, check: outputHas(1, count) });
}

/** Our command, and the same job for the binary that POLICY_GENERATOR names. */
function withUpstream(ours) {
  const { POLICY_GENERATOR: named, INIT_CWD: userFolder = "." } = process.env;
  if (!named) return { PolicyGenerator: ours };
  const binary = named.includes("/") ? resolve(userFolder, named) : named;
  return { PolicyGenerator: ours, upstream: { ...ours, argv: [binary, CONFIG] } };
}

function linear({ name, title, sizes: [small, large], command, mostRuns }) {
  const label = (size) => `${size} ${title}`;
  const sized = (folder, size) => command(join(folder, String(size)), size);
  return {
    name,
    title: `from ${small} to ${label(large)}`,
    runs: 3,
    prepare: (folder) => ({
      [label(small)]: sized(folder, small),
      [label(large)]: { ...sized(folder, large), mostRuns },
      "empty script": emptyNode(),
    }),
    targets: [
      { of: label(large), atMost: (large / small) * SLACK, times: label(small), less: "empty script" },
    ],
  };
}

export const benchmarks = [
  {
    name: "small",
    title: "one policy of five manifests",
    runs: 41,
    prepare: (folder) => ({ "empty script": emptyNode(), ...withUpstream(policies(folder, 1)) }),
    targets: [{ of: "PolicyGenerator", atMost: 2, times: "empty script" }],
  },
  {
    name: "plain",
    title: "1,000 policies of five manifests",
    runs: 21,
    prepare: (folder) => ({ floor: floor(folder), ...withUpstream(policies(folder, 1000)) }),
    targets: [{ of: "PolicyGenerator", atMost: 1.25, times: "floor" }, MEMORY],
  },
  {
    name: "patches",
    title: "1,000 policies of five manifests, three of them patched",
    runs: 21,
    prepare: (folder) => ({ floor: floor(folder), ...withUpstream(policies(folder, 1000, true)) }),
    targets: [{ of: "PolicyGenerator", atMost: 1.45, times: "floor" }, MEMORY],
  },
  linear({ name: "many-policies", title: "policies", sizes: [1000, 10_000], command: policies, mostRuns: 1 }),
  linear({
    name: "one-path",
    title: "patched objects in one path",
    sizes: [500, 2000],
    command: patchedPath,
  }),
];
