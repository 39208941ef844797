// What befalls the controller as a whole: kills, restarts, dry runs and changes to its CRD. The order matters.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import pMap from "p-map";
import { expect, test } from "vitest";
import { CHART_PROGRAMS, installChart } from "./support/chart.ts";
import { built } from "./support/commands.ts";
import { TOKEN } from "./support/compute-api.ts";
import { CRDS, KCC, LIVE_SSH, SSH, useFirewallOperator } from "./support/firewall-operator.ts";
import { eventually, installCrds, shortenLease, startOperator } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";

const LEASE = {
  apiVersion: "coordination.k8s.io/v1",
  plural: "leases",
  namespace: "fleetward",
  name: "fleetward-compute-firewall",
};

describeWith(CHART_PROGRAMS, "the firewall controller's life", () => {
  const world = useFirewallOperator();
  const { settled } = world;

  test("killed between the write and the status, it neither writes twice nor loses a rule", async () => {
    const [kept, dropped] = [await world.tenant(), await world.tenant()];
    for (const { cloud, create, reaches } of [kept, dropped]) {
      cloud.fail({ on: "insert", until: new Promise(() => {}) });
      await create(SSH);
      await eventually(() => expect(cloud.rule("rule")).toBeDefined());
      await reaches("Updating");
    }
    await world.operator.stop("SIGKILL");
    expect(world.operator.output()).not.toContain(TOKEN);
    expect(world.operator.logs().filter(({ level }) => level === "error")).toEqual([]);
    await world.admin.delete(dropped.address());
    await world.admin.delete(LEASE);
    await world.start();
    await Promise.all([kept.reaches("UpToDate"), dropped.remove()]);
    expect([kept.writes(), dropped.writes()]).toEqual([["insert"], ["insert", "delete"]]);
  });

  test("a dry run beside it starts nothing, and says that it does not cover firewalls", async () => {
    await world.operator.stop();
    installCrds(world.cluster, "pass-secret");
    const { cloud, create, address, reaches } = await world.tenant();
    const object = await create(SSH);
    const dryRun = (...flags) =>
      promisify(execFile)(
        process.execPath,
        [built("fleetward"), "operator", "--dry-run", "--listen=127.0.0.1:0", ...flags],
        {
          env: {
            KUBECONFIG: world.cluster.kubeconfig,
            FLEETWARD_ALLOWED_PROJECTS: "*=*",
            FLEETWARD_COMPUTE_ENDPOINT: world.compute.origin,
            GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN,
          },
        },
      );
    await expect(dryRun("--controllers=compute-firewall")).rejects.toThrow(
      "--dry-run belongs to pass-secret",
    );
    const { stderr } = await dryRun("--controllers=compute-firewall,pass-secret", "--release-finalizers");
    expect(stderr).toContain("compute-firewall is neither started nor previewed");
    expect([cloud.calls(), await world.admin.get(address())]).toEqual([[], object]);
    await world.start();
    await reaches("UpToDate");
  });

  const crd = { ...CRDS, name: "computefirewalls.compute.cnrm.cloud.google.com" };
  const markAsForeign = (value) =>
    world.admin.patch(crd, { metadata: { labels: { [`${KCC}managed-by-kcc`]: value } } });

  test("it stands still while the CRD is Config Connector's", async () => {
    const { cloud, create, reaches } = await settled();
    await markAsForeign("true");
    await eventually(async () =>
      expect((await world.operator.request("/readyz")).text).toContain("the CRD is Config Connector's"),
    );
    await create(SSH, { name: "second" });
    await eventually(() =>
      expect(world.operator.logs()).toContainEqual(
        expect.objectContaining({ key: expect.stringMatching("/second$"), result: "stalled" }),
      ),
    );
    expect(cloud.rule("second")).toBeUndefined();
    await markAsForeign(null);
    await reaches("UpToDate", "", "second");
  });

  test("it stands still while Config Connector is installed, whatever the CRD says", async () => {
    const { address, writes, remove } = await settled();
    const metadata = { namespace: "cnrm-system", name: "cnrm-deletiondefender" };
    const defenders = { apiVersion: "apps/v1", plural: "statefulsets", namespace: metadata.namespace };
    const labels = { app: "defender" };
    const template = {
      metadata: { labels },
      spec: { containers: [{ name: "defender", image: "defender" }] },
    };
    await world.admin.create(
      { apiVersion: "v1", plural: "namespaces" },
      { metadata: { name: "cnrm-system" } },
    );
    await world.admin.create(defenders, { metadata, spec: { selector: { matchLabels: labels }, template } });
    await eventually(async () =>
      expect((await world.operator.request("/readyz")).text).toContain("Config Connector is installed"),
    );
    await world.admin.delete(address());
    const key = `${address().namespace}/rule`;
    await eventually(() =>
      expect(world.operator.logs()).toContainEqual(expect.objectContaining({ key, result: "stalled" })),
    );
    expect(writes()).toEqual(["insert"]);
    await world.admin.delete({ ...defenders, ...metadata });
    await remove();
    expect(writes()).toEqual(["insert", "delete"]);
  });

  test("a second release stands still until the older one's Lease is released or lapses", async () => {
    const [first, second] = [await settled(), await settled()];
    const computeFirewall = { enabled: true, allowedProjects: { none: ["none"] } };
    const values = { passSecret: { enabled: false }, computeFirewall, crds: { install: false } };
    const younger = await startOperator({
      kubeconfig: installChart(world.cluster, values, "younger").kubeconfig,
      controllers: "compute-firewall",
      args: ["--allowed-projects=none=none", "--compute-endpoint", world.compute.origin],
      env: { GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN },
      untilReady: false,
    });
    const says = (text) =>
      eventually(async () => expect((await younger.request("/readyz")).text).toContain(text));
    const passes = ({ namespace }) => younger.logs().filter(({ key }) => key === `${namespace}/rule`);
    const renewal = async () => (await world.admin.get(LEASE)).spec.renewTime;
    const waiting = `an older release holds the Lease fleetward/${LEASE.name}`;
    try {
      await says(waiting);
      await eventually(() => expect(passes(second)).not.toEqual([]));
      const [before, renewed] = [passes(second), await renewal()];
      await eventually(async () => expect(await renewal()).not.toBe(renewed));
      await first.remove();
      expect(first.writes()).toEqual(["insert", "delete"]);
      expect(passes(second)).toEqual(before);
      expect(await world.admin.get(second.address())).toEqual(second.object);
      expect((await world.operator.request("/readyz")).status).toBe(200);

      await world.operator.stop();
      await second.reaches("Unmanaged");
      await world.start();
      await says(waiting);
      await second.reaches("UpToDate");

      await world.operator.stop("SIGKILL");
      await shortenLease(world.admin, LEASE.namespace, "compute-firewall");
      await second.reaches("Unmanaged");
      await says("ok");
    } finally {
      await younger.stop();
      await world.operator.stop();
      await world.start();
    }
  });

  test("it does not start without a list of allowed projects", async () => {
    const options = { kubeconfig: world.release.kubeconfig, controllers: "compute-firewall" };
    const env = { FLEETWARD_COMPUTE_ENDPOINT: world.compute.origin, GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN };
    await expect(startOperator({ ...options, env })).rejects.toThrow("needs --allowed-projects");
  });

  test("a namespace that is taken off the list changes and deletes nothing", async () => {
    const [barred, allowed] = [await settled(), await settled()];
    await world.operator.stop();
    await world.start(`--allowed-projects=${allowed.namespace}=*`);
    await barred.edit({ spec: { sourceRanges: ["0.0.0.0/0"] } });
    await barred.reaches("Unmanaged");
    await Promise.all([barred.remove(), allowed.remove()]);
    expect([barred.writes(), allowed.writes()]).toEqual([["insert"], ["insert", "delete"]]);
    await world.operator.stop();
    await world.start();
  });

  test("deleting the CRD deletes no firewall, and waits for no pause", async () => {
    const { cloud, writes } = await settled();
    const paused = await settled();
    await paused.edit({ metadata: { annotations: { [`${KCC}actuation-mode`]: "Paused" } } });
    const before = await world.operator.metric("fleetward_compute_calls_total", { method: "delete" });
    await world.admin.delete(crd);
    await eventually(async () => expect(await world.admin.get(crd)).toBeUndefined());
    expect([cloud.rule("rule").name, writes()]).toEqual(["rule", ["insert"]]);
    expect(await world.operator.metric("fleetward_compute_calls_total", { method: "delete" })).toBe(before);
  });

  test("1,000 idle rules cost two list calls per interval, also after a restart", async () => {
    await world.operator.stop();
    installCrds(world.cluster, "compute-firewall");
    const { cloud, create, address, namespace } = await world.tenant();
    const annotations = { [`${KCC}reconcile-interval-in-seconds`]: "1", [`${KCC}project-id`]: namespace };
    const names = Array.from({ length: 1000 }, (_, index) => `rule-${String(index).padStart(3, "0")}`);
    const prepare = async (name) => {
      cloud.put({ ...LIVE_SSH, name });
      await create(SSH, { name, annotations, finalizers: [`${KCC}finalizer`, `${KCC}deletion-defender`] });
      const link = {
        selfLink: cloud.rule(name).selfLink,
        managedRule: `projects/${namespace}/global/firewalls/${name}`,
      };
      const status = {
        ...link,
        observedGeneration: 1,
        conditions: [{ type: "Ready", status: "True", reason: "UpToDate" }],
      };
      await world.admin.patch({ ...address(name), subresource: "status" }, { status });
    };
    await pMap(names, prepare, { concurrency: 16 });
    await world.start();
    await eventually(() => expect(cloud.calls().length).toBeGreaterThanOrEqual(6));
    const pages = cloud
      .calls()
      .slice(0, 6)
      .map(({ name, query }) => `${name} ${query.includes("pageToken") ? 2 : 1}`);
    expect(pages).toEqual(["list 1", "list 2", "list 1", "list 2", "list 1", "list 2"]);
    expect(cloud.calls("get")).toEqual([]);
    cloud.put({ name: "rule-999", disabled: true });
    await eventually(() => expect(cloud.rule("rule-999").disabled).toBe(false));
    expect(cloud.calls("insert", "patch", "delete")).toHaveLength(1);
  }, 300_000);
});
