import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "../src/adapters/kube/client.ts";
import { discover } from "../src/adapters/kube/discovery.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { folder } from "./support/folder.ts";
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

  function open(request) {
    const opened = connect({ cwd: "/", env: {}, ...request });
    onTestFinished(() => opened.close());
    return opened;
  }
  const home = { apiVersion: "v1", plural: "namespaces", name: "default" };
  const pem = (name) => readFileSync(join(dirname(cluster.kubeconfig), name), "utf8");
  const plugin = (script) => ({
    exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script] },
  });

  test("a server without aggregated discovery gives the same resources", async () => {
    const proxy = await startFaultProxy(cluster, ({ headers }) => void (headers.accept = "application/json"));
    const gist = ({ resources }) =>
      resources
        .map((r) => [r.apiVersion, r.plural, r.kind, r.isNamespaced, r.subresources].join())
        .toSorted();
    expect(gist(await discover(open({ kubeconfig: proxy.kubeconfig() })))).toEqual(
      gist(await discover(client)),
    );
    expect(proxy.seen.length).toBeGreaterThan(10);
  });

  test("requests share a connection, and a create that may have happened is not repeated", async () => {
    const proxy = await startFaultProxy(cluster, ({ method }) => (method === "POST" ? "lose" : undefined));
    const own = open({ kubeconfig: proxy.kubeconfig() });
    for (let i = 0; i < 3; i++) await own.get(home);
    await expect(own.create(configMaps, configMap("once"))).rejects.toMatchObject({ code: "ECONNRESET" });
    expect([proxy.seen.length, proxy.connections()]).toEqual([4, 1]);
  });

  test("a deadline or a signal ends a call that gets no answer, and a silent watch", async () => {
    const own = open({ kubeconfig: (await startFaultProxy(cluster, () => "hang")).kubeconfig() });
    await expect(own.get(home, { timeoutMs: 50 })).rejects.toMatchObject({ code: "ETIMEDOUT" });
    await expect(own.get(home, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
      name: "TimeoutError",
    });
    const { resourceVersion } = await client.list(configMaps);
    const quiet = client.watch(configMaps, { resourceVersion, labelSelector: "none", idleMs: 50 });
    await expect(quiet.next()).rejects.toMatchObject({ code: "ETIMEDOUT" });
  });

  test("a plugin's certificate is used, and `as` settings narrow it", async () => {
    const status = { clientCertificateData: pem("admin.crt"), clientKeyData: pem("admin.key") };
    const answer = JSON.stringify({ apiVersion: "client.authentication.k8s.io/v1", status });
    const user = { ...plugin(`console.log(JSON.stringify(${answer}))`), as: "zoë", "as-groups": ["a", "b"] };
    const kubeconfig = (await startFaultProxy(cluster)).kubeconfig(user, { server: cluster.server });
    const reviews = { apiVersion: "authentication.k8s.io/v1", plural: "selfsubjectreviews" };
    expect((await open({ kubeconfig }).create(reviews, {})).status.userInfo).toEqual({
      username: "zoë",
      groups: ["a", "b", "system:authenticated"],
    });
  });

  test("a plugin's broken output is not quoted", async () => {
    const kubeconfig = (await startFaultProxy(cluster)).kubeconfig(plugin("console.log('private')"));
    await expect(open({ kubeconfig }).get(home)).rejects.toThrow(/" printed no ExecCredential of \S+$/);
  });

  test("a server with another name or authority is sent nothing", async () => {
    const proxy = await startFaultProxy(cluster);
    for (const fields of [
      { "tls-server-name": "api.example.com" },
      { "certificate-authority-data": undefined },
    ])
      await expect(open({ kubeconfig: proxy.kubeconfig(undefined, fields) }).get(home)).rejects.toThrow(
        "check the kubeconfig's certificates",
      );
    expect(proxy.seen).toEqual([]);
  });

  test("in a pod, a rotated token is picked up", async () => {
    let valid = "first";
    const proxy = await startFaultProxy(cluster, ({ headers }) =>
      headers.authorization === `Bearer ${valid}` ? undefined : { status: 401 },
    );
    const serviceAccountFolder = folder({ token: "first\n", namespace: "own", "ca.crt": pem("ca.crt") });
    const env = { KUBERNETES_SERVICE_HOST: "127.0.0.1", KUBERNETES_SERVICE_PORT: new URL(proxy.server).port };
    const own = open({ env, serviceAccountFolder });
    await own.get(home);
    writeFileSync(join(serviceAccountFolder, "token"), (valid = "second"));
    expect([own.connection.namespace, (await own.get(home)).kind]).toEqual(["own", "Namespace"]);
  });

  test.for(["http", "socks5"])("goes through a %s proxy with a password", async (scheme) => {
    const front = await startFaultProxy(cluster);
    const port = Number(new URL(front.server).port);
    const heard = [];
    const joinUp = (socket) => {
      const onward = net.connect(port, "127.0.0.1").on("error", () => socket.destroy());
      socket
        .on("error", () => onward.destroy())
        .pipe(onward)
        .pipe(socket);
    };
    const viaConnect = ({ url, headers }, socket) => {
      heard.push(atob(headers["proxy-authorization"].slice(6)), url);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      joinUp(socket);
    };
    const viaSocks = async (socket) => {
      for (const reply of [
        [5, 2],
        [1, 0],
        [5, 0, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        heard.push(String((await once(socket, "data"))[0]));
        socket.write(Buffer.from(reply));
      }
      joinUp(socket);
    };
    const proxy =
      scheme === "http" ? http.createServer().on("connect", viaConnect) : net.createServer(viaSocks);
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const url = `${scheme}://ci:p%40ss@127.0.0.1:${proxy.address().port}`;
    const own = open({ kubeconfig: front.kubeconfig(undefined, { "proxy-url": url }) });
    expect([(await own.get(home)).kind, (await own.get(home)).kind]).toEqual(["Namespace", "Namespace"]);
    expect(heard.join()).toMatch(/ci.p@ss.*127\.0\.0\.1/s);
    expect(front.connections()).toBe(1);
  });
});
