import { afterAll, beforeAll, expect, test } from "vitest";
import { connect } from "../src/adapters/kube/client.ts";
import { discover } from "../src/adapters/kube/discovery.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { describeWith } from "./support/programs.ts";

const configMaps = { apiVersion: "v1", plural: "configmaps", namespace: "default" };
const configMap = (name, data = {}, labels = {}) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name, labels },
  data,
});

describeWith(CLUSTER_PROGRAMS, "the Kubernetes client on a real API server", () => {
  let cluster, client;
  beforeAll(async () => {
    cluster = await startCluster();
    client = connect({ kubeconfig: cluster.kubeconfig, cwd: "/", env: {} });
  });
  afterAll(async () => {
    client?.close();
    await cluster?.stop();
  });

  test("discovery lists kinds with their scope and subresources", async () => {
    const { resources, unavailable } = await discover(client);
    expect(unavailable).toEqual([]);
    expect(resources.find(({ kind }) => kind === "Deployment")).toMatchObject({
      apiVersion: "apps/v1",
      plural: "deployments",
      isNamespaced: true,
      subresources: ["scale", "status"],
    });
  });

  test("text and 64-bit integers come back as they were sent", async () => {
    const data = { text: "a\u0085b\u2028c\u007f\ufeff😀\n", digits: ":12345678901234567890" };
    expect((await client.apply({ ...configMaps, name: "text" }, configMap("text", data))).data).toEqual(data);
    const spec = { terminationGracePeriodSeconds: 2n ** 63n - 1n, containers: [{ name: "a", image: "a" }] };
    const object = { apiVersion: "v1", kind: "PodTemplate", metadata: { name: "long" }, template: { spec } };
    const stored = await client.apply({ ...configMaps, plural: "podtemplates", name: "long" }, object);
    expect(stored.template.spec).toMatchObject(spec);
  });

  test("a list follows pages, and a watch goes on from it", async () => {
    for (const name of ["p1", "p2", "p3"])
      await client.create(configMaps, configMap(name, {}, { paged: "yes" }));
    const labelSelector = "paged=yes";
    const { items, resourceVersion } = await client.list(configMaps, { labelSelector, pageSize: 2 });
    expect(items.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      "ConfigMap p1",
      "ConfigMap p2",
      "ConfigMap p3",
    ]);
    await client.patch({ ...configMaps, name: "p1" }, { data: { a: "b" } });
    await client.delete({ ...configMaps, name: "p2" });
    const seen = [];
    for await (const { type, object } of client.watch(configMaps, {
      labelSelector,
      resourceVersion,
      timeoutSeconds: 1,
    }))
      if (type !== "BOOKMARK") seen.push(`${type} ${object.metadata.name}`);
    expect(seen).toEqual(["MODIFIED p1", "DELETED p2"]);
  });

  test("dry runs and failed preconditions change nothing", async () => {
    const address = { ...configMaps, name: "kept" };
    await client.apply(address, configMap("kept"), { dryRun: true });
    expect(await client.get(address)).toBeUndefined();
    await client.apply(address, configMap("kept"));
    await client.delete(address, { dryRun: true });
    await expect(client.delete(address, { uid: "other" })).rejects.toMatchObject({
      status: 409,
      reason: "Conflict",
    });
    expect(await client.get(address)).toBeDefined();
  });

  test("a name with URL syntax in it addresses just that object", async () => {
    const name = "a b?dryRun=All#é:x";
    const address = { apiVersion: "rbac.authorization.k8s.io/v1", plural: "clusterroles", name };
    await client.apply(address, { apiVersion: address.apiVersion, kind: "ClusterRole", metadata: { name } });
    expect((await client.get(address)).metadata.name).toBe(name);
    for (const bad of ["", "..", "a/status"])
      await expect(client.delete({ ...address, name: bad })).rejects.toThrow("cannot be a name");
  });
});
