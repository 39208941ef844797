// The engine against a real API server: what it stores, what it allows, and which escalations it refuses.
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { authorize } from "../src/apis/rbac/authorize.ts";
import { buildRbac } from "../src/apis/rbac/build.ts";
import { buildGraph, routesToClusterAdmin } from "../src/apis/rbac/graph.ts";
import { CLUSTER_PROGRAMS, startCluster, type Cluster } from "./support/cluster.ts";
import { describeWith } from "./support/programs.ts";
import { binding, grant, placed, plain, RBAC, role, rule } from "./support/rbac.ts";

const seed = Number(process.env.SEED ?? 1);
const oneOf = fc.constantFrom;
const some = (values, minLength = 1) => fc.subarray(values, { minLength, maxLength: 3 });
const rarely = (rare, usual) => fc.oneof({ arbitrary: usual, weight: 11 }, { arbitrary: rare, weight: 1 });
const draw = (arbitrary, count, offset) =>
  fc.sample(fc.noBias(arbitrary), { seed: seed * 10 + offset, numRuns: count });

const NAMESPACES = ["web", "db"];
const ROLES = 24;
const VERBS = ["get", "list", "create", "GET"];

const paths = fc.record({
  verbs: some([...VERBS, "*"]),
  nonResourceURLs: some(["/logs", "/logs/*", "/l**", "/*/a", "*"]),
});
const resources = fc.record({
  verbs: some([...VERBS, "*", "ge*"]),
  apiGroups: some(["", "apps", "*"]),
  resources: some(["pods", "secrets", "pods/log", "pods/*", "*/log", "*/*", "*"]),
  resourceNames: fc.oneof(fc.constant([]), some(["a", "b", "*", ""])),
});
const flaws = oneOf(
  { verbs: [] },
  { apiGroups: [] },
  { resources: [] },
  { nonResourceURLs: ["/a"] },
  { verbs: "get" },
);
const flawed = fc.tuple(resources, flaws).map(([sound, flaw]) => ({ ...sound, ...flaw }));
const rules = fc.array(rarely(flawed, fc.oneof(resources, resources, resources, paths)), { maxLength: 2 });
const subjects = rarely(
  oneOf(
    { kind: "user", name: "u0" },
    { kind: "ServiceAccount", name: "ci", namespace: "web", apiGroup: RBAC },
    { kind: "Group", name: "" },
  ),
  fc.oneof(
    fc.record({
      kind: oneOf("User", "Group"),
      name: oneOf("u0", "u1", "u2", "u3", "u4", "u5", "*", "system:serviceaccount:db:ci"),
    }),
    fc.record({
      kind: oneOf("ServiceAccount"),
      name: oneOf("ci", "app", "job"),
      namespace: oneOf("", "web", "web", "db", "db"),
    }),
  ),
);

/** A role selects only lower tiers, since what a cycle ends up with depends on timing. */
function clusterRole([written, color, expression, aggregates], index) {
  const tier = index % 4;
  const labels = {
    tier: `t${tier}`,
    ...(color && { color }),
    ...(index === 4 && { [`${RBAC}/aggregate-to-view`]: "true" }),
  };
  const clusterRoleSelectors = [
    { matchLabels: { tier: `t${tier - 1}` }, matchExpressions: [{ key: "color", ...expression }] },
  ];
  return {
    ...role(`r${index}`, written, labels),
    ...(tier > 0 && aggregates && { aggregationRule: { clusterRoleSelectors } }),
  };
}

function randomObjects() {
  const expressions = oneOf(
    { operator: "In", values: ["red"] },
    { operator: "In", values: ["none"] },
    { operator: "NotIn", values: ["red"] },
    { operator: "DoesNotExist" },
    { operator: "Exists", values: ["red"] },
  );
  const roleNames = oneOf("view", "edit", "gone", ...Array.from({ length: ROLES }, (_, i) => `r${i}`));
  const bindings = fc.tuple(
    oneOf("", "web/", "db/"),
    oneOf("", "", "x/"),
    roleNames,
    fc.array(subjects, { minLength: 1, maxLength: 2 }),
  );
  return [
    ...draw(fc.tuple(rules, oneOf("", "red", "blue"), expressions, fc.boolean()), ROLES, 1).map(clusterRole),
    ...draw(rules, ROLES, 2).map((written, i) => role(`${NAMESPACES[i % 2]}/r${i}`, written)),
    ...draw(bindings, 90, 3).map(([scope, kind, name, listed], i) => ({
      ...binding(`${scope}b${i}`, kind + name),
      subjects: listed,
    })),
  ];
}

function randomQuestions(count) {
  const accounts = ["web:ci", "web:app", "web:job", "db:ci", "db:app", "db:job"].map(
    (name) => `system:serviceaccount:${name}`,
  );
  const question = fc.record({
    user: oneOf("u0", "u1", "u2", "u3", "u4", "u5", ...accounts),
    groups: rarely(oneOf(["system:masters"], ["system:authenticated"]), oneOf([], [], ["u0"], ["u1", "u2"])),
    request: fc.oneof(
      {
        weight: 1,
        arbitrary: fc.record({
          verb: oneOf(...VERBS),
          path: oneOf("/logs", "/logs/a", "/l", "/x/a", "/version"),
        }),
      },
      {
        weight: 5,
        arbitrary: fc.record({
          verb: oneOf(...VERBS, "*"),
          group: oneOf("", "", "apps", "x"),
          resource: oneOf("pods", "pods", "secrets", "pods/log", "*"),
          subresource: oneOf("", "", "log", "*"),
          name: oneOf("", "a", "*"),
          namespace: oneOf("", ...NAMESPACES),
        }),
      },
    ),
  });
  return draw(question, count, 4);
}

describeWith(CLUSTER_PROGRAMS, "RBAC on a real API server", () => {
  let cluster: Cluster;
  const create = (items, ...flags) =>
    cluster.kubectl(
      ["create", "--validate=false", "-f", "-", ...flags],
      items.map((item) => JSON.stringify(item)).join("\n"),
    );

  beforeAll(async () => {
    cluster = await startCluster({ controllers: true });
    create(NAMESPACES.map((name) => plain("Namespace", name)));
  });
  afterAll(() => cluster?.stop());

  test("stores and allows just what the engine does", async () => {
    const objects = randomObjects();
    const rbac = buildRbac(placed(objects));
    const rejected = new Set(rbac.gaps.map(({ source }) => source.object));
    const stored = create(objects, "-o", "name").stdout.trim().split("\n");
    const nameOf = ({ kind, metadata }) => `${kind.toLowerCase()}.${RBAC}/${metadata.name}`;
    expect(stored).toEqual(objects.filter((object) => !rejected.has(object)).map(nameOf));
    expect(rejected.size).toBeGreaterThan(10);

    const questions = randomQuestions(1500);
    const ours = questions.map(({ request, ...caller }) => authorize(rbac, caller, request).allowed);
    expect(
      Math.min(...[true, false].map((answer) => ours.filter((one) => one === answer).length)),
    ).toBeGreaterThan(150);
    const reviews = questions.map(({ request, ...caller }) => ({
      apiVersion: "authorization.k8s.io/v1",
      kind: "SubjectAccessReview",
      spec: { ...caller, ["path" in request ? "nonResourceAttributes" : "resourceAttributes"]: request },
    }));
    const disagreements = () => {
      const theirs = create(reviews, "-o", 'jsonpath={.status.allowed}{"\\n"}').stdout.split("\n");
      return questions.filter((_, i) => theirs[i] !== String(ours[i]));
    };
    // Aggregation takes a moment to settle.
    await expect.poll(disagreements, { timeout: 60_000, interval: 1000 }).toEqual([]);
  });

  test.for<[string, boolean, object[]]>([
    ["writer", false, [rule("create,update", "clusterroles,clusterrolebindings", RBAC)]],
    ["dormant", false, [rule("bind,escalate", "clusterroles", RBAC)]],
    [
      "binder",
      true,
      [rule("bind", "clusterroles", RBAC, "cluster-admin"), rule("create", "clusterrolebindings", RBAC)],
    ],
    [
      "view-binder",
      false,
      [rule("bind", "clusterroles", RBAC, "view"), rule("create", "clusterrolebindings", RBAC)],
    ],
    ["escalator", true, [rule("escalate,update", "clusterroles", RBAC, "escalator")]],
    [
      "named-creator",
      false,
      [
        rule("escalate", "clusterroles", RBAC, "wide"),
        rule("create", "clusterroles,clusterrolebindings", RBAC),
      ],
    ],
  ])("agrees on whether %s can widen its own access", async ([name, isAble, held]) => {
    const objects = grant(name, `User/${name}`, ...held, rule("get", "clusterroles", RBAC));
    create(objects);
    await expect
      .poll(() => cluster.kubectl(["get", "clusterrole", name, `--as=${name}`]).status, { timeout: 30_000 })
      .toBe(0);
    const everything = [rule("*", "*", "*")];
    const attempts = [
      ["create", binding("mine", "cluster-admin", `User/${name}`)],
      ["create", role("wide", everything)],
      ["create", { ...role("wide"), aggregationRule: { clusterRoleSelectors: [{}] } }],
      ["replace", role(name, everything)],
    ];
    const accepted = attempts.some(
      ([verb, object]) =>
        cluster.kubectl(
          [verb, "--validate=false", "--dry-run=server", `--as=${name}`, "-f", "-"],
          JSON.stringify(object),
        ).status === 0,
    );
    const routes = routesToClusterAdmin(buildGraph(buildRbac(placed(objects))));
    expect([accepted, routes.some(({ subject }) => subject.name === name)]).toEqual([isAble, isAble]);
  });
});
