// What apply deletes, and how it fares when it is killed or the network fails.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  applyVia,
  binding,
  configMap,
  crd,
  expectApplied,
  LOCK,
  namespace,
  object,
  RBAC,
  startApply,
  useApplyCluster,
} from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { run } from "./support/commands.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

describeWith(CLUSTER_PROGRAMS, "fleetward apply", () => {
  const world = useApplyCluster();
  const { apply, get, kubectl, names } = world;

  describe("--prune", () => {
    test("removes only its own, and spares Namespaces and CRDs unless told", async () => {
      const prune = (given, ...flags) => apply(given, "--prune", "--inventory=own", ...flags);
      const kept = configMap("own-kept");
      await expectApplied(
        prune([kept, namespace("own"), configMap("own/old"), crd("Relic", {})]),
        "4 created",
      );
      const { labels } = get("configmap", "own/old").metadata;
      kubectl(["create"], { ...configMap("own/copy"), metadata: { name: "copy", namespace: "own", labels } });
      await expectApplied(apply([configMap("own/old", { a: "2" })]), "1 changed");
      await expectApplied(apply([kept], "--inventory=rival"), "1 failed", 1);
      expect((await prune({ "all.yaml": "# nothing\n" }, "all.yaml")).status).toBe(1);
      await expectApplied(prune([kept, configMap("nowhere/new")]), "1 unchanged, 3 spared, 1 failed", 1);
      await expectApplied(prune([kept]), "1 unchanged, 1 pruned, 2 spared");
      expect(names("configmaps", "own")).toEqual(["copy"]);
      await expectApplied(prune([kept], "--prune-namespaces", "--prune-crds"), "1 unchanged, 2 pruned");
      expect(get("configmap", "own").metadata.annotations).toMatchObject({
        "applyset.kubernetes.io/contains-group-kinds": "ConfigMap",
        "applyset.kubernetes.io/additional-namespaces": "",
      });
    });

    test("names its inventory as kubectl does, and leaves kubectl's alone", async () => {
      const flags = ["apply", "--prune", "--applyset=configmap/twin", "-n", "default", "-f", "-"];
      const env = { KUBECONFIG: world.cluster.kubeconfig, KUBECTL_APPLYSET: "true", KUBECACHEDIR: folder() };
      run("kubectl", flags, { cwd: "/", env, input: JSON.stringify(configMap("twin-member")) });
      const { labels } = get("configmap", "twin").metadata;
      expect((await apply([configMap("twin-new")], "--inventory=twin")).stdout).toContain(
        "not an inventory of fleetward's",
      );
      world.cluster.kubectl(["delete", "configmap", "twin"]);
      await expectApplied(apply([configMap("twin-new")], "--inventory=twin", "--prune"), "1 created");
      expect(get("configmap", "twin").metadata.labels).toEqual(labels);
    });

    test("a dry run fails when the inventory could not be written", async () => {
      expect(await apply([configMap("homeless")], "--inventory=absent/set", "--dry-run")).toMatchObject({
        status: 2,
        stdout: expect.stringContaining('the inventory cannot be written: namespaces "absent" not found'),
      });
    });

    // The writes are: lock, widen the inventory, create, delete and create to replace, renew, prune, narrow.
    test.for([1, 2, 3, 4, 5, 7, 8])(
      "killed at write %i, a run with yet other sources converges",
      async (fatal) => {
        const ns = `killed-${fatal}`;
        const flags = ["--yes", "--prune", "--replace", `--inventory=${ns}/set`];
        const base = (role) => [namespace(ns), binding(`${ns}/b`, role)];
        await expectApplied(apply([...base("view"), configMap(`${ns}/old`)], ...flags), "3 created");
        let writes = 0;
        const proxy = await startFaultProxy(world.cluster, ({ isWrite }) => {
          if (!isWrite || ++writes < fatal) return undefined;
          running.child.kill("SIGKILL");
          return "lose";
        });
        const running = startApply(
          proxy.kubeconfig(),
          [...base("edit"), object(`${RBAC}/v1`, "Role", `${ns}/passing`)],
          flags,
        );
        expect((await running.done).status).toBeNull();
        // That a lock lapses has a test of its own.
        world.annotate("configmap", `${ns}/set`, `${LOCK}-`);
        expect((await apply(base("edit"), ...flags)).status).toBe(0);
        expect(names("configmaps,roles,rolebindings", ns)).toEqual(["set", "b"]);
        expect(get("rolebinding", `${ns}/b`).roleRef.name).toBe("edit");
      },
    );
  });

  describe("through faults", () => {
    const many = (ns, count) => [
      namespace(ns),
      ...Array.from({ length: count }, (_, i) => configMap(`${ns}/c${i}`)),
    ];

    test.for([
      { name: "dropped", fault: "drop" },
      { name: "lost", fault: "lose" },
      { name: "throttled", fault: { status: 429, headers: { "retry-after": "0" } } },
    ])("every request is $name once", async ({ name, fault }) => {
      const met = new Set();
      const proxy = await startFaultProxy(world.cluster, ({ method, url }) =>
        met.delete(method + url) ? undefined : met.add(method + url) && fault,
      );
      const flags = ["--prune", `--inventory=${name}/set`];
      await expectApplied(applyVia(proxy.kubeconfig(), many(name, 4), ...flags), "5 created");
      await expectApplied(applyVia(proxy.kubeconfig(), many(name, 2), ...flags), "3 unchanged, 2 pruned");
      expect(names("configmaps", name)).toEqual(["c0", "c1", "set"]);
    });

    test("a plugin's credential that expires mid-run is renewed once", async () => {
      const home = folder({
        "plugin.cjs": `const fs = require("node:fs"), log = __dirname + "/runs";
          fs.appendFileSync(log, "x");
          const { apiVersion } = JSON.parse(process.env.KUBERNETES_EXEC_INFO);
          console.log(JSON.stringify({ apiVersion, status: { token: "token-" + fs.readFileSync(log) } }));`,
      });
      const exec = {
        apiVersion: "client.authentication.k8s.io/v1",
        command: process.execPath,
        args: [join(home, "plugin.cjs")],
      };
      const proxy = await startFaultProxy(world.cluster, ({ headers }) =>
        proxy.seen.length > 8 && headers.authorization === "Bearer token-x" ? { status: 401 } : undefined,
      );
      await expectApplied(applyVia(proxy.kubeconfig({ exec }), many("renewed", 20)), "21 created");
      expect(readFileSync(join(home, "runs"), "utf8")).toBe("xx");
    });

    test("a cluster that keeps refusing is given up, without quoting it", async () => {
      const overloaded = {
        status: 503,
        headers: { "retry-after": "3600" },
        body: { message: "no room for private-word" },
      };
      const proxy = await startFaultProxy(world.cluster, ({ isWrite }) => (isWrite ? overloaded : undefined));
      const secrets = ["a", "b", "c", "d", "e"].map((name) =>
        object("v1", "Secret", name, { stringData: { a: "private-word" } }),
      );
      const { status, stdout } = await applyVia(proxy.kubeconfig(), secrets, "--concurrency=1");
      expect([status, proxy.seen.filter(({ isWrite }) => isWrite).length]).toEqual([2, 3]);
      expect(stdout).toContain("5 failed, error: the server keeps answering with HTTP status 503");
      expect(stdout).not.toContain("private-word");
    });

    test("a token that expires for good ends the run, and is not shown", async () => {
      const proxy = await startFaultProxy(world.cluster, ({ headers }) =>
        proxy.seen.length > 6 ? { status: 401, body: { message: headers.authorization } } : undefined,
      );
      const { status, stdout, stderr } = await applyVia(
        proxy.kubeconfig(),
        many("expired", 20),
        "--concurrency=1",
      );
      expect([status, proxy.seen.length]).toEqual([2, 7]);
      expect(stdout).toContain("3 created, 18 failed, error: the server refused the credential");
      expect(stdout + stderr).not.toContain("test-token");
    });
  });
});
