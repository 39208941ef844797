import fc from "fast-check";
import { dump, load } from "js-yaml";
import { expect, test } from "vitest";
import { withField } from "../src/core/value.ts";
import { generated } from "./support/generator.ts";

const SOUND = `policyDefaults:
  namespace: ns
  severity: low
policies:
  - name: p
    placement:
      labelSelector: {env: prod}
    manifests:
      - path: a.yaml
`;
const ON_POLICY = "  - name: p\n";
const added = (line) => [ON_POLICY, `${ON_POLICY}    ${line}\n`];

test.for([
  [["severity:", "severty:"], "error generator/unknown-field config.yaml:3", '"severity"'],
  [["- path:", "- pth:"], "error generator/unknown-field config.yaml:9", '"path"'],
  [["low", "[low]"], "error generator/wrong-type config.yaml:3", "a string"],
  [["low", "hihg"], "warning generator/unknown-value config.yaml:3", '"high"'],
  [["namespace: ns", 'namespace: ""'], "error generator/wrong-value config.yaml:2", "value"],
  [["name: p", "name: My_Policy"], "error generator/invalid-name config.yaml:5", "my-policy"],
  [["name: p", `name: ${"p".repeat(62)}`], "error generator/name-too-long config.yaml:5", "by 2"],
  [["a.yaml", "a.yml"], "error source/missing-file config.yaml:9", '"a.yaml"'],
  [["a.yaml", "."], "error generator/path-outside config.yaml:9", "below"],
  [["a.yaml", "../a.yaml"], "error generator/path-outside config.yaml:9", "below"],
  [["a.yaml", "empty/none.yaml"], "error generator/empty-manifest config.yaml:9", "remove"],
  [["a.yaml", "empty"], "error generator/empty-policy config.yaml:8", ".yml"],
  [["a.yaml", "root.yaml"], "error generator/nested-policy root.yaml:2", "list"],
  [["a.yaml", "kindless.yaml"], "error generator/incomplete-object kindless.yaml:2", '"kind"'],
  [
    ["a.yaml", "a.yaml\n        severity: high"],
    "error generator/cannot-consolidate config.yaml:10",
    "false",
  ],
  [["prod", "true"], "error generator/invalid-selector config.yaml:7", '"true"'],
  [
    ["env: prod", "matchLabel: {env: prod}"],
    "error generator/invalid-selector config.yaml:7",
    '"matchLabels"',
  ],
  [
    ["env: prod", "matchExpressions: [{key: a, operator: in, values: [b]}]"],
    "warning generator/invalid-selector config.yaml:7",
    '"In"',
  ],
  [[" {env: prod}", ""], "warning generator/blank-selector config.yaml:7", "label"],
  [
    ["{env: prod}", "{env: prod}\n      placementName: x"],
    "error generator/conflicting-placement config.yaml:8",
    "remove",
  ],
  [
    ["labelSelector: {env: prod}", "placementPath: a.yaml"],
    "error generator/invalid-placement-file config.yaml:7",
    "Placement",
  ],
  [added("evaluationInterval: {compliant: 1d}"), "error generator/invalid-interval config.yaml:6", "24h"],
  [added("disabled: yes"), "warning generator/word-boolean config.yaml:6", "true"],
  [added("dependencies: [{kind: Policy}]"), "error generator/wrong-type config.yaml:6", "add name"],
  [
    added("consolidateManifests: true\n    orderManifests: true"),
    "error generator/conflicting-order config.yaml:6",
    "remove",
  ],
  [
    ["a.yaml\n", "a.yaml\n  - {name: p, manifests: [{path: b.yaml}]}\n"],
    "error generator/duplicate-name config.yaml:10",
    "line 5",
  ],
  [
    ["a.yaml\n", "a.yaml\n  - {name: q, manifests: [{path: b.yaml, name: p}]}\n"],
    "warning generator/name-collision config.yaml:10",
    "rename",
  ],
])("%j gives only %s", async ([[from, to], problem, hint]) => {
  const { problems, findings } = await generated(SOUND.replace(from, to), {
    "empty/none.yaml": "# none\n",
    "root.yaml": "apiVersion: policy.open-cluster-management.io/v1\nkind: Policy\n",
    "kindless.yaml": "apiVersion: v1\nKind: Secret\n",
  });
  expect(problems).toEqual([problem]);
  expect(findings[0].hint).toContain(hint);
});

test("mistakes of every stage come in one run", async () => {
  const config = SOUND.replace("severity", "severty")
    .replace("name: p", "name: P")
    .replace("prod", "5")
    .replace("a.yaml", "bad.yaml\n      - path: c.yaml");
  const { findings } = await generated(config, { "bad.yaml": "a: 1\na: 2\n" });
  expect(findings.map(({ file, line }) => `${file}:${line}`)).toEqual([
    "bad.yaml:2",
    "config.yaml:3",
    "config.yaml:5",
    "config.yaml:7",
    "config.yaml:10",
  ]);
});

test("yes and no are honoured, and so is a second config", async () => {
  const { ofKind, problems } = await generated(
    `${SOUND.replace(...added("disabled: yes"))}---\n${SOUND.replace("name: p", "name: q")}`,
  );
  expect(ofKind("Policy").map(({ spec }) => spec.disabled)).toEqual([true, false]);
  expect(problems).toContain("warning generator/further-config config.yaml:12");
});

test("any value in any field gives a result or positioned findings, never a crash", async () => {
  const whole = load(`
placementBindingDefaults: {name: b}
policySetDefaults: {placement: {name: s}}
policySets: [{name: s, policies: [p], placement: {placementName: x}}]
policyDefaults: {namespace: ns, orderPolicies: true, policySets: [t], policyLabels: {a: b}, evaluationInterval: {compliant: 1h}}
policies:
  - name: p
    extraDependencies: [{name: d, compliance: Pending}]
    namespaceSelector: {include: [a], matchExpressions: [{key: a, operator: In, values: [b]}]}
    placement: {labelSelector: {matchLabels: {a: b}, matchExpressions: [{key: a, operator: Exists}]}}
    manifests: [{path: a.yaml, openapi: {path: ""}, patches: [{metadata: {name: n}}]}]`);
  const pathsIn = (value, path) => [
    path,
    ...(typeof value === "object" ? Object.entries(value) : []).flatMap(([key, child]) =>
      pathsIn(child, [...path, Array.isArray(value) ? Number(key) : key]),
    ),
  ];
  const junk = fc.constantFrom(
    undefined,
    null,
    "",
    "x",
    "\0",
    5,
    true,
    [],
    {},
    [null],
    ["x"],
    [[]],
    [{}],
    { constructor: {} },
    { toString: 1 },
  );
  const edits = fc.tuple(fc.constantFrom(...pathsIn(whole, []).slice(1)), junk);
  await fc.assert(
    fc.asyncProperty(edits, async ([path, value]) => {
      const { objects, findings } = await generated(dump(withField(whole, path, value)));
      expect(objects.length + findings.length).toBeGreaterThan(0);
      for (const finding of findings)
        expect(finding).toMatchObject({ line: expect.any(Number), hint: expect.stringMatching(/\w/) });
    }),
    { seed: 11, numRuns: 900 },
  );
});
