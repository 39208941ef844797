// Policies for the tests of audit, written briefly.
const OCM = "policy.open-cluster-management.io/v1";

export const documents = (...objects: object[]) =>
  objects.map((object) => `---\n${JSON.stringify(object, null, 2)}\n`).join("");

/** `path` is `NAME`, `NAMESPACE/NAME`, or `NAMESPACE/` for an object without a name. */
export function object(apiVersion: string, kind: string, path: string, { metadata = {}, ...body } = {}) {
  const [name, namespace] = path.split("/").toReversed();
  return { apiVersion, kind, metadata: { name: name || undefined, namespace, ...metadata }, ...body };
}

export const configMap = (path: string, data?: object, metadata?: object) =>
  object("v1", "ConfigMap", path, { data, metadata });

export const entry = (complianceType: string, objectDefinition: object, more = {}) => ({
  complianceType,
  objectDefinition,
  ...more,
});

export const configuration = (name: string, entries?: object[], spec = {}) =>
  object(OCM, "ConfigurationPolicy", name, {
    spec: { remediationAction: "inform", "object-templates": entries, ...spec },
  });

/** A Policy in `policies` with one template. */
export const policy = (name: string, entries: object[], spec = {}, template = {}) =>
  object(OCM, "Policy", `policies/${name}`, {
    spec: {
      disabled: false,
      "policy-templates": [{ objectDefinition: configuration(name, entries), ...template }],
      ...spec,
    },
  });

export const placed = (name: string, matchLabels: object, policies: string[], binding = {}) => [
  object("cluster.open-cluster-management.io/v1beta1", "Placement", `policies/${name}`, {
    spec: { predicates: [{ requiredClusterSelector: { labelSelector: { matchLabels } } }] },
  }),
  object(OCM, "PlacementBinding", `policies/${name}`, {
    placementRef: { kind: "Placement", name },
    subjects: policies.map((each) => ({ kind: "Policy", name: each })),
    ...binding,
  }),
];

/** `{ cluster: { policy: verdict } }` */
export const verdictsOf = ({ clusters }) =>
  Object.fromEntries(
    clusters.map(({ name, policies }) => [
      name,
      Object.fromEntries(policies.map((each) => [each.name, each.compliant])),
    ]),
  );
