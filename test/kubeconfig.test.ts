import { copyFileSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { afterAll, beforeAll, expect, test } from "vitest";
import { isFresh } from "../src/cluster/credentials/issuer.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

const VARIABLES = `
roles_list = [{ name = "pods", namespace = "default", rules = [{ api_groups = [""], resources = ["pods"], verbs = ["list"] }] }]
sa_list    = [{ name = "ci", namespace = "default" }]
bindings = [
  {
    type = "role_binding", prefix = "a", namespaces = ["default"], roles = ["pods"]
    users = [{ name = "oncall@example.com", group = "support" }]
    sa    = [{ name = "ci", namespace = "default" }]
  },
  { type = "role_binding", prefix = "b", namespaces = ["kube-public"], cluster_roles = ["view"], groups = ["support"] },
]
`;
const USER = "files/users/oncall@example.com-support";
const ACCOUNT = "files/sa/ci_default";
const access = (users) =>
  `apiVersion: fleetward.dev/v1alpha1\nkind: Access\nmetadata: {name: a}\nspec:\n  users:\n${users}`;
const HOUR = 3_600_000;

test("a credential is due in the last third of its life", () => {
  const life = { from: new Date(0), until: new Date(30 * HOUR) };
  expect([isFresh(life, 19 * HOUR), isFresh(life, 21 * HOUR), isFresh(life, 31 * HOUR)]).toEqual([
    true,
    false,
    false,
  ]);
});

test.for([
  {
    users: "    - {name: a, certificate: true, groups: ['system:masters']}",
    names: [],
    status: 1,
    says: "a.yaml:6:7: error",
  },
  {
    users: "    - {name: 'system:kube-proxy', certificate: true}",
    names: [],
    status: 1,
    says: "belong to Kubernetes",
  },
  {
    users: "    - {name: oncall, certificate: true}",
    names: ["oncal"],
    status: 2,
    says: 'did you mean "oncall"',
  },
  { users: "    - {name: sso}", names: ["sso"], status: 2, says: "certificate: true" },
  { users: "    - {name: a, certificate: true}", names: ["--ttl", "1m"], status: 2, says: "10m" },
])("refused before any cluster is asked: $says", ({ users, names, status, says }) => {
  const cwd = folder({ "a.yaml": access(users), empty: "" });
  const result = fleetward(["kubeconfig", "-f", "a.yaml", "--kubeconfig", "empty", ...names], { cwd });
  expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringContaining(says) });
});

describeWith(CLUSTER_PROGRAMS, "on a real cluster", () => {
  let cluster;
  beforeAll(async () => {
    cluster = await startCluster({ controllers: true });
  });
  afterAll(() => cluster?.stop());

  function team(extra = "") {
    const cwd = folder({ "a.tfvars": VARIABLES + extra });
    expect(
      cluster.kubectl(["apply", "-f", "-"], fleetward(["build", "a.tfvars"], { cwd }).stdout).status,
    ).toBe(0);
    const command = (...args) =>
      fleetward(["kubeconfig", "-f", "a.tfvars", "--kubeconfig", cluster.kubeconfig, ...args], { cwd });
    return {
      cwd,
      command,
      issue: (...args) => JSON.parse(command("-o", "json", ...args).stdout).credentials,
      read: (path) => readFileSync(join(cwd, path), "utf8"),
      as: (owner, ...args) =>
        run("kubectl", ["--kubeconfig", `${owner}/kubeconfig.yaml`, "--cache-dir", "cache", ...args], {
          cwd,
        }),
    };
  }
  const outcomes = (credentials) => credentials.map(({ outcome }) => outcome);
  const hoursLeft = ({ expires }) => Math.round((Date.parse(expires) - Date.now()) / HOUR);

  test("issued kubeconfigs work inside their grant only, and a rerun keeps them", () => {
    const { cwd, command, issue, read, as } = team();
    const { stdout, stderr } = command();
    expect(stdout).toContain("cannot be revoked");
    expect(stdout).toContain("Group support: ClusterRole view in namespace kube-public");
    for (const owner of [USER, ACCOUNT]) {
      expect(as(owner, "get", "pods").status).toBe(0);
      expect(as(owner, "get", "secrets").stderr).toContain("Forbidden");
    }
    expect(
      [USER, ACCOUNT].map((owner) => as(owner, "get", "configmaps", "-n", "kube-public").status),
    ).toEqual([0, 1]);

    const written = readdirSync(join(cwd, "files"), { recursive: true, encoding: "utf8" }).map(
      (name) => `files/${name}`,
    );
    const modes = Object.fromEntries(
      written.map((name) => [name, (statSync(join(cwd, name)).mode & 0o777).toString(8)]),
    );
    const files = [
      `${ACCOUNT}/kubeconfig.yaml`,
      ...["kubeconfig.yaml", "tls/csr", "tls/private_key", "tls/user_crt"].map((name) => `${USER}/${name}`),
    ];
    expect(written.filter((name) => modes[name] !== "700").toSorted()).toEqual(files);
    expect(files.map((name) => modes[name])).toEqual(Array(5).fill("600"));
    expect(stdout + stderr).not.toContain(load(read(files[0])).users[0].user.token);
    expect(cluster.kubectl(["get", "csr", "-o", "name"]).stdout).toBe("");

    const before = files.map(read);
    writeFileSync(join(cwd, USER, "tls/private_key"), "left by a killed run");
    const again = issue();
    expect([outcomes(again), again.map(hoursLeft)]).toEqual([
      ["kept", "kept"],
      [720, 24],
    ]);
    expect(files.map(read)).toEqual(before);

    const shorter = issue("--ttl", "12h");
    expect([outcomes(shorter), shorter.map(hoursLeft)]).toEqual([
      ["renewed", "renewed"],
      [12, 12],
    ]);
    expect(outcomes(issue("--ttl", "12h"))).toEqual(["kept", "kept"]);
  });

  test("a token is renewed when it nears expiry, and when the server no longer knows it", () => {
    const { cwd, issue, read, as } = team();
    expect(issue("ci", "--ttl", "2h").map(hoursLeft)).toEqual([2]);
    // Only a clock can age a token, so the command is given one that runs ahead.
    writeFileSync(join(cwd, "later.cjs"), `const { now } = Date; Date.now = () => now() + ${1.5 * HOUR};`);
    const args = ["kubeconfig", "-f", "a.tfvars", "--kubeconfig", cluster.kubeconfig, "default/ci"];
    expect(fleetward(args, { cwd, env: { NODE_OPTIONS: "--require ./later.cjs" } }).stdout).toMatch(
      /^renewed/,
    );

    const old = read(`${ACCOUNT}/kubeconfig.yaml`);
    const { token } = load(old).users[0].user;
    writeFileSync(join(cwd, ACCOUNT, "kubeconfig.yaml"), old.replace(token, `${token.slice(0, -8)}AAAAAAAA`));
    expect(outcomes(issue("ci"))).toEqual(["renewed"]);
    expect(as(ACCOUNT, "get", "pods").status).toBe(0);
  });

  test("the module's settings name the cluster, the folder and the administrator's kubeconfig", () => {
    const authority = load(readFileSync(cluster.kubeconfig, "utf8")).clusters[0].cluster;
    const data =
      authority["certificate-authority-data"] ?? readFileSync(authority["certificate-authority"], "base64");
    const { cwd, read, command } = team(`
k8s_api_endpoint = "https://api.example.com"
k8s_cluster_name = "prod"
k8s_auth_cluster_ca_certificate = { encoded = "${data}" }
k8s_config_path = "${cluster.kubeconfig}"
output_files_path = "./issued"`);
    expect(fleetward(["kubeconfig", "-f", "a.tfvars", "ci", "--long-lived"], { cwd }).stdout).toContain(
      "no expiry",
    );
    const secret = cluster.kubectl([
      "get",
      "secret",
      "ci-token-secret",
      "-o",
      "jsonpath={.data.token}",
    ]).stdout;
    expect(load(read("issued/sa/ci_default/kubeconfig.yaml"))).toMatchObject({
      clusters: [
        { name: "prod", cluster: { server: "https://api.example.com", "certificate-authority-data": data } },
      ],
      users: [{ name: "ci_default-prod", user: { token: atob(secret) } }],
      contexts: [
        {
          name: "ci_default-prod",
          context: { cluster: "prod", user: "ci_default-prod", namespace: "default" },
        },
      ],
    });

    writeFileSync(join(cwd, "a.tfvars"), VARIABLES);
    expect(command("ci", "--out", "issued")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("is for https://api.example.com"),
    });
  });

  test("a user's own request is signed only for the declared subject, and their key is never needed", () => {
    const { cwd, issue, as } = team();
    const request = (subject, ...extra) => {
      const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "own.key"];
      run("openssl", ["req", "-new", ...key, "-subj", subject, "-out", "own.csr", ...extra], { cwd });
      return issue("oncall@example.com", "--csr", "own.csr")[0];
    };
    const good = "/O=support/CN=oncall@example.com";
    for (const subject of [
      "/O=support/CN=admin",
      `${good}/O=admins`,
      `${good}/CN=admin`,
      `${good}/OU=x`,
      "/CN=oncall@example.com",
    ]) {
      expect(request(subject).error).toContain("must be exactly");
    }
    expect(request(good, "-addext", "subjectAltName=DNS:api.example.com").error).toContain("extensions");
    expect(existsSync(join(cwd, "files"))).toBe(false);

    expect(request(good).outcome).toBe("issued");
    expect([outcomes(issue("oncall@example.com")), outcomes(issue("oncall@example.com", "--renew"))]).toEqual(
      [["kept"], ["renewed"]],
    );
    expect(existsSync(join(cwd, USER, "tls/private_key"))).toBe(false);
    copyFileSync(join(cwd, "own.key"), join(cwd, USER, "tls/private_key"));
    expect(as(USER, "get", "pods").status).toBe(0);
  });

  test("odd names stay text, and one failure stops no other", () => {
    const name = '../#a, O=b+"é"';
    const users = `    - {name: '${name}', certificate: true, groups: [one, two]}\n  serviceAccounts: [{name: absent, namespace: default}]`;
    const cwd = folder({ "a.yaml": access(users) });
    const { status, stdout } = fleetward(
      ["kubeconfig", "-f", "a.yaml", "--kubeconfig", cluster.kubeconfig, "-o", "json"],
      { cwd },
    );
    const [user, account] = JSON.parse(stdout).credentials;
    expect([status, account.error]).toEqual([1, expect.stringContaining("fleetward apply")]);
    expect(readdirSync(join(cwd, "files/users"))).toHaveLength(1);
    const whoami = run(
      "kubectl",
      ["--kubeconfig", user.file, "--cache-dir", "cache", "auth", "whoami", "-o", "json"],
      { cwd },
    );
    expect(JSON.parse(whoami.stdout).status.userInfo).toMatchObject({
      username: name,
      groups: ["one", "two", "system:authenticated"],
    });
  });
});
