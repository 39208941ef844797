import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { EventRecorder } from "../src/operator/events.ts";
import { Informer } from "../src/operator/informer.ts";
import { createLogger } from "../src/operator/log.ts";
import { CLUSTER_PROGRAMS, startCluster } from "./support/cluster.ts";
import { ECHO_CRD, ECHOES } from "./support/echo-controller.ts";
import { clientOf, eventually } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";
import { startRelay } from "./support/relay.ts";

const timing = { watchSeconds: 2, graceMs: 500, absentMs: 100, retries: { firstMs: 20, maxMs: 200 } };

describeWith(CLUSTER_PROGRAMS, "informers and Events", () => {
  let cluster, kube;
  let spaces = 0;
  beforeAll(async () => {
    cluster = await startCluster();
    kube = clientOf(cluster.kubeconfig);
  });
  afterAll(async () => {
    kube?.close();
    await cluster?.stop();
  });

  async function space() {
    const namespace = `space-${++spaces}`;
    await kube.create({ apiVersion: "v1", plural: "namespaces" }, { metadata: { name: namespace } });
    const maps = { apiVersion: "v1", plural: "configmaps", namespace };
    const put = (name, v = "1", labels = {}) =>
      kube.apply(
        { ...maps, name },
        { apiVersion: "v1", kind: "ConfigMap", metadata: { name, labels }, data: { v } },
      );
    return { namespace, maps, put, remove: (name) => kube.delete({ ...maps, name }) };
  }

  /** Changes read as `+added`, `~changed` and `-removed`. */
  async function inform(options, watchSeconds = timing.watchSeconds) {
    const relay = await startRelay(cluster.kubeconfig);
    const client = clientOf(relay.kubeconfig);
    const seen = { changes: [], log: "", lists: 0 };
    const onChange = ({ now, before }) => {
      seen.changes.push(`${now ? (before ? "~" : "+") : "-"}${(now ?? before).metadata.name}`);
      if (now?.data?.v === "throw") throw new Error("asked to throw");
    };
    const log = createLogger("debug", { write: (line) => (seen.log += line) });
    const wiring = { kube: client, log, timing: { ...timing, watchSeconds }, onList: () => seen.lists++ };
    const informer = new Informer({ ...options, onChange }, wiring);
    const ending = new AbortController();
    const running = informer.run(ending.signal);
    onTestFinished(async () => {
      ending.abort();
      await running;
      client.close();
      await relay.stop();
    });
    await eventually(() => expect(informer.isSynced).toBe(true));
    const expectChanges = (text) => eventually(() => expect(seen.changes.join(" ")).toBe(text));
    return { informer, client, relay, seen, expectChanges };
  }

  test("lists more than a page, and keeps no managedFields", async () => {
    const { maps, put } = await space();
    for (let batch = 0; batch < 26; batch++)
      await Promise.all(Array.from({ length: 20 }, (_, i) => put(`n-${batch}-${i}`)));
    const { informer, seen } = await inform(maps);
    expect([informer.values().length, seen.changes.length]).toEqual([520, 520]);
    expect(informer.values().filter(({ metadata }) => metadata.managedFields)).toEqual([]);
  });

  test("follows a label selector, and outlives a handler that throws", async () => {
    const { maps, put, remove } = await space();
    await put("other");
    await put("a", "1", { ours: "yes" });
    const { informer, expectChanges } = await inform({ ...maps, labelSelector: "ours" });
    await put("other", "throw", { ours: "yes" });
    await put("a", "2", { ours: "yes" });
    await put("a", "2");
    await remove("other");
    await expectChanges("+a +other ~a -a -other");
    expect(informer.keys()).toEqual([]);
  });

  test.for(["reset", "silence"])("resumes without a list after a connection's %s", async (fault) => {
    const { maps, put } = await space();
    const { relay, seen, expectChanges } = await inform(maps);
    await put("a");
    await expectChanges("+a");
    relay[fault]();
    await put("b");
    await expectChanges("+a +b");
    expect(seen.log).toContain(fault === "reset" ? "ECONNRESET" : "went silent");
    expect(seen.lists).toBe(1);
  });

  test("moves on with bookmarks when nothing that it selects changes", async () => {
    const { maps, put } = await space();
    const { client, seen } = await inform({ ...maps, labelSelector: "ours" }, 3);
    const watch = vi.spyOn(client, "watch");
    const passed = Number((await put("other")).metadata.resourceVersion);
    await eventually(() =>
      expect(Number(watch.mock.lastCall[1].resourceVersion)).toBeGreaterThanOrEqual(passed),
    );
    expect(seen).toMatchObject({ changes: [], lists: 1 });
  });

  test("shows a recorded write at once, and yields to what the watch brings later", async () => {
    const { namespace, maps, put, remove } = await space();
    const { informer, relay, expectChanges } = await inform(maps, 60);
    const old = await put("a");
    await expectChanges("+a");
    relay.silence();
    const written = await put("a", "2");
    informer.record(written);
    informer.record(old);
    expect(informer.get(`${namespace}/a`).data.v).toBe("2");
    await remove("a");
    relay.reset();
    await expectChanges("+a ~a -a");
    informer.record(written);
    expect(informer.values()).toEqual([]);
  });

  test("an optional CRD may be absent, appear, and go again", async () => {
    const { namespace } = await space();
    const { informer, expectChanges } = await inform({ ...ECHOES, isOptional: true, ignoresStatus: true });
    expect([informer.isSynced, informer.problem]).toEqual([true, undefined]);
    const crds = { apiVersion: "apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };
    await kube.create(crds, ECHO_CRD);
    const address = { ...ECHOES, namespace, name: "a" };
    await eventually(() =>
      kube.apply(address, {
        apiVersion: "example.com/v1",
        kind: "Echo",
        metadata: { name: "a" },
        spec: { text: "1" },
      }),
    );
    await expectChanges("+a");
    await kube.patch({ ...address, subresource: "status" }, { status: { by: "test" } });
    await kube.patch(address, { metadata: { annotations: { note: "x" } } });
    await kube.delete({ ...crds, name: "echoes.example.com" });
    await expectChanges("+a ~a -a");
    expect(informer.values()).toEqual([]);
  });

  async function recorder() {
    const { namespace, put } = await space();
    const events = { apiVersion: "v1", plural: "events", namespace };
    const record = new EventRecorder(kube, "test", createLogger("silent", { write() {} }));
    const written = () => record.flush().then(async () => (await kube.list(events)).items);
    return { record, events, written, put };
  }

  test("a repeated Event raises one count every five minutes, also after the server dropped it", async () => {
    const { record, events, written, put } = await recorder();
    const object = await put("x".repeat(253));
    const repeat = (at) => record.record(object, { type: "Warning", reason: "Failed", message: "no" }, at);
    for (let second = 0; second < 100; second++) repeat(second * 1000);
    expect(await written()).toMatchObject([{ count: 1, involvedObject: { uid: object.metadata.uid } }]);
    repeat(300_000);
    const [event] = await written();
    expect(event.count).toBe(101);
    await kube.delete({ ...events, name: event.metadata.name });
    repeat(4_000_000);
    expect(await written()).toMatchObject([{ count: 102 }]);
  });

  test("an object whose message keeps changing gets a burst of Events, and silences no other", async () => {
    const { record, written, put } = await recorder();
    const [loud, quiet] = [await put("loud"), await put("quiet")];
    for (let i = 0; i < 500; i++) record.record(loud, { type: "Warning", reason: "Failed", message: `${i}` });
    record.record(quiet, { type: "Normal", reason: "Synced", message: "" });
    const names = (await written()).map(({ involvedObject }) => involvedObject.name);
    expect(names).toEqual([...Array(25).fill("loud"), "quiet"]);
  });

  test("after an expired watch, lists again and announces exactly what it missed", async () => {
    const { maps, put, remove } = await space();
    for (const name of ["changed", "removed", "same"]) await put(name);
    const { informer, relay, seen, expectChanges } = await inform(maps, 600);
    await put("watching");
    await expectChanges("+changed +removed +same +watching");
    seen.changes.length = 0;
    relay.silence();
    await Promise.all([put("changed", "2"), remove("removed"), put("added")]);
    await cluster.restartApiServer();
    relay.reset();
    await expectChanges("~changed -removed +added");
    expect(seen.log).toContain("the watch expired");
    expect(informer.problem).toBeUndefined();
  });
});
