import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { connect } from "../src/adapters/kube/client.ts";
import { discoverApis } from "../src/adapters/kube/discovery.ts";
import { certificatesIn, systemAuthorities } from "../src/adapters/kube/trust.ts";
import { issueCertificate } from "./support/cluster-credentials.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { built, run } from "./support/commands.ts";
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
    const { resources, unavailable } = await discoverApis(client);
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
  const inCluster = (name) => join(dirname(cluster.kubeconfig), name);
  const pem = (name) => readFileSync(inCluster(name), "utf8");
  const plugin = (script) => ({
    exec: { apiVersion: "client.authentication.k8s.io/v1", command: process.execPath, args: ["-e", script] },
  });

  test("a server without aggregated discovery gives the same resources", async () => {
    const proxy = await startFaultProxy(cluster, ({ headers }) => void (headers.accept = "application/json"));
    const gist = ({ resources }) =>
      resources
        .map((r) => [r.apiVersion, r.plural, r.kind, r.isNamespaced, r.subresources].join())
        .toSorted();
    expect(gist(await discoverApis(open({ kubeconfig: proxy.kubeconfig() })))).toEqual(
      gist(await discoverApis(client)),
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

  /** A proxy on loopback that leads only to `front`. It lets in whoever asks, or answers as `refusal` says. */
  async function startProxy(scheme, front, { refusal = 0, certificate = "server" } = {}) {
    const heard = [];
    const joinUp = (socket) => {
      const onward = net
        .connect(Number(new URL(front.server).port), "127.0.0.1")
        .on("error", () => socket.destroy());
      socket
        .on("error", () => onward.destroy())
        .pipe(onward)
        .pipe(socket);
    };
    const viaConnect = ({ url, headers }, socket) => {
      heard.push(
        atob(headers["proxy-authorization"].slice(6)),
        url,
        socket.getPeerCertificate?.().subject?.CN,
      );
      if (refusal) return void socket.end(`HTTP/1.1 ${refusal} No\r\n\r\n`);
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      joinUp(socket);
    };
    const viaSocks = async (socket) => {
      for (const reply of [
        [5, 2],
        [1, 0],
        [5, refusal, 0, 1, 0, 0, 0, 0, 0, 0],
      ]) {
        heard.push(String((await once(socket, "data"))[0]));
        socket.write(Buffer.from(reply));
      }
      if (refusal) socket.end();
      else joinUp(socket);
    };
    const tls = {
      cert: pem(`${certificate}.crt`),
      key: pem(`${certificate}.key`),
      requestCert: true,
      rejectUnauthorized: false,
    };
    const proxy = {
      http: () => http.createServer(),
      https: () => https.createServer(tls),
      socks5: () => net.createServer(viaSocks),
    }[scheme]();
    await once(proxy.on("connect", viaConnect).listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    return { heard, url: `${scheme}://ci:p%40ss@127.0.0.1:${proxy.address().port}` };
  }

  test.for(["http", "https", "socks5"])("goes through a %s proxy with a password", async (scheme) => {
    const front = await startFaultProxy(cluster);
    const { url, heard } = await startProxy(scheme, front);
    const user = { "client-certificate": inCluster("admin.crt"), "client-key": inCluster("admin.key") };
    const own = open({ kubeconfig: front.kubeconfig(user, { "proxy-url": url }) });
    expect([(await own.get(home)).kind, (await own.get(home)).kind]).toEqual(["Namespace", "Namespace"]);
    expect(heard.join()).toMatch(/ci.p@ss/s);
    expect(heard.join()).toContain(
      scheme === "socks5" ? String.fromCharCode(127, 0, 0, 1) : new URL(front.server).host,
    );
    expect(heard).not.toContain("admin");
    expect(front.connections()).toBe(1);
    const misnamed = front.kubeconfig(user, { "proxy-url": url, "tls-server-name": "api.example.com" });
    await expect(open({ kubeconfig: misnamed }).get(home)).rejects.toThrow(
      "check the kubeconfig's certificates",
    );
  });

  test.for([
    ["http", 403],
    ["http", 404],
    ["http", 302],
    ["socks5", 2],
  ])("a %s proxy's refusal %i is not taken for the server's", async ([scheme, refusal]) => {
    const front = await startFaultProxy(cluster);
    const { url } = await startProxy(scheme, front, { refusal });
    await expect(
      open({ kubeconfig: front.kubeconfig(undefined, { "proxy-url": url }) }).get(home),
    ).rejects.toMatchObject({
      code: "EPROXY",
      message: expect.stringMatching(/^the proxy 127.0.0.1:\d+ refused to connect/),
    });
  });

  test.for(["http", "socks5"])("a %s proxy that hangs up is a dropped connection", async (scheme) => {
    const proxy = net.createServer((socket) => socket.resume().end());
    await once(proxy.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void proxy.close());
    const fields = { "proxy-url": `${scheme}://127.0.0.1:${proxy.address().port}` };
    const own = open({ kubeconfig: (await startFaultProxy(cluster)).kubeconfig(undefined, fields) });
    await expect(own.create(configMaps, configMap("unsent"))).rejects.toMatchObject({
      code: "ECONNRESET",
      message: expect.stringContaining("cannot reach the proxy"),
    });
  });

  test.for(["http", "socks5"])("DEBUG does not show the password of a %s proxy", async (scheme) => {
    const front = await startFaultProxy(cluster);
    const kubeconfig = front.kubeconfig(undefined, { "proxy-url": (await startProxy(scheme, front)).url });
    const args = [
      built("fleetward"),
      "who-can",
      "get",
      "pods",
      "--context",
      "local",
      "--kubeconfig",
      kubeconfig,
    ];
    const { stdout, stderr } = await promisify(execFile)(process.execPath, args, {
      cwd: folder(),
      env: { DEBUG: "*" },
    });
    expect(stdout).toContain("system:masters");
    for (const secret of ["p@ss", "p%40ss", btoa("ci:p@ss")]) expect(stderr).not.toContain(secret);
  });

  describe("which authorities are trusted", () => {
    beforeAll(async () => {
      const directory = dirname(cluster.kubeconfig);
      issueCertificate(directory, "stranger", { kind: "ca" });
      issueCertificate(directory, "proxy", { kind: "server", by: "stranger" });
      issueCertificate(directory, "middle", { kind: "ca", by: "ca" });
      issueCertificate(directory, "sibling", { kind: "ca", by: "ca" });
      await cluster.restartApiServer(() => {
        issueCertificate(directory, "server", { kind: "server", by: "middle" });
        writeFileSync(inCluster("server.crt"), pem("server.crt") + pem("middle.crt"));
      });
    });

    const bundle = (names) =>
      names.map((name) => `# ${name}\r\n${pem(`${name}.crt`).replaceAll("\n", "\r\n")}`).join("");

    test.for([
      { named: ["ca"], connects: true },
      { named: ["middle"], connects: true },
      { named: ["stranger", "middle"], connects: true },
      { named: ["server"], connects: true },
      { named: ["sibling"], connects: false },
      { file: ["stranger", "ca"], connects: true },
      { file: ["middle"], connects: true },
      { file: ["stranger"], inFolder: ["ca"], connects: true },
      { file: ["stranger"], inFolder: ["sibling"], connects: false },
      { named: ["stranger"], file: ["ca"], inFolder: ["ca"], connects: false },
    ])(
      "as in kubectl: CA $named, SSL_CERT_FILE $file, SSL_CERT_DIR $inFolder",
      async ({ named, file = [], inFolder = [], connects }) => {
        const config = JSON.parse(pem("kubeconfig"));
        config.clusters[0].cluster["certificate-authority-data"] = named && btoa(bundle(named));
        const cwd = folder({
          config: JSON.stringify(config),
          file: bundle(file),
          "store/any-name": bundle(inFolder),
          "store/a/b": "",
        });
        const env = {
          KUBECONFIG: join(cwd, "config"),
          SSL_CERT_FILE: join(cwd, "file"),
          SSL_CERT_DIR: [join(cwd, "absent"), join(cwd, "store")].join(delimiter),
        };
        const theirs = run("kubectl", ["--cache-dir", "cache", "get", "--raw", "/api"], { cwd, env });
        const ours = await open({ env })
          .get(home)
          .then(
            ({ kind }) => kind,
            ({ message }) => message,
          );
        expect(theirs.stdout + theirs.stderr).toContain(connects ? "APIVersions" : "unknown authority");
        expect(ours).toContain(connects ? "Namespace" : "check the kubeconfig's certificates");
      },
    );

    test("a named authority that is no certificate is not passed over", async () => {
      const front = await startFaultProxy(cluster);
      const kubeconfig = front.kubeconfig(undefined, { "certificate-authority-data": btoa("junk") });
      await expect(
        open({ kubeconfig, env: { SSL_CERT_FILE: inCluster("ca.crt") } }).get(home),
      ).rejects.toThrow("holds no PEM certificate");
    });

    test("an https proxy may have a certificate from the system's store, and an unknown one hears nothing", async () => {
      const front = await startFaultProxy(cluster);
      const { url, heard } = await startProxy("https", front, { certificate: "proxy" });
      const kubeconfig = front.kubeconfig(undefined, { "proxy-url": url });
      await expect(open({ kubeconfig }).get(home)).rejects.toThrow("cannot reach the proxy");
      expect(heard).toEqual([]);
      const own = open({ kubeconfig, env: { SSL_CERT_FILE: inCluster("stranger.crt") } });
      expect((await own.get(home)).kind).toBe("Namespace");
    });
  });
});

const SYSTEM_BUNDLE = "/etc/ssl/certs/ca-certificates.crt";

test.runIf(existsSync(SYSTEM_BUNDLE))("without the variables, the system's own store is read", () => {
  const stored = certificatesIn(readFileSync(SYSTEM_BUNDLE, "utf8"));
  expect(systemAuthorities({})).toEqual(expect.arrayContaining(stored));
  expect(systemAuthorities({ SSL_CERT_FILE: "/dev/null", SSL_CERT_DIR: folder() })).toEqual([]);
});
