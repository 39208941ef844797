// Policy templates as `check`, `build --cluster` and the analyses see them.
import { describe, expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { loadFleet } from "./support/fleet.ts";
import { folder } from "./support/folder.ts";

const CLUSTERS = "  hub: {}\n  a: {env: prod}\n  b: {env: prod}\n  c: {env: dev}\n";
const SETTINGS =
  "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: policies}, data: {size: '3'}}";
const PLACEMENT = `
apiVersion: cluster.open-cluster-management.io/v1beta1
kind: Placement
metadata: {name: all, namespace: policies}
spec:
  predicates: [{requiredClusterSelector: {labelSelector: {matchExpressions: [{key: env, operator: Exists}]}}}]
---
apiVersion: policy.open-cluster-management.io/v1
kind: PlacementBinding
metadata: {name: all, namespace: policies}
placementRef: {apiGroup: cluster.open-cluster-management.io, kind: Placement, name: all}
subjects: [{apiGroup: policy.open-cluster-management.io, kind: Policy, name: base}]
---
${SETTINGS}
`;

/** The lines of `spec` start at line 12 of hub/policy.yaml. */
function fleet(spec, clusters = CLUSTERS) {
  const policy = `apiVersion: policy.open-cluster-management.io/v1
kind: Policy
metadata: {name: base, namespace: policies}
spec:
  disabled: false
  remediationAction: enforce
  policy-templates:
    - objectDefinition:
        apiVersion: policy.open-cluster-management.io/v1
        kind: ConfigurationPolicy
        spec:
${spec.replace(/^/gm, " ".repeat(10))}
        metadata: {name: base}
`;
  return folder({
    "fleetward.yaml": `clusters:\n${clusters}sources:\n  - {path: hub, to: hub}\n`,
    "hub/policy.yaml": policy,
    "hub/placement.yaml": PLACEMENT,
  });
}

/** The value is on line 18. */
const configMap = (value) => `object-templates:
  - complianceType: musthave
    objectDefinition:
      apiVersion: v1
      kind: ConfigMap
      data:
        value: '${value}'
      metadata: {name: made, namespace: default}`;
/** The lines start at line 13. */
const raw = (...lines) => `object-templates-raw: |\n${lines.map((line) => `  ${line}`).join("\n")}`;

function check(cwd, area = "template/") {
  const { findings, roots } = JSON.parse(fleetward(["check", "-o", "json"], { cwd }).stdout);
  return { findings: findings.filter(({ rule }) => rule.startsWith(area)), roots };
}

describe("check", () => {
  test.for([
    [configMap('{{ fromConfgMap "a" "b" "c" }}'), "unknown-function", 18, 'did you mean "fromConfigMap"?'],
    [configMap("{{hub .ManagedClusterName }}"), "syntax", 18, "hub}}"],
    [configMap('{{ env "HOME" }}'), "refused-function", 18, "ConfigMap"],
    [configMap("{{hub .ManagedClusterNme hub}}"), "failed", 18, 'did you mean "ManagedClusterName"?'],
    [raw("# first", "{{ range list 1 }}", "{{ if . }}", "{{ end }}"), "syntax", 14, "{{ end }}"],
    [raw("{{ $name := 1 }}", '# {{hub fromSecret "" "a" "b" hub}}', "{{ $nmae }}"), "syntax", 15, '"$name"'],
    [
      raw("{{hub if true hub}}", "{{ skipObject }}", "{{hub end hub}}"),
      "unknown-function",
      14,
      "objectDefinition",
    ],
  ])("reports mistake %#, once", ([spec, rule, line, hint]) => {
    expect(check(fleet(spec)).findings).toMatchObject([
      {
        rule: `template/${rule}`,
        severity: "error",
        file: "hub/policy.yaml",
        line,
        hint: expect.stringContaining(hint),
      },
    ]);
  });

  test("accepts cluster templates that only the hub's choice completes", () => {
    const spec = raw(
      '{{hub if lookup "v1" "Secret" "" "a" hub}}',
      "{{ if 1 }}",
      "{{hub else hub}}",
      "{{ if 2 }}",
      "{{hub end hub}}",
      "{{ end }}",
    );
    expect(check(fleet(spec)).findings).toEqual([]);
  });

  test("finds a risk that a hub template sends to some clusters, at its line", () => {
    const cwd = fleet(
      raw(
        '{{hub if eq .ManagedClusterLabels.env "prod" hub}}',
        "- complianceType: mustonlyhave",
        "  objectDefinition:",
        "    apiVersion: rbac.authorization.k8s.io/v1",
        "    kind: ClusterRole",
        "    metadata: {name: everything}",
        '    rules: [{apiGroups: ["*"], resources: ["*"], verbs: ["*"]}]',
        "{{hub else hub}}",
        "[]",
        "{{hub end hub}}",
      ),
    );
    const { findings, roots } = check(cwd, "rbac/wildcard");
    expect(findings[0]).toMatchObject({ line: 19, clusters: ["a", "b"] });
    expect(roots).toMatchObject([{ status: "complete" }]);
  });
});

describe("hub templates", () => {
  const build = (cwd, name) => fleetward(["build", "--cluster", name, "-o", "json"], { cwd });
  const groups = async (cwd) =>
    (await loadFleet({ cwd, paths: [], env: {} })).destinations.map(({ clusters }) => clusters);

  test("are filled in from the inventory and the hub's ConfigMaps", () => {
    const cwd = fleet(
      configMap('{{hub .ManagedClusterName hub}}/{{hub fromConfigMap "" "settings" "size" hub}}'),
    );
    expect(JSON.parse(build(cwd, "b").stdout)).toMatchObject([{ data: { value: "b/3" } }]);
  });

  test.for([
    'fromConfigMap "" "elsewhere" "size"',
    'len (lookup "v1" "ConfigMap" "" "").items',
    'fromSecret "" "login" "password"',
    ".ManagedClusterLabels.vendor",
    "now",
  ])("stay unknown for %s", (action) => {
    const { status, stdout, stderr } = build(fleet(configMap(`{{hub ${action} hub}}`)), "a");
    expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
    expect(stderr).toContain("policy/templated");
  });

  test("part only the clusters that they treat differently", async () => {
    expect(await groups(fleet(configMap("{{hub .ManagedClusterLabels.env hub}}")))).toEqual([
      ["hub"],
      ["a", "b"],
      ["c"],
    ]);
  });

  test("with too many results stay unknown in analyses, but are built for one cluster", async () => {
    const many = Array.from({ length: 101 }, (_, i) => `  c${i}: {env: prod}\n`).join("");
    const cwd = fleet(configMap("{{hub .ManagedClusterName hub}}"), `  hub: {}\n${many}`);
    expect(await groups(cwd)).toHaveLength(2);
    expect(check(cwd, "policy/templated").findings).toHaveLength(1);
    expect(JSON.parse(build(cwd, "c100").stdout)).toMatchObject([{ data: { value: "c100" } }]);
  });
});
