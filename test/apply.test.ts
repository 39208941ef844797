import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  applyVia,
  binding,
  configMap,
  crd,
  expectApplied,
  namespace,
  object,
  RBAC,
  sources,
  startApply,
  useApplyCluster,
} from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { built, run } from "./support/commands.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { folder } from "./support/folder.ts";
import { expectAccessAsPredicted } from "./support/predicted-access.ts";
import { describeWith } from "./support/programs.ts";

const BUNDLE = `
resource "kubernetes_namespace_v1" "own" {
  metadata { name = "bundle" }
}
resource "kubernetes_service_account_v1" "own" {
  metadata {
    name      = "operator"
    namespace = "bundle"
  }
}
resource "kubectl_manifest" "role" {
  for_each  = { Role = ["secrets", "pods/log"], ClusterRole = ["nodes", "configmaps"] }
  yaml_body = <<-YAML
    apiVersion: ${RBAC}/v1
    kind: \${each.key}
    metadata: {name: operator, namespace: bundle}
    rules: [{apiGroups: [""], resources: \${jsonencode(each.value)}, verbs: [get, create]}]
  YAML
}
resource "kubectl_manifest" "binding" {
  for_each  = toset(["Role", "ClusterRole"])
  yaml_body = <<-YAML
    apiVersion: ${RBAC}/v1
    kind: \${each.key}Binding
    metadata: {name: operator, namespace: bundle}
    roleRef: {apiGroup: ${RBAC}, kind: \${each.key}, name: operator}
    subjects: [{kind: ServiceAccount, name: operator, namespace: bundle}]
  YAML
}
`;

describeWith(CLUSTER_PROGRAMS, "fleetward apply", () => {
  const world = useApplyCluster({ controllers: true });
  const { apply, get, kubectl } = world;

  test("installs in order, keeps every field, and then writes nothing", async () => {
    const ingress = [
      { from: [{ podSelector: { matchLabels: { app: "web" } } }], ports: [{ port: 80, protocol: "TCP" }] },
    ];
    const limits = [{ type: "Container", default: { cpu: "500m" } }];
    const all = [
      object("example.com/v1", "Widget", "first/w", { size: 2n ** 63n - 1n }),
      binding("first/b", "view"),
      object("networking.k8s.io/v1", "NetworkPolicy", "first/n", { spec: { podSelector: {}, ingress } }),
      object("v1", "LimitRange", "first/l", { spec: { limits } }),
      object("v1", "Secret", "first/s", { stringData: { a: "b" } }),
      object(`${RBAC}/v1`, "ClusterRole", "gathered", {
        aggregationRule: {
          clusterRoleSelectors: [{ matchLabels: { [`${RBAC}/aggregate-to-view`]: "true" } }],
        },
        rules: [],
      }),
      crd("Widget", { size: { type: "integer" } }),
      namespace("first"),
    ];
    const proxy = await startFaultProxy(world.cluster);
    const cwd = sources(all);
    const again = (...flags) =>
      applyVia(proxy.kubeconfig(), cwd, "--prune", "--inventory=first/set", ...flags);
    expect(await again("--dry-run")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("8 created"),
    });
    expect(proxy.seen.filter(({ isWrite }) => isWrite)).toEqual([]);
    await expectApplied(again(), "8 created");
    expect(get("networkpolicy", "first/n").spec.ingress).toEqual(ingress);
    expect(get("limitrange", "first/l").spec.limits).toMatchObject(limits);
    expect(world.cluster.kubectl(["get", "widget", "w", "-n", "first", "-o", "json"]).stdout).toContain(
      "9223372036854775807",
    );
    proxy.seen.length = 0;
    const { annotations } = get("configmap", "first/set").metadata;
    await expectApplied(again(), "8 unchanged");
    // Only the lock comes and goes.
    expect(proxy.seen.filter(({ isWrite, url }) => isWrite && !url.includes("/configmaps/set?"))).toEqual([]);
    expect(get("configmap", "first/set").metadata.annotations).toEqual(annotations);
  });

  test("a CRD and its object gain a field in one run", async () => {
    const text = { type: "string" };
    const gadget = (fields) => object("example.com/v1", "Gadget", "g", fields);
    await expectApplied(apply([crd("Gadget", { a: text }), gadget({ a: "1" })]), "2 created");
    await expectApplied(
      apply([crd("Gadget", { a: text, b: text }), gadget({ a: "1", b: "2" })]),
      "2 changed",
    );
    expect(get("gadget", "g").b).toBe("2");
  });

  test("a CRD that cannot be served fails on every run, not only the first", async () => {
    const rival = crd("Rival", {});
    rival.spec.names.kind = "Original";
    await expectApplied(apply([crd("Original", {})]), "1 created");
    for (let i = 0; i < 2; i++)
      expect(await expectApplied(apply([rival]), "1 failed", 1)).toContain("names were not accepted");
  });

  test("a Terraform bundle's account can do just what can-i predicted", async () => {
    await expectApplied(apply({ "main.tf": BUNDLE }), "6 created");
    await expectAccessAsPredicted(world.cluster, sources({ "main.tf": BUNDLE }), "bundle", "operator");
  });

  test.for([
    { name: "client-side", how: ["apply"] },
    { name: "created", how: ["create"] },
    { name: "server-side", how: ["apply", "--server-side"] },
    { name: "provider", how: ["create", "--field-manager=HashiCorp"] },
    { name: "manifest", how: ["apply", "--server-side", "--field-manager=Terraform"] },
  ])("takes over in place, so that later changes and removals work: $name", async ({ name, how }) => {
    kubectl(how, configMap(name, { a: "1", b: "2", theirs: "3" }));
    const { uid } = get("configmap", name).metadata;
    expect(await expectApplied(apply([configMap(name, { a: "1", b: "2" })]), "1 changed")).toContain(
      "taken over from",
    );
    const shown = await expectApplied(apply([configMap(name, { a: "9" })]), "1 changed");
    expect(shown).toContain('- data.a: "1"\n      + data.a: "9"\n      - data.b: "2"\n');
    const { data, metadata } = get("configmap", name);
    expect([data, metadata.uid]).toEqual([{ a: "9", theirs: "3" }, uid]);
  });

  test("a grant that only the cluster has is warned of on every run, until the source empties it", async () => {
    const policy = (spec) =>
      object("networking.k8s.io/v1", "NetworkPolicy", "closed", { spec: { podSelector: {}, ...spec } });
    const { subjects: _, ...unbound } = binding("kept", "admin");
    for (const theirs of [binding("kept", "admin"), policy({ ingress: [{}] })]) kubectl(["create"], theirs);
    for (const summary of ["2 changed", "2 unchanged"])
      expect(await expectApplied(apply([unbound, policy({})]), summary)).toMatch(
        /keeps spec.ingress that.*keeps subjects that/s,
      );
    const emptied = apply([{ ...unbound, subjects: [] }, policy({ ingress: [] })], "--force-conflicts");
    expect(await expectApplied(emptied, "2 changed")).not.toContain("warning");
    expect(get("rolebinding", "kept").subjects).toBeUndefined();
  });

  test("an immutable change is shown without the server's defaults", async () => {
    const template = (image) => ({ spec: { restartPolicy: "Never", containers: [{ name: "a", image }] } });
    const job = (image) => [object("batch/v1", "Job", "once", { spec: { template: template(image) } })];
    await expectApplied(apply(job("old")), "1 created");
    expect((await expectApplied(apply(job("new")), "1 failed", 1)).match(/[-+] spec.*/g)).toEqual([
      '- spec.template.spec.containers[0].image: "old"',
      '+ spec.template.spec.containers[0].image: "new"',
    ]);
  });

  test("a conflict names the other manager, stops nothing else, and needs --force-conflicts", async () => {
    kubectl(["apply", "--server-side", "--field-manager=tuner"], configMap("disputed", { a: "0" }));
    kubectl(["apply"], configMap("inherited", { a: "0" }));
    const all = [configMap("disputed"), configMap("inherited", { a: "1", b: "2" })];
    expect(await expectApplied(apply(all), "1 changed, 1 failed", 1)).toMatch(
      /all.yaml:2:1: "tuner" manages data.a/,
    );
    expect(get("configmap", "disputed").data.a).toBe("0");
    await expectApplied(apply(all, "--force-conflicts"), "1 changed, 1 unchanged");
    kubectl(["apply"], configMap("inherited", { a: "5" }));
    await expectApplied(apply(all), "1 unchanged, 1 failed", 1);
  });

  test("a changed roleRef needs --replace, which deletes nothing for an invalid successor", async () => {
    await expectApplied(apply([binding("swap", "view")]), "1 created");
    expect(await expectApplied(apply([binding("swap", "edit")]), "1 failed", 1)).toContain(
      "roleRef cannot change",
    );
    const invalid = { ...binding("swap", "edit"), subjects: [{ kind: "Robot", name: "x" }] };
    await expectApplied(apply([invalid], "--replace"), "1 failed", 1);
    expect(get("rolebinding", "swap").roleRef.name).toBe("view");
    await expectApplied(apply([binding("swap", "edit")], "--replace"), "1 replaced");
    expect(get("rolebinding", "swap").roleRef.name).toBe("edit");
  });

  test("Secret values appear in no preview or relayed error", async () => {
    const secret = (stringData) => [object("v1", "Secret", "login", { stringData })];
    kubectl(["apply"], secret({ word: "first-value" })[0]);
    const runs = [
      await apply(secret({ word: "second-value", gone: "third-value" })),
      await apply(secret({ word: "fourth-value" }), "-o", "json"),
      await apply(secret({ word: 86753091 })),
    ];
    expect(runs.map(({ status }) => status)).toEqual([0, 0, 1]);
    expect(runs[0].stdout).toContain("~ data.word: (hidden)");
    expect(JSON.stringify(runs)).not.toMatch(/-value|86753091|Zmlyc3Q|c2Vjb25k|dGhpcm|Zm91cnRo/);
    expect(Object.keys(get("secret", "login").data)).toEqual(["word"]);
  });

  test("nor do sensitive Terraform values, even once they have left the source", async () => {
    const module = (labels) => ({
      "main.tf": `variable "word" { sensitive = true }
        resource "kubernetes_manifest" "a" {
          manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "marked", namespace = "default", labels = ${labels} } }
        }`,
    });
    const runs = [];
    for (const word of ["first-value", "second-value", "third-value !"])
      runs.push(await apply(module("{ word = var.word }"), `--var=word=${word}`));
    runs.push(await apply(module('{ other = "plain" }'), "--var=word=x"));
    expect(runs.map(({ status }) => status)).toEqual([0, 0, 1, 0]);
    expect(runs[2].stdout).toContain('Invalid value: "(hidden)"');
    expect(JSON.stringify(runs)).not.toContain("-value");
  });

  test("nor does a value from an ignored file, once that has left the source", async () => {
    const generating = (from) =>
      `configMapGenerator: [{name: local, ${from}, options: {disableNameSuffixHash: true}}]`;
    const cwd = sources({
      ".gitignore": "local.env\n",
      "local.env": "dsn=unspoken-value\n",
      "kustomization.yaml": generating("envs: [local.env]"),
    });
    expect(run("git", ["init", "-q"], { cwd }).status).toBe(0);
    await expectApplied(apply(cwd), "1 created");
    await expectApplied(apply(cwd), "1 unchanged");
    const plainly = (dsn) => expectApplied(apply([configMap("local", { dsn })]), "1 changed");
    expect(await plainly("first")).not.toContain("unspoken");
    expect(await plainly("second")).toContain('- data.dsn: "first"');
  });

  test("nor does a name that is sensitive, which is sent as it is", async () => {
    const files = {
      "main.tf": `variable "word" { sensitive = true }
        resource "kubectl_manifest" "a" {
          for_each  = toset(["a", "b"])
          yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: \${var.word}-\${each.key}}, data: {\${var.word}: x}}"
        }`,
    };
    const runs = [];
    for (const flags of [["--dry-run", "-o", "json"], []])
      runs.push(await apply(files, "--var=word=unspoken", ...flags));
    expect(runs.map(({ status }) => status)).toEqual([0, 0]);
    expect(runs[1].stdout).toMatch(/\(hidden 1\)-a[^]*\(hidden 1\)-b/);
    expect(JSON.stringify(runs)).not.toContain("unspoken");
    expect(get("configmap", "unspoken-a").data).toEqual({ unspoken: "x" });
  });

  test("a partial render is applied only on request, and never pruned by", async () => {
    const files = {
      "good.json": JSON.stringify(configMap("partial")),
      "bad.yaml": "apiVersion: v1\nkind: [",
    };
    const paths = Object.keys(files);
    for (const flags of [[], ["--allow-partial", "--prune", "--inventory=partial-set"]])
      expect(await apply(files, ...paths, ...flags)).toMatchObject({
        status: 1,
        stderr: expect.stringContaining("Nothing was applied"),
      });
    expect(get("configmap", "partial")).toBeUndefined();
    await expectApplied(apply(files, ...paths, "--allow-partial"), "1 created", 1);
  });

  test("asks on a terminal, and refuses to go on without one", async () => {
    const refused = await startApply(world.cluster.kubeconfig, [configMap("asked")], []).done;
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("--yes") });
    const line = `'${process.execPath}' '${built("fleetward")}' apply --kubeconfig '${world.cluster.kubeconfig}'`;
    const answer = (input) =>
      run("script", ["-qec", line, "/dev/null"], { cwd: sources([configMap("asked")]), input });
    expect(answer("\n")).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("Make 1 change? [y/N]"),
    });
    expect(get("configmap", "asked")).toBeUndefined();
    expect(answer("y\n")).toMatchObject({ status: 0, stdout: expect.stringContaining("Applying 1/1") });
    expect(get("configmap", "asked")).toBeDefined();
  });

  test("each cluster of a fleet gets its own sources, whatever happens to the others", async () => {
    const dead = await startFaultProxy(world.cluster, () => "drop");
    const config = JSON.parse(readFileSync(world.cluster.kubeconfig, "utf8"));
    config.clusters.push({ name: "dead", cluster: { ...config.clusters[0].cluster, server: dead.server } });
    config.contexts.push({ name: "edge", context: { cluster: "dead", user: "admin" } });
    const kubeconfig = join(folder({ config: JSON.stringify(config) }), "config");
    const objectDefinition = configMap("default/wrapped");
    const files = {
      "fleetward.yaml":
        "clusters: {hub: {}, edge: {}}\ncontexts: {hub: local}\nsources: [{path: hub, to: hub}, {path: edge, to: edge}]",
      "hub/a.json": JSON.stringify(configMap("for-hub")),
      "hub/policy.json": JSON.stringify(
        object("policy.open-cluster-management.io/v1", "ConfigurationPolicy", "default/p", {
          spec: {
            remediationAction: "enforce",
            "object-templates": [{ complianceType: "musthave", objectDefinition }],
          },
        }),
      ),
      "edge/a.json": JSON.stringify(configMap("for-edge")),
    };
    const { status, stdout } = await applyVia(kubeconfig, files, "-o", "json");
    const [hub, edge] = JSON.parse(stdout).clusters;
    expect(hub.objects.map(({ action, name, error }) => [action, name, error?.rule])).toEqual([
      ["created", "for-hub", undefined],
      ["failed", "p", "apply/unknown-kind"],
    ]);
    expect([status, edge.error]).toEqual([2, expect.stringContaining("ECONNRESET")]);
    expect((await applyVia(kubeconfig, files, "hub", "--prune", "--inventory=part")).stderr).toContain(
      "only some of the sources",
    );
    expect((await applyVia(kubeconfig, files, "--context=other")).stderr).toContain(
      'has the context "other"',
    );
  });
});
