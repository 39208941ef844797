// What `--prune` and `--replace` must not delete, each beside the control that they still do.
import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import {
  annotated,
  applyVia,
  binding,
  configMap,
  crd,
  expectApplied,
  expectRefused,
  LOCK,
  namespace,
  object,
  RBAC,
  sources,
  startApply,
  useApplyCluster,
  yaml,
} from "./support/applying.ts";
import { CLUSTER_PROGRAMS } from "./support/cluster.ts";
import { run } from "./support/commands.ts";
import { startFaultProxy } from "./support/fault-proxy.ts";
import { describeWith } from "./support/programs.ts";
import { applyAsReleased } from "./support/released-inventory.ts";

const KEEP = { "helm.sh/resource-policy": "keep" };
const git = (cwd, ...args) => expect(run("git", args, { cwd }).status).toBe(0);

describeWith([...CLUSTER_PROGRAMS, "git"], "fleetward apply", () => {
  const world = useApplyCluster();
  const { apply, get, kubectl, names, annotate } = world;

  /** A namespace that holds an inventory, and the means to prune by that. */
  function place(ns) {
    kubectl(["create"], namespace(ns));
    const flags = ["--prune", `--inventory=${ns}/set`];
    const prune = (given, ...more) => apply(given, ...flags, ...more);
    return { flags, prune, base: configMap(`${ns}/base`), left: () => names("configmaps", ns) };
  }

  test("prunes nothing while a deployed file is not read, and prunes once it is removed", async () => {
    const { prune, base, left } = place("unread");
    const text = yaml(configMap("unread/held"));
    const cwd = sources({ "base.yaml": yaml(base), "app/held.yaml": text });
    const file = join(cwd, "app/held.yaml");
    git(cwd, "init", "-q");
    git(cwd, "add", "-A");
    await expectApplied(prune(cwd), "2 created");
    const mishaps = [
      () => writeFileSync(file, "\0GITCRYPT\0text"),
      () => writeFileSync(file, `version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1\n`),
      () => writeFileSync(file, `{{- if .Values.on }}\n${text}{{- end }}\n`),
      () => symlinkSync("nowhere", file),
      () => mkdirSync(join(cwd, "app/testdata")) || writeFileSync(join(cwd, "app/testdata/held.yaml"), text),
      () => git(cwd, "sparse-checkout", "set", "--no-cone", "/base.yaml"),
    ];
    for (const mishap of mishaps) {
      rmSync(join(cwd, "app"), { recursive: true });
      mkdirSync(join(cwd, "app"));
      mishap();
      await expectRefused(prune(cwd, "--allow-partial"), "held.yaml:1:1: unknown", 1);
    }
    await expectApplied(apply(cwd, "--allow-partial"), "1 unchanged");
    expect(left()).toEqual(["base", "held", "set"]);
    git(cwd, "rm", "-qf", "--sparse", "--cached", "app/held.yaml");
    await expectApplied(prune(cwd), "1 unchanged, 1 pruned");
  });

  describe("keep marks", () => {
    test("spare a leftover on every run, until the mark is removed", async () => {
      const { prune, base, left } = place("marks");
      const marks = [
        KEEP,
        { "argocd.argoproj.io/sync-options": "Validate=false, Prune=false" },
        { "argocd.argoproj.io/sync-options": "Prune=confirm" },
        { "kustomize.toolkit.fluxcd.io/prune": "disabled" },
        { "cli-utils.sigs.k8s.io/on-remove": "keep" },
      ];
      const labelled = configMap("marks/label");
      labelled.metadata.labels = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };
      const all = [
        ...marks.map((mark, i) => annotated(configMap(`marks/m${i}`), mark)),
        labelled,
        configMap("marks/live"),
        annotated(configMap("marks/plain"), { "argocd.argoproj.io/sync-options": "PruneLast=true" }),
      ];
      await expectApplied(prune([base, ...all]), "9 created");
      annotate("configmap", "marks/live", "helm.sh/resource-policy=keep");
      await expectApplied(prune([base]), "1 unchanged, 1 pruned, 7 spared");
      annotate("configmap", "marks/live", "helm.sh/resource-policy-");
      await expectApplied(prune([base]), "1 unchanged, 1 pruned, 6 spared");
      expect(left()).toEqual(["base", "label", "m0", "m1", "m2", "m3", "m4", "set"]);
    });

    test("count when set just before the deletion", async () => {
      const { prune, flags, base } = place("late");
      await expectApplied(prune([base, configMap("late/old")]), "2 created");
      const proxy = await startFaultProxy(world.cluster, ({ method }) => {
        if (method === "DELETE") annotate("configmap", "late/old", "helm.sh/resource-policy=keep");
      });
      await expectApplied(applyVia(proxy.kubeconfig(), [base], ...flags), "1 unchanged, 1 spared");
      expect(get("configmap", "late/old")).toBeDefined();
    });

    test("spare the Namespace, the CRD and the owner that would take the object with them", async () => {
      const { prune, base } = place("holders");
      const everything = ["--prune-namespaces", "--prune-crds"];
      kubectl(["create"], namespace("h-adopted"));
      const holders = ["h-kept", "h-theirs", "h-rival", "h-adopted", "h-free"].map(namespace);
      const all = [
        ...holders,
        annotated(configMap("h-kept/a"), KEEP),
        configMap("h-free/a"),
        crd("Heirloom", {}),
        crd("Trinket", {}),
        annotated(object("example.com/v1", "Heirloom", "holders/a"), KEEP),
        object("example.com/v1", "Trinket", "holders/a"),
        configMap("holders/owner"),
      ];
      await expectApplied(prune([base, ...all]), "12 created, 1 changed");
      kubectl(["create"], annotated(configMap("h-theirs/a"), KEEP));
      kubectl(["create"], configMap("h-adopted/a"));
      kubectl(["create"], configMap("h-free/stray"));
      await expectApplied(apply([configMap("h-rival/a")], "--inventory=holders/rival"), "1 created");
      const { uid } = get("configmap", "holders/owner").metadata;
      base.metadata.ownerReferences = [{ apiVersion: "v1", kind: "ConfigMap", name: "owner", uid }];
      await expectApplied(apply([base]), "1 changed");
      const shown = await expectApplied(prune([base], ...everything), "1 unchanged, 4 pruned, 8 spared");
      expect(shown).toContain("it takes ConfigMap h-free/stray with it");
      const going = holders.map(({ metadata }) => get("namespace", metadata.name).status.phase);
      expect(going).toEqual(["Active", "Active", "Active", "Active", "Terminating"]);
      expect(get("heirloom", "holders/a")).toBeDefined();
    });
  });

  describe("an owner", () => {
    const own = (dependent, kind, path) => {
      const { apiVersion, metadata } = get(kind, path);
      const ownerReferences = [{ apiVersion, kind, name: metadata.name, uid: metadata.uid }];
      kubectl(["create"], { ...dependent, metadata: { ...dependent.metadata, ownerReferences } });
    };
    const lift = (path) => annotate("configmap", path, "helm.sh/resource-policy-");

    test("is not pruned while a stranger with a keep mark depends on it, at any remove", async () => {
      const { prune, base } = place("owning");
      const role = object(`${RBAC}/v1`, "ClusterRole", "owning");
      await expectApplied(
        prune([base, role, configMap("owning/top"), configMap("owning/free")]),
        "4 created",
      );
      own(object("v1", "Secret", "owning/middle"), "ConfigMap", "owning/top");
      own(annotated(configMap("owning/kept"), KEEP), "Secret", "owning/middle");
      own(annotated(configMap("default/far"), KEEP), "ClusterRole", "owning");
      own(configMap("owning/plain"), "ConfigMap", "owning/free");
      const shown = await expectApplied(prune([base]), "1 unchanged, 1 pruned, 2 spared");
      expect(shown).toContain("it owns ConfigMap owning/kept, which must stay");
      expect(get("configmap", "owning/free")).toBeUndefined();
      for (const path of ["owning/kept", "default/far"]) lift(path);
      await expectApplied(prune([base]), "1 unchanged, 2 pruned");
    });

    test("is not held by the copy of a lifted mark on its ReplicaSet", async () => {
      const { prune, base } = place("rolling");
      const labels = { app: "a" };
      const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "a" }] } };
      const workload = (kind) =>
        object("apps/v1", kind, "rolling/a", { spec: { selector: { matchLabels: labels }, template } });
      await expectApplied(prune([base, workload("Deployment")]), "2 created");
      own(annotated(workload("ReplicaSet"), KEEP), "Deployment", "rolling/a");
      await expectApplied(prune([base]), "1 unchanged, 1 pruned");
    });

    test("keeps its CRD likewise", async () => {
      const { prune, base } = place("issuing");
      const all = [base, crd("Issuer", {})];
      await expectApplied(prune(all), "2 created");
      kubectl(["create"], object("example.com/v1", "Issuer", "issuing/a"));
      own(annotated(configMap("issuing/kept"), KEEP), "Issuer", "issuing/a");
      await expectApplied(prune([base], "--prune-crds"), "1 unchanged, 1 spared");
      lift("issuing/kept");
      await expectApplied(prune([base], "--prune-crds"), "1 unchanged, 1 pruned");
    });

    test("is not replaced either", async () => {
      await expectApplied(apply([binding("default/owning", "view")]), "1 created");
      own(annotated(configMap("default/heir"), KEEP), "RoleBinding", "default/owning");
      const replace = () => apply([binding("default/owning", "edit")], "--replace");
      expect(await expectApplied(replace(), "1 failed", 1)).toContain("it owns ConfigMap default/heir");
      expect(get("rolebinding", "default/owning").roleRef.name).toBe("view");
      lift("default/heir");
      await expectApplied(replace(), "1 replaced");
    });
  });

  describe("an object that was there before", () => {
    test("loses only our fields, while one that we created goes whole", async () => {
      const { prune, base } = place("shared");
      kubectl(["create"], configMap("shared/aws-auth", { mapRoles: "nodes" }));
      const all = [configMap("shared/aws-auth", { mapUsers: "private-word" }), configMap("shared/ours")];
      await expectApplied(prune([base, ...all]), "2 created, 1 changed");
      kubectl(["apply", "--server-side", "--field-manager=tuner"], configMap("shared/ours", { b: "2" }));
      const shown = await expectApplied(prune([base]), "1 changed, 1 unchanged, 1 pruned");
      expect(shown).toContain("only fleetward's fields are removed");
      expect(shown).not.toContain("private-word");
      const { data, metadata } = get("configmap", "shared/aws-auth");
      expect([data, metadata.labels, metadata.annotations]).toEqual([
        { mapRoles: "nodes" },
        undefined,
        undefined,
      ]);
      expect(get("configmap", "shared/ours")).toBeUndefined();
      await expectApplied(prune([base]), "1 unchanged");
    });

    test("goes if others hold only metadata and defaults, and stays if it cannot do without us", async () => {
      const { prune, base } = place("defaults");
      const labels = { app: "a" };
      const template = { metadata: { labels }, spec: { containers: [{ name: "a", image: "a" }] } };
      const deployment = (name, more = {}) =>
        object("apps/v1", "Deployment", `defaults/${name}`, {
          spec: { selector: { matchLabels: labels }, template, ...more },
        });
      const policy = (more) =>
        object("networking.k8s.io/v1", "NetworkPolicy", "defaults/a", {
          spec: { podSelector: { matchLabels: labels }, ...more },
        });
      const same = [
        deployment("same"),
        object("v1", "Service", "defaults/a", { spec: { selector: labels, ports: [{ port: 80 }] } }),
        object("v1", "Secret", "defaults/a", { stringData: { a: "b" } }),
        object("batch/v1", "Job", "defaults/a", {
          spec: { template: { spec: { ...template.spec, restartPolicy: "Never" } } },
        }),
        configMap("defaults/a"),
      ];
      const theirs = [...same, deployment("tuned", { replicas: 3 }), policy({ ingress: [{}] })];
      kubectl(["apply"], {
        apiVersion: "v1",
        kind: "List",
        items: theirs.map((each) => annotated(each, { a: "b" })),
      });
      await expectApplied(prune([base, ...same, deployment("tuned"), policy({})]), "1 created, 7 changed");
      await expectApplied(prune([base]), "1 unchanged, 5 pruned, 2 spared");
      expect(names("deployments,services,secrets,jobs,networkpolicies", "defaults")).toEqual(["tuned", "a"]);
    });
  });

  describe("a run that reads something else", () => {
    test.for([
      { ns: "paths-git", isGit: true },
      { ns: "paths-plain", isGit: false },
    ])("from a subfolder, or with fewer PATHs, prunes nothing: $ns", async ({ ns, isGit }) => {
      const { prune, left } = place(ns);
      const file = (name) => yaml(configMap(`${ns}/${name}`));
      const cwd = sources({
        "a/a.yaml": file("a"),
        "a/old.yaml": file("old"),
        "b/b.yaml": file("b"),
        "c/c.yaml": file("c"),
      });
      if (isGit) git(cwd, "init", "-q");
      await expectApplied(prune(cwd, "a", "b"), "3 created");
      await expectRefused(prune(cwd, "a"), "applied from a, b, and this run reads a,");
      await expectRefused(prune(join(cwd, "b")), "applied from a, b, and this run reads b,");
      await expectApplied(apply(cwd, "a/a.yaml", `--inventory=${ns}/set`), "1 unchanged");
      renameSync(join(cwd, "a/a.yaml"), join(cwd, "b/moved.yaml"));
      writeFileSync(join(cwd, "a/old.yaml"), file("new"));
      await expectApplied(prune(join(cwd, "b"), ".", "../a/"), "1 created, 2 unchanged, 1 pruned");
      await expectApplied(apply(cwd, "c", `--inventory=${ns}/set`), "1 created");
      await expectRefused(prune(cwd, "a", "b"), "applied from a, b, c,");
      expect(left()).toEqual(["a", "b", "c", "new", "set"]);
      await expectApplied(prune(cwd, "b", "--rebind"), "2 unchanged, 2 pruned");
    });

    test("as another cluster of the fleet prunes nothing", async () => {
      const { prune } = place("fleet");
      const fleet = (local, more = {}) => ({
        "fleetward.yaml": `clusters: {a: {}, b: {}}\ncontexts: {${local}: local}\nsources: [{path: a, to: a}, {path: b, to: b}]`,
        "a/a.yaml": yaml(configMap("fleet/a")),
        "b/b.yaml": yaml(configMap("fleet/b")),
        ...more,
      });
      const more = { "a/old.yaml": yaml(configMap("fleet/old")), "b/locked.yaml": "\0GITCRYPT\0" };
      expect((await prune(fleet("a", more), "--clusters=a")).stdout).toContain("a: 2 created");
      await expectRefused(
        prune(fleet("b"), "--clusters=b"),
        "(the cluster a) than this run's (the cluster b)",
      );
      expect((await prune(fleet("a"), "--clusters=a")).stdout).toContain("a: 1 unchanged, 1 pruned");
    });

    test("under another default namespace is refused", async () => {
      const { flags } = place("home-a");
      kubectl(["create"], namespace("home-b"));
      const under = (ns, given, ...more) =>
        applyVia(
          world.kubeconfig((config) => (config.contexts[0].context.namespace = ns)),
          given,
          ...more,
        );
      const all = [configMap("homeless")];
      await expectApplied(under("home-a", all, ...flags), "1 created");
      for (const given of [flags, flags.slice(1)])
        await expectRefused(under("home-b", all, ...given), 'went to "home-a"');
      expect(names("configmaps", "home-b")).toEqual([]);
      await expectApplied(under("home-b", all, ...flags, "--rebind"), "1 created, 1 pruned");
      await expectApplied(under("home-a", [configMap("home-b/homeless")], ...flags), "1 unchanged");
    });
  });

  test("a leftover is pruned at a version that is still served, or fails", async () => {
    const { prune, base } = place("versions");
    const serving = (...served) => {
      const definition = crd("Fossil", {});
      const [first] = definition.spec.versions;
      definition.spec.versions = ["v1", "v2"].map((name) => ({
        ...first,
        name,
        served: served.includes(name),
        storage: name === "v1",
      }));
      return [base, definition];
    };
    const fossil = (name) => object("example.com/v1", "Fossil", `versions/${name}`);
    // Each server takes a moment to stop serving a version, which a run may otherwise outpace.
    async function pruneOnceUnserved(given, version) {
      const path = `/apis/example.com/${version}/namespaces/versions/fossils`;
      const proxy = await startFaultProxy(world.cluster, ({ url }) => {
        if (url.startsWith(`${path}/`)) while (world.cluster.kubectl(["get", "--raw", path]).status === 0);
      });
      return applyVia(proxy.kubeconfig(), given, "--prune", "--inventory=versions/set");
    }
    await expectApplied(prune([...serving("v1"), fossil("a")]), "3 created");
    await expectApplied(pruneOnceUnserved(serving("v2"), "v1"), "1 changed, 1 unchanged, 1 pruned");
    expect(names("fossils.v2.example.com", "versions")).toEqual([]);
    await expectApplied(
      prune([...serving("v2"), { ...fossil("b"), apiVersion: "example.com/v2" }]),
      "1 created, 2 unchanged",
    );
    await expectRefused(pruneOnceUnserved(serving(), "v2"), "served at no version", 1);
    await expectApplied(prune(serving()), "2 unchanged");
    await expectApplied(prune(serving("v2")), "1 changed, 1 unchanged");
    await expectApplied(prune(serving("v2")), "2 unchanged, 1 pruned");
  });

  describe("the lock", () => {
    const lockOf = (ns) => get("configmap", `${ns}/set`)?.metadata.annotations[LOCK];

    /** Starts a run, and holds it at its first look at `base`, which comes after it has locked. */
    async function held(ns, given, flags) {
      let isHeld = true;
      let isThere = false;
      const proxy = await startFaultProxy(world.cluster, ({ url }) => {
        if (!isHeld || !url.endsWith("/configmaps/base")) return undefined;
        isThere = true;
        return { status: 429, headers: { "retry-after": "1" } };
      });
      const running = startApply(proxy.kubeconfig(), given, ["--yes", ...flags]);
      await expect.poll(() => isThere, { timeout: 60_000 }).toBe(true);
      expect(lockOf(ns)).toContain(`/${running.child.pid}/`);
      return { ...running, proxy, go: () => (isHeld = false) };
    }

    test("makes a second run wait or fail, and a dry run do neither", async () => {
      const { prune, flags, base, left } = place("overlap");
      const all = [base, configMap("overlap/disputed")];
      await expectApplied(prune(all), "2 created");
      const older = await held("overlap", [base], flags);
      const newer = startApply(world.cluster.kubeconfig, all, ["--yes", ...flags]);
      const [hasty, dry] = [prune(all, "--wait-timeout=1s"), prune(all, "--dry-run")];
      await expectRefused(hasty, "is locked by another run");
      expect((await dry).status).toBe(0);
      older.go();
      await expectApplied(older.done, "1 unchanged, 1 pruned");
      await expectApplied(newer.done, "1 created, 1 unchanged");
      expect([left(), lockOf("overlap")]).toEqual([["base", "disputed", "set"], undefined]);
    });

    test("of a stalled run lapses, and that run then deletes nothing", async () => {
      const { prune, flags, base, left } = place("stalled");
      const all = [base, configMap("stalled/disputed")];
      await expectApplied(prune(all), "2 created");
      const older = await held("stalled", [base], flags);
      older.child.kill("SIGSTOP");
      const newer = await prune(all).finally(() => older.child.kill("SIGCONT"));
      older.go();
      await expectApplied(newer, "2 unchanged");
      await expectRefused(older.done, "was lost to another run");
      expect(left()).toEqual(["base", "disputed", "set"]);
    });

    test("is released by Ctrl-C, and leaves no inventory that was made only for it", async () => {
      const { prune, flags, base, left } = place("stopped");
      for (const remains of [[], ["base", "set"]]) {
        const running = await held("stopped", [base], flags);
        running.child.kill("SIGINT");
        running.go();
        await running.done;
        expect([running.child.signalCode, left(), lockOf("stopped")]).toEqual(["SIGINT", remains, undefined]);
        expect((await prune([base])).status).toBe(0);
      }
    });
  });

  describe("--replace", () => {
    test("deletes no object that is kept, is a claim, or holds others' keys", async () => {
      place("swap");
      const claim = (mode) =>
        object("v1", "PersistentVolumeClaim", "swap/a", {
          spec: { accessModes: [mode], resources: { requests: { storage: "1Gi" } } },
        });
      const secret = (type) => object("v1", "Secret", "swap/a", { type, stringData: { ours: "1" } });
      const all = (role, mode, type) => [
        annotated(binding("swap/source", role), KEEP),
        binding("swap/live", role),
        binding("swap/plain", role),
        claim(mode),
        secret(type),
      ];
      await expectApplied(apply(all("view", "ReadWriteOnce", "a/a")), "5 created");
      annotate("rolebinding", "swap/live", "helm.sh/resource-policy=keep");
      kubectl(
        ["apply", "--server-side", "--field-manager=tuner"],
        object("v1", "Secret", "swap/a", { data: { theirs: "MQ==" } }),
      );
      const shown = await expectApplied(
        apply(all("edit", "ReadWriteMany", "b/b"), "--replace"),
        "1 replaced, 4 failed",
        1,
      );
      expect(shown).toMatch(/others keep keys in it.*all that it holds/s);
      expect(
        ["source", "live", "plain"].map((name) => get("rolebinding", `swap/${name}`).roleRef.name),
      ).toEqual(["view", "view", "edit"]);
      await expectApplied(apply([binding("swap/source", "edit")], "--replace"), "1 replaced");
    });

    test("and --prune leave the run's own access, unless something else gives it", async () => {
      const { flags, base } = place("robot");
      const role = (name) =>
        object(`${RBAC}/v1`, "ClusterRole", name, {
          rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }],
        });
      const grant = (name, to) => ({
        ...binding(name, to),
        kind: "ClusterRoleBinding",
        subjects: [{ kind: "ServiceAccount", name: "ci", namespace: "robot" }],
      });
      const fixed = [base, object("v1", "ServiceAccount", "robot/ci"), role("robot-a"), role("robot-b")];
      await expectApplied(
        apply([...fixed, grant("robot", "robot-a"), binding("robot/other", "view")], ...flags),
        "6 created",
      );
      const token = world.cluster.kubectl(["create", "token", "ci", "-n", "robot"]).stdout.trim();
      const kubeconfig = world.kubeconfig((config) => (config.users[0].user = { token }));
      const asRobot = (given, ...more) => applyVia(kubeconfig, given, ...flags, ...more);

      const swapped = [...fixed, grant("robot", "robot-b"), binding("robot/other", "edit")];
      const shown = await expectApplied(
        asRobot(swapped, "--replace"),
        "1 replaced, 4 unchanged, 1 failed",
        1,
      );
      expect(shown).toContain("own access depends on it");
      expect(get("clusterrolebinding", "robot").roleRef.name).toBe("robot-a");
      await expectApplied(asRobot([base]), "1 unchanged, 2 pruned, 3 spared");
      expect(get("clusterrole", "robot-b")).toBeUndefined();

      const second = grant("robot-second", "robot-a");
      await expectApplied(asRobot([...fixed, grant("robot", "robot-a"), second]), "2 created, 4 unchanged");
      await expectApplied(
        asRobot([...fixed, grant("robot", "robot-b"), second], "--replace"),
        "1 replaced, 5 unchanged",
      );
      await expectApplied(
        asRobot([...fixed, grant("robot-renamed", "robot-b")]),
        "1 created, 4 unchanged, 2 pruned",
      );
    });
  });

  describe("an inventory", () => {
    test("of a newer release is refused, and left as it is", async () => {
      const { prune, base, left } = place("newer");
      await expectApplied(prune([base, configMap("newer/old")]), "2 created");
      const { annotations } = get("configmap", "newer/set").metadata;
      const newer = {
        "fleetward.dev/format-version": "3",
        "applyset.kubernetes.io/tooling": "fleetward/v99.0.0",
      };
      for (const [key, value] of Object.entries(newer)) {
        annotate("configmap", "newer/set", `${key}=${value}`);
        const before = get("configmap", "newer/set");
        await expectRefused(prune([base]), "upgrade fleetward");
        expect([get("configmap", "newer/set"), left()]).toEqual([before, ["base", "old", "set"]]);
        annotate("configmap", "newer/set", `${key}=${annotations[key]}`);
      }
      await expectApplied(prune([base]), "1 unchanged, 1 pruned");
    });

    test("of release 0.1.0 prunes, and takes the paths of its next run", async () => {
      const { prune, flags, base, left } = place("released");
      const kept = [configMap("released/a"), configMap("default/released-b")];
      applyAsReleased(world, "released", [
        base,
        ...kept,
        configMap("released/old"),
        binding("default/released", "view"),
      ]);
      const cwd = sources({ "a/a.yaml": yaml(base, kept[0]), "b/b.yaml": yaml(configMap("released-b")) });
      const elsewhere = world.kubeconfig((config) => (config.contexts[0].context.namespace = "released"));
      await expectRefused(applyVia(elsewhere, cwd, ...flags), 'went to "default"');
      await expectApplied(prune(cwd), "3 unchanged, 2 pruned");
      await expectRefused(prune(cwd, "a"), "applied from ., and this run reads a,");
      expect([left(), get("rolebinding", "released")]).toEqual([["a", "base", "set"], undefined]);
    });
  });
});
