import fc from "fast-check";
import { expect, test } from "vitest";
import { fileSource } from "../../core/text-source.ts";
import { isList, isMap, withField } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { expandAccess } from "./expand.ts";
import { readAccess } from "./kind.ts";
import { checkMentions } from "./references.ts";
import { namespacesAmong } from "./scopes.ts";

const parse = (text) => readObjects(fileSource("access.yaml", text), "kubectl").objects;
const access = (spec, metadata = "{name: team}") =>
  parse(`apiVersion: fleetward.dev/v1alpha1\nkind: Access\nmetadata: ${metadata}\nspec:\n${spec}`)[0];
const expand = (files, { beside = [], elsewhere = [] } = {}) =>
  expandAccess(files.map(readAccess), { beside, namespaces: namespacesAmong(elsewhere) });
function build(file, { beside = [], elsewhere = [] } = {}) {
  const [result] = expand([file], { beside, elsewhere });
  return { ...result, findings: [...result.findings, ...checkMentions([result.model], elsewhere)] };
}
const names = ({ objects }) =>
  objects.map(({ object: o }) => `${o.kind} ${o.metadata.namespace ?? ""}/${o.metadata.name}`);
const namespace = (name, labels) =>
  parse(`{apiVersion: v1, kind: Namespace, metadata: {name: ${name}, labels: {${labels}}}}`)[0];

const RULES = 'rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]';
const DEVS = "subjects: [{kind: Group, name: devs}]";
const FULL = access(
  `  roles:
    - {name: logs, ${RULES}, labels: {tier: own}}
  clusterRoles:
    - {name: metrics, rules: [{nonResourceURLs: [/metrics], verbs: [get]}]}
    - {name: monitor, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}
  serviceAccounts:
    - {name: ci, automountServiceAccountToken: false}
    - {name: legacy, namespace: db, longLivedToken: true}
  users:
    - {name: oncall, certificate: true, groups: [a, b]}
    - {name: sso@example.com}
  roleBindings:
    - {nameSuffix: dev, roles: [logs], subjects: [{kind: ServiceAccount, name: ci}]}
    - nameSuffix: dev
      clusterRoles: [view]
      namespaces: [db]
      namespaceSelector: {matchExpressions: [{key: team, operator: In, values: [web]}]}
      subjects: [{kind: User, name: sso@example.com}]
  clusterRoleBindings:
    - {name: monitors, clusterRoles: [monitor], ${DEVS}}`,
  "{name: team, namespace: web, labels: {tier: common, owner: web}, annotations: {note: hi}}",
);
const beside = [namespace("shop", "team: web"), namespace("db", "team: web"), namespace("hr", "team: hr")];

test("makes objects with the chosen and the derived names", () => {
  const result = build(FULL, { beside });
  expect(result.findings).toEqual([]);
  expect(names(result)).toEqual([
    "ServiceAccount web/ci",
    "ServiceAccount db/legacy",
    "Secret db/legacy-token-secret",
    "Role web/logs",
    "ClusterRole /metrics",
    "ClusterRole /monitor",
    "RoleBinding web/logs-dev-role",
    "RoleBinding db/view-dev-cluster-role",
    "RoleBinding shop/view-dev-cluster-role",
    "ClusterRoleBinding /monitors",
  ]);
  const [ci, , secret, logs, , monitor, binding] = result.objects.map(({ object }) => object);
  expect(ci.automountServiceAccountToken).toBe(false);
  expect(secret.metadata.annotations).toMatchObject({
    note: "hi",
    "kubernetes.io/service-account.name": "legacy",
  });
  expect(logs.metadata.labels).toEqual({ tier: "own", owner: "web" });
  expect(Object.keys(monitor)).toEqual(["apiVersion", "kind", "metadata", "aggregationRule"]);
  expect(binding.subjects).toEqual([{ kind: "ServiceAccount", name: "ci", namespace: "web" }]);
});

test("fields point at the lines that caused them", () => {
  const { objects } = build(FULL, { beside });
  const line = (index, ...path) => objects[index].origin(path).line;
  expect([line(3, "metadata", "labels", "tier"), line(3, "metadata", "labels", "owner")]).toEqual([6, 3]);
  expect([line(8), line(8, "roleRef"), line(8, "metadata", "namespace"), line(8, "subjects", 0)]).toEqual([
    18, 19, 21, 22,
  ]);
});

test("only those who ask for it get a certificate", () => {
  expect(readAccess(FULL).model.users).toMatchObject([
    { id: "oncall", groups: ["a", "b"], certificate: true },
    { id: "sso@example.com", groups: [], certificate: false },
  ]);
});

const selecting = (selector) =>
  access(`  roleBindings: [{name: a, clusterRoles: [view], namespaceSelector: ${selector}, ${DEVS}}]`);

test("a selector sees the name label, and the nearest of two Namespaces with one name", () => {
  const elsewhere = [namespace("hr", "team: web"), namespace("far", "team: web")];
  expect(names(build(selecting("{matchLabels: {kubernetes.io/metadata.name: hr}}"), { beside }))).toEqual([
    "RoleBinding hr/a",
  ]);
  expect(names(build(selecting("{matchLabels: {team: web}}"), { beside, elsewhere }))).toEqual([
    "RoleBinding db/a",
    "RoleBinding far/a",
    "RoleBinding shop/a",
  ]);
});

test("a selector that matches nothing says so", () => {
  const file = selecting("{matchLabels: {team: wbe}}");
  expect(build(file, { beside }).findings).toMatchObject([
    { rule: "access/selector-matches-nothing", hint: 'did you mean "team: web"?' },
  ]);
  expect(build(file).findings[0].message).toContain("the sources hold no Namespace");
});

test("names collide among what is applied together, and other sources only declare", () => {
  const declares = access(`  clusterRoles: [{name: c, ${RULES}}]`);
  const binds = access(`  clusterRoleBindings: [{name: b, clusterRoles: [c], ${DEVS}}]`);
  const { objects } = build(declares);
  const rules = ({ findings }) => findings.map(({ rule }) => rule);
  expect(expand([declares, binds, declares]).map(rules)).toEqual([[], [], ["access/name-collision"]]);
  expect(rules(build(declares, { beside: objects }))).toEqual(["access/name-collision"]);
  expect(rules(build(declares, { elsewhere: objects }))).toEqual([]);
  expect(rules(build(binds))).toEqual(["access/undeclared-role"]);
  expect(rules(build(binds, { elsewhere: objects }))).toEqual([]);
  expect(
    checkMentions(
      [binds, declares].map((file) => readAccess(file).model),
      [],
    ),
  ).toEqual([]);
});

const wide = (fields) => `clusterRoleBindings: [{${fields}}]`;
const subject = (fields) => wide(`name: b, clusterRoles: [view], subjects: [{${fields}}]`);
const expression = (text) =>
  `roles: [{name: r, ${RULES}, namespaceSelector: {matchExpressions: [{${text}}]}}]`;

test.for([
  ["unknown-field", wide(`name: b, clusterRoles: [view], namespaces: [web], ${DEVS}`)],
  [
    "unknown-field",
    `clusterRoles: [{name: c, rules: [{apiGroups: [""], resources: [a], verbs: [get], resourceName: [a]}]}]`,
  ],
  [
    "wrong-value",
    `clusterRoles: [{name: c, rules: [{apiGroups: [""], resources: [a], verbs: [get], resourceNames: []}]}]`,
  ],
  ["missing-field", "clusterRoles: [{name: c, rules: [{resources: [pods], verbs: [get]}]}]"],
  ["missing-field", "clusterRoles: [{name: c}]"],
  ["missing-field", `roles: [{name: r, ${RULES}}]`],
  ["missing-field", `roleBindings: [{name: b, namespaces: [web], ${DEVS}}]`],
  ["missing-field", wide(`clusterRoles: [view], ${DEVS}`)],
  ["missing-field", subject("kind: ServiceAccount, name: default")],
  ["wrong-value", subject('kind: ServiceAccount, name: default, namespace: ""')],
  ["wrong-value", subject("kind: group, name: devs")],
  ["wrong-value", subject("kind: Group, name: devs, namespace: web")],
  ["wrong-value", "serviceAccounts: [{name: a, namespace: b, labels: {a: not valid}}]"],
  ["wrong-value", expression("key: team, operator: NotIn")],
  ["wrong-value", expression("key: team, operator: Exists, values: [a]")],
  ["wrong-type", `roles: [{name: r, ${RULES}, namespaceSelector: null}]`],
  [
    "conflicting-fields",
    "clusterRoles: [{name: c, rules: [{resources: [a], nonResourceURLs: [/a], verbs: [get]}]}]",
  ],
  [
    "conflicting-fields",
    `clusterRoles: [{name: c, ${RULES}, aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}}]`,
  ],
  ["conflicting-fields", wide(`name: a, nameSuffix: b, clusterRoles: [view], ${DEVS}`)],
  ["name-collision", wide(`name: b, clusterRoles: [view, edit], ${DEVS}`)],
  ["name-collision", "users: [{name: a}, {name: a, certificate: true}]"],
  ["invalid-name", "serviceAccounts: [{name: Upper, namespace: web}]"],
  ["empty-selector", `roles: [{name: r, ${RULES}, namespaceSelector: {matchLabels: {}}}]`],
  ["empty-selector", `roles: [{name: r, ${RULES}, namespaceSelector: {matchExpressions: []}}]`],
  ["wrong-type", `roles: [{name: r, ${RULES}, namespaceSelector: {matchLabels: null}}]`],
  ["empty-selector", "clusterRoles: [{name: r, aggregationRule: {clusterRoleSelectors: [{}]}}]"],
])("refuses with %s: %s", ([name, spec]) => {
  expect(build(access(`  ${spec}`), { beside })).toMatchObject({
    objects: [],
    findings: [{ rule: `access/${name}`, severity: "error", line: 5 }],
  });
});

test.for([
  ["ignored-groups", "users: [{name: a, groups: [b]}]"],
  ["undeclared-user", `users: [{name: oncall}]\n  ${subject("kind: User, name: oncal")}`],
])("warns of %s", ([name, spec]) => {
  expect(build(access(`  ${spec}`), { beside }).findings).toMatchObject([
    { rule: `access/${name}`, severity: "warning" },
  ]);
});

test("{} selects every Namespace", () => {
  const { objects, findings } = build(access(`  roles: [{name: r, ${RULES}, namespaceSelector: {}}]`), {
    elsewhere: [namespace("a", ""), namespace("b", "")],
  });
  expect(findings).toEqual([]);
  expect(names({ objects })).toEqual(["Role a/r", "Role b/r"]);
});

function pathsOf(value, path = []) {
  const children = isList(value) ? [...value.entries()] : isMap(value) ? Object.entries(value) : [];
  return children.flatMap(([step, child]) => [[...path, step], ...pathsOf(child, [...path, step])]);
}

test("any damage gives objects or placed errors, never both", () => {
  const damage = fc.tuple(
    fc.constantFrom(...pathsOf(FULL.object).filter((path) => path.length > 1)),
    fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined }),
  );
  const property = fc.property(damage, ([path, value]) => {
    const { objects, findings } = build({ ...FULL, object: withField(FULL.object, path, value) }, { beside });
    const failed = findings.some(({ severity, line, hint }) => severity === "error" && line > 0 && hint);
    return failed === (objects.length === 0);
  });
  fc.assert(property, { seed: 1, numRuns: 400 });
});
