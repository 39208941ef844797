import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { inProject } from "../scripts/project.mjs";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { run } from "./support/commands.ts";
import { ECHO_CRD, ECHOES } from "./support/echo-controller.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { clientOf, eventually, shortenLease, startOperator } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";
import { startRelay } from "./support/relay.ts";

describeWith(CLUSTER_PROGRAMS, "the operator's runtime", () => {
  const scratch = mkdtempSync(join(tmpdir(), "fleetward-echo-"));
  const script = join(scratch, "operator.mjs");
  let cluster, kube;
  let spaces = 0;

  beforeAll(async () => {
    symlinkSync(inProject("node_modules"), join(scratch, "node_modules"));
    const how = {
      bundle: true,
      platform: "node",
      format: "esm",
      packages: "external",
      splitting: true,
    } as const;
    const entryPoints = { operator: inProject("test/support/echo-operator.ts") };
    await build({ ...how, entryPoints, outdir: scratch, outExtension: { ".js": ".mjs" } });
    cluster = await startCluster();
    kube = clientOf(cluster.kubeconfig);
  });
  afterAll(async () => {
    kube?.close();
    await cluster?.stop();
    rmSync(scratch, { recursive: true });
  });

  function installCrd() {
    expect(cluster.kubectl(["apply", "-f", "-"], JSON.stringify(ECHO_CRD)).stderr).toBe("");
    cluster.kubectl(["wait", "--for=condition=Established", "crd/echoes.example.com"]);
  }

  /** A namespace for one test, with the means to run replicas in it. */
  async function space({ crd = true } = {}) {
    if (crd && !(await kube.list(ECHOES).catch(() => false))) installCrd();
    const namespace = `space-${++spaces}`;
    await kube.create({ apiVersion: "v1", plural: "namespaces" }, { metadata: { name: namespace } });
    const core = (plural) => ({ apiVersion: "v1", plural, namespace });
    const lease = {
      apiVersion: "coordination.k8s.io/v1",
      plural: "leases",
      namespace,
      name: "fleetward-echo",
    };
    return {
      namespace,
      lease,
      /** For `waitsFor`: it holds a pass until `openGate`. */
      gate: join(scratch, namespace),
      openGate: () => writeFileSync(join(scratch, namespace), ""),
      async replica(name, { args = [], ...options } = {}) {
        const flags = ["--namespace", namespace, "--replica", name, ...args];
        const defaults = { kubeconfig: cluster.kubeconfig, controllers: "echo", script };
        const operator = await startOperator({ ...defaults, args: flags, ...options });
        onTestFinished(() => operator.stop("SIGKILL"));
        return operator;
      },
      put: (name, spec) =>
        kube.apply(
          { ...ECHOES, namespace, name },
          { apiVersion: "example.com/v1", kind: "Echo", metadata: { name }, spec },
        ),
      get: (name) => kube.get({ ...ECHOES, namespace, name }),
      copy: async (name) => (await kube.get({ ...core("configmaps"), name }))?.data,
      events: async () => (await kube.list(core("events"))).items,
    };
  }

  /** For a Lease that has to run out, or be read often. */
  const SHORT_LEASE = ["--lease-duration=5s"];
  const said = (operator, text) => eventually(() => expect(operator.output()).toContain(text));
  const expectCopy = (here, name, data) =>
    eventually(async () => expect(await here.copy(name)).toEqual(data));

  test("is alive but not ready until its CRD is installed", async () => {
    const operator = await (await space({ crd: false })).replica("a", { untilReady: false });
    await eventually(async () =>
      expect(await operator.request("/readyz")).toEqual({
        status: 503,
        text: "echo: echoes: the CRD is not installed; `fleetward crds` prints it\n",
      }),
    );
    expect((await operator.request("/healthz")).status).toBe(200);
    installCrd();
    await eventually(async () => expect((await operator.request("/readyz")).status).toBe(200));
  });

  test("works on nothing while one of its lists is missing", async () => {
    const here = await space();
    await here.put("one", { text: "x" });
    const operator = await here.replica("waiting", { untilReady: false });
    await eventually(async () => expect(await operator.metric("fleetward_queue_depth")).toBe(1));
    await eventually(async () =>
      expect(await operator.metric("fleetward_watch_failures_total")).toBeGreaterThan(1),
    );
    expect(operator.output()).not.toContain("began");
  });

  test("the server takes a CRD made from zod, and applies its defaults and types", async () => {
    const { put } = await space();
    const spec = { text: "x", port: "http", labels: { a: "b" }, anything: { deep: [1] } };
    expect((await put("fine", spec)).spec).toEqual({ ...spec, waitsFor: "" });
    await expect(put("wrong", { text: "x", port: true })).rejects.toThrow("spec.port");
    await expect(put("short", { port: 1 })).rejects.toThrow("spec.text: Required value");
  });

  test("writes a status and an Event once, and then nothing while idle", async () => {
    const here = await space();
    await here.put("one", { text: "first" });
    const operator = await here.replica("a");
    const passes = () => operator.metric("fleetward_reconciles_total", { result: "done" });
    await eventually(async () => expect(await passes()).toBeGreaterThan(5));
    const { status } = await here.get("one");
    expect(status).toMatchObject({ observedGeneration: 1, conditions: [{ observedGeneration: 1 }] });
    await eventually(async () =>
      expect(await here.events()).toMatchObject([
        { reason: "Echoed", count: 1, involvedObject: { name: "one" } },
      ]),
    );
    // The ConfigMap, the status and the Event.
    expect(await operator.metric("fleetward_kubernetes_writes_total")).toBe(3);

    await here.put("one", { text: "second" });
    const conditions = [{ ...status.conditions[0], observedGeneration: 2 }];
    await eventually(async () =>
      expect((await here.get("one")).status).toEqual({ by: "a", observedGeneration: 2, conditions }),
    );
  });

  test("does not give a new object the status of the one that it replaced", async () => {
    const here = await space();
    await here.put("one", { text: "old", waitsFor: here.gate });
    const operator = await here.replica("a");
    await said(operator, "began");
    await kube.delete({ ...ECHOES, namespace: here.namespace, name: "one" });
    await here.put("one", { text: "new", waitsFor: join(scratch, "never") });
    here.openGate();
    await said(operator, '"result":"done"');
    expect((await here.get("one")).status).toBeUndefined();
  });

  test("retries a pass that throws, and logs only JSON, without the error's properties", async () => {
    const here = await space();
    await here.put("one", { text: "throw" });
    const operator = await here.replica("a");
    const retries = () => operator.metric("fleetward_reconciles_total", { result: "retry" });
    await eventually(async () => expect(await retries()).toBeGreaterThan(1));
    expect(await operator.stop()).toBe(0);
    expect(operator.logs()).toContainEqual(
      expect.objectContaining({ level: "error", controller: "echo", error: "asked to throw" }),
    );
    expect(operator.logs()).toHaveLength(operator.output().trimEnd().split("\n").length);
    expect(operator.output()).not.toContain("MARKER");
  });

  test("on SIGTERM, finishes the pass under way, and hands over without waiting for the Lease", async () => {
    const here = await space();
    const first = await here.replica("a");
    const second = await here.replica("b");
    await here.put("slow", { text: "x", waitsFor: here.gate });
    await said(first, "began");
    expect(second.output()).not.toContain("leading");
    first.signal("SIGTERM");
    await eventually(async () => expect((await first.request("/readyz")).text).toBe("shutting down\n"));
    here.openGate();
    expect(await first.exited).toBe(0);
    expect(await here.copy("slow")).toEqual({ text: "x", by: "a" });
    await here.put("next", { text: "y" });
    await expectCopy(here, "next", { text: "y", by: "b" });
    expect((await kube.get(here.lease)).spec.leaseTransitions).toBe(1);
  });

  test("a replica that stands by passes webhooks on, and takes over from a killed leader", async () => {
    const here = await space();
    const first = await here.replica("a");
    const second = await here.replica("b");
    const hook = () =>
      second.request("/webhooks/echo", { method: "POST", body: "é", headers: { "x-signature": "s" } });
    expect(await hook()).toEqual({ status: 202, text: "a got é signed s\n" });
    expect(await first.metric("echo_webhooks_total")).toBe(1);
    expect([await first.metric("fleetward_leader"), await second.metric("fleetward_leader")]).toEqual([1, 0]);

    await first.stop("SIGKILL");
    expect((await hook()).status).toBe(503);
    await shortenLease(kube, here.namespace, "echo");
    await here.put("one", { text: "x" });
    await expectCopy(here, "one", { text: "x", by: "b" });
    expect((await hook()).text).toBe("b got é signed s\n");
  });

  test("a leader that was frozen past its Lease does not write what it had in hand", async () => {
    const here = await space();
    const first = await here.replica("a", { args: SHORT_LEASE });
    await here.put("one", { text: "stale", waitsFor: here.gate });
    await said(first, "began");
    first.signal("SIGSTOP");
    await here.replica("b");
    await here.put("one", { text: "fresh" });
    await expectCopy(here, "one", { text: "fresh", by: "b" });
    here.openGate();
    first.signal("SIGCONT");
    await said(first, "lost the Lease");
    await said(first, '"result":"retry"');
    expect(await first.metric("fleetward_kubernetes_writes_total")).toBe(0);
    expect(await first.stop()).toBe(0);
    expect((await kube.get(here.lease)).spec.holderIdentity).not.toBe("");
  });

  test("a leader that is cut off stands down by itself, and can lead again", async () => {
    const here = await space();
    const relay = await startRelay(cluster.kubeconfig);
    onTestFinished(() => relay.stop());
    const first = await here.replica("a", { args: SHORT_LEASE, kubeconfig: relay.kubeconfig });
    relay.block();
    await said(first, "lost the Lease");
    await eventually(async () =>
      expect((await first.request("/readyz")).text).toContain("cannot use the Lease"),
    );

    relay.unblock();
    await here.put("one", { text: "x" });
    await expectCopy(here, "one", { text: "x", by: "a" });
  });

  test("shuts down even when the API server is silent", async () => {
    const relay = await startRelay(cluster.kubeconfig);
    onTestFinished(() => relay.stop());
    const operator = await (await space()).replica("a", { kubeconfig: relay.kubeconfig });
    relay.block();
    expect(await operator.stop()).toBe(0);
    expect(operator.output()).toContain("cannot release the Lease");
  });

  test("a leader stands down as soon as its Lease names another", async () => {
    const here = await space();
    const operator = await here.replica("a");
    await kube.patch(here.lease, { spec: { holderIdentity: "other", leaseDurationSeconds: 3600 } });
    await said(operator, "lost the Lease");
    await here.put("one", { text: "x" });
    expect(await operator.stop()).toBe(0);
    expect(await here.copy("one")).toBeUndefined();
    expect((await kube.get(here.lease)).spec.holderIdentity).toBe("other");
  });

  test("deleting the Lease does not make a second leader", async () => {
    const here = await space();
    const first = await here.replica("a");
    const proxy = await startFaultProxy(cluster);
    const second = await here.replica("b", { args: SHORT_LEASE, kubeconfig: proxy.kubeconfig() });
    await eventually(() => kube.delete(here.lease));
    proxy.seen.length = 0;
    await eventually(() => expect(proxy.seen.length).toBeGreaterThan(1));
    expect(proxy.seen.filter(({ isWrite }) => isWrite)).toEqual([]);
    expect(second.output()).not.toContain("leading");
    expect(await first.metric("fleetward_leader")).toBe(1);
  });

  test("serves its paths where it is told to, and nothing else", async () => {
    const operator = await (await space()).replica("a", { controllers: "echo,idle" });
    const { listen } = operator.logs()[0];
    expect(listen).toMatch(/^127\.0\.0\.1:\d+$/);
    const statusOf = async (path, method, body?) => (await operator.request(path, { method, body })).status;
    expect(await statusOf("/healthz?verbose", "HEAD")).toBe(200);
    expect(await statusOf("/", "GET")).toBe(404);
    expect(await statusOf("/metrics", "POST")).toBe(405);
    expect(await statusOf("/webhooks/echo", "GET")).toBe(405);
    await eventually(async () => expect(await statusOf("/webhooks/idle", "POST")).toBe(404));
    expect(await statusOf("/webhooks/constructor", "POST")).toBe(404);
    expect(await statusOf("/webhooks/echo", "POST", Buffer.alloc(25 * 2 ** 20 + 1))).toBe(413);
    expect(await operator.metric("process_resident_memory_bytes")).toBeGreaterThan(0);
    expect(once(["--controllers=echo", `--listen=${listen}`])).toMatchObject({
      status: 2,
      stderr: `error: cannot listen on ${listen} (EADDRINUSE); choose another address with --listen\n`,
    });
  });

  const once = (args, env = {}) =>
    run(
      process.execPath,
      [script, "operator", "--kubeconfig", cluster.kubeconfig, "--listen=127.0.0.1:0", ...args],
      {
        cwd: scratch,
        env,
      },
    );

  test.for([
    { args: ["--controllers=ecco"], error: 'did you mean "echo"?' },
    { args: ["--controllers=echo", "--listen=8080"], error: "--listen must be HOST:PORT" },
    { args: ["--controllers=echo", "--lease-duration=15"], error: "with its unit" },
    { args: ["--controllers=echo", "--namespace=No"], error: "no name of a namespace" },
    { args: ["--controllers=idle", "--count"], error: "--count belongs to echo" },
    {
      args: ["--controllers=echo"],
      env: { ECHO_COUNT: "maybe" },
      error: "ECHO_COUNT must be one of true, false",
    },
    {
      args: ["--controllers=idle,echo"],
      env: { ECHO_COUNT: "False", ECHO_REPLICA: "broken", OPERATOR_NAMESPACE: "" },
      error: "error: this replica cannot start",
    },
  ])("exits 2 with: $error", ({ args, env, error }) => {
    expect(once(args, env)).toMatchObject({ status: 2, stderr: expect.stringContaining(error) });
  });

  test("an error that nobody catches stops it in good order, without the error's properties", () => {
    const { status, stderr } = once(["--controllers=echo", "--replica=careless"]);
    expect(status).toBe(2);
    expect(stderr).toMatch(/nobody caught this.*released the Lease/s);
    expect(stderr).not.toContain("MARKER");
  });

  test("a one-off task runs alone, and gives the exit code", async () => {
    await space();
    const { status, stdout, stderr } = once(["--controllers=idle,echo"], { ECHO_COUNT: "true" });
    expect([status, JSON.parse(stderr).message]).toEqual([1, "idle is neither started nor previewed"]);
    expect(stdout).toMatch(/^\d+ echoes\n$/);
  });

  test("outlives a restart of the API server that is longer than its Lease", async () => {
    const here = await space();
    const operator = await here.replica("a", { args: SHORT_LEASE });
    await cluster.restartApiServer(async () => {
      await said(operator, "lost the Lease");
      expect((await operator.request("/healthz")).status).toBe(200);
      await eventually(async () => expect((await operator.request("/readyz")).status).toBe(503));
    });
    await eventually(() => here.put("one", { text: "x" }));
    await expectCopy(here, "one", { text: "x", by: "a" });
    await eventually(async () => expect((await operator.request("/readyz")).status).toBe(200));
  });
});
