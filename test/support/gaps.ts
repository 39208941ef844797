import { binding, documents } from "./diff.ts";

const POLICY = "policy.open-cluster-management.io/v1";

export const FLEET = "clusters: {hub: {}, prod: {env: prod}}\nsources: [{path: deploy, to: hub}]\n";

export const settings = (level) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: "settings", namespace: "default" },
  data: { level },
});

export const admins = (group = "contractors") => binding(group, "cluster-admin", [group]);

/** A fleet whose hub is sent a ConfigMap and these objects. */
export const deploying = (...objects) => ({
  "fleetward.yaml": FLEET,
  "deploy/settings.yaml": documents(settings("info")),
  ...(objects.length > 0 && { "deploy/more.yaml": documents(...objects) }),
});

export const configurationPolicy = (name, objects, spec = {}) => ({
  apiVersion: POLICY,
  kind: "ConfigurationPolicy",
  metadata: { name, namespace: "policies" },
  spec: {
    remediationAction: "enforce",
    "object-templates": objects.map((objectDefinition) => ({ complianceType: "musthave", objectDefinition })),
    ...spec,
  },
});

/** An enforced Policy of these objects, with the placement and binding that send it to the labelled clusters. */
export const placedPolicy = (name, matchLabels, objects) => [
  {
    apiVersion: POLICY,
    kind: "Policy",
    metadata: { name, namespace: "policies" },
    spec: { disabled: false, "policy-templates": [{ objectDefinition: configurationPolicy(name, objects) }] },
  },
  {
    apiVersion: "cluster.open-cluster-management.io/v1beta1",
    kind: "Placement",
    metadata: { name, namespace: "policies" },
    spec: { predicates: [{ requiredClusterSelector: { labelSelector: { matchLabels } } }] },
  },
  {
    apiVersion: POLICY,
    kind: "PlacementBinding",
    metadata: { name, namespace: "policies" },
    placementRef: { apiGroup: "cluster.open-cluster-management.io", kind: "Placement", name },
    subjects: [{ apiGroup: "policy.open-cluster-management.io", kind: "Policy", name }],
  },
];

const wrapper = (apiVersion, kind, namespace, body) => ({
  apiVersion,
  kind,
  metadata: { name: "access", namespace },
  ...body,
});

const WORK = "work.open-cluster-management.io";

export const manifestWork = (cluster, manifests, spec = {}) =>
  wrapper(`${WORK}/v1`, "ManifestWork", cluster, { spec: { workload: { manifests }, ...spec } });

export const replicaSet = (manifests) =>
  wrapper(`${WORK}/v1alpha1`, "ManifestWorkReplicaSet", "default", {
    spec: { placementRefs: [{ name: "edge" }], manifestWorkTemplate: { workload: { manifests } } },
  });

export const syncSet = (cluster, resources, spec = {}) =>
  wrapper("hive.openshift.io/v1", "SyncSet", "default", {
    spec: { clusterDeploymentRefs: [{ name: cluster }], resources, ...spec },
  });

export const template = (objects, parameters = []) =>
  wrapper("template.openshift.io/v1", "Template", "default", { objects, parameters });

export const crossplaneObject = (manifest) =>
  wrapper("kubernetes.crossplane.io/v1alpha2", "Object", undefined, { spec: { forProvider: { manifest } } });
