import { expect, test } from "vitest";
import { generated } from "./support/generator.ts";

const M = "manifests: [{path: a.yaml}]";
const selectorOf = ({ spec }) =>
  spec.clusterSelector ?? spec.predicates[0].requiredClusterSelector.labelSelector;
const bindings = ({ ofKind }) =>
  ofKind("PlacementBinding").map(
    ({ metadata, placementRef, subjects }) =>
      `${metadata.name} ${placementRef.name} ${subjects.map(({ name }) => name).join("+")}`,
  );

test("a flat selector becomes sorted expressions, and a full one is copied", async () => {
  const { ofKind } = await generated(`
policyDefaults: {namespace: ns}
policies:
  - {name: flat, placement: {labelSelector: {zone: a, gpu: ""}}, ${M}}
  - {name: full, placement: {labelSelector: {matchLabels: {zone: a}}}, ${M}}
  - {name: empty, placement: {labelSelector: {}}, ${M}}
  - {name: none, ${M}}`);
  expect(ofKind("Placement").map(selectorOf)).toEqual([
    {
      matchExpressions: [
        { key: "gpu", operator: "Exists" },
        { key: "zone", operator: "In", values: ["a"] },
      ],
    },
    { matchLabels: { zone: "a" } },
    {},
    { matchExpressions: [] },
  ]);
});

test("under a default name, equal selectors share a placement and others are numbered", async () => {
  const result = await generated(`
placementBindingDefaults: {name: bind}
policyDefaults: {namespace: ns, placement: {name: shared, labelSelector: {env: dev, zone: a}}}
policies:
  - {name: a, ${M}}
  - {name: b, placement: {labelSelector: {env: prod}}, ${M}}
  - {name: c, placement: {labelSelector: {zone: a, env: dev}}, ${M}}`);
  expect(bindings(result)).toEqual(["bind shared a+c", "binding-b shared2 b"]);
});

test("a placement file is copied once, and a name is only referred to", async () => {
  const result = await generated(
    `
placementBindingDefaults: {name: bind}
policyDefaults: {namespace: ns, placement: {placementPath: p.yaml}}
policies: [{name: a, ${M}}, {name: b, ${M}}, {name: c, placement: {placementName: live}, ${M}}]`,
    { "p.yaml": "kind: Other\n---\nkind: Placement\nmetadata: {name: filed, namespace: ns}\n" },
  );
  expect(result.names("Placement")).toEqual(["filed"]);
  expect(bindings(result)).toEqual(["bind filed a+b", "binding-c live c"]);
});

test("sets take members from both sides, are placed instead of them, and do not inherit their selector", async () => {
  const result = await generated(`policyDefaults: {namespace: ns, placement: {labelSelector: {env: dev}}}
policySets:
  - {name: declared, policies: [b, elsewhere], placement: {labelSelector: {env: prod}}}
policies:
  - {name: a, policySets: [implied, declared], ${M}}
  - {name: b, ${M}}`);
  expect(result.ofKind("PolicySet").map(({ spec }) => spec.policies)).toEqual([
    ["a", "b", "elsewhere"],
    ["a"],
  ]);
  expect(bindings(result)).toEqual([
    "binding-declared placement-declared declared",
    "binding-implied placement-implied implied",
  ]);
  expect(result.problems).toContain("warning generator/set-selects-everything config.yaml:5");
});

test("one PlacementRule source makes the whole config use rules, and differing selectors stay apart", async () => {
  const { ofKind, names, problems } =
    await generated(`policyDefaults: {namespace: ns, placement: {name: shared}}
policies:
  - {name: a, placement: {clusterSelector: {env: dev}}, ${M}}
  - {name: b, placement: {clusterSelector: {env: prod}}, ${M}}
  - {name: c, ${M}}`);
  expect(names("PlacementRule")).toEqual(["shared", "shared2", "shared3"]);
  expect(ofKind("PlacementBinding")[0].placementRef.apiGroup).toBe("apps.open-cluster-management.io");
  expect(problems).toEqual([
    "warning generator/placement-rule config.yaml:3",
    "warning generator/separate-placement-rule config.yaml:4",
  ]);
});

test("the default kind decides only for a config with no source", async () => {
  const config = (placement) =>
    `policyDefaults: {namespace: ns, placement: ${placement}}\npolicies: [{name: a, ${M}}]`;
  expect((await generated(config("{}"), {}, "PlacementRule")).names("PlacementRule")).toEqual([
    "placement-a",
  ]);
  expect(
    (await generated(config("{labelSelector: {a: b}}"), {}, "PlacementRule")).names("Placement"),
  ).toEqual(["placement-a"]);
});

test("a selector field in the wrong case still narrows the clusters", async () => {
  const { ofKind, problems } =
    await generated(`policyDefaults: {namespace: ns, placement: {labelSelector: {matchlabels: {a: b}}}}
policies: [{name: a, ${M}}]`);
  expect(ofKind("Placement").map(selectorOf)).toEqual([{ matchLabels: { a: "b" } }]);
  expect(problems).toEqual(["warning generator/selector-case config.yaml:1"]);
});
