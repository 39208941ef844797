// No rule is opened, silenced or deleted unless its object says so. Each refusal is shown beside its way on.
import { describe, expect, test } from "vitest";
import { CHART_PROGRAMS } from "./support/chart.ts";
import { KCC, LIVE_SSH, SSH, useFirewallOperator } from "./support/firewall-operator.ts";
import { eventually } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";

const OFTEN = { annotations: { [`${KCC}reconcile-interval-in-seconds`]: "1" } };
const NO_SOURCE = { ...SSH, sourceRanges: undefined };
const EVERYONE = { sourceRanges: ["0.0.0.0/0"] };
const ACCOUNTS = [{ external: "web@shared.iam.gserviceaccount.com" }];
const LOGS = { metadata: "INCLUDE_ALL_METADATA" };
const NAMESPACES = { apiVersion: "v1", plural: "namespaces" };

const annotated = (key, value) => ({ metadata: { annotations: { [KCC + key]: value } } });
const mode = (value) => annotated("actuation-mode", value);

describeWith(CHART_PROGRAMS, "the firewall controller's safe defaults", () => {
  const world = useFirewallOperator({ controllers: true });
  const { settled } = world;

  /** Applies the object as a client does that lets the server drop unknown fields. */
  function applyLeniently(namespace, spec) {
    const [apiVersion, metadata] = ["compute.cnrm.cloud.google.com/v1beta1", { namespace, name: "rule" }];
    const manifest = JSON.stringify({ apiVersion, kind: "ComputeFirewall", metadata, spec });
    expect(world.cluster.kubectl(["apply", "--validate=false", "-f", "-"], manifest).status).toBe(0);
  }

  describe.concurrent("omission", () => {
    test.for([
      { shows: 'sourceRanges: ["10.0.0.0/8"]', had: {}, drop: { sourceRanges: null }, meant: EVERYONE },
      {
        shows: 'sourceTags: ["ops"]',
        had: { sourceRanges: undefined, sourceTags: ["ops"] },
        meant: EVERYONE,
      },
      {
        shows: "sourceServiceAccounts",
        had: { sourceRanges: undefined, sourceServiceAccounts: ACCOUNTS },
        meant: EVERYONE,
      },
      { shows: 'targetTags: ["web"]', had: { targetTags: ["web"] }, meant: { targetTags: [] } },
      {
        shows: "targetServiceAccounts",
        had: { targetServiceAccounts: ACCOUNTS },
        meant: { targetServiceAccounts: [] },
      },
      {
        shows: 'ports: ["22"]',
        had: {},
        drop: { allow: [{ protocol: "tcp" }] },
        meant: { allow: [{ protocol: "tcp", ports: [] }] },
      },
      {
        shows: 'destinationRanges: ["10.1.0.0/16"]',
        had: { direction: "EGRESS", destinationRanges: ["10.1.0.0/16"] },
        meant: { destinationRanges: ["0.0.0.0/0"] },
      },
      {
        shows: "stop denying",
        had: { allow: undefined, deny: SSH.allow, sourceTags: ["ops"] },
        meant: { sourceTags: [] },
      },
      { shows: "logConfig", had: { logConfig: LOGS }, meant: { enableLogging: false } },
    ])(
      "an edit is held with $shows, until the spec says what is meant",
      async ({ shows, had, drop, meant }) => {
        const { edit, reaches, writes } = await settled({ ...SSH, ...had });
        // Unless the row says otherwise, the last field that it had is dropped.
        await edit({ spec: drop ?? { [Object.keys(had).at(-1)]: null } });
        await reaches("UpdateFailed", shows);
        expect(writes()).toEqual(["insert"]);
        await edit({ spec: meant });
        await reaches("UpToDate");
        expect(writes()).toEqual(["insert", "patch"]);
      },
    );

    test("a misspelt source creates nothing, and misspelt fields widen nothing", async () => {
      const { namespace, reaches, writes } = await world.tenant();
      const slip = { ...NO_SOURCE, sourceRange: SSH.sourceRanges };
      applyLeniently(namespace, slip);
      await reaches("UpdateFailed", "Write sourceRanges");
      expect(writes()).toEqual([]);
      applyLeniently(namespace, { ...SSH, targetTags: ["web"] });
      await reaches("UpToDate");
      applyLeniently(namespace, { ...slip, targetTag: ["web"], allow: [{ protocol: "tcp", port: ["22"] }] });
      await reaches(
        "UpdateFailed",
        'sourceRanges: ["10.0.0.0/8"], targetTags: ["web"], ports: ["22"] for tcp',
      );
      expect(writes()).toEqual(["insert"]);
    });

    test("with no source, an open rule is Ready, and is neither opened nor created again", async () => {
      const { cloud, create, reaches, edit, writes } = await world.tenant();
      cloud.put({ ...LIVE_SSH, ...EVERYONE });
      await create(NO_SOURCE, OFTEN);
      await reaches("UpToDate");
      await edit({ spec: { description: "public" } });
      await reaches("UpToDate");
      cloud.put({ name: "rule", sourceRanges: ["10.1.0.0/16"] });
      await reaches("UpdateFailed", 'sourceRanges: ["10.1.0.0/16"]');
      cloud.remove("rule");
      await reaches("UpdateFailed", "it has no source");
      expect(writes()).toEqual(["patch"]);
    });

    test("adoption leaves logging on, until enableLogging is false", async () => {
      const { cloud, create, reaches, edit, writes } = await world.tenant();
      cloud.put({ ...LIVE_SSH, logConfig: { enable: true } });
      await create(SSH);
      await reaches("UpdateFailed", `logConfig: ${JSON.stringify(LOGS)}`);
      expect(writes()).toEqual([]);
      await edit({ spec: { enableLogging: false } });
      await reaches("UpToDate");
      expect(cloud.rule("rule").logConfig).toEqual({ enable: false });
    });

    test("a rule that is deleted by hand, to change its network, does not come back wider", async () => {
      const { cloud, reaches, edit, writes } = await settled({ ...SSH, targetTags: ["web"] }, OFTEN);
      await edit({ spec: { networkRef: { external: "other" }, targetTags: null } });
      await reaches("UpdateFailed", "cannot change");
      cloud.remove("rule");
      await reaches("UpdateFailed", 'is not created again: it had targetTags: ["web"]');
      await edit({ spec: { targetTags: ["web"] } });
      await reaches("UpToDate");
      expect([cloud.rule("rule").network.split("/").at(-1), writes()]).toEqual([
        "other",
        ["insert", "insert"],
      ]);
    });
  });

  describe.concurrent("deletion", () => {
    test.for([
      { name: "is refused", fault: { reply: [400, "invalid"] }, deletes: false },
      { name: "fails in its operation", fault: { operation: [403, "FORBIDDEN"] }, deletes: false },
      { name: "does not take", fault: { ignore: "priority" }, deletes: false },
      { name: "succeeds", deletes: true },
    ])("when the write that adopts a rule $name, deletion takes it: $deletes", async ({ fault, deletes }) => {
      const { cloud, create, remove } = await world.tenant();
      cloud.put(LIVE_SSH);
      if (fault) cloud.fail({ on: "patch", times: Infinity, ...fault });
      await create({ ...SSH, priority: 2000 });
      await eventually(() => expect(cloud.calls("patch")).not.toEqual([]));
      await remove();
      expect(cloud.rule("rule") === undefined).toBe(deletes);
    });

    test.for([
      { name: "its own creation failed", fails: true },
      { name: "its own was deleted", fails: false },
    ])("a rule that someone else made after $name is kept", async ({ fails }) => {
      const { cloud, create, reaches, remove, writes } = await world.tenant();
      if (fails) cloud.fail({ on: "insert", reply: [403, "quotaExceeded"] });
      await create(SSH, { annotations: { [`${KCC}reconcile-interval-in-seconds`]: "0" } });
      await reaches(fails ? "UpdateFailed" : "UpToDate");
      cloud.put({ ...LIVE_SSH, targetTags: ["theirs"], creationTimestamp: "2025-06-07T08:09:10.111-07:00" });
      await remove();
      expect(writes()).toEqual(["insert"]);
    });

    test("a rule that has drifted, or whose edit is held, is still deleted", async () => {
      const { cloud, edit, reaches, remove, writes } = await settled();
      cloud.put({ name: "rule", priority: 7 });
      await edit({ spec: { sourceRanges: null } });
      await reaches("UpdateFailed", "omits");
      await remove();
      expect(writes()).toEqual(["insert", "delete"]);
    });

    /** Two namespaces whose objects name one rule. The first has it. */
    async function twoClaims(metadata = {}) {
      const first = await settled(SSH, metadata);
      const second = await world.tenant({ [`${KCC}project-id`]: first.namespace });
      await second.create(SSH);
      await second.reaches("ManagementConflict");
      return { first, second };
    }

    test.for(["object", "namespace"])("deleting the first %s hands the rule to the second", async (what) => {
      const { first, second } = await twoClaims();
      await world.admin.delete(
        what === "object" ? first.address() : { ...NAMESPACES, name: first.namespace },
      );
      await second.reaches("UpToDate");
      expect(first.writes()).toEqual(["insert"]);
      await second.remove();
      expect(first.writes()).toEqual(["insert", "delete"]);
    });

    test("the handover does not wait for another's finalizer", async () => {
      const { first, second } = await twoClaims({ finalizers: ["example.com/backup"] });
      await world.admin.delete(first.address());
      await second.reaches("UpToDate");
      expect(first.writes()).toEqual(["insert"]);
    });

    test("an object that may not manage the project does not keep the rule alive", async () => {
      const first = await settled();
      const outsider = await world.tenant({ [`${KCC}project-id`]: first.namespace }, "outsider");
      await outsider.create(SSH);
      await outsider.reaches("Unmanaged");
      await first.remove();
      expect(first.writes()).toEqual(["insert", "delete"]);
    });

    test.for([
      ["deletion-polcy", "abandon"],
      ["actuation_mode", "Paused"],
      ["actuation-mode", "paused"],
    ])("%s: %s blocks edits and deletion", async ([key, value]) => {
      const { edit, reaches, address, remove, writes } = await settled();
      await edit({ ...annotated(key, value), spec: EVERYONE });
      await reaches("UpdateFailed", "did you mean");
      await world.admin.delete(address());
      await reaches("DeleteFailed", key);
      expect(writes()).toEqual(["insert"]);
      await edit(annotated(key, null));
      await remove();
      expect(writes()).toEqual(["insert", "delete"]);
    });
  });

  describe("pausing", () => {
    test("the annotation stops creation, edits, repairs and deletion", async () => {
      const { cloud, create, edit, reaches, address, remove, writes } = await world.tenant();
      await create(SSH, { annotations: { ...OFTEN.annotations, ...mode("Paused").metadata.annotations } });
      await reaches("Paused");
      expect(cloud.calls()).toEqual([]);
      await edit(mode("Reconciling"));
      await reaches("UpToDate");

      await edit({ ...mode("Paused"), spec: { priority: 5 } });
      await reaches("Paused");
      cloud.remove("rule");
      // A neighbour's repair shows that a drift check has passed over the paused rule.
      await create(SSH, { name: "neighbour", ...OFTEN });
      await reaches("UpToDate", "", "neighbour");
      cloud.put({ name: "neighbour", disabled: true });
      await eventually(() => expect(cloud.rule("neighbour").disabled).toBe(false));
      expect(cloud.rule("rule")).toBeUndefined();
      await edit(mode(null));
      await reaches("UpToDate");
      expect(cloud.rule("rule").priority).toBe(5);

      await edit(mode("Paused"));
      await world.admin.delete(address());
      await reaches("Paused");
      expect(writes()).not.toContain("delete");
      await edit(mode(null));
      await remove();
      expect(cloud.rule("rule")).toBeUndefined();
    });

    test("a pause that comes during a slow read stops the write after it", async () => {
      const { cloud, create, edit, reaches, writes } = await settled();
      const reads = cloud.calls("get").length;
      let answer;
      cloud.fail({ on: "get", until: new Promise((resolve) => (answer = resolve)) });
      await edit({ spec: EVERYONE });
      await eventually(() => expect(cloud.calls("get").length).toBeGreaterThan(reads));
      await edit(mode("Paused"));
      // Changes arrive in order, so the operator has heard of the pause once it has seen this one.
      await create(SSH, { name: "later", ...mode("Paused").metadata });
      await reaches("Paused", "", "later");
      answer();
      await reaches("Paused");
      expect(writes()).toEqual(["insert"]);
    });

    test("the cluster's and the namespace's pauses count, the nearest wins, and one outlasts its namespace", async () => {
      const { namespace, edit, reaches, address, remove, writes } = await settled();
      const setter = async (kind, scope, where) => {
        const metadata = { ...where, name: `${kind.toLowerCase()}.core.cnrm.cloud.google.com` };
        const at = { ...(await world.installKind("core", kind, scope)), ...metadata };
        const set = (spec) =>
          eventually(() => world.admin.apply(at, { apiVersion: at.apiVersion, kind, metadata, spec }));
        return { at, set };
      };
      const connector = await setter("ConfigConnector", "Cluster", {});
      const context = await setter("ConfigConnectorContext", "Namespaced", { namespace });
      await connector.set({ actuationMode: "Paused" });
      await reaches("Paused", "the cluster's");
      await context.set({ actuationMode: "Reconciling" });
      await reaches("UpToDate");
      await connector.set({ actuationMode: "Paused", mode: "cluster" });
      await reaches("Paused", "the cluster's");
      await world.admin.delete(connector.at);
      await context.set({ actuationMode: "Paused" });
      await reaches("Paused", "the namespace's");

      await world.admin.delete({ ...NAMESPACES, name: namespace });
      await eventually(async () => {
        expect(await world.admin.get(context.at)).toBeUndefined();
        expect((await world.admin.get(address())).metadata.deletionTimestamp).toBeDefined();
      });
      await edit({ spec: { description: "a pass with the context gone" } });
      await reaches("Paused", "the namespace's");
      expect(writes()).toEqual(["insert"]);
      await edit(mode("Reconciling"));
      await remove();
      expect(writes()).toEqual(["insert", "delete"]);
    });
  });

  test("objects as 0.1.0 left them keep their rules, and delete just those that they had", async () => {
    const { namespace, cloud, reaches, edit, remove, writes } = await world.tenant();
    const released = (name, spec, live, [reason, message] = ["UpToDate", "The resource is up to date"]) => {
      cloud.put({ ...LIVE_SSH, ...live, name });
      const { selfLink, creationTimestamp } = cloud.rule(name);
      const isReady = reason === "UpToDate";
      return {
        apiVersion: "compute.cnrm.cloud.google.com/v1beta1",
        kind: "ComputeFirewall",
        metadata: {
          namespace,
          name,
          annotations: { [`${KCC}project-id`]: namespace },
          finalizers: [`${KCC}finalizer`, `${KCC}deletion-defender`],
        },
        spec: JSON.parse(JSON.stringify(spec)),
        status: {
          ...(isReady && { selfLink, creationTimestamp }),
          managedRule: `projects/${namespace}/global/firewalls/${name}`,
          observedGeneration: 1,
          conditions: [{ type: "Ready", status: isReady ? "True" : "False", reason, message }],
        },
      };
    };
    const objects = [
      released("rule", SSH, {}),
      released("open", NO_SOURCE, EVERYONE),
      released("edited", { ...SSH, targetTags: ["web"] }, { targetTags: ["web"] }),
      released("interrupted", SSH, {}, ["Updating", "creating the rule"]),
      released("unadopted", SSH, { priority: 5 }, ["UpdateFailed", "The request failed (400 invalid)"]),
    ];
    cloud.fail({ on: "patch", reply: [400, "invalid"], times: Infinity });
    await world.restore(objects);
    await eventually(() => expect(writes()).toEqual(["patch"]));
    await Promise.all(["rule", "open", "interrupted"].map((name) => reaches("UpToDate", "", name)));
    await edit({ spec: { targetTags: null } }, "edited");
    await reaches("UpdateFailed", 'targetTags: ["web"]', "edited");
    const names = objects.map(({ metadata }) => metadata.name);
    await Promise.all(names.map((name) => remove(name)));
    expect(names.filter((name) => cloud.rule(name))).toEqual(["unadopted"]);
  });
});
