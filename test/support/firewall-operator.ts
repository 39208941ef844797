import { afterAll, beforeAll, expect } from "vitest";
import { installChart } from "./chart.ts";
import { startCluster } from "./cluster.ts";
import { startComputeApi, TOKEN } from "./compute-api.ts";
import { clientOf, eventually, startOperator } from "./operator.ts";

const FIREWALLS = { apiVersion: "compute.cnrm.cloud.google.com/v1beta1", plural: "computefirewalls" };
export const CRDS = { apiVersion: "apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };
export const KCC = "cnrm.cloud.google.com/";
export const SSH = {
  networkRef: { external: "main" },
  sourceRanges: ["10.0.0.0/8"],
  allow: [{ protocol: "tcp", ports: ["22"] }],
};
export const LIVE_SSH = {
  name: "rule",
  network: "main",
  sourceRanges: ["10.0.0.0/8"],
  allowed: [{ IPProtocol: "tcp", ports: ["22"] }],
};

/** A control plane, a loopback Compute API, and the operator with the chart's own rights and settings. */
export function useFirewallOperator(clusterOptions = {}) {
  let count = 0;
  const world = {
    async start(...flags: string[]) {
      const given = world.release.pod.containers[0].env.filter(({ name }) =>
        name.startsWith("FLEETWARD_ALLOWED"),
      );
      const env = {
        ...Object.fromEntries(given.map(({ name, value }) => [name, value])),
        GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN,
      };
      const args = ["--compute-endpoint", world.compute.origin, ...flags];
      world.operator = await startOperator({
        kubeconfig: world.release.kubeconfig,
        controllers: "compute-firewall",
        args,
        env,
      });
    },

    /** A namespace of its own, whose name is also its project unless an annotation says otherwise. */
    async tenant(annotations = {}, namespace = `team-${++count}`) {
      const { admin } = world;
      await admin.create(
        { apiVersion: "v1", plural: "namespaces" },
        { metadata: { name: namespace, annotations } },
      );
      const address = (name = "rule") => ({ ...FIREWALLS, namespace, name });
      const cloud = world.compute.project(annotations[`${KCC}project-id`] ?? namespace);
      return {
        namespace,
        cloud,
        address,
        writes: () => cloud.calls("insert", "patch", "delete").map(({ name }) => name),
        create: (spec, metadata = {}) =>
          admin.create(
            { ...FIREWALLS, namespace },
            {
              apiVersion: FIREWALLS.apiVersion,
              kind: "ComputeFirewall",
              metadata: { name: "rule", ...metadata },
              spec: JSON.parse(JSON.stringify(spec)),
            },
          ),
        edit: (patch, name?: string) => admin.patch(address(name), patch),
        /** Waits for the current generation to have this reason, and a message that holds this text. */
        reaches: (reason: string, message = "", name?: string) =>
          eventually(async () => {
            const object = await admin.get(address(name));
            const status = reason === "UpToDate" ? "True" : "False";
            expect(object.status).toMatchObject({
              observedGeneration: object.metadata.generation,
              conditions: [{ type: "Ready", status, reason, message: expect.stringContaining(message) }],
            });
            return object;
          }),
        remove: async (name?: string) => {
          await admin.delete(address(name));
          await eventually(async () => expect(await admin.get(address(name))).toBeUndefined());
        },
      };
    },

    /** Installs a CRD of Config Connector's that takes any content, and gives its collection. */
    async installKind(service: string, kind: string, scope = "Namespaced") {
      const [group, plural] = [`${service}.cnrm.cloud.google.com`, `${kind.toLowerCase()}s`];
      const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
      const versions = [{ name: "v1beta1", served: true, storage: true, schema }];
      const spec = { group, scope, names: { kind, plural }, versions };
      await world.admin.create(CRDS, { metadata: { name: `${plural}.${group}` }, spec });
      return { apiVersion: `${group}/v1beta1`, plural };
    },

    /** Puts objects back with their status, while the operator is stopped. */
    async restore(objects) {
      await world.operator.stop();
      for (const { status, metadata, ...rest } of objects) {
        const { uid: _uid, resourceVersion: _version, managedFields, ...kept } = metadata;
        const collection = { ...FIREWALLS, namespace: metadata.namespace };
        const address = { ...collection, name: metadata.name };
        await world.admin.create(collection, { ...rest, metadata: kept });
        await world.admin.patch({ ...address, subresource: "status" }, { status });
        if (managedFields) await world.admin.patch(address, { metadata: { managedFields } });
      }
      await world.start();
    },

    /** A tenant whose one object has become Ready. */
    settled: async (spec: object = SSH, metadata = {}) => {
      const tenant = await world.tenant();
      await tenant.create(spec, metadata);
      return { ...tenant, object: await tenant.reaches("UpToDate") };
    },
  };
  beforeAll(async () => {
    [world.cluster, world.compute] = await Promise.all([startCluster(clusterOptions), startComputeApi()]);
    world.admin = clientOf(world.cluster.kubeconfig);
    const computeFirewall = {
      enabled: true,
      allowedProjects: { "team-*": ["team-*", "shared"], network: ["example"] },
    };
    world.release = installChart(world.cluster, { passSecret: { enabled: false }, computeFirewall });
    await world.start();
  });
  afterAll(async () => {
    await world.operator?.stop();
    world.admin?.close();
    await Promise.all([world.cluster?.stop(), world.compute?.stop()]);
  });
  return world;
}
