import { expect, test } from "vitest";
import { sensitivePaths } from "../src/core/sensitive.ts";
import { loadFleet } from "../src/engine/load.ts";
import { folder } from "./support/folder.ts";
import { CONFIG_HEAD } from "./support/generator.ts";
import { describeWith } from "./support/programs.ts";

describeWith(["kustomize"], "a sensitive Terraform value", () => {
  test("keeps its mark through a patch, a policy, an overlay and unwrapping", async () => {
    const cwd = folder({
      "kustomization.yaml": "namespace: moved\ngenerators: [generator.yaml]\n",
      "generator.yaml": `${CONFIG_HEAD}policyDefaults: {namespace: ns}
policies: [{name: p, manifests: [{path: bundle, patches: [{data: {added: x}}]}]}]`,
      "bundle/main.tf": `resource "kubernetes_config_map" "a" {
  metadata { name = "a" }
  data = { open = "x", shut = sensitive("hunter2") }
}`,
    });
    const { destinations } = await loadFleet({ cwd, env: process.env });
    const marked = (kind) =>
      sensitivePaths(
        destinations.flatMap(({ objects }) => objects).find(({ object }) => object.kind === kind),
      );
    expect(marked("ConfigMap")).toEqual([["data", "shut"]]);
    expect(marked("Policy").map((path) => path.at(-1))).toEqual(["shut"]);
  });
});
