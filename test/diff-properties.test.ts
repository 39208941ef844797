import fc from "fast-check";
import { expect, test } from "vitest";
import { main } from "../src/cli/main.ts";
import { binding, diffFiles, documents, firewall, role, rule, summary } from "./support/diff.ts";
import { folder } from "./support/folder.ts";

const RUNS = { seed: 9, numRuns: 20 };
const [GROUPS, VERBS, RESOURCES] = [
  ["a", "b"],
  ["get", "delete"],
  ["pods", "secrets"],
];
const some = (values) => fc.subarray(values, { minLength: 1 });

const grants = fc.array(
  fc.record({
    groups: some(GROUPS),
    verbs: some([...VERBS, "*"]),
    resources: some(RESOURCES),
    namespace: fc.constantFrom(undefined, "x"),
  }),
  { maxLength: 3 },
);
const rules = fc.array(
  fc.record({
    action: fc.constantFrom("allow", "deny"),
    priority: fc.constantFrom(10, 20),
    ranges: some(["10.0.0.0/8", "10.1.0.0/16", "192.168.0.0/16"]),
    ports: some(["22", "80"]),
  }),
  { maxLength: 3 },
);
const trees = fc.record({ grants, rules });

function filesOf(tree, prefix = "n") {
  const objects = [
    ...tree.grants.flatMap(({ groups, verbs, resources, namespace }, i) => [
      role(prefix + i, [rule(verbs, resources)]),
      binding(prefix + i, prefix + i, groups, namespace),
    ]),
    ...tree.rules.map(({ action, priority, ranges, ports }, i) =>
      firewall(prefix + i, { priority, sourceRanges: ranges, [action]: [{ protocol: "tcp", ports }] }),
    ),
    firewall("web", { sourceRanges: ["10.0.0.0/8"], allow: [{ protocol: "tcp", ports: ["443"] }] }),
  ];
  return { "fleetward.yaml": "clusters: {one: {}}\n", [`${prefix}.yaml`]: documents(...objects) };
}

test(
  "a tree means the same as itself, and as itself split, reordered and renamed",
  () =>
    fc.assert(
      fc.asyncProperty(trees, async (tree) => {
        const rewritten = {
          grants: tree.grants
            .flatMap((grant) => grant.resources.map((resource) => ({ ...grant, resources: [resource] })))
            .toReversed(),
          rules: tree.rules
            .flatMap((each) => each.ports.map((port) => ({ ...each, ports: [port] })))
            .toReversed(),
        };
        expect((await diffFiles(filesOf(tree), filesOf(tree))).changes).toEqual([]);
        expect((await diffFiles(filesOf(tree), filesOf(rewritten, "m"))).changes).toEqual([]);
      }),
      RUNS,
    ),
  60_000,
);

test(
  "swapping the sides of plain sources swaps gained and lost",
  () =>
    fc.assert(
      fc.asyncProperty(trees, trees, async (a, b) => {
        const forward = summary(await diffFiles(filesOf(a), filesOf(b)));
        const swapped = forward.map((line) =>
          line.replace(/gained|lost/, (word) => (word === "lost" ? "gained" : "lost")),
        );
        expect(new Set(summary(await diffFiles(filesOf(b), filesOf(a))))).toEqual(new Set(swapped));
      }),
      RUNS,
    ),
  60_000,
);

const QUESTIONS = {
  "can-i": GROUPS.flatMap((group) =>
    VERBS.flatMap((verb) =>
      RESOURCES.flatMap((resource) =>
        ["x", "y"].map((namespace) => ({ user: "u", groups: [group], verb, group: "", resource, namespace })),
      ),
    ),
  ),
  reach: ["10.0.0.1", "10.1.0.1", "192.168.0.1"].flatMap((ip) =>
    [22, 80].map((port) => ({
      network: "vpc",
      direction: "INGRESS",
      protocol: "tcp",
      port,
      source: { ip },
      destination: { ip: "10.9.0.1" },
    })),
  ),
};

async function answers(command, tree) {
  let printed = "";
  const stdin = Buffer.from(QUESTIONS[command].map((question) => JSON.stringify(question)).join("\n"));
  const terminal = {
    cwd: folder(filesOf(tree)),
    env: {},
    out: (text) => (printed += text),
    err() {},
    status() {},
    isInteractive: () => false,
    hasColor: () => false,
    readStdin: async () => stdin,
  };
  expect(await main([command, "--batch", "-"], terminal)).toBe(0);
  return printed
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).allowed);
}

test("whenever can-i or reach answers differently, the diff says so", async () => {
  const differing = new Set();
  const property = fc.asyncProperty(trees, trees, async (a, b) => {
    const said = summary(await diffFiles(filesOf(a), filesOf(b)));
    for (const [command, questions] of Object.entries(QUESTIONS)) {
      const [before, after] = [await answers(command, a), await answers(command, b)];
      for (const [i, { groups }] of [...questions.entries()].filter(([n]) => before[n] !== after[n])) {
        const effect = after[i] ? "gained" : "lost";
        expect(said).toContain(
          groups
            ? `access ${effect} Group/${groups[0]} one`
            : `traffic ${effect} projects/edge/global/networks/vpc one`,
        );
        differing.add(`${command} ${effect}`);
      }
    }
  });
  await fc.assert(property, RUNS);
  expect(differing.size).toBe(4);
}, 60_000);
