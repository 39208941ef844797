import { devNull } from "node:os";
import { expect, test } from "vitest";
import { PROVIDER_FOLDER, PROVIDER_OWNER } from "../scripts/programs.mjs";
import { object, useApplyCluster } from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { fleetward, run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";
import { terraform } from "./support/terraform.ts";
import { TYPED_RESOURCES } from "./support/typed-resources.ts";

const PROGRAMS = [...CLUSTER_PROGRAMS, "tofu", "terraform-provider-kubernetes"];

const HEAD = `
terraform {
  required_providers {
    kubernetes = { source = "${PROVIDER_OWNER}/kubernetes" }
  }
}
locals {
  labels = { app = "web" }
}
`;

const CHOSEN_BY_SERVER = /^(uid|resourceVersion|creationTimestamp|status|clusterIPs?|(.*\/)?controller-uid)$/;

const byName = (objects) =>
  Object.fromEntries(
    objects.map((each) => [
      `${each.kind}/${each.metadata.name}`,
      JSON.parse(JSON.stringify(each, (key, value) => (CHOSEN_BY_SERVER.test(key) ? undefined : value))),
    ]),
  );

describeWith(PROGRAMS, "the real hashicorp/kubernetes", () => {
  const world = useApplyCluster();

  function initialised(text: string) {
    const cwd = folder({ "main.tf": HEAD + text });
    const env = { KUBE_CONFIG_PATH: world.cluster.kubeconfig, TF_CLI_CONFIG_FILE: devNull, HOME: cwd };
    const tofu = (command: string, ...args: string[]) => {
      const { status, stdout, stderr } = run("tofu", [command, "-no-color", ...args], { cwd, env });
      if (status !== 0) throw new Error(stderr);
      return stdout;
    };
    tofu("init", `-plugin-dir=${PROVIDER_FOLDER}`);
    tofu("plan", "-out=plan");
    return { cwd, tofu, plan: tofu("show", "-json", "plan") };
  }

  test("stores what build gives, for every kind", { timeout: 300_000 }, () => {
    const { cwd, tofu, plan } = initialised(TYPED_RESOURCES.join("\n"));
    const build = (path: string, input = "") => {
      const { stdout, stderr } = fleetward(["build", "-o", "json", path], { cwd, input });
      expect(stderr).toBe("");
      return JSON.parse(stdout);
    };
    const built = build(".");
    expect(built).toHaveLength(TYPED_RESOURCES.length);
    expect(byName(build("-", plan)), "plan").toEqual(byName(built));

    const kubectl = (...args: string[]) => {
      const list = JSON.stringify({ apiVersion: "v1", kind: "List", items: built });
      const { stdout, stderr } = world.cluster.kubectl([...args, "-f", "-", "-o", "json"], list);
      expect(stderr).not.toMatch(/error/i);
      const printed = JSON.parse(`[${stdout.replaceAll("\n}\n{", "},{")}]`);
      return byName(printed.flatMap((each) => each.items ?? each));
    };
    // A pod is refused without it, and no controller runs here.
    world.kubectl(["create"], object("v1", "ServiceAccount", "default/default"));
    const withDefaults = kubectl("create", "--dry-run=server");
    tofu("apply", "plan");
    expect(withDefaults).toEqual(kubectl("get"));
    expect(Object.keys(byName(build("-", tofu("show", "-json")))).toSorted(), "state").toEqual(
      Object.keys(withDefaults).toSorted(),
    );
  });

  test("knows the same parts of a manifest's object before it is applied", () => {
    const manifest = `resource "kubernetes_manifest" "m" {
      computed_fields = ["spec.ports[0].name"]
      manifest = {
        apiVersion = "v1"
        kind       = "Service"
        metadata   = { name = "web", namespace = "default", labels = { tier = 1 } }
        spec       = { selector = { app = "web" }, ports = [{ name = "web", port = "80" }] }
      }
    }\n`;
    const paths =
      `kind metadata.name metadata.namespace metadata.labels.tier metadata.uid spec.selector spec.type
      spec.clusterIP spec.ports[0].port spec.ports[0].name spec.ports[0].protocol`.split(/\s+/);
    const encoded = (path: string) => `jsonencode(kubernetes_manifest.m.object.${path})`;
    const outputs = paths.map((path, i) => `output "o${i}" { value = ${encoded(path)} }\n`);
    const { planned_values } = JSON.parse(initialised(manifest + outputs.join("")).plan);
    const { objects } = terraform(`${manifest}resource "kubernetes_config_map" "c" {
      metadata { name = "c" }
      data = { ${paths.map((path, i) => `o${i} = ${encoded(path)}`).join(", ")} }
    }`);
    const table = (valueOf) => Object.fromEntries(paths.map((path, i) => [path, valueOf(`o${i}`)]));
    const ours = table((key) => objects[1].data[key]);
    expect(ours).toEqual(table((key) => planned_values.outputs[key].value));
    expect(ours["metadata.name"]).toBe('"web"');
  });
});
