import {
  copyFileSync,
  existsSync,
  readdirSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { isFresh } from "../src/cluster/credentials/issuer.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { fleetward, run } from "./support/commands.ts";
import { contentsOf, folder } from "./support/folder.ts";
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

  /** A Git checkout in `top/repo`, whose access file has one account and these settings. */
  function checkout(settings, files = {}) {
    const inRepo = Object.entries(files).map(([name, text]) => [`repo/${name}`, text]);
    const accounts = 'sa_list = [{ name = "default", namespace = "default" }]';
    const top = folder({
      "repo/a.tfvars": `${accounts}\n${settings}\n`,
      "home/.keep": "",
      ...Object.fromEntries(inRepo),
    });
    const cwd = join(top, "repo");
    const own = { HOME: join(top, "home"), XDG_CONFIG_HOME: undefined, KUBECONFIG: cluster.kubeconfig };
    const git = (...args) => run("git", args, { cwd, env: own }).stdout;
    git("init", "--quiet");
    return {
      top,
      cwd,
      git,
      issue: (args = [], env = {}) =>
        fleetward(["kubeconfig", "-f", "a.tfvars", ...args], { cwd, env: { ...own, ...env } }),
      /** What `git add` would take. */
      added: () => git("ls-files", "--others", "--exclude-standard").split("\n").filter(Boolean),
    };
  }
  const ISSUED = "sa/default_default/kubeconfig.yaml";
  const refusal = (says) => ({ status: 2, stdout: "", stderr: expect.stringContaining(says) });

  describe("k8s_config_path", () => {
    /** The administrator's kubeconfig, with a plugin that leaves the file `ran`. */
    function withPlugin() {
      const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
      const { user } = config.users[0];
      const apiVersion = "client.authentication.k8s.io/v1";
      const status = {
        clientCertificateData: atob(user["client-certificate-data"]),
        clientKeyData: atob(user["client-key-data"]),
      };
      const script = `fs.writeFileSync("ran", ""); console.log(JSON.stringify(${JSON.stringify({ apiVersion, status })}))`;
      config.users[0].user = { exec: { apiVersion, command: process.execPath, args: ["-e", script] } };
      return JSON.stringify(config);
    }
    function withLinks(path) {
      const repo = checkout(`k8s_config_path = "${path}"`, { "ci/config": withPlugin() });
      writeFileSync(join(repo.top, "home/config"), withPlugin());
      symlinkSync("../repo/ci/config", join(repo.top, "home/inward"));
      symlinkSync("../home/config", join(repo.cwd, "outward"));
      symlinkSync("../home", join(repo.cwd, "away"));
      return { ...repo, hasRun: () => existsSync(join(repo.cwd, "ran")) };
    }

    test.for(["ci/config", "../repo/ci/config", "~/../repo/ci/config", "~/inward", "outward", "away/config"])(
      "%s is the repository's, and is not used",
      (path) => {
        const { issue, hasRun } = withLinks(path);
        expect([issue(), hasRun()]).toEqual([refusal("name it with --kubeconfig or KUBECONFIG"), false]);
      },
    );

    test.for([
      { path: "ci/config", args: ["--kubeconfig", "ci/config"] },
      { path: "ci/config", env: { KUBECONFIG: "absent:./ci/config" } },
      { path: "~/inward", env: { KUBECONFIG: "ci/config" } },
      { path: "~/config" },
    ])("$path is used when it is the user's, or the user names it too", ({ path, args, env }) => {
      const { issue, hasRun } = withLinks(path);
      expect([issue(args, env).status, hasRun()]).toEqual([0, true]);
    });

    test("one without a plugin is refused too, since it can send any file as its token", () => {
      const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
      config.users[0].user = { tokenFile: "../home/.keep" };
      const { issue, top } = checkout('k8s_config_path = "config"', { config: JSON.stringify(config) });
      expect(issue()).toEqual(refusal("lies in the repository"));
      // Also where the access file comes from elsewhere, or from a variable.
      writeFileSync(join(top, "home/b.tfvars"), 'sa_list = [{ name = "b", namespace = "default" }]');
      const args = ["kubeconfig", "-f", "../home/b.tfvars", "--var", "k8s_config_path=config"];
      expect(fleetward(args, { cwd: join(top, "repo"), env: { KUBECONFIG: cluster.kubeconfig } })).toEqual(
        refusal("lies in the repository"),
      );
      expect(checkout('k8s_config_path = "/dev/stdin"').issue()).toEqual(refusal("is not a plain file"));
    });
  });

  test("k8s_insecure weakens the user's connection only on the user's own word", () => {
    const { issue, top, added } = checkout("k8s_insecure = true", { "b.tfvars": "k8s_insecure = true" });
    const before = contentsOf(top);
    for (const args of [
      [],
      ["--var-file", "b.tfvars"],
      ["--var", "k8s_insecure=false", "--var-file", "b.tfvars"],
    ])
      expect(issue(args)).toEqual(refusal("--var k8s_insecure=true"));
    expect([contentsOf(top), added()]).toEqual([before, ["a.tfvars", "b.tfvars"]]);

    const config = JSON.parse(readFileSync(cluster.kubeconfig, "utf8"));
    const { server } = config.clusters[0].cluster;
    const connect = (fields, args = []) => {
      config.clusters[0].cluster = { server, ...fields };
      writeFileSync(join(top, "home/config"), JSON.stringify(config));
      return issue(args, { KUBECONFIG: join(top, "home/config") }).status;
    };
    // With no authority named, only a connection that verifies nothing gets through.
    expect(connect({}, ["--var", "k8s_insecure=false"])).toBe(2);
    expect(connect({}, ["--var", "k8s_insecure=true"])).toBe(0);
    expect(connect({ "insecure-skip-tls-verify": true })).toBe(0);
  });

  test("a name from an ignored file is not printed, not even in its file's path", () => {
    const users = (name) =>
      `bindings = [{ type = "cluster_role_binding", prefix = "a", cluster_roles = ["view"], users = [{ name = "${name}", group = "team" }] }]`;
    const { issue } = checkout("", {
      ".gitignore": "local.tfvars\n",
      "local.tfvars": users("unspoken"),
      "open.tfvars": users("spoken"),
    });
    const { status, stdout, stderr } = issue(["--var-file", "local.tfvars"]);
    expect(status).toBe(0);
    expect(stdout + stderr).not.toContain("unspoken");
    expect(issue(["--var-file", "open.tfvars"]).stdout).toContain("files/users/spoken-team/kubeconfig.yaml");
  });

  describe("the output folder", () => {
    test.for(["../home", "~/keys", "away/keys", "dangling", "inner", ".git/keys"])(
      "output_files_path may not be %s",
      (path) => {
        const { top, cwd, issue } = checkout(`output_files_path = "${path}"`, { "inner/.keep": "" });
        symlinkSync("../home", join(cwd, "away"));
        symlinkSync("../home/new", join(cwd, "dangling"));
        symlinkSync("../../home", join(cwd, "inner/sa"));
        const before = contentsOf(top);
        expect([issue(), contentsOf(top)]).toEqual([refusal("only --out may"), before]);
      },
    );

    test("--out may leave the repository, and nothing is added there", () => {
      const { top, issue } = checkout('output_files_path = "../elsewhere"');
      expect(issue(["--out", "../home/keys"]).status).toBe(0);
      expect(Object.keys(contentsOf(join(top, "home/keys")))).toEqual([ISSUED]);
    });

    test.for([
      { what: "a new folder", out: "files", files: {}, ignore: "files/.gitignore" },
      { what: "the top", out: ".", files: {} },
      { what: "a folder with sources", out: "team", files: { "team/sa/roles.yaml": "" } },
      { what: "a .gitignore that misses them", out: "files", files: { "files/.gitignore": "*.key\n" } },
      {
        what: "a .gitignore that lets them in",
        out: "files",
        files: { "files/.gitignore": "*\n!*/\n!*.yaml\n" },
      },
      { what: "an ignored folder", out: "files", files: { ".gitignore": "/files\n" }, ignore: [] },
    ])("Git takes no credential, and still all else: $what", ({ out, files, ignore }) => {
      const { cwd, issue, added } = checkout(`output_files_path = "${out}"`, files);
      const [before, had] = [added(), contentsOf(cwd)];
      for (const outcome of [/^issued/, /^kept/]) expect(issue().stdout).toMatch(outcome);
      expect(added()).toEqual(before);
      const now = contentsOf(cwd);
      const written = [ignore ?? join(out, ISSUED, "../.gitignore"), join(out, ISSUED)].flat();
      expect(
        Object.keys(now)
          .filter((name) => now[name] !== had[name])
          .toSorted(),
      ).toEqual(written);
    });

    test("a user's key is hidden from Git as well, whatever their name", () => {
      const users = "    - {name: '../*[a]', certificate: true}";
      const { cwd, issue, added } = checkout("", { "b.yaml": access(users) });
      expect(issue(["-f", "b.yaml", "--out", "."]).status).toBe(0);
      expect(existsSync(join(cwd, "users/%2e.%2f*[a]/tls/private_key"))).toBe(true);
      expect(added()).toEqual(["a.tfvars", "b.yaml"]);
    });

    test("what cannot be kept out of Git is not written", () => {
      const { cwd, git, issue } = checkout("", { [join("mixed", ISSUED, "../notes.md")]: "" });
      expect(issue().status).toBe(0);
      git("add", "--force", `files/${ISSUED}`);
      const before = contentsOf(cwd);
      expect(issue(["--renew"])).toEqual(refusal("Git tracks"));
      expect(issue(["--out", "mixed"])).toEqual(refusal("add it to .gitignore"));
      expect(issue(["--out", "new"], { PATH: "" })).toEqual(refusal("Git cannot say"));
      expect(contentsOf(cwd)).toEqual(before);
    });

    test("no source is replaced, even with --renew", () => {
      const source = "apiVersion: v1\nkind: Secret\nmetadata: {name: kubeconfig}\n";
      const { top, issue } = checkout("", { [`files/${ISSUED}`]: source });
      mkdirSync(join(top, "home", ISSUED, ".."), { recursive: true });
      symlinkSync(join(top, "repo/a.tfvars"), join(top, "home", ISSUED));
      const before = contentsOf(top);
      for (const out of ["files", "../home"])
        expect(issue(["--renew", "--out", out])).toEqual(refusal("is not an issued credential"));
      expect(contentsOf(top)).toEqual(before);
    });
  });

  test("a snapshot outlives runs that cannot reach its cluster, and no audit takes it for current", () => {
    const cwd = folder({ "a.tfvars": VARIABLES });
    const take = (kubeconfig) =>
      fleetward(["snapshot", "--out", "out", "--context", "local", "--kubeconfig", kubeconfig], { cwd });
    const coverage = (path) =>
      JSON.parse(fleetward(["check", "--snapshot", path, "-o", "json"], { cwd }).stdout).summary.coverage;
    expect(take(cluster.kubeconfig).status).toBe(0);
    const reached = contentsOf(join(cwd, "out/local"));
    for (let turn = 0; turn < 2; turn++) expect(take("absent").stdout).toContain("out/local/last-reached");
    expect(contentsOf(join(cwd, "out/local/last-reached"))).toEqual(reached);
    expect(coverage("out")).not.toBe("complete");
    expect(coverage("out/local/last-reached")).toBe("complete");
    expect(take(cluster.kubeconfig).status).toBe(0);
    expect(readdirSync(join(cwd, "out/local"))).toEqual(Object.keys(reached));
  });
});
