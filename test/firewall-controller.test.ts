// The controller as a process, between a real API server and the loopback Compute API.
import { describe, expect, test } from "vitest";
import { CHART_PROGRAMS } from "./support/chart.ts";
import { KCC, LIVE_SSH, SSH, useFirewallOperator } from "./support/firewall-operator.ts";
import { eventually } from "./support/operator.ts";
import { describeWith } from "./support/programs.ts";

const OFTEN = { annotations: { [`${KCC}reconcile-interval-in-seconds`]: "1" } };
const ACCOUNT = "web@shared.iam.gserviceaccount.com";

describeWith(CHART_PROGRAMS, "the firewall controller", () => {
  const world = useFirewallOperator();
  const { settled } = world;

  /** Waits for two further lists, so that one whole drift check has been acted on. */
  async function driftChecks({ cloud }) {
    const before = cloud.calls("list").length;
    await eventually(() => expect(cloud.calls("list").length).toBeGreaterThan(before + 1));
  }

  const reasonsIn = async (namespace) =>
    (await world.admin.list({ apiVersion: "v1", plural: "events", namespace })).items
      .map(({ reason, message }) => `${reason}: ${message}`)
      .join("\n");

  describe.concurrent("in one term", () => {
    test("creates, changes and deletes a rule with every field", async () => {
      const spec = {
        ...SSH,
        resourceID: "named",
        description: "for admins",
        priority: 900,
        disabled: true,
        destinationRanges: ["10.1.0.0/16"],
        sourceTags: ["ops"],
        targetTags: ["bastion"],
        logConfig: { metadata: "EXCLUDE_ALL_METADATA" },
      };
      const { cloud, object, namespace, edit, reaches, remove, writes } = await settled(spec);
      const { resourceID: _name, networkRef: _network, allow: _allow, ...same } = spec;
      expect(cloud.rule("named")).toMatchObject({
        ...same,
        allowed: LIVE_SSH.allowed,
        network: expect.stringMatching(`/${namespace}/global/networks/main$`),
      });
      expect(object.status).toMatchObject({
        selfLink: cloud.rule("named").selfLink,
        creationTimestamp: cloud.rule("named").creationTimestamp,
      });
      expect(object.metadata).toMatchObject({
        finalizers: [`${KCC}finalizer`, `${KCC}deletion-defender`],
        annotations: { [`${KCC}project-id`]: namespace },
      });
      expect(object.spec).toEqual(spec);

      await edit({
        spec: {
          description: null,
          priority: null,
          disabled: null,
          destinationRanges: [],
          targetTags: [],
          logConfig: null,
          enableLogging: false,
        },
      });
      await reaches("UpToDate");
      expect(cloud.rule("named")).toMatchObject({
        description: "",
        priority: 1000,
        disabled: false,
        logConfig: { enable: false },
      });
      expect(Object.keys(cloud.rule("named")).filter((key) => /^(destination|target)/.test(key))).toEqual([]);
      await remove();
      expect([cloud.rule("named"), writes()]).toEqual([undefined, ["insert", "patch", "delete"]]);
    });

    test.for([
      {
        name: "the server's default source",
        spec: { sourceRanges: undefined, allow: undefined, deny: SSH.allow },
      },
      { name: "the server's default destination", spec: { sourceRanges: undefined, direction: "EGRESS" } },
      { name: "a long IPv6 spelling", spec: { sourceRanges: ["2001:0DB8:0000:0000::/64"] } },
      {
        name: "an IPv6 destination with no source",
        spec: {
          sourceRanges: undefined,
          allow: undefined,
          deny: SSH.allow,
          destinationRanges: ["2001:db8::/64"],
        },
      },
      { name: "an upper-case protocol", spec: { allow: [{ protocol: "TCP" }] } },
      { name: "enableLogging", spec: { enableLogging: true } },
    ])("$name causes no second write", async ({ spec }) => {
      const tenant = await settled({ ...SSH, ...spec }, OFTEN);
      await driftChecks(tenant);
      expect([tenant.writes(), tenant.cloud.calls("get").length]).toEqual([["insert"], 2]);
    });

    test("an equivalent live rule is adopted without a write", async () => {
      const { cloud, create, reaches, writes } = await world.tenant();
      cloud.put({
        ...LIVE_SSH,
        sourceRanges: ["10.128.0.0/9", "1.1.1.1", "10.0.0.0/9"],
        allowed: [{ IPProtocol: "6", ports: ["22", "21-25"] }],
      });
      await create({
        ...SSH,
        sourceRanges: ["1.1.1.1/32", "10.0.0.0/8"],
        allow: [{ protocol: "tcp", ports: ["21-25"] }],
      });
      await reaches("UpToDate");
      expect(writes()).toEqual([]);
    });

    test("a deny with no source and host bits are warned of, and an empty source is refused", async () => {
      const { create, reaches, cloud, namespace } = await settled({
        networkRef: SSH.networkRef,
        deny: SSH.allow,
      });
      await create({ ...SSH, sourceRanges: ["10.0.0.0/0"] }, { name: "bits" });
      await create({ ...SSH, sourceRanges: [] }, { name: "empty" });
      await Promise.all([
        reaches("UpToDate", "", "bits"),
        reaches("UpdateFailed", "sourceRanges is empty", "empty"),
      ]);
      expect([cloud.rule("bits").sourceRanges, cloud.rule("empty")]).toEqual([["0.0.0.0/0"], undefined]);
      for (const text of ["has no source", "bits set beyond its prefix"])
        await eventually(async () =>
          expect(await reasonsIn(namespace)).toMatch(new RegExp(`RiskyRule: .*${text}`)),
        );
    });

    test.for([
      { name: "tags", spec: { sourceTags: ["ops"] } },
      { name: "accounts", spec: { sourceServiceAccounts: [{ external: ACCOUNT }] } },
    ])("a switch to $name clears the ranges in the same patch", async ({ spec }) => {
      const { edit, reaches, cloud, writes } = await settled();
      await edit({ spec: { ...spec, sourceRanges: null } });
      await reaches("UpToDate");
      expect([cloud.rule("rule").sourceRanges, writes()]).toEqual([undefined, ["insert", "patch"]]);
    });

    test("priority 0 is kept, and logging that is off is sent without metadata", async () => {
      const { edit, reaches, cloud } = await settled({ ...SSH, priority: 0 });
      expect(cloud.rule("rule").priority).toBe(0);
      await edit({ spec: { description: "changed" } });
      await reaches("UpToDate");
      expect(cloud.calls("patch").map(({ body }) => [body.priority, body.logConfig])).toEqual([
        [0, { enable: false }],
      ]);
    });

    test("it is not Ready while a removed field stays live", async () => {
      const { edit, reaches, cloud, namespace } = await settled({ ...SSH, sourceTags: ["ops"] });
      cloud.fail({ on: "patch", ignore: "sourceTags", times: 2 });
      await edit({ spec: { sourceTags: null } });
      await reaches("UpToDate");
      expect([cloud.rule("rule").sourceTags, cloud.calls("patch").length]).toEqual([undefined, 3]);
      await eventually(async () =>
        expect(await reasonsIn(namespace)).toContain(
          "UpdateFailed: the write succeeded, but the rule still differs in sources",
        ),
      );
    });

    test("every immutable change is explained before any write, and deletion takes the original", async () => {
      const { edit, reaches, cloud, writes, remove, namespace } = await settled({
        ...SSH,
        allow: undefined,
        deny: SSH.allow,
      });
      await edit({
        metadata: { annotations: { [`${KCC}project-id`]: "shared" } },
        spec: {
          deny: null,
          allow: SSH.allow,
          direction: "EGRESS",
          resourceID: "renamed",
          networkRef: { external: "other" },
        },
      });
      const { status } = await reaches("UpdateFailed", "cannot change");
      for (const change of [
        `project from ${namespace} to shared`,
        "name from rule to renamed",
        "networks/main to",
        "from INGRESS to EGRESS",
        "from deny to allow",
      ])
        expect(status.conditions[0].message).toContain(change);
      expect(writes()).toEqual(["insert"]);
      await remove();
      expect([cloud.rule("rule"), world.compute.project("shared").rule("renamed")]).toEqual([
        undefined,
        undefined,
      ]);
    });

    test.for([
      { name: "a network that is not ready", fault: { reply: [400, "resourceNotReady"] }, ids: 2 },
      { name: "a network that is not there yet", fault: { reply: [404, "notFound"] }, ids: 2 },
      { name: "a failed operation", fault: { operation: [503, "INTERNAL_ERROR"] }, ids: 2 },
      { name: "a 403 rate limit", fault: { reply: [403, "rateLimitExceeded"] }, ids: 1 },
      { name: "a 429", fault: { reply: [429, "rateLimitExceeded"] }, ids: 1 },
      { name: "a 503", fault: { reply: [503, "backendError"] }, ids: 1 },
      { name: "a lost answer", fault: { cut: true }, ids: 1 },
    ])("$name is retried, with a new requestId only for a new attempt", async ({ fault, ids }) => {
      const { create, reaches, cloud } = await world.tenant();
      cloud.fail({ on: "insert", ...fault });
      await create(SSH);
      await reaches("UpToDate");
      const sent = cloud.calls("insert").map(({ requestId }) => requestId);
      expect([sent.length, new Set(sent).size]).toEqual([2, ids]);
    });

    test.for([
      { text: "400 invalid", fault: { reply: [400, "invalid"] } },
      { text: "403 quotaExceeded", fault: { reply: [403, "quotaExceeded"] } },
      { text: "403 QUOTA_EXCEEDED", fault: { operation: [403, "QUOTA_EXCEEDED"] } },
    ])("$text is reported and left, and the rule that never was can be renamed", async ({ text, fault }) => {
      const { create, reaches, cloud, edit } = await world.tenant();
      cloud.fail({ on: "insert", ...fault });
      await create(SSH);
      await reaches("UpdateFailed", text);
      await edit({ spec: { resourceID: "renamed" } });
      await reaches("UpToDate");
      expect(cloud.calls("insert").map(({ body }) => body.name)).toEqual(["rule", "renamed"]);
    });

    test("drift is repaired, again and again, and not at all with an interval of 0", async () => {
      const tenant = await settled(SSH, OFTEN);
      const { cloud, create, reaches } = tenant;
      await create(SSH, { name: "once", annotations: { [`${KCC}reconcile-interval-in-seconds`]: "0" } });
      await reaches("UpToDate", "", "once");
      cloud.put({ name: "once", priority: 1 });
      for (const damage of [
        () => cloud.put({ name: "rule", sourceRanges: ["0.0.0.0/0"] }),
        () => cloud.remove("rule"),
        () => cloud.remove("rule"),
      ]) {
        damage();
        await eventually(() => expect(cloud.rule("rule")?.sourceRanges).toEqual(SSH.sourceRanges));
        await reaches("UpToDate");
      }
      expect(cloud.rule("once").priority).toBe(1);
    });

    test("no object stays Ready while its rule cannot be read, and it recovers by itself", async () => {
      const { cloud, reaches, writes } = await settled(SSH, OFTEN);
      for (const on of ["list", "get"]) cloud.fail({ on, reply: [403, "forbidden"], times: Infinity });
      await reaches("UpdateFailed", "403 forbidden");
      cloud.recover();
      await reaches("UpToDate");
      expect(writes()).toEqual(["insert"]);
    });

    test("adoption holds back a widening that only an omission causes", async () => {
      const { cloud, create, reaches, edit, writes, remove } = await world.tenant();
      cloud.put({ ...LIVE_SSH, targetTags: ["bastion"] });
      await create(SSH);
      await reaches("UpdateFailed", 'targetTags: ["bastion"], which the spec omits');
      await remove();
      expect(writes()).toEqual([]);
      await create(SSH);
      await edit({ spec: { targetTags: [] } });
      await reaches("UpToDate");
      expect(cloud.rule("rule").targetTags).toBeUndefined();
    });

    test("of two objects that claim one rule the first keeps it, and the second takes over", async () => {
      const annotations = { [`${KCC}project-id`]: "shared" };
      const [first, second, third] = [
        await world.tenant(annotations),
        await world.tenant(annotations),
        await world.tenant(annotations),
      ];
      const cloud = world.compute.project("shared");
      await first.create(SSH, { annotations: { [`${KCC}deletion-policy`]: "abandon" } });
      await first.reaches("UpToDate");
      for (const rival of [second, third]) await rival.create({ ...SSH, priority: 5 });
      for (const rival of [second, third])
        await rival.reaches("ManagementConflict", `${first.namespace}/rule`);
      await third.remove();
      expect(cloud.rule("rule").priority).toBe(1000);
      await first.remove();
      await second.reaches("UpToDate");
      expect([cloud.rule("rule").priority, cloud.calls("delete")]).toEqual([5, []]);
    });

    test("a namespace cannot touch a project that it is not allowed", async () => {
      const { create, reaches, remove } = await world.tenant();
      await create(SSH, { annotations: { [`${KCC}project-id`]: "production" } });
      const { metadata } = await reaches("Unmanaged", "does not let namespace");
      await remove();
      expect([metadata.finalizers, world.compute.project("production").calls()]).toEqual([undefined, []]);
    });

    test("bad annotations are all named, and a misspelt abandon deletes nothing", async () => {
      const { edit, reaches, cloud, address, remove } = await settled(SSH, {
        annotations: { [`${KCC}state-into-spec`]: "merge" },
      });
      const wrong = {
        "deletion-policy": "Abandon",
        "reconcile-interval-in-seconds": "-1",
        "management-conflict-prevention-policy": "resource",
      };
      await edit({
        metadata: {
          annotations: Object.fromEntries(Object.entries(wrong).map(([key, value]) => [KCC + key, value])),
        },
      });
      for (const key of Object.keys(wrong)) await reaches("UpdateFailed", key);
      await world.admin.delete(address());
      await reaches("DeleteFailed", "deletion-policy");
      await edit({ metadata: { annotations: { [`${KCC}deletion-policy`]: "abandon" } } });
      await remove();
      expect(cloud.rule("rule")).toBeDefined();
    });

    test("a failed deletion keeps the object, and a rule that is gone counts as deleted", async () => {
      const { cloud, address, reaches, edit, remove } = await settled();
      cloud.fail({ on: "delete", reply: [400, "invalid"] });
      await world.admin.delete(address());
      await reaches("DeleteFailed", "400 invalid");
      cloud.remove("rule");
      await edit({ metadata: { labels: { nudge: "again" } } });
      await remove();
      expect(cloud.calls("delete")).toHaveLength(2);
    });

    test("references wait for their CRDs and objects, follow them, and are not needed for deletion", async () => {
      const { create, reaches, cloud, namespace, remove, writes } = await world.tenant();
      const { admin } = world;
      await create({
        ...SSH,
        networkRef: { name: "vpc" },
        targetServiceAccounts: [{ external: ACCOUNT }, { name: "db", namespace: "default" }],
      });
      await reaches("DependencyNotFound", `ComputeNetwork ${namespace}/vpc`);
      const referent = async (service, kind, where) => {
        const address = { ...(await world.installKind(service, kind)), ...where };
        const set = (status, fields = {}) =>
          admin.apply(address, {
            apiVersion: address.apiVersion,
            kind,
            metadata: where,
            status: { conditions: [{ type: "Ready", status }], ...fields },
          });
        await eventually(() => set("False"));
        return { set, address };
      };
      const [network, account] = await Promise.all([
        referent("compute", "ComputeNetwork", { namespace, name: "vpc" }),
        referent("iam", "IAMServiceAccount", { namespace: "default", name: "db" }),
      ]);
      await reaches("DependencyNotReady", "ComputeNetwork");
      await network.set("True", {
        selfLink: `https://www.googleapis.com/compute/v1/projects/${namespace}/global/networks/real`,
      });
      await account.set("True");
      await reaches("DependencyInvalid", "has no status.email");
      expect(writes()).toEqual([]);
      for (const email of ["db@example.com", "db2@example.com"]) {
        await account.set("True", { email });
        await eventually(() => expect(cloud.rule("rule")?.targetServiceAccounts).toEqual([email, ACCOUNT]));
      }
      expect(cloud.rule("rule").network).toMatch(/networks\/real$/);
      await admin.delete(network.address);
      await reaches("DependencyNotFound");
      await remove();
      expect(cloud.rule("rule")).toBeUndefined();
    });
  });
});
