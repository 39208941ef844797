import { expect, onTestFinished, test } from "vitest";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";
import { binding, grant, plain, role, rule, yaml } from "./support/rbac.ts";

const passSecret = (name, target) => ({
  ...plain("PassSecret", `pass-operator/${name}`),
  apiVersion: "secrets.premiscale.com/v1alpha1",
  spec: {
    encryptedData: { password: "web/database" },
    managedSecret: { metadata: { name, namespace: target } },
  },
});

const FLEET = {
  "fleetward.yaml": `clusters: {prod-1: {env: prod}, prod-2: {env: prod}, staging: {env: staging}}
sources: [{path: base.yaml}, {path: prod.yaml, to: {env: prod}}]
`,
  "base.yaml": yaml([
    ...grant("web/logs", "User/dev", rule("get", "pods/log")),
    role("nodes", [rule("list", "nodes")]),
    binding("web/nodes", "nodes", "User/dev"),
    binding("web/accounts", "view", "Group/system:serviceaccounts:web"),
  ]),
  "prod.yaml": yaml([
    ...grant("web/lister", "ServiceAccount/ci/auditor", rule("list", "secrets")),
    ...grant("web/deployer", "Group/deployers", rule("create", "deployments", "apps")),
    ...grant("ci/runner", "User/runner", rule("create", "pods")),
    ...grant("pass-operator/author", "User/author", rule("create", "passsecrets", "secrets.premiscale.com")),
    ...grant("db/copy", "User/dba", rule("get", "secrets", "", "copy")),
    ...grant("web/other", "User/other", rule("get", "secrets", "", "other")),
    passSecret("database", "web"),
    passSecret("copy", "db"),
  ]),
};

const ask = (line, files = FLEET, input = "") => fleetward(line.split(" "), { cwd: folder(files), input });
const json = (line, files?) => JSON.parse(ask(`${line} -o json`, files).stdout);
const ways = ({ subjects }) =>
  subjects.filter(({ builtin }) => !builtin).map(({ subject, way }) => `${subject} ${way}`);

test.for([
  ["get po --subresource log -n web --as dev", "yes"],
  ["get pods/log -n web --as dev", "yes"],
  ["get pods log -n web --as dev", "no"],
  ["get pods/log -A --as dev", "no"],
  ["list nodes -n web --as dev", "no"],
  ["get /version --as dev", "yes"],
  ["list deploy.apps -n web --as system:serviceaccount:web:app", "yes"],
  ["list deploy.apps -n web --as system:serviceaccount:web:app --as-group other", "no"],
  ["create deploy -n web --as-group deployers --clusters env=staging", "no"],
])("can-i %s: %s", ([line, answer]) => {
  const { stdout, status } = ask(`can-i ${line}`);
  expect([stdout.split("\n")[0], status]).toEqual([answer, answer === "yes" ? 0 : 1]);
});

test("answers for each group of clusters, with the binding and the rule", () => {
  expect(json("can-i create deploy -n web --as-group deployers").answers).toMatchObject([
    {
      allowed: true,
      clusters: ["prod-1", "prod-2"],
      grants: [
        { binding: { object: "RoleBinding web/deployer", file: "prod.yaml", line: 39 }, rule: { line: 27 } },
      ],
    },
    { allowed: false, clusters: ["staging"] },
  ]);
});

test("--list covers every namespace and cluster", () => {
  const { stdout } = ask("can-i --list --as dev");
  expect(stdout).toContain("prod-1, prod-2 and staging: permissions");
  expect(stdout).toContain("get pods/log  (base.yaml:7)");
});

test.for([
  ["can-i get secrts --as dev", '"secrets"'],
  ["can-i lsit pods --as dev", '"list"'],
  ["can-i get pods", "--as"],
  ["can-i get pods --as dev -f absent.yaml", "absent.yaml"],
  ["who-can read pods", "secret"],
  ["who-can read passsecret/databse", '"database"'],
])("%s cannot run", ([line, advice]) => {
  expect(ask(line)).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(advice) });
});

test("a refusal from incomplete sources is unknown, and satisfies no assertion", () => {
  const files = { ...FLEET, "prod.yaml": "apiVersion: v1\nkind: [\n" };
  expect(ask("can-i get secrets --as dev", files).stdout).toMatch(/^unknown\n[^]*Not seen: .*prod\.yaml/);
  const assertion = '{"user":"dev","verb":"get","resource":"secrets","allowed":false}';
  expect(ask("can-i --batch -", files, assertion)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('"certain":false'),
  });
  expect(ask("can-i --batch -", FLEET, assertion).status).toBe(0);
});

test("a batch names each failed assertion and each bad line", () => {
  const line = '{"user":"runner","verb":"create","resource":"pods","namespace":"ci","allowed":false}';
  const failed = ask("can-i --batch q.jsonl", { ...FLEET, "q.jsonl": `\ufeff\r\n${line}\r\n` });
  expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("q.jsonl:2:1") });
  expect(JSON.parse(failed.stdout)).toMatchObject({ allowed: true, clusters: ["prod-1", "prod-2"] });
  const bad = ask("can-i --batch -", FLEET, `{\n${line.replace("allowed", "alowed")}`);
  expect(bad).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/:1:1[^]*:2:1[^]*"allowed"/),
  });
});

test("without an inventory, a ClusterRole in another folder counts", () => {
  const files = {
    "shared/role.yaml": yaml([role("runner", [rule("get", "pods")])]),
    "web/binding.yaml": yaml([binding("web/b", "runner", "User/dev")]),
  };
  expect(ask("can-i get pods -n web --as dev", files).status).toBe(0);
  expect(json("check", files).findings).toEqual([]);
});

test("who-can lists direct and indirect routes", () => {
  expect(ways(json("who-can list secrets -n web --clusters env=prod").answers[0])).toEqual([
    "ServiceAccount/ci/auditor direct",
    "User/runner indirect",
  ]);
});

test("who-can read joins readers, workloads, authors and copies", () => {
  const { answers, unseen } = json("who-can read passsecret/database");
  expect(answers.map(ways)).toEqual([
    [
      "Group/deployers workload",
      "ServiceAccount/ci/auditor direct",
      "User/author passsecret",
      "User/dba copy",
      "User/runner indirect",
    ],
  ]);
  expect(answers[0].unseen.join()).toContain("recipients of web/database");
  expect(unseen.join()).toMatch(/group.*Google IAM/);
});

describeWith(["gpg", "gpgconf"], "with a store", () => {
  test("who-can read lists the keys that can decrypt", () => {
    const env = { GNUPGHOME: folder() };
    const cwd = folder({
      ...FLEET,
      "fleetward.yaml": FLEET["fleetward.yaml"].replace("[{path", "[{path: store}, {path"),
      "store/.gpg-id": "ops@example.com\n",
      "store/web/.keep": "",
    });
    onTestFinished(() => void run("gpgconf", ["--kill", "gpg-agent"], { cwd, env }));
    const gpg = (args, input = "") => run("gpg", ["--batch", ...args], { cwd, env, input });
    gpg(["--passphrase", "", "--quick-generate-key", "ops@example.com", "future-default"]);
    gpg(["--output", "store/ops.asc", "--armor", "--export"]);
    gpg(["--output", "store/web/database.gpg", "--recipient", "ops@example.com", "--encrypt"], "value");
    expect(fleetward(["who-can", "read", "passsecret/database"], { cwd }).stdout).toMatch(
      /web\/database: ops@example\.com, key [\dA-F]{16} \(store\/\.gpg-id:1\)/,
    );
  });
});

test.for([
  ["get pods --subresource logs --as dev", 'did you mean "log"?'],
  ["list deploymnts.apps --as dev", 'did you mean "deployments"?'],
  ["list secrets.apps --as dev", 'did you mean "secrets"?'],
  ["list secrets --as ServiceAccount/ci/auditor", "write --as system:serviceaccount:ci:auditor"],
  ["list secrets --as Group/deployers", "write --as-group deployers"],
])("a slip is refused, not answered with no: %s", ([question, advice]) => {
  expect(ask(`can-i ${question}`)).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
});

test("a denial that is asserted of no real request gets a note", () => {
  const line = (more) => JSON.stringify({ user: "dev", verb: "create", allowed: false, ...more });
  const input = [line({ resource: "deployments", group: "apps" }), line({ resource: "deployments" })].join(
    "\n",
  );
  expect(ask("can-i --batch -", FLEET, input)).toMatchObject({
    status: 0,
    stderr:
      'Note: <stdin>:2 denies a request that nobody makes; did you mean {"group":"apps","resource":"deployments"}?\n',
  });
});
