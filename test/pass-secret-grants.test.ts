import { expect, test } from "vitest";
import { fleetward } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { passSecret } from "./support/pass-cluster.ts";

const RBAC = "rbac.authorization.k8s.io";
const grant = (spec) => ({
  apiVersion: "fleetward.dev/v1alpha1",
  kind: "PassSecretGrant",
  metadata: { name: "teams" },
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

function ask(command, objects) {
  const cwd = folder({ "all.yaml": objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("") });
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
