import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { audit } from "../src/index.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { fleetward } from "./support/commands.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { folder } from "./support/folder.ts";
import {
  configMap,
  configuration,
  documents,
  entry,
  object,
  policy,
  verdictsOf,
} from "./support/policies.ts";
import { describeWith } from "./support/programs.ts";

const RBAC = "rbac.authorization.k8s.io/v1";
const KEY = { FLEETWARD_SNAPSHOT_KEY: "0123456789abcdef0123456789abcdef" };
const roleRef = (name) => ({ apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name });
const pods = (spec) => object("apps/v1", "Deployment", "web/shop", { spec: { template: { spec } } });
const secret = (password, metadata?) =>
  object("v1", "Secret", "web/db", { stringData: { password }, metadata });
const service = object("v1", "Service", "web/shop", {
  spec: { clusterIP: "10.96.0.50", ports: [{ port: 80 }] },
});

const contents = (image, password) => [
  object("v1", "Namespace", "web"),
  object("v1", "ServiceAccount", "web/auditor"),
  object(RBAC, "ClusterRole", "look", {
    rules: [
      { apiGroups: ["", "apps"], resources: ["configmaps", "services", "deployments"], verbs: ["list"] },
    ],
  }),
  object(RBAC, "ClusterRoleBinding", "look", {
    roleRef: roleRef("look"),
    subjects: [{ kind: "ServiceAccount", name: "auditor", namespace: "web" }],
  }),
  configMap("web/site", { image: "shop:2" }),
  configMap("web/unread", { note: "no policy reads this" }),
  secret(password, { annotations: { "example.com/applied": btoa(password) } }),
  configMap("web/embeds", { manifest: "kind: Secret\nstringData: {a: inner-s3cret}" }),
  service,
  object("apps/v1", "Deployment", "web/shop", {
    spec: {
      selector: { matchLabels: { app: "shop" } },
      template: { metadata: { labels: { app: "shop" } }, spec: { containers: [{ name: "shop", image }] } },
    },
  }),
];

const POLICIES = documents(
  policy("image", [
    entry(
      "musthave",
      pods({ containers: [{ name: "shop", image: '{{ fromConfigMap "web" "site" "image" }}' }] }),
    ),
  ]),
  policy("dropped", [entry("musthave", pods({ hostNetwork: false }))]),
  policy("kept", [entry("musthave", pods({ automountServiceAccountToken: false }))]),
  policy("defaults", [entry("mustonlyhave", service)]),
  policy("password", [entry("musthave", secret("first-s3cret"))]),
  policy("no-tokens", [
    entry("mustnothave", object("v1", "Secret", "web/", { type: "kubernetes.io/service-account-token" })),
  ]),
  policy("immutable", [
    entry("musthave", object("v1", "Service", "web/shop", { spec: { clusterIP: "10.96.0.51" } }), {
      recreateOption: "IfRequired",
    }),
  ]),
);

const SHARED = {
  dropped: "Compliant",
  kept: "NonCompliant",
  defaults: "Compliant",
  "no-tokens": "Compliant",
  immutable: "NonCompliant",
};
const EXPECTED = {
  east: { ...SHARED, image: "Compliant", password: "Compliant" },
  west: { ...SHARED, image: "NonCompliant", password: "NonCompliant" },
};

describeWith(CLUSTER_PROGRAMS, "audit on two real API servers", () => {
  const servers = [];
  let kubeconfig;

  beforeAll(async () => {
    await Promise.all([0, 1].map(async (i) => (servers[i] = await startCluster())));
    for (const [i, objects] of [
      contents("shop:2", "first-s3cret"),
      contents("shop:1", "other-s3cret"),
    ].entries()) {
      const { status, stderr } = servers[i].kubectl(
        ["apply", "--field-manager=deployer", "-f", "-"],
        documents(...objects),
      );
      if (status !== 0) throw new Error(stderr);
    }
    const [east, west] = servers.map((server) =>
      JSON.parse(server.kubectl(["config", "view", "--flatten", "-o", "json"]).stdout),
    );
    const token = servers[0].kubectl(["create", "token", "auditor", "-n", "web"]).stdout.trim();
    const entries = [
      ["east", east.clusters[0].cluster, east.users[0].user],
      ["west", west.clusters[0].cluster, west.users[0].user],
      ["viewer", east.clusters[0].cluster, { token }],
      ["refused", east.clusters[0].cluster, { token: "not-a-token" }],
    ];
    kubeconfig = JSON.stringify({
      clusters: entries.map(([name, cluster]) => ({ name, cluster })),
      users: entries.map(([name, , user]) => ({ name, user })),
      contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    });
  });
  afterAll(() => Promise.all(servers.map((server) => server.stop())));

  function workspace() {
    const cwd = folder({ "policies.yaml": POLICIES, kubeconfig });
    const cli = (line, env = {}) =>
      fleetward(line.split(" "), { cwd, env: { KUBECONFIG: join(cwd, "kubeconfig"), ...env } });
    return { cwd, cli, json: (line, env) => JSON.parse(cli(`${line} -o json`, env).stdout) };
  }

  test("live and snapshot verdicts agree, and nothing is written", () => {
    const { cwd, cli, json } = workspace();
    const state = () =>
      servers.map(
        (server) => server.kubectl(["get", "deploy,svc,cm,secret", "-n", "web", "-o", "json"]).stdout,
      );
    const before = state();
    expect(before).toEqual(servers.map(() => expect.stringContaining('"resourceVersion"')));
    const live = json("audit policies.yaml --context east --context west");
    expect(verdictsOf(live)).toEqual(EXPECTED);
    const causeOf = (name) => live.causes.find((cause) => cause.template === name);
    const [field] = causeOf("image").fields;
    expect(field).toMatchObject({
      path: "spec.template.spec.containers[name=shop].image",
      expected: '"shop:2"',
      actual: '"shop:1"',
      manager: "deployer",
    });
    expect(POLICIES.split("\n")[field.line - 1]).toContain("fromConfigMap");
    expect([causeOf("image").enforcing, causeOf("immutable").enforcing]).toEqual(["update", "recreate"]);

    expect(cli("snapshot policies.yaml --context east --context west --out saved", KEY)).toMatchObject({
      status: 0,
      stderr: "",
    });
    expect(verdictsOf(json("audit policies.yaml --snapshot saved", KEY))).toEqual(EXPECTED);
    expect(verdictsOf(json("audit policies.yaml --snapshot saved/east")).east).toEqual({
      ...EXPECTED.east,
      password: "Unknown",
    });
    expect(state()).toEqual(before);
    const saved = ["objects.jsonl", "fleetward-snapshot.json"].map((name) =>
      readFileSync(join(cwd, "saved/east", name), "utf8"),
    );
    expect(saved.join() + JSON.stringify(live)).not.toMatch(
      /s3cret|Zmlyc3QtczNjcmV0|b3RoZXItczNjcmV0|no policy reads this/,
    );

    writeFileSync(
      join(cwd, "new.yaml"),
      documents(policy("new", [entry("mustnothave", configMap("web/unread"))])),
    );
    expect(verdictsOf(json("audit new.yaml --snapshot saved/east"))).toEqual({ east: { new: "Unknown" } });
    appendFileSync(join(cwd, "saved/west/objects.jsonl"), "{}\n");
    expect(json("audit policies.yaml --snapshot saved/west").clusters[0].unreachable).toMatch(
      /not the file that its index describes/,
    );
  });

  test("a template that reads what a snapshot withholds is Unknown, and one that reads beside it is not", () => {
    const { cwd, cli, json } = workspace();
    const annotations = '(lookup "v1" "ConfigMap" "web" "site").metadata.annotations';
    const unless = (name, condition) =>
      configuration(name, undefined, {
        "object-templates-raw": `{{ if ${condition} }}${JSON.stringify([entry("mustnothave", configMap("web/site"))], null, 1)}{{ end }}`,
      });
    const policies = [
      unless("embedded", 'contains "stringData" (fromConfigMap "web" "embeds" "manifest")'),
      unless("applied", `contains "shop:2" (toJson ${annotations})`),
      unless("beside", `not (index ${annotations} "owner")`),
      unless("keys", 'hasKey (lookup "v1" "Secret" "web" "db").data "password"'),
    ];
    writeFileSync(join(cwd, "reads.yaml"), documents(...policies));
    const live = verdictsOf(json("audit reads.yaml --context east")).east;
    expect(Object.values(live)).toEqual(policies.map(() => "NonCompliant"));
    cli("snapshot reads.yaml --context east --out saved");
    expect(verdictsOf(json("audit reads.yaml --snapshot saved")).east).toEqual({
      ...live,
      embedded: "Unknown",
      applied: "Unknown",
    });
    expect(readFileSync(join(cwd, "saved/east/objects.jsonl"), "utf8")).not.toMatch(
      /s3cret|Zmlyc3QtczNjcmV0/,
    );
  });

  test("what the credentials cannot settle is Unknown, live and saved", () => {
    const { cli, json } = workspace();
    const live = json("audit policies.yaml --context viewer --context refused");
    const { viewer, refused } = verdictsOf(live);
    expect(viewer).toEqual({
      ...EXPECTED.east,
      dropped: "Unknown",
      defaults: "Unknown",
      password: "Unknown",
      "no-tokens": "Unknown",
    });
    expect(new Set(Object.values(refused))).toEqual(new Set(["Unknown"]));
    const taken = cli("snapshot policies.yaml --context viewer --context refused --out saved");
    expect(taken).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("viewer: listing Secret in web is denied"),
    });
    expect(verdictsOf(json("audit policies.yaml --snapshot saved"))).toEqual({ viewer, refused });
    expect(cli("audit policies.yaml --snapshot saved/viewer --policy no-tokens").status).toBe(1);
  });

  test("each kind and namespace is listed once, and a conflict is tried again", async () => {
    let conflicts = 1;
    const proxy = await startFaultProxy(servers[0], ({ method }) =>
      method === "PUT" && conflicts-- > 0 ? { status: 409, body: {} } : undefined,
    );
    const result = await audit({
      cwd: workspace().cwd,
      paths: ["policies.yaml"],
      kubeconfig: proxy.kubeconfig(),
      contexts: ["local"],
    });
    expect(proxy.seen.filter(({ isWrite }) => isWrite)).toEqual([]);
    const lists = proxy.seen
      .filter(({ url }) => url.includes("limit="))
      .map(({ url }) => url.split(/[/?]/).at(-2));
    expect(lists.toSorted((a, b) => a.localeCompare(b))).toEqual([
      "configmaps",
      "deployments",
      "secrets",
      "services",
    ]);
    expect(verdictsOf(result).local).toEqual(EXPECTED.east);
  });

  test("can-i, who-can and check answer for a cluster", () => {
    const { cli, json } = workspace();
    const asker = "-n web --as system:serviceaccount:web:auditor";
    expect(cli("snapshot policies.yaml --context east --out saved").status).toBe(0);
    for (const where of ["--context east", "--snapshot saved"]) {
      expect(
        ["services", "secrets"].map((kind) => cli(`can-i list ${kind} ${asker} ${where}`).status),
      ).toEqual([0, 1]);
      expect(cli(`who-can list services -n web ${where}`).stdout).toContain("web/auditor");
      expect(json(`check ${where}`)).toMatchObject({
        summary: { error: 0, coverage: "complete" },
        roots: [{ path: "east" }],
      });
    }
    expect(json(`can-i list secrets ${asker} --context east --context viewer`)).toMatchObject({
      allowed: false,
      certain: false,
    });
  });

  test("a default role that someone labelled for aggregation counts", () => {
    const { cli } = workspace();
    const ask = () => cli("can-i get secrets --as guest --context west").status;
    servers[1].kubectl(["create", "clusterrolebinding", "guest", "--clusterrole=view", "--user=guest"]);
    expect(ask()).toBe(1);
    servers[1].kubectl([
      "label",
      "clusterrole",
      "cluster-admin",
      "rbac.authorization.k8s.io/aggregate-to-view=true",
    ]);
    expect(ask()).toBe(0);
  });
});
