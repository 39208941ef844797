// One sound fleet, and one change to it in each row. A row names every finding that the change may cause.
import { describe, expect, test } from "vitest";
import { checkFiles, edited, findingsIn } from "./support/check.ts";
import { APP, CRD, FLEET, GENERATOR, HUB, SECRET, TF } from "./support/sound-fleet.ts";

const OURS = /^(schema|template|policy|secrets|source|generator)\/(?!templated|further-namespaces)/;
const found = (file, from, to) => findingsIn(edited(FLEET, file, from, to), OURS);
const added = (file, text) => [file, FLEET[file], `${FLEET[file]}---\n${text}\n`];
const configMap = (data) =>
  `{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, namespace: retail}, data: ${data}}`;

test("the sound fleet has no findings", async () => {
  expect(await findingsIn(FLEET, /^(?!rbac)/)).toEqual([]);
});

// [file, from, to, the finding, text on its line, text in its fix]
const MISTAKES = {
  schemas: [
    [APP, "replicas", "replcas", "error schema/unknown-field", "replcas", '"replicas"'],
    [APP, "replicas", "Replicas", "error schema/unknown-field", "Replicas", '"replicas"'],
    [APP, "  replicas: 2", "  __proto__: 2", "error schema/unknown-field", "__proto__"],
    [APP, "  labels:", "labels:", "error schema/unknown-field", "labels", "under metadata"],
    [
      APP,
      "{limits: {memory: 128Mi}}",
      "{image: shop}",
      "error schema/unknown-field",
      "image",
      "one level up",
    ],
    [APP, "replicas: 2", 'replicas: "2"', "error schema/wrong-type", "replicas"],
    [APP, "replicas: 2", "replicas: 2.5", "error schema/wrong-type", "replicas"],
    [APP, "tier: front", "tier: true", "error schema/wrong-type", "tier", "quotes"],
    [APP, "Always", "always", "error schema/wrong-value", "always", '"Always"'],
    [APP, "128Mi", "128MB", "error schema/wrong-value", "128MB"],
    [
      APP,
      "kind: Deployment",
      "kind: Deployement",
      "error schema/unknown-kind",
      "Deployement",
      '"Deployment"',
    ],
    [APP, "apps/v1", "v1", "error schema/unknown-kind", "apiVersion", "apps/v1"],
    [APP, "apps/v1", "app/v1", "error schema/unknown-kind", "apiVersion", "apps/v1"],
    [APP, "apps/v1", "apps/v1beta1", "warning schema/unknown-kind", "apiVersion", "apps/v1"],
    [APP, "name: shop\n  namespace", "name: My_Shop\n  namespace", "error schema/invalid-name", "My_Shop"],
    [APP, "tier: front", "tier: front end", "error schema/invalid-name", "front end"],
    [
      APP,
      "namespace: retail",
      "namespace: retial",
      "warning source/misspelt-namespace",
      "retial",
      '"retail"',
    ],
    [TF, "ClusterIP", "ClusterIp", "error schema/wrong-value", "ClusterIp"],
    [TF, "- port: 80", "- name: http", "error schema/missing-field", "name: http", "port"],
    [TF, "- port: 80", "- prot: 80", "error schema/unknown-field", "prot"],
    [CRD, "size: 3", "size: large", "error schema/wrong-type", "large"],
    [CRD, "size: 3", "size: 3, colour: green", "error schema/wrong-value", "green", "red, blue"],
    [CRD, "size: 3, ", "", "error schema/missing-field", "port: http"],
    [CRD, "example.com/v1", "example.com/v2", "warning schema/unknown-kind", "v2"],
    [HUB, "musthave", "must-have", "error schema/wrong-value", "must-have"],
    [
      HUB,
      "remediationAction: enforce",
      "remediationAction: enforced",
      "error schema/wrong-value",
      "enforced",
    ],
    [HUB, "matchLabels", "matchLabel", "error schema/unknown-field", "matchLabel:", '"matchLabels"'],
    [HUB, "  disabled: false\n", "", "error schema/missing-field", "spec:"],
    [HUB, "mode: strict", "mode: 1", "error schema/wrong-type", "mode"],
    [
      HUB,
      "kind: PolicySet, name",
      "kind: PolicySet, weight: 1, name",
      "error schema/unknown-field",
      "weight",
    ],
    [GENERATOR, "severity: high", "severity: hihg", "error schema/wrong-value", "hihg"],
    [SECRET, "encryptedData", "encrypteddata", "error schema/unknown-field", "encrypteddata"],
    [SECRET, "      namespace: retail\n", "", "error schema/missing-field", "metadata:"],
    [
      ...added(SECRET, "{apiVersion: fleetward.dev/v1alpha1, kind: access, metadata: {name: a}}"),
      "error schema/unknown-kind",
      "kind: access",
      '"Access"',
    ],
    [SECRET, "premiscale", "premiscal", "error schema/unknown-kind", "premiscal"],
    [
      ...added(SECRET, "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: hunter2!}}"),
      "error schema/wrong-value",
      "data",
      "base64",
    ],
    [
      ...added(
        CRD,
        "{apiVersion: compute.cnrm.cloud.google.com/v1beta1, kind: ComputeFirewall, metadata: {name: f}, spec: {networkRef: {name: n1}, allow: [{protocol: tcp, ports: [22]}]}}",
      ),
      "error schema/wrong-type",
      "ports",
      "quotes",
    ],
  ],
  policies: [
    [
      GENERATOR,
      "labelSelector:\n      env: prod",
      "labelSelector: {}",
      "warning policy/empty-selector",
      "labelSelector",
    ],
    [GENERATOR, "env: prod", "matchLabels: {}", "warning policy/empty-selector", "labelSelector"],
    [GENERATOR, "\n      env: prod", "", "warning generator/blank-selector", "labelSelector"],
    [HUB, "key: region", "key: env", "error policy/impossible-selector", "key: env"],
    [HUB, "[east, west]", "[]", "error policy/impossible-selector", "key: region"],
    [HUB, "{env: prod}", "{env: prdo}", "warning policy/selector-matches-nothing", "prdo", '"prod"'],
    [HUB, "{env: prod}", "{env: live}", "warning policy/selector-matches-nothing", "live", "prod, staging"],
    [HUB, "key: region", "key: regoin", "warning policy/selector-matches-nothing", "regoin", '"region"'],
    [HUB, "{env: prod}", "{env: staging}", "warning policy/selector-matches-nothing", "labelSelector"],
    [HUB, "[east, west]", "[east, wset]", "warning policy/misspelt-label", "wset", '"west"'],
    [HUB, "name: app,", "name: apq,", "error policy/missing-dependency", "apq", '"app"'],
    [
      HUB,
      "name: app,",
      "name: app, namespace: other,",
      "error policy/missing-dependency",
      "other",
      "policies/app",
    ],
    [
      HUB,
      "kind: Policy, name: app",
      "kind: ConfigurationPolicy, name: gone",
      "error policy/missing-dependency",
      "gone",
    ],
    [HUB, "name: app,", "name: limits,", "error policy/circular-dependency", "name: limits,"],
    [
      HUB,
      "kind: Policy, name: app",
      "kind: PolicySet, name: basics",
      "error policy/circular-dependency",
      "basics",
    ],
    [
      GENERATOR,
      "severity: high",
      "dependencies: [{name: limits}]",
      "error policy/circular-dependency",
      "dependencies",
    ],
    [GENERATOR, "env: prod", "region: east", "warning policy/dependency-not-placed", "name: app"],
    [HUB, "{name: settings}", "{name: app}", "error policy/name-collision", "name: app"],
    [HUB, "{include: [retail]}", "{exclude: [kube-*]}", "error policy/no-namespace", "flags"],
    [HUB, "{include: [retail]}", "{include: [retail], exclude: [re*]}", "error policy/no-namespace", "flags"],
    [APP, "  namespace: retail\n", "", "error policy/no-namespace", "name: shop"],
    [
      ...added(
        APP,
        "{apiVersion: cluster.open-cluster-management.io/v1beta1, kind: Placement, metadata: {name: p}, spec: {}}",
      ),
      "error policy/no-namespace",
      "kind: Placement",
    ],
    [HUB, "[limits]", "[limits, quota]", "error policy/dangling-binding", "quota"],
    [
      HUB,
      "name: production}\nsubjects",
      "name: prodution}\nsubjects",
      "error policy/dangling-binding",
      "prodution",
      '"production"',
    ],
    [HUB, "[limits]", "[app]", "warning policy/unplaced", "name: limits"],
    [HUB, "kind: ConfigMap", "knid: ConfigMap", "error policy/invalid-template", "knid", '"kind"'],
    [HUB, "mode: strict", "mode: '{{hub .ManagedClusterName }}'", "error template/syntax", "mode", "hub}}"],
    [
      HUB,
      "mode: strict",
      "mode: '{{ hub .ManagedClusterName hub }}'",
      "error template/unknown-function",
      "mode",
    ],
    [HUB, "mode: strict", `mode: '{{ fromClusterClaim "id" }'`, "error template/syntax", "mode"],
    [...added(APP, configMap("{mode: lax}")), "error policy/contradiction", "mode"],
    [...added(CRD, configMap("{mode: lax}")), "error policy/contradiction", "mode"],
    [
      ...added(
        CRD,
        "{apiVersion: v1, kind: Service, metadata: {name: shop, namespace: retail}, spec: {type: NodePort}}",
      ),
      "error source/conflicting-definitions",
      "type: ClusterIP",
    ],
  ],
  secrets: [
    [
      SECRET,
      "token: retail/orders",
      "retail/orders: token",
      "error secrets/invalid-key",
      "retail/orders",
      "reverse",
    ],
    [SECRET, "Opaque", "tls", "error secrets/unknown-type", "tls", "kubernetes.io/tls"],
    [
      SECRET,
      "Opaque",
      "kubernetes.io/basic-auth",
      "error secrets/missing-key",
      "basic-auth",
      "username or password",
    ],
    [SECRET, "Opaque", "kubernetes.io/dockerconfigjson", "error secrets/missing-key", "docker"],
    [SECRET, "retail/orders", "a/../../b", "error secrets/invalid-path", "token"],
    [SECRET, "retail/orders", '""', "error secrets/invalid-path", "token"],
    [SECRET, "retail/orders", "retail/", "error secrets/invalid-path", "token"],
    [SECRET, "retail/orders", "/etc/shadow", "warning secrets/invalid-path", "token"],
    [SECRET, "retail/orders", "retail/orders.gpg", "warning secrets/invalid-path", "token"],
    [SECRET, "orders-token", "Orders_Token", "error secrets/invalid-target", "Orders_Token"],
    [
      SECRET,
      "type: Opaque",
      "  annotations: {kubernetes.io/service-account.name: a}\n    type: kubernetes.io/service-account-token",
      "warning secrets/cluster-credential",
      "type",
    ],
    [
      ...added(SECRET, FLEET[SECRET].replace("name: orders,", "name: second,")),
      "error secrets/contested-secret",
      "orders-token",
    ],
    [
      ...added(SECRET, "{apiVersion: v1, kind: Secret, metadata: {name: orders-token, namespace: retail}}"),
      "error secrets/contested-secret",
      "name: orders-token",
    ],
  ],
};

describe.for(Object.keys(MISTAKES))("%s", (area) => {
  const rows = MISTAKES[area].map(([file, from, to, what, line, hint = ""]) => ({
    file,
    from,
    to,
    what,
    line,
    hint,
  }));
  test.for(rows)("$what at $line", async ({ file, from, to, what, line, hint }) => {
    expect(await found(file, from, to)).toMatchObject([
      { what, text: expect.stringContaining(line), hint: expect.stringContaining(hint) },
    ]);
  });
});

test.for([
  ["a templated number", APP, "replicas: 2", `replicas: '{{hub fromConfigMap "" "a" "b" | toInt hub}}'`],
  ["a templated choice", APP, "Always", `'{{ fromClusterClaim "pull" }}'`],
  ["a null", APP, "replicas: 2", "replicas:"],
  [
    "a kind that nothing describes",
    ...added(CRD, "{apiVersion: kyverno.io/v1, kind: Policy, metadata: {name: p}, spec: {a: 1}}"),
  ],
  [
    "a look-alike kind in another group",
    ...added(CRD, "{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: p}}"),
  ],
  ["fragments that add up", ...added(APP, configMap("{colour: red}"))],
  ["the same definition twice", ...added(CRD, FLEET[CRD].split("---\n")[1])],
  ["no selector at all", GENERATOR, "  placement:\n    labelSelector:\n      env: prod\n", ""],
  ["a sibling label that is not in use yet", HUB, "[east, west]", "[east, west, west2]"],
  ["a sibling namespace", APP, "namespace: retail", "namespace: retail2"],
  ["waiting to be pending", HUB, "name: app, compliance: Compliant", "name: limits, compliance: Pending"],
])("%s is no mistake", async ([, file, from, to]) => {
  expect(await found(file, from, to)).toEqual([]);
});

test("a complete object must have its required fields, and a fragment need not", async () => {
  const findings = await found(GENERATOR, "severity: high", "complianceType: mustonlyhave");
  expect(findings).toMatchObject([
    { rule: "schema/missing-field", message: "Deployment: spec.selector is missing" },
  ]);
});

test("forbidding what another policy requires is an error only when both act", async () => {
  const forbids = edited(edited(FLEET, HUB, "musthave", "mustnothave"), ...added(APP, configMap("{}")));
  expect(await findingsIn(forbids, OURS)).toMatchObject([
    { what: "error policy/contradiction", clusters: ["east", "west"], related: [{ file: APP }] },
  ]);
  const informs = edited(forbids, HUB, "enforce", "inform");
  expect(await findingsIn(informs, OURS)).toMatchObject([{ what: "warning policy/contradiction" }]);
});

test("policies that share no cluster do not contradict each other", async () => {
  const differs = edited(
    edited(FLEET, ...added(APP, configMap("{mode: lax}"))),
    GENERATOR,
    "env: prod",
    "env: staging",
  );
  expect(await findingsIn(differs, /contradiction/)).toEqual([]);
});

test("a dangling reference is only a warning where the root is partial", async () => {
  const templated = edited(FLEET, HUB, "mode: strict", "mode: '{{ .ObjectNamespace }}'");
  expect(await findingsIn(edited(templated, HUB, "name: app,", "name: gone,"), OURS)).toMatchObject([
    { what: "warning policy/missing-dependency" },
  ]);
});

test("a policy that is placed nowhere is still checked, without an inventory too", async () => {
  const policy = FLEET[HUB]
    .split("---")[0]
    .replace(" data:", " dta:")
    .replace(/  dependencies:\n.*\n/, "");
  expect((await findingsIn({ "a.yaml": policy }, OURS)).map(({ what }) => what)).toEqual([
    "error schema/unknown-field",
    "info policy/unplaced",
  ]);
});

test("a hand-written selector with nothing under it is reported, with what follows from it", async () => {
  const [selector] = /labelSelector:\n.*west\]/s.exec(FLEET[HUB]);
  expect(await found(HUB, selector, "labelSelector:")).toMatchObject([
    { what: "warning policy/dependency-not-placed", clusters: ["hub", "lab"] },
    { what: "warning policy/empty-selector", text: "labelSelector:" },
  ]);
});

test("a gap that arises only on a cluster is listed", async () => {
  const { findings, summary } = await checkFiles(edited(FLEET, HUB, "[retail]", "[team-*]"));
  expect(findings).toContainEqual(
    expect.objectContaining({ rule: "policy/further-namespaces", unknown: true, harmless: true }),
  );
  expect(summary.coverage).toBe("complete");
});

test("labels are compared with the whole inventory, whichever clusters are asked about", async () => {
  const renamed = edited(
    edited(FLEET, "fleetward.yaml", "region: west", "region: easts"),
    HUB,
    "west]",
    "easts]",
  );
  const { findings } = await checkFiles(renamed, { clusters: "hub,east" });
  expect(findings.filter(({ rule }) => OURS.test(rule))).toEqual([]);
});

test.for([
  ["a setting that reaches two kinds", "remediationAction: enforce", "remediationAction: enforced"],
  ["a mistake that the generator refuses too", "severity: high", "evaluationInterval: {compliant: 1d}"],
])("%s is one finding", async ([, from, to]) => {
  expect(await found(GENERATOR, from, to)).toMatchObject([{ severity: "error", text: to }]);
});

test("what the generator adds for Gatekeeper is not blamed on the user", async () => {
  const constraint =
    "{apiVersion: constraints.gatekeeper.sh/v1beta1, kind: K8sRequiredLabels, metadata: {name: owner}}";
  expect(await found(APP, FLEET[APP], constraint)).toEqual([]);
});

test("an enforced object without a name is reported, unless a selector supplies names", async () => {
  const unnamed = edited(FLEET, HUB, "{name: flags}", "{labels: {a: b}}");
  expect(await findingsIn(unnamed, OURS)).toMatchObject([{ what: "warning policy/never-enforced" }]);
  const selected = edited(unnamed, HUB, "musthave\n", "musthave\n              objectSelector: {}\n");
  expect(await findingsIn(edited(selected, HUB, "[retail]", "[team-*]"), OURS)).toEqual([]);
});

test.for([
  ["generators: [generator.yaml]", GENERATOR, "metadata: {name: apps}\n", "source/incomplete-object"],
  ["generators: [generator.yaml]", GENERATOR, FLEET[GENERATOR].split("kind")[0], "source/incomplete-object"],
  ["resources: [generator.yaml]", GENERATOR, "", "schema/unknown-kind"],
  ["resources: [manifests/app.yaml]", APP, "apiVersion: apps/v1\n", "schema/unknown-kind"],
])("a kustomization with %s, and %s without %j", async ([kustomization, file, dropped, rule]) => {
  const files = edited({ ...FLEET, "hub/kustomization.yaml": kustomization }, file, dropped, "");
  expect(await findingsIn(files, OURS)).toContainEqual(
    expect.objectContaining({ file, what: `error ${rule}` }),
  );
});

test.for([
  [
    "a heredoc",
    TF,
    "      type: ClusterIP\n",
    "      type: NodePort\n      type: ClusterIP\n",
    "type: ClusterIP",
  ],
  [
    "a raw template",
    APP,
    FLEET[APP],
    `object-templates-raw: |
  - complianceType: musthave
    complianceType: mustnothave
    objectDefinition: ${configMap("{}")}
`,
    "complianceType: mustnothave",
  ],
])("a key that %s repeats is reported", async ([, file, from, to, text]) => {
  expect(await findingsIn(edited(FLEET, file, from, to), /^yaml/)).toMatchObject([
    { what: "warning yaml/duplicate-key", file, text },
  ]);
});
