// What generated policies and templates wait for, and the settings of each object in them.
import { describe, expect, test } from "vitest";
import { build } from "../src/index.ts";
import { folder } from "./support/folder.ts";
import { configMap, documents, object, OCM } from "./support/rule-examples.ts";

const MANIFESTS = {
  ...Object.fromEntries(["a", "b", "c"].map((name) => [`${name}.yaml`, configMap(`web/${name}`)])),
  "pair.yaml": documents(configMap("web/left"), configMap("web/right")),
  "operator.yaml": object(`${OCM}/v1beta1`, "OperatorPolicy", "operator"),
  "kyverno.yaml": object("kyverno.io/v1", "ClusterPolicy", "labels"),
};

async function generate(defaults, ...policies) {
  const config = {
    apiVersion: `${OCM}/v1`,
    kind: "PolicyGenerator",
    metadata: { name: "config" },
    policyDefaults: { namespace: "policies", ...defaults },
    policies,
  };
  const cwd = folder({ ...MANIFESTS, "config.yaml": JSON.stringify(config) });
  return (await build({ cwd, paths: ["config.yaml"] })).filter(({ kind }) => kind === "Policy");
}

/** A manifest is a file's stem, or an entry. */
const policy = (name, manifests, settings = {}) => ({
  name,
  manifests: manifests.map((each) => (typeof each === "string" ? { path: `${each}.yaml` } : each)),
  ...settings,
});

/** Each template's name, followed by the names of those that it waits for. */
const chainOf = ({ spec }) =>
  spec["policy-templates"].map(({ objectDefinition, extraDependencies = [] }) =>
    [objectDefinition.metadata.name, ...extraDependencies.map(({ name }) => name)].join(" after "),
  );

describe("orderManifests", () => {
  const ORDERED = { orderManifests: true };
  const EXTRA = { extraDependencies: [{ name: "first" }] };

  test("each object waits for the one just before it, within a file too", async () => {
    const [made] = await generate(
      {},
      policy("p", ["a", "pair", { path: "b.yaml", name: "own" }, "c"], ORDERED),
    );
    expect(chainOf(made)).toEqual(["p", "p2 after p", "p3 after p2", "own after p3", "p4 after own"]);
    const names = made.spec["policy-templates"].map(
      ({ objectDefinition }) => objectDefinition.spec["object-templates"][0].objectDefinition.metadata.name,
    );
    expect(names).toEqual(["a", "left", "right", "b", "c"]);
  });

  test("a link names the kind and version before it, and the added templates come last", async () => {
    const [made] = await generate({}, policy("p", ["kyverno", "operator", "a"], ORDERED));
    const link = (version, kind, name) => [
      { apiVersion: `${OCM}/${version}`, kind, name, compliance: "Compliant" },
    ];
    expect(made.spec["policy-templates"].map((template) => template.extraDependencies)).toEqual([
      undefined,
      link("v1", "ConfigurationPolicy", "p"),
      link("v1beta1", "OperatorPolicy", "operator"),
      link("v1", "ConfigurationPolicy", "p2"),
    ]);
  });

  test("each policy has a chain of its own, unless it opts out and is consolidated", async () => {
    const made = await generate(
      ORDERED,
      policy("p", ["a", "b", "c"]),
      policy("q", ["a", "b", "c"], { orderManifests: false, consolidateManifests: true, ...EXTRA }),
      policy("r", ["a", "b", "c"]),
    );
    expect(made.map(chainOf)).toEqual([
      ["p", "p2 after p", "p3 after p2"],
      ["q after first"],
      ["r", "r2 after r", "r3 after r2"],
    ]);
  });

  test("a policy's own order overrides the defaults' consolidation and, once cleared, their dependencies", async () => {
    const made = await generate(
      { consolidateManifests: true, ...EXTRA },
      policy("p", ["a", "b", "c"], { ...ORDERED, extraDependencies: [] }),
      policy("q", ["a", "b", "c"]),
    );
    expect(made.map(chainOf)).toEqual([["p", "p2 after p", "p3 after p2"], ["q after first"]]);
  });

  test("without it, separate templates wait only for their own extraDependencies", async () => {
    const last = { path: "c.yaml", extraDependencies: [{ name: "x" }, { name: "y" }] };
    const manifests = ["a", { path: "b.yaml", extraDependencies: [] }, last];
    const [made] = await generate(EXTRA, policy("p", manifests, { consolidateManifests: false }));
    expect(chainOf(made)).toEqual(["p after first", "p2", "p3 after x after y"]);
  });

  test.for([
    ["extraDependencies in the defaults", EXTRA, {}, {}],
    ["extraDependencies on the policy", {}, EXTRA, {}],
    ["extraDependencies on the last manifest", {}, {}, EXTRA],
    ["consolidation on the policy", {}, { consolidateManifests: true }, {}],
  ])("%s would be lost, and so is refused", async ([, defaults, own, entry]) => {
    const ordered = policy("p", ["a", "b", { path: "c.yaml", ...entry }], { ...ORDERED, ...own });
    await expect(generate(defaults, ordered)).rejects.toMatchObject({
      findings: expect.arrayContaining([expect.objectContaining({ rule: "generator/conflicting-order" })]),
    });
  });
});

test("with orderPolicies, each policy waits for the one just before it", async () => {
  const made = await generate({ orderPolicies: true }, ...["p", "q", "r"].map((name) => policy(name, ["a"])));
  expect(made.map(({ spec }) => spec.dependencies?.map(({ name }) => name))).toEqual([
    undefined,
    ["p"],
    ["q"],
  ]);
});

describe.for([true, false])(
  "metadataComplianceType, with consolidateManifests: %s",
  (consolidateManifests) => {
    const [SOME, ONLY] = ["musthave", "mustonlyhave"];
    const set = (metadataComplianceType) => ({ metadataComplianceType });

    test.for([
      { name: "is left out unless set", expected: [undefined, undefined] },
      { name: "comes from the defaults", defaults: ONLY, expected: [ONLY, ONLY] },
      { name: "comes from the policy", own: ONLY, expected: [ONLY, ONLY] },
      { name: "comes from one manifest", entry: ONLY, expected: [ONLY, undefined] },
      { name: "of the policy beats the defaults", defaults: ONLY, own: SOME, expected: [SOME, SOME] },
      { name: "of a manifest beats the policy", own: SOME, entry: ONLY, expected: [ONLY, SOME] },
      { name: "of a manifest beats the defaults", defaults: ONLY, entry: SOME, expected: [SOME, ONLY] },
      { name: "inherits when it is empty", defaults: ONLY, own: "", entry: "", expected: [ONLY, ONLY] },
    ])("$name", async ({ defaults, own, entry, expected }) => {
      const [made] = await generate(
        { consolidateManifests, complianceType: "mustnothave", ...set(defaults) },
        policy("p", [{ path: "a.yaml", ...set(entry) }, "b"], set(own)),
      );
      const entries = made.spec["policy-templates"].flatMap(
        ({ objectDefinition }) => objectDefinition.spec["object-templates"],
      );
      expect(entries.map((each) => [each.complianceType, each.metadataComplianceType])).toEqual(
        expected.map((value) => ["mustnothave", value]),
      );
    });
  },
);
