import { expect, test } from "vitest";
import { configMap, generated } from "./support/generator.ts";

const G = "policy.open-cluster-management.io";
const names = (templates) => templates.map(({ objectDefinition }) => objectDefinition.metadata.name);
const CONSTRAINT = "apiVersion: constraints.gatekeeper.sh/v1beta1\nkind: NeedTeam\nmetadata: {name: team}\n";
const KYVERNO = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: labels}\n";
const OPERATOR = `apiVersion: ${G}/v1beta1\nkind: OperatorPolicy\nmetadata: {name: operator, namespace: x}\n`;

test("the smallest config gives a policy, a placement and a binding", async () => {
  const { objects, ofKind, problems } = await generated(`
policyDefaults: {namespace: ns}
policies: [{name: p, manifests: [{path: a.yaml}]}]`);
  expect(problems).toEqual([]);
  expect(objects.map(({ object }) => object.metadata.name)).toEqual(["p", "placement-p", "binding-p"]);
  const objectDefinition = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "a" } };
  const spec = {
    remediationAction: "inform",
    severity: "low",
    "object-templates": [{ complianceType: "musthave", objectDefinition }],
  };
  expect(ofKind("Policy")[0].spec).toEqual({
    disabled: false,
    remediationAction: "inform",
    "policy-templates": [
      {
        objectDefinition: {
          apiVersion: `${G}/v1`,
          kind: "ConfigurationPolicy",
          metadata: { name: "p" },
          spec,
        },
      },
    ],
  });
});

test("each field inherits or clears by its own rule", async () => {
  const { ofKind, templates } = await generated(`
policyDefaults:
  namespace: ns
  severity: high
  description: inherited
  controls: [AC-6]
  evaluationInterval: {compliant: 1h, noncompliant: watch}
  namespaceSelector: {include: ["*"]}
  objectSelector: {matchLabels: {a: b}}
  dependencies: [{name: first}]
policies:
  - name: p
    severity: ""
    description: ""
    categories: []
    controls: null
    evaluationInterval: {compliant: ""}
    namespaceSelector: {include: []}
    objectSelector: {}
    dependencies: null
    manifests: [{path: a.yaml}]`);
  const [{ metadata, spec }] = ofKind("Policy");
  expect(metadata.annotations).toMatchObject({
    [`${G}/categories`]: "",
    [`${G}/controls`]: "AC-6",
    [`${G}/description`]: "inherited",
  });
  expect(spec).not.toHaveProperty("dependencies");
  const inner = templates()[0].objectDefinition.spec;
  expect([inner.severity, inner.evaluationInterval, inner.namespaceSelector]).toEqual([
    "high",
    { noncompliant: "watch" },
    {},
  ]);
  expect(inner["object-templates"][0].objectSelector).toEqual({ matchLabels: { a: "b" } });
});

test("a string field keeps the text that was written", async () => {
  const { ofKind } = await generated(`
policyDefaults:
  namespace: ns
  policyLabels: {version: 1.10, mode: 0644, since: 2024-01-02, on: true, blank: , __proto__: x}
policies: [{name: p, manifests: [{path: a.yaml}]}]`);
  expect(Object.entries(ofKind("Policy")[0].metadata.labels).join(" ")).toBe(
    "version,1.10 mode,0644 since,2024-01-02 on,true blank, __proto__,x",
  );
});

test("templates that stand alone come first, then the consolidated one, then Gatekeeper's and Kyverno's", async () => {
  const { templates } = await generated(
    `
policyDefaults: {namespace: ns}
policies: [{name: p, manifests: [{path: both.yaml}, {path: raw.yaml}, {path: operator.yaml}]}]`,
    {
      "both.yaml": `${KYVERNO}---\n${CONSTRAINT}`,
      "raw.yaml": "object-templates-raw: |\n  {{ range x }}\n",
      "operator.yaml": OPERATOR,
    },
  );
  expect(names(templates())).toEqual([
    "p",
    "operator",
    "p2",
    "inform-gatekeeper-audit-team",
    "inform-gatekeeper-admission-team",
    "inform-kyverno-labels",
  ]);
  expect(templates()[0].objectDefinition.spec["object-templates-raw"]).toBe("{{ range x }}\n");
  expect(templates()[1].objectDefinition.metadata).toEqual({ name: "operator" });
});

test("without informing, a constraint is a template of its own", async () => {
  const { templates } = await generated(
    `
policyDefaults: {namespace: ns, informGatekeeperPolicies: false, gatekeeperEnforcementAction: warn, ignorePending: true}
policies: [{name: p, severity: high, manifests: [{path: c.yaml}]}]`,
    { "c.yaml": CONSTRAINT },
  );
  expect(templates()).toEqual([
    {
      objectDefinition: expect.objectContaining({
        metadata: { name: "team", annotations: { [`${G}/severity`]: "high" } },
        spec: { enforcementAction: "warn" },
      }),
    },
  ]);
});

test("ordering chains policies and templates", async () => {
  const { ofKind, templates } = await generated(`
policyDefaults: {namespace: ns, orderPolicies: true}
policies:
  - {name: one, orderManifests: true, manifests: [{path: a.yaml}, {path: b.yaml}]}
  - {name: two, manifests: [{path: a.yaml}]}`);
  const waitsFor = { apiVersion: `${G}/v1`, name: "one", compliance: "Compliant" };
  expect(templates().map((template) => template.extraDependencies)).toEqual([
    undefined,
    [{ ...waitsFor, kind: "ConfigurationPolicy" }],
  ]);
  expect(ofKind("Policy")[1].spec.dependencies).toEqual([{ ...waitsFor, kind: "Policy", namespace: "ns" }]);
});

test("a policy has its own action only when its templates agree", async () => {
  const { ofKind } = await generated(`
policyDefaults: {namespace: ns, consolidateManifests: false}
policies:
  - {name: mixed, manifests: [{path: a.yaml, remediationAction: enforce}, {path: b.yaml}]}
  - {name: only, remediationAction: InformOnly, manifests: [{path: a.yaml}]}`);
  expect(ofKind("Policy").map(({ spec }) => spec.remediationAction)).toEqual([undefined, "inform"]);
});

test("a folder gives its own YAML files in byte order", async () => {
  const files = {
    "m/b.yml": configMap("b"),
    "m/Z.yaml": configMap("z"),
    "m/empty.yaml": "# none",
    "m/c.json": "{}",
    "m/sub/d.yaml": configMap("d"),
  };
  const { templates } = await generated(
    "policyDefaults: {namespace: ns}\npolicies: [{name: p, manifests: [{path: m}]}]",
    files,
  );
  expect(names(templates()[0].objectDefinition.spec["object-templates"])).toEqual(["z", "b"]);
});

test("fields of the output point at the manifest, patch or setting that wrote them", async () => {
  const { objects } = await generated(
    `policyDefaults:
  namespace: ns
  remediationAction: enforce
  placement:
    labelSelector:
      zone: a
      env: prod
policies:
  - name: p
    manifests:
      - path: a.yaml
        patches:
          - data: {added: x}`,
    { "a.yaml": configMap("a", "data:\n  kept: x\n") },
  );
  const at = (index, ...path) => Object.values(objects[index].origin(path)).slice(0, 2).join(":");
  const inner = ["spec", "policy-templates", 0, "objectDefinition", "spec"];
  const data = [...inner, "object-templates", 0, "objectDefinition", "data"];
  expect(at(0, ...data, "kept")).toBe("a.yaml:6");
  expect(at(0, ...data, "added")).toBe("config.yaml:13");
  expect(at(0, ...inner, "remediationAction")).toBe("config.yaml:3");
  expect(
    at(1, "spec", "predicates", 0, "requiredClusterSelector", "labelSelector", "matchExpressions", 0),
  ).toBe("config.yaml:7");
});

test("a config saved with CRLF, a byte-order mark and empty documents gives the same objects", async () => {
  const config =
    "policyDefaults:\n  namespace: ns\npolicies:\n  - name: p\n    manifests:\n      - path: a.yaml\n      -\n";
  const manifest = configMap("a", "data:\n  text: |\n    one\n    two\n");
  const saved = (text) => `\ufeff# note\n---\n---\n${text}---\n`.replaceAll("\n", "\r\n");
  const [clean, other] = [
    await generated(config, { "a.yaml": manifest }),
    await generated(saved(config), { "a.yaml": saved(manifest) }),
  ];
  expect(other.problems).toEqual([]);
  expect(other.templates()).toEqual(clean.templates());
});
