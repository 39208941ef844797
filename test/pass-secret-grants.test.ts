import { expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { passSecret } from "./support/pass-cluster.ts";

const RBAC = "rbac.authorization.k8s.io";
const grant = (spec, name = "teams") => ({
  apiVersion: "fleetward.dev/v1alpha1",
  kind: "PassSecretGrant",
  metadata: { name },
  spec,
});
const TEAMS = grant({ namespaces: ["web", "shop"], paths: ["teams/{namespace}/", "shared/"] });
const containers = [
  { name: "operator", image: "fleetward", args: ["operator", "--controllers=pass-secret"] },
];
const labels = { app: "fleetward" };
const OPERATOR = {
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { name: "fleetward", namespace: "fleetward" },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
};

const SECOND = { ...OPERATOR, metadata: { name: "fleetward", namespace: "second" } };
const grantOf = (operatorNamespace, path, namespace = "web") =>
  grant({ operatorNamespace, namespaces: [namespace], paths: [path] }, `${operatorNamespace}-${namespace}`);

const yamlOf = (objects) => objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");

function ask(command, objects) {
  const cwd = folder({ "all.yaml": yamlOf(objects) });
  return JSON.parse(fleetward([...command.split(" "), "-o", "json"], { cwd }).stdout);
}

test.for([
  ["nothing about tenancy", [passSecret("web/a", { a: "x" })], []],
  ["a granted path", [TEAMS, passSecret("web/a", { a: "teams/web/db" })], []],
  [
    "another team's path",
    [TEAMS, passSecret("web/a", { a: "teams/shop/db" })],
    ["warning secrets/not-granted"],
  ],
  [
    "a namespace that may be the operator's",
    [TEAMS, passSecret("a", { a: "x" })],
    ["info secrets/not-granted"],
  ],
  ["the operator's namespace", [OPERATOR, passSecret("a", { a: "x" })], []],
  ["a namespace that is not", [OPERATOR, passSecret("web/a", { a: "x" })], ["error secrets/not-granted"]],
  ["a second release's namespace", [OPERATOR, SECOND, passSecret("second/a", { a: "x" })], []],
  [
    "a grant of the second release",
    [OPERATOR, SECOND, grantOf("second", "x"), passSecret("web/a", { a: "x" })],
    [],
  ],
  [
    "a grant of a misspelt release",
    [OPERATOR, grantOf("fleetwrad", "x"), passSecret("web/a", { a: "x" })],
    ["warning secrets/not-granted"],
  ],
  ["a grant of a release that is not shown", [grantOf("second", "x"), passSecret("web/a", { a: "x" })], []],
  [
    "paths that two releases grant, one each",
    [OPERATOR, grantOf("fleetward", "x"), grantOf("second", "y"), passSecret("web/a", { a: "x", b: "y" })],
    ["error secrets/not-granted"],
  ],
  [
    "another release's grant for a release's own namespace",
    [
      OPERATOR,
      SECOND,
      grant({
        operatorNamespace: "second",
        namespaces: ["fleetward"],
        paths: ["x"],
        types: ["bootstrap.kubernetes.io/token"],
      }),
      passSecret(
        "a",
        { "token-id": "x", "token-secret": "x" },
        { secret: { type: "bootstrap.kubernetes.io/token" } },
      ),
    ],
    expect.arrayContaining(["error secrets/not-granted"]),
  ],
  [
    "a release that can have no such name",
    [grantOf("Second", "x")],
    expect.arrayContaining(["error secrets/invalid-grant"]),
  ],
  ["a system target", [TEAMS, passSecret("a", {}, { to: "kube-system/a" })], ["error secrets/not-granted"]],
  [
    "a pattern as a path",
    [grant({ namespaces: ["web"], paths: ["teams/*"] })],
    ["error secrets/invalid-grant"],
  ],
  [
    "a folder for everyone",
    [grant({ namespaces: ["*"], paths: ["shared/"] })],
    ["warning secrets/broad-grant"],
  ],
  ["a misspelt field", [grant({ namespaces: [], paths: [], type: [] })], ["error schema/unknown-field"]],
  [
    "a template's unknown key",
    [passSecret("a", {}, { templates: { a: "$(b)" } })],
    ["error secrets/invalid-option"],
  ],
  [
    "a required key that a template gives",
    [
      passSecret(
        "a",
        { b: "x" },
        { templates: { password: "$(b)" }, secret: { type: "kubernetes.io/basic-auth" } },
      ),
    ],
    [],
  ],
])("check, with %s", ([, objects, expected]) => {
  expect(
    ask("check", objects)
      .findings.filter(({ rule }) => !rule.startsWith("rbac/"))
      .map(({ severity, rule }) => `${severity} ${rule}`),
  ).toEqual(expected);
});

function writer(user, namespace, group = "secrets.premiscale.com", resource = "passsecrets") {
  const [kind, metadata] = [namespace ? "Role" : "ClusterRole", { name: user, namespace }];
  const subjects = [{ apiGroup: RBAC, kind: "User", name: user }];
  return [
    {
      apiVersion: `${RBAC}/v1`,
      kind,
      metadata,
      rules: [{ apiGroups: [group], resources: [resource], verbs: ["create"] }],
    },
    {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC, kind, name: user },
      subjects,
    },
  ];
}

test("who-can read follows grants to other namespaces, and to the operator's", () => {
  const writers = [
    ...["web", "shop", "blog", "fleetward"].flatMap((namespace) => writer(namespace, namespace)),
    ...writer("granter", undefined, "fleetward.dev", "passsecretgrants"),
  ];
  const answer = (path, ...more) =>
    ask("who-can read passsecret/a", [TEAMS, passSecret("web/a", { a: path }), ...writers, ...more])
      .answers[0];
  const users = ({ subjects }) =>
    subjects
      .filter(({ builtin }) => !builtin)
      .map(({ subject, way }) => `${subject} ${way}`)
      .toSorted();
  expect(users(answer("teams/web/db"))).toEqual(["User/granter grant", "User/web passsecret"]);
  expect(answer("teams/web/db").unseen.join()).toContain("the operator's namespace");
  expect(users(answer("shared/db", OPERATOR))).toEqual([
    "User/fleetward passsecret",
    "User/granter grant",
    "User/shop passsecret",
    "User/web passsecret",
  ]);
});

test("who-can read counts the namespace of every release", () => {
  const writers = ["fleetward", "second", "third", "blog"].flatMap((namespace) =>
    writer(namespace, namespace),
  );
  const objects = [OPERATOR, SECOND, grantOf("third", "x"), passSecret("a", { a: "x" }), ...writers];
  const { subjects } = ask("who-can read passsecret/a", objects).answers[0];
  expect(
    subjects
      .filter(({ builtin }) => !builtin)
      .map(({ subject }) => subject)
      .toSorted(),
  ).toEqual(["User/fleetward", "User/second", "User/third"]);
});

test("diff shows a gain when a grant passes to the entry's release, and none when it only names it", () => {
  const gains = (before, after) => {
    const side = (release) =>
      yamlOf([
        OPERATOR,
        SECOND,
        passSecret("a", { a: "x" }),
        ...writer("web", "web"),
        grant({ operatorNamespace: release, namespaces: ["web"], paths: ["x"] }),
      ]);
    const cwd = folder({ "before/all.yaml": side(before), "after/all.yaml": side(after) });
    const { changes } = JSON.parse(fleetward(["diff", "before", "after", "-o", "json"], { cwd }).stdout);
    return changes
      .filter(({ area, effect }) => area === "secrets" && effect === "gained")
      .map(({ message }) => message);
  };
  expect(gains("second", "fleetward")).toEqual([
    expect.stringMatching(/^Store entry x can now be read by .*web$/),
  ]);
  expect(gains(undefined, "fleetward")).toEqual([]);
});
