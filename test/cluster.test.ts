import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { describeWith } from "./support/programs.ts";

describeWith(CLUSTER_PROGRAMS, "the tests' control plane", () => {
  test("authorizes with aggregated roles, and is gone once stopped", async () => {
    const cluster = await startCluster({ controllers: true });
    onTestFinished(() => cluster.stop());
    const question = ["auth", "can-i", "get", "pods", "--as=reader"];
    expect(cluster.kubectl(question).stdout).toBe("no\n");
    cluster.kubectl(["create", "rolebinding", "reader", "--clusterrole=view", "--user=reader"]);
    await expect.poll(() => cluster.kubectl(question).stdout, { timeout: 30_000 }).toBe("yes\n");

    await cluster.stop();
    const [error] = await once(connect(Number(new URL(cluster.server).port), "127.0.0.1"), "error");
    expect(error.code).toBe("ECONNREFUSED");
    expect(existsSync(cluster.kubeconfig)).toBe(false);
  });
});
