import { expect, test } from "vitest";
import { identityOf } from "../src/core/identity.ts";
import { appliedObjects } from "../src/apis/ocm/fragments.ts";
import type { Fleet } from "../src/model/fleet.ts";
import { fleetIn, yaml } from "./support/fleet.ts";

const ocm = (group: string, kind: string, name: string, rest: object) => ({
  apiVersion: `${group}.open-cluster-management.io/v1`,
  kind,
  metadata: { name, namespace: "policies" },
  ...rest,
});
const object = (kind: string, name: string, rest = {}) => ({
  apiVersion: "v1",
  kind,
  metadata: { name },
  ...rest,
});
const must = (objectDefinition: object, complianceType = "musthave") => ({
  complianceType,
  objectDefinition,
});
const template = (spec: object) =>
  ocm("policy", "ConfigurationPolicy", "t", { spec: { remediationAction: "inform", ...spec } });
const policy = (
  spec = {},
  inner: object = { "object-templates": [must(object("Namespace", "web"))] },
  name = "p",
) =>
  ocm("policy", "Policy", name, {
    spec: { ...spec, "policy-templates": [{ objectDefinition: template(inner) }] },
  });
const placement = (spec: object, name = "where") => ocm("cluster", "Placement", name, { spec });
const binding = (rest = {}, name = "where", kind = "Placement") =>
  ocm("policy", "PlacementBinding", name, {
    placementRef: { kind, name },
    subjects: [{ kind: "Policy", name: "p" }],
    ...rest,
  });
const where = (...selectors: object[]) => ({
  predicates: selectors.map((requiredClusterSelector) => ({ requiredClusterSelector })),
});
const env = (value: string) => ({ labelSelector: { matchLabels: { env: value } } });
const setBinding = (clusterSet: string) =>
  ocm("cluster", "ManagedClusterSetBinding", clusterSet, { spec: { clusterSet } });

const cluster = (name: string, labels: object, rest = {}) =>
  ocm("cluster", "ManagedCluster", name, { metadata: { name, labels }, status: {}, ...rest });
const taint = (effect: string) => ({
  spec: { taints: [{ key: "k", value: "v", effect, timeAdded: "2020-01-01T00:00:00Z" }] },
});
const CLUSTERS = [
  cluster("hub", {}),
  cluster("b", { env: "prod", name: "bee", "cluster.open-cluster-management.io/clusterset": "eu" }),
  cluster(
    "a",
    { env: "prod" },
    {
      status: {
        clusterClaims: [{ name: "region", value: "eu" }],
        conditions: [{ type: "Up", status: "False" }],
      },
    },
  ),
  cluster("c", { env: "dev" }, taint("PreferNoSelect")),
  cluster("tainted", { env: "dev" }, taint("NoSelect")),
];

const placed = (objects: object[], clusters = CLUSTERS) =>
  fleetIn({
    "fleetward.yaml": "clusters: clusters.yaml\nsources: [{path: hub.yaml, to: hub}]",
    "clusters.yaml": yaml(...clusters),
    "hub.yaml": yaml(...objects),
  });
const names = ({ destinations }: Fleet, wanted: (destination: Fleet["destinations"][number]) => boolean) =>
  destinations
    .filter(wanted)
    .flatMap(({ clusters }) => clusters)
    .toSorted()
    .join(" ");
const reached = (fleet: Fleet) => names(fleet, ({ deliveries }) => deliveries.length > 0);
const doubted = (fleet: Fleet) => names(fleet, ({ isComplete }) => !isComplete);

test.for([
  { name: "no predicates", spec: {}, gets: "a b c hub" },
  { name: "predicates are alternatives", spec: where(env("prod"), env("dev")), gets: "a b c" },
  {
    name: "claims",
    spec: where({ ...env("prod"), claimSelector: { matchLabels: { region: "eu" } } }),
    gets: "a",
  },
  {
    name: "a toleration",
    spec: { ...where(env("dev")), tolerations: [{ key: "k", value: "v" }] },
    gets: "c tainted",
  },
  {
    name: "a wildcard toleration",
    spec: { ...where(env("dev")), tolerations: [{ operator: "Exists" }] },
    gets: "c tainted",
  },
  {
    name: "another value's toleration",
    spec: { ...where(env("dev")), tolerations: [{ key: "k" }] },
    gets: "c",
  },
  {
    name: "a lapsed toleration",
    spec: { ...where(env("dev")), tolerations: [{ operator: "Exists", tolerationSeconds: 9 }] },
    gets: "c",
  },
  { name: "a bound set", spec: {}, beside: [setBinding("eu")], gets: "b" },
  {
    name: "a set that is not bound",
    spec: { clusterSets: ["eu"] },
    beside: [setBinding("global")],
    gets: "",
  },
  {
    name: "a set bound elsewhere",
    spec: {},
    beside: [{ ...setBinding("eu"), metadata: { name: "eu", namespace: "other" } }],
    gets: "",
  },
  {
    name: "a set by selector",
    spec: {},
    beside: [
      setBinding("s"),
      ocm("cluster", "ManagedClusterSet", "s", {
        spec: { clusterSelector: { selectorType: "LabelSelector", ...env("dev") } },
      }),
    ],
    gets: "c",
  },
  { name: "an unknown set", spec: where(env("prod")), beside: [setBinding("s")], gets: "", doubts: "a b" },
  { name: "a cap that does not bite", spec: { ...where(env("prod")), numberOfClusters: 2 }, gets: "a b" },
  {
    name: "a cap that bites",
    spec: { ...where(env("prod")), numberOfClusters: 1 },
    gets: "a",
    doubts: "a b",
  },
  {
    name: "CEL",
    spec: where({ ...env("prod"), celSelector: { celExpressions: ["true"] } }),
    gets: "",
    doubts: "a b",
  },
])("Placement: $name", async ({ spec, beside = [], gets, doubts = "" }) => {
  const fleet = await placed([policy(), binding(), placement(spec), ...beside]);
  expect([reached(fleet), doubted(fleet), fleet.roots[0]?.status]).toEqual([
    gets,
    doubts,
    doubts ? "partial" : "complete",
  ]);
  expect(fleet.destinations.some(({ deliveries }) => deliveries.length > 0)).toBe(true);
});

test.for([
  { name: "ignores taints", spec: {}, gets: "a b c hub tainted" },
  {
    name: "names match the label, and override the selector",
    spec: { clusters: [{ name: "bee" }, { name: "a" }], clusterSelector: env("dev").labelSelector },
    gets: "b",
  },
  {
    name: "conditions reject only a contrary report",
    spec: { clusterSelector: env("prod").labelSelector, clusterConditions: [{ type: "Up", status: "True" }] },
    gets: "b",
  },
])("PlacementRule: $name", async ({ spec, gets }) => {
  expect(
    reached(
      await placed([
        policy(),
        binding({}, "r", "PlacementRule"),
        ocm("apps", "PlacementRule", "r", { spec }),
      ]),
    ),
  ).toBe(gets);
});

test("a placement that is not in the sources could choose any cluster", async () => {
  const fleet = await placed([policy(), binding()]);
  expect([reached(fleet), names(fleet, ({ possible }) => possible.length > 0)]).toEqual([
    "",
    "a b c hub tainted",
  ]);
  expect(fleet.destinations.at(-1)).toMatchObject({
    label: "hub.yaml (policies/p, placement unknown)",
    objects: [{ intent: "expected" }],
  });
});

test("a broken source of policies leaves every cluster incomplete", async () => {
  expect(doubted(await placed([{ ...policy(), metadata: {} }]))).toBe("a b c hub tainted");
});

test("a restricted binding enforces only where an ordinary one has placed", async () => {
  const raise = binding(
    { subFilter: "restricted", bindingOverrides: { remediationAction: "Enforce" } },
    "raise",
  );
  const fleet = await placed([
    policy(),
    binding(),
    placement(where(env("prod"))),
    raise,
    placement(where({ labelSelector: { matchLabels: { name: "bee" } } }, env("dev")), "raise"),
  ]);
  expect([
    reached(fleet),
    names(fleet, ({ deliveries }) => deliveries[0]?.remediationAction === "enforce"),
  ]).toEqual(["a b", "b"]);
});

test("a set's exclusion holds for its own binding only, and a disabled policy goes nowhere", async () => {
  const set = ocm("policy", "PolicySet", "s", {
    spec: { policies: ["p"], exclusions: [{ policyName: "p", clusterNames: ["a", "c"] }] },
  });
  const rest = [
    set,
    binding({ subjects: [{ kind: "PolicySet", name: "s" }] }),
    placement({}),
    binding({}, "dev"),
    placement(where(env("dev")), "dev"),
  ];
  expect(reached(await placed([policy(), ...rest]))).toBe("b c hub");
  expect(reached(await placed([policy({ disabled: true }), ...rest]))).toBe("");
});

test("thousands of clusters share the destinations of their shapes", async () => {
  const many = Array.from({ length: 2000 }, (_, i) =>
    cluster(`c${i}`, { name: `c${i}`, env: i % 2 ? "prod" : "dev" }),
  );
  const { destinations } = await placed(
    [policy(), binding(), placement(where(env("prod")))],
    [cluster("hub", {}), ...many],
  );
  expect(destinations.map(({ label }) => label)).toEqual(["hub", "c0 and 999 more", "c1 and 999 more"]);
});

test("without an inventory a selector is a destination, which also gets what goes everywhere", async () => {
  const everywhere = [
    policy({}, undefined, "q"),
    placement({}, "all"),
    binding({ subjects: [{ kind: "Policy", name: "q" }] }, "all"),
  ];
  const { destinations } = await fleetIn({
    "hub/a.yaml": yaml(
      policy(),
      binding(),
      placement(where(env("prod"))),
      ...everywhere,
      policy({}, undefined, "r"),
    ),
  });
  expect(
    destinations.map(({ label, deliveries, isComplete }) => [label, deliveries.length, isComplete]),
  ).toEqual([
    ["hub", 0, true],
    ["hub (env=prod)", 2, true],
    ["hub (all clusters)", 1, false],
    ["hub (policies/r, not placed)", 1, false],
  ]);
});

async function unwrapped(inner: object, spec: object = { remediationAction: "enforce" }) {
  const fleet = await fleetIn({ "a.yaml": yaml(policy(spec, inner), binding(), placement({})) });
  return { ...fleet.destinations[1]!, status: fleet.roots[0]?.status };
}

test.for([
  { name: "enforce applies", action: "Enforce", intent: "applied" },
  { name: "the Policy overrides its template", action: "inform", own: "enforce", intent: "expected" },
  { name: "the template decides alone", own: "enforce", intent: "applied" },
  { name: "InformOnly resists", action: "enforce", own: "InformOnly", intent: "expected" },
  { name: "mustnothave forbids", action: "enforce", type: "MustNotHave", intent: "forbidden" },
  { name: "an unnamed object is never created", action: "enforce", title: "", intent: "expected" },
])("$name", async ({ action, own = "inform", type, title = "web", intent }) => {
  const inner = { remediationAction: own, "object-templates": [must(object("Namespace", title), type)] };
  expect((await unwrapped(inner, { remediationAction: action })).objects).toMatchObject([{ intent }]);
});

test.for([
  { selector: { include: ["undeclared"] }, gets: "undeclared", isComplete: true },
  {
    selector: { include: ["*"], exclude: ["kube-*", "team-[^a]"] },
    gets: "default team-a",
    isComplete: false,
  },
  { selector: { matchLabels: { tier: "gold" }, include: ["t??m-[a-c]"] }, gets: "team-b", isComplete: false },
  { selector: { exclude: ["kube-*"] }, gets: "", isComplete: true },
])("namespaceSelector $selector", async ({ selector, gets, isComplete }) => {
  const gold = { ...object("Namespace", ""), metadata: { name: "team-b", labels: { tier: "gold" } } };
  const entries = [object("ConfigMap", "c"), object("Namespace", "team-a"), gold].map((each) => must(each));
  const destination = await unwrapped({ namespaceSelector: selector, "object-templates": entries });
  const namespaces = destination.objects.map((each) => identityOf(each.object).namespace);
  expect([namespaces.join(" ").trim(), destination.isComplete]).toEqual([gets, isComplete]);
});

test("raw templates of a bare ConfigurationPolicy are unwrapped at their true lines", async () => {
  const { destinations } = await fleetIn({
    "a.yaml": `apiVersion: policy.open-cluster-management.io/v1
kind: ConfigurationPolicy
metadata: {name: bare}
spec:
  remediationAction: enforce
  object-templates-raw: |
    - complianceType: musthave
      objectDefinition:
        apiVersion: v1
        kind: Namespace
        metadata: {name: web}
`,
  });
  const inner = destinations[0]?.objects[1];
  expect([inner?.intent, inner?.via?.policy, inner?.origin(["kind"])]).toEqual([
    "applied",
    "bare",
    { file: "a.yaml", line: 10, column: 9 },
  ]);
});

test("templates make a root partial, unless they are only a message or are switched off", async () => {
  const entries = { "object-templates": [must(object("Namespace", "{{hub .ManagedClusterName hub}}"))] };
  expect(await unwrapped(entries)).toMatchObject({
    status: "partial",
    isComplete: false,
    objects: [{ hasTemplates: true }],
  });
  expect(await unwrapped({ "object-templates-raw": "{{ range . }}" })).toMatchObject({
    status: "partial",
    objects: [],
  });
  expect(await unwrapped({ customMessage: { compliant: "{{ .Policy }}" } })).toMatchObject({
    status: "complete",
  });
  const annotations = { "policy.open-cluster-management.io/disable-templates": "true" };
  const { roots } = await fleetIn({
    "a.yaml": yaml({ ...policy({}, entries), metadata: { name: "p", annotations } }),
  });
  expect(roots[0]?.status).toBe("complete");
});

test("compatible fragments add up, and contradictions stay apart", async () => {
  const sum = async (...entries: object[]) =>
    appliedObjects((await unwrapped({ "object-templates": entries })).objects).map((each) => each.object);
  const [user, group] = ["User", "Group"].map((kind) => ({ kind, name: "ops" }));
  const part = (rest: object, type?: string) => must(object("Thing", "t", rest), type);
  expect(await sum(part({ subjects: [user], a: 1 }), part({ subjects: [group, user], b: 2 }))).toEqual([
    object("Thing", "t", { subjects: [user, group], a: 1, b: 2 }),
  ]);
  expect(await sum(part({ a: 1 }), part({ a: 2 }))).toHaveLength(2);
  expect(await sum(part({ a: 1 }, "mustonlyhave"), part({ b: 2 }))).toHaveLength(2);
  const rules = [
    { verbs: ["get"], resources: ["pods"] },
    { verbs: ["get"], resources: ["pods"], resourceNames: ["a"] },
  ];
  expect(await sum(part({ rules: [rules[0]] }), part({ rules: [rules[1]] }))).toEqual([
    object("Thing", "t", { rules }),
  ]);
});
