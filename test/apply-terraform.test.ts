// What a Terraform source says of its objects' lives: ignored fields, keeping, forgetting and providers.
import { writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PROVIDER_FOLDER } from "../scripts/programs.mjs";
import { FEATURES } from "../src/cli/features.ts";
import { loadTargets } from "../src/cluster/apply/targets.ts";
import {
  binding,
  configMap,
  expectApplied,
  expectRefused,
  namespace,
  RBAC,
  startApply,
  useApplyCluster,
} from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";
import { applyAsReleased } from "./support/released-inventory.ts";

const typed = (ns, name, ...lines) => `
resource "kubernetes_config_map_v1" "${name}" {
  metadata {
    name      = "${name}"
    namespace = "${ns}"
  }
  ${lines.join("\n")}
}`;
const manifest = (name, given, ...lines) => `
resource "kubernetes_manifest" "${name}" {
  manifest = ${JSON.stringify(given)}
  ${lines.join("\n")}
}`;
const kubectlManifest = (name, given, ...lines) => `
resource "kubectl_manifest" "${name}" {
  yaml_body = jsonencode(${JSON.stringify(given)})
  ${lines.join("\n")}
}`;
const main = (...blocks) => ({ "main.tf": blocks.join("\n") });
const ignore = (list) => `lifecycle { ignore_changes = ${list} }`;
const PROTECTED = "lifecycle { prevent_destroy = true }";
const removed = (from, destroy = false) => `removed {\nfrom = ${from}\nlifecycle { destroy = ${destroy} }\n}`;
const provider = (type, ...lines) => `provider "${type}" {\n${lines.join("\n")}\n}`;
const EAST = provider("kubernetes", 'alias = "east"', 'config_context = "east"');
const WEST = provider("kubernetes", 'alias = "west"', 'config_context = "west"');
const via = (name, to) => typed("default", name, `provider = kubernetes.${to}`);

describe("providers", () => {
  const call = (name, providers = "") => `module "${name}" {\nsource = "./m"\n${providers}\n}`;
  const child = { "m/main.tf": typed("default", "a") };
  const aliased = { "m/main.tf": via("a", "own") };
  const host = (alias, value) => provider("kubernetes", `alias = "${alias}"`, `host = ${value}`);
  const remote = 'data "google_container_cluster" "a" {}\ndata "google_container_cluster" "b" {}';
  const endpoint = (name) => `"https://\${data.google_container_cluster.${name}.endpoint}"`;
  const keyed = (keys) =>
    main(
      provider(
        "kubernetes",
        'alias = "each"',
        'for_each = { a = "east", b = "west", c = "east" }',
        "config_context = each.value",
      ),
      typed("default", "a", `for_each = toset(${keys})`, "provider = kubernetes.each[each.key]"),
    );
  const both = (context) =>
    main(
      provider("kubernetes", 'config_context = "east"'),
      provider("kubectl", `config_context = "${context}"`, 'config_path = "~/.kube/config"'),
      typed("default", "a"),
      kubectlManifest("b", configMap("b")),
    );
  const json = {
    resource: { kubernetes_config_map: { b: { provider: "kubernetes.west", metadata: { name: "b" } } } },
  };

  test.for([
    ["a single alias", false, main(EAST, WEST, via("a", "east"), via("b", "east"))],
    ["an alias and the default", true, main(EAST, via("a", "east"), typed("default", "b"))],
    [
      "an alias whose resource has no instance",
      false,
      main(EAST, WEST, via("a", "east"), typed("a", "b", "provider = kubernetes.west", "count = 0")),
    ],
    [
      "two aliases of one host",
      false,
      main('locals { h = "x" }', host("a", "local.h"), host("b", '"x"'), via("a", "a"), via("b", "b")),
    ],
    [
      "two aliases of one unknown host",
      false,
      main(remote, host("a", endpoint("a")), host("b", endpoint("a")), via("a", "a"), via("b", "b")),
    ],
    [
      "two unknown hosts",
      true,
      main(remote, host("a", endpoint("a")), host("b", endpoint("b")), via("a", "a"), via("b", "b")),
    ],
    ["both providers for one context", false, both("east")],
    ["both providers for two contexts", true, both("west")],
    ["a module that inherits", false, { ...child, ...main(call("a"), typed("default", "b")) }],
    [
      "a module that is passed another",
      true,
      {
        ...child,
        ...main(EAST, call("a", "providers = { kubernetes = kubernetes.east }"), typed("default", "b")),
      },
    ],
    [
      "a module that is passed the same, renamed",
      false,
      {
        ...aliased,
        ...main(EAST, call("a", "providers = { kubernetes.own = kubernetes.east }"), via("b", "east")),
      },
    ],
    ["instances of a provider for one context", false, keyed('["a", "c"]')],
    ["instances of a provider for two", true, keyed('["a", "b"]')],
    [
      "an alias in a JSON file",
      true,
      { ...main(EAST, WEST, via("a", "east")), "more.tf.json": JSON.stringify(json) },
    ],
  ])("%s is refused: %s", async ([, isRefused, files]) => {
    const { findings, gaps } = await loadTargets({
      features: FEATURES,
      cwd: folder(files),
      env: {},
      contexts: [],
    });
    expect([...findings, ...gaps].map(({ rule }) => rule)).toEqual(
      isRefused ? ["apply/several-clusters"] : [],
    );
  });
});

test.for(["[data.*.a]", "[dtaa]", "var.list"])(
  "an ignore_changes of %s holds its object back",
  async (list) => {
    const cwd = folder(main(typed("default", "a", ignore(list))));
    const { findings, targets } = await loadTargets({ features: FEATURES, cwd, env: {}, contexts: [] });
    expect([findings.map(({ rule }) => rule), targets[0].objects]).toEqual([
      ["terraform/invalid-resource"],
      [],
    ]);
  },
);

describeWith([...CLUSTER_PROGRAMS, "tofu", "terraform-provider-kubernetes"], "fleetward apply", () => {
  const world = useApplyCluster();
  const { apply, get, kubectl, names } = world;
  const patch = (kind, name, ns, change) =>
    expect(world.cluster.kubectl(["patch", kind, name, "-n", ns, "-p", JSON.stringify(change)]).status).toBe(
      0,
    );

  function place(ns) {
    kubectl(["create"], namespace(ns));
    const prune = (given, ...more) => apply(given, "--prune", `--inventory=${ns}/set`, ...more);
    return { prune, base: typed(ns, "base"), left: () => names("configmaps", ns) };
  }

  test("sets ignored fields at creation only, and the others always", async () => {
    const { prune } = place("ignored");
    const module = (value) => {
      const data = { "a.b": value, c: value };
      const given = (name) => configMap(`ignored/${name}`, data);
      const written = `data = ${JSON.stringify(data)}`;
      return main(
        typed("ignored", "key", written, ignore('[data["a.b"], metadata[0].annotations]')),
        typed("ignored", "map", written, ignore("[data]")),
        typed("ignored", "all", written, ignore("all")),
        typed("ignored", "none", written),
        manifest("manifest", given("manifest"), ignore('[manifest.data["a.b"]]')),
        kubectlManifest("fields", given("fields"), 'ignore_fields = ["data.a.b"]'),
        kubectlManifest("body", given("body"), ignore("[yaml_body]")),
      );
    };
    const all = ["key", "manifest", "fields", "map", "all", "body"];
    const values = () =>
      [...all, "none"].map((name) => Object.values(get("configmap", `ignored/${name}`).data).join());
    await expectApplied(prune(module("1")), "7 created");
    await expectApplied(prune(module("2")), "4 changed, 3 unchanged");
    expect(values()).toEqual(["1,2", "1,2", "1,2", "1,1", "1,1", "1,1", "2,2"]);
    for (const name of all) patch("configmap", name, "ignored", { data: { "a.b": "live" } });
    patch("configmap", "map", "ignored", { data: { c: null } });
    await expectApplied(prune(module("2"), "--force-conflicts"), "7 unchanged");
    await expectApplied(prune(module("3")), "4 changed, 3 unchanged");
    expect(values()).toEqual(["live,3", "live,3", "live,3", "live", "live,1", "live,1", "3,3"]);
  });

  test("follows an ignored path into lists, and into a Secret's data", async () => {
    const { prune } = place("lists");
    const labels = { app: "a" };
    const module = (n) => {
      const containers = [{ name: "app", image: `app:${n}`, workingDir: `/${n}` }];
      const spec = {
        replicas: n,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers } },
      };
      const deployment = {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata: { name: "a", namespace: "lists" },
        spec,
      };
      const metadata = 'metadata {\nname = "a"\nnamespace = "lists"\n}';
      const subject = (name) => `subject {\nkind = "Group"\nname = "${name}${n}"\nnamespace = ""\n}`;
      return main(
        manifest(
          "a",
          deployment,
          ignore("[manifest.spec.replicas, manifest.spec.template.spec.containers[0].image]"),
        ),
        `resource "kubernetes_secret" "a" {\n${metadata}\ndata = { a = "${n}", b = "${n}" }\n${ignore("[data.a]")}\n}`,
        `resource "kubernetes_role_binding" "a" {
          ${metadata}
          role_ref {\napi_group = "${RBAC}"\nkind = "ClusterRole"\nname = "role${n}"\n}
          ${subject("first")}
          ${subject("second")}
          ${ignore("[subject[1].name, role_ref.0.name]")}
        }`,
      );
    };
    await expectApplied(prune(module(1)), "3 created");
    const containers = [{ name: "injected", image: "proxy" }];
    patch("deployment", "a", "lists", { spec: { replicas: 7, template: { spec: { containers } } } });
    await expectApplied(prune(module(2)), "3 changed");
    await expectApplied(prune(module(2)), "3 unchanged");
    const { spec } = get("deployment", "lists/a");
    expect(spec).toMatchObject({
      replicas: 7,
      template: { spec: { containers: [{ image: "proxy" }, { image: "app:1", workingDir: "/2" }] } },
    });
    expect(get("secret", "lists/a").data).toEqual({ a: btoa("1"), b: btoa("2") });
    expect(get("rolebinding", "lists/a")).toMatchObject({
      roleRef: { name: "role1" },
      subjects: [{ name: "first2" }, { name: "second1" }],
    });
  });

  test("neither replaces nor prunes what prevent_destroy or apply_only keeps, until that is lifted", async () => {
    const { prune, base, left } = place("kept");
    const bound = (role, ...lines) => manifest("b", binding("kept/b", role), ...lines);
    const others = [
      typed("kept", "counted", "count = var.n", PROTECTED),
      typed("kept", "plain", "count = var.n"),
      kubectlManifest("only", configMap("kept/only"), "count = var.n", "apply_only = true"),
      'variable "n" {}',
    ];
    const module = (...blocks) => main(base, ...others, ...blocks);
    await expectApplied(prune(module(bound("view", PROTECTED)), "--var=n=1"), "5 created");
    await expectRefused(
      prune(module(bound("edit", PROTECTED)), "--var=n=1", "--replace"),
      "prevent_destroy",
      1,
    );
    await expectApplied(prune(module(), "--var=n=0"), "1 unchanged, 1 pruned, 3 spared");
    expect([left(), get("rolebinding", "kept/b").roleRef.name]).toEqual([
      ["base", "counted", "only", "set"],
      "view",
    ]);
    await expectApplied(
      prune(module(bound("edit")), "--var=n=0", "--replace"),
      "1 replaced, 1 unchanged, 2 spared",
    );
    await expectApplied(prune(module(), "--var=n=0"), "1 unchanged, 1 pruned, 2 spared");
  });

  test("spares what a removed block forgets, also once the block has gone", async () => {
    const { prune, base, left } = place("forgot");
    const calls = [
      'module "whole" {\nsource = "./whole"\nfor_each = toset(["a.b"])\n}',
      'module "inner" { source = "./inner" }',
    ];
    const before = {
      ...main(base, ...["a", "ab", "destroyed"].map((name) => typed("forgot", name, "count = 1")), ...calls),
      "whole/main.tf": typed("forgot", "in-whole"),
      "inner/main.tf": typed("forgot", "in-inner"),
    };
    const blocks = [
      removed("kubernetes_config_map_v1.a"),
      removed("kubernetes_config_map_v1.destroyed", true),
      removed("module.whole"),
    ];
    const after = {
      ...main(base, ...blocks, calls[1]),
      "inner/main.tf": removed("kubernetes_config_map_v1.in-inner"),
    };
    await expectApplied(prune(before), "6 created");
    await expectApplied(apply(after, "--inventory=forgot/set"), "1 unchanged");
    await expectApplied(prune(main(base)), "1 unchanged, 2 pruned, 3 spared");
    expect(left()).toEqual(["a", "base", "in-inner", "in-whole", "set"]);
    await expectApplied(prune(main(base, typed("forgot", "a"))), "2 unchanged, 2 spared");
    await expectApplied(prune(main(base)), "1 unchanged, 1 pruned, 2 spared");
  });

  test("spares what a removed block may have made, in an inventory of release 0.1.0", async () => {
    const { prune, base } = place("earlier");
    applyAsReleased(world, "earlier", [configMap("earlier/a"), binding("earlier/b", "view")]);
    await expectApplied(
      prune(main(base, removed("kubernetes_config_map_v1.a"))),
      "1 created, 1 pruned, 1 spared",
    );
    await expectApplied(prune(main(base)), "1 unchanged, 1 spared");
  });

  test("prunes nothing under other variables or another workspace, but does for another value", async () => {
    const { prune, base } = place("inputs");
    const files = {
      ...main(
        base,
        'variable "n" { default = 0 }',
        typed("inputs", "a", 'count = terraform.workspace == "default" ? var.n : 0'),
      ),
      "prod.tfvars": "",
      "test.tfvars": "",
    };
    await expectApplied(prune(files, "--var-file=prod.tfvars", "--var=n=1"), "2 created");
    await expectRefused(prune(files, "--var-file=prod.tfvars"), "with a value for var.n");
    await expectRefused(prune(files, "--var-file=test.tfvars", "--var=n=0"), "(--var-file prod.tfvars)");
    const flags = ["--yes", "--prune", "--inventory=inputs/set", "--var-file=prod.tfvars", "--var=n=1"];
    await expectRefused(
      startApply(world.cluster.kubeconfig, files, flags, { TF_WORKSPACE: "test" }).done,
      "the workspace test",
    );
    await expectApplied(prune(files, "--var-file=prod.tfvars", "--var=n=0"), "1 unchanged, 1 pruned");
  });

  test("sends a module for two clusters to neither, and one cluster's file to it", async () => {
    const files = { ...main(EAST, WEST), "east.tf": via("east", "east"), "west.tf": via("west", "west") };
    for (const given of [[], ["--allow-partial"], ["east.tf", "west.tf"]])
      await expectRefused(apply(files, ...given), "kubernetes.west, and others through kubernetes.east", 1);
    expect(get("configmap", "east")).toBeUndefined();
    await expectApplied(apply(files, "east.tf"), "1 created");
  });

  test("reads forgetting, targeting and aliases from OpenTofu's plans", async () => {
    const { prune, base, left } = place("planned");
    const cwd = folder();
    const env = {
      KUBE_CONFIG_PATH: world.cluster.kubeconfig,
      KUBE_HOST: world.cluster.server,
      TF_CLI_CONFIG_FILE: devNull,
      HOME: cwd,
    };
    const tofu = (...args) => {
      const { status, stdout, stderr } = run("tofu", args, { cwd, env });
      expect({ status, stderr }).toMatchObject({ status: 0 });
      return stdout;
    };
    const owner =
      'terraform {\nrequired_providers {\nkubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }\n}\n}';
    const write = (...blocks) => writeFileSync(join(cwd, "main.tf"), [owner, base, ...blocks].join("\n"));
    const plan = (...flags) => {
      tofu("plan", "-out=plan", ...flags);
      return { "plan.json": tofu("show", "-json", "plan") };
    };
    const [old, gone, guarded] = [
      typed("planned", "old"),
      typed("planned", "gone"),
      typed("planned", "guarded", PROTECTED),
    ];
    write(old, gone, guarded);
    tofu("init", `-plugin-dir=${PROVIDER_FOLDER}`);
    tofu("apply", "-auto-approve");
    await expectApplied(prune(main(base, old, gone, guarded)), "4 changed");
    await expectRefused(prune(plan("-target=kubernetes_config_map_v1.base")), "this plan is incomplete", 1);
    write(guarded, removed("kubernetes_config_map_v1.old"));
    await expectApplied(prune(plan()), "2 unchanged, 1 pruned, 1 spared");
    await expectApplied(prune(main(base)), "1 unchanged, 2 spared");
    expect(left()).toEqual(["base", "guarded", "old", "set"]);

    const fresh = typed("planned", "fresh");
    await expectApplied(prune(main(base, fresh)), "1 created, 1 unchanged, 2 spared");
    write(fresh);
    tofu("state", "rm", ...["old", "gone", "guarded"].map((name) => `kubernetes_config_map_v1.${name}`));
    await expectApplied(prune(plan("-target=kubernetes_config_map_v1.base")), "1 unchanged, 3 spared");
    write(provider("kubernetes", 'alias = "named"', 'config_context = "local"'), via("named", "named"));
    await expectRefused(prune(plan()), "apply/several-clusters", 1);
  });
});

test("a module that reads an ignored file keeps its lifecycle and what it lets go", async () => {
  const cwd = folder({
    ".gitignore": "local.txt\n",
    "local.txt": "private",
    "main.tf": `resource "kubernetes_config_map" "a" {
      metadata { name = "a" }
      data = { a = file("local.txt") }
      lifecycle { prevent_destroy = true }
    }
    removed {
      from = kubernetes_config_map.old
      lifecycle { destroy = false }
    }`,
  });
  run("git", ["init", "--quiet"], { cwd });
  const { targets } = await loadTargets({ features: FEATURES, cwd, env: process.env, contexts: [] });
  expect(targets).toMatchObject([
    {
      objects: [{ life: { keptBy: expect.any(String) } }],
      letGo: [{ address: "kubernetes_config_map.old" }],
    },
  ]);
  expect(targets[0].objects[0].origin(["data", "a"]).isSensitive).toBe(true);
});
