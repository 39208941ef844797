import { afterAll, beforeAll, expect, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { CLUSTER_PROGRAMS, startCluster, type Cluster } from "../test/support/cluster.ts";
import { fleetward } from "../test/support/commands.ts";
import { expectAccessAsPredicted } from "../test/support/predicted-access.ts";
import { describeWith } from "../test/support/programs.ts";

describeWith(CLUSTER_PROGRAMS, "the CDI operator's Terraform bundle", () => {
  let cluster: Cluster;
  // Without the garbage collector, which would delete the bundle: its owner is not on this cluster.
  beforeAll(async () => {
    cluster = await startCluster();
  });
  afterAll(() => cluster?.stop());

  test("applies, and its account can do just what can-i predicted", async () => {
    const cwd = inProject("../shared/corpus/terraform/modules/cdi-operator");
    const apply = () => fleetward(["apply", "--yes", "--kubeconfig", cluster.kubeconfig], { cwd });
    cluster.kubectl(["create", "namespace", "cdi"]);
    expect(apply()).toMatchObject({ status: 0, stdout: expect.stringContaining("local: 5 created\n") });
    expect(apply()).toMatchObject({ status: 0, stdout: expect.stringContaining("local: 5 unchanged\n") });
    await expectAccessAsPredicted(cluster, cwd, "cdi", "cdi-operator");
  });
});
