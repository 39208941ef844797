// A fleet of saved clusters in the format that `fleetward snapshot` writes, and five policies for it.
import { createHash } from "node:crypto";
import { writeFiles } from "./files.mjs";

const RBAC = "rbac.authorization.k8s.io/v1";
const OCM = "policy.open-cluster-management.io/v1";
const TEAMS = Array.from({ length: 10 }, (_, i) => `team-${i}`);
const KINDS = [
  ["v1", "Namespace", "cluster"],
  ["v1", "ConfigMap", "namespaced"],
  ["apps/v1", "Deployment", "namespaced"],
  ["networking.k8s.io/v1", "NetworkPolicy", "namespaced"],
  [RBAC, "ClusterRole", "cluster"],
  [RBAC, "ClusterRoleBinding", "cluster"],
];

/** Every tenth cluster runs a wrong image. */
export const driftedAmong = (count) => Math.ceil(count / 10);

function object(kind, path, body) {
  const [name, namespace] = path.split("/").toReversed();
  const [apiVersion] = KINDS.find((each) => each[1] === kind);
  return { apiVersion, kind, metadata: { name, namespace }, ...body };
}

const rules = ["pods", "services", "configmaps", "events"].map((resource) => ({
  apiGroups: [""],
  resources: [resource],
  verbs: ["get", "list", "watch"],
}));
const roleRef = (name) => ({ apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name });
const denyAll = { spec: { podSelector: {}, policyTypes: ["Ingress"] } };
const agent = (image) => ({ spec: { template: { spec: { containers: [{ name: "agent", image }] } } } });

const TEMPLATES = {
  "default-deny": ["musthave", object("NetworkPolicy", "default-deny", denyAll)],
  "viewer-role": ["mustonlyhave", object("ClusterRole", "role-0", { rules })],
  "no-admins": ["mustnothave", object("ClusterRoleBinding", "", { roleRef: roleRef("cluster-admin") })],
  "log-agent": [
    "musthave",
    object("Deployment", "team-0/agent", agent('{{ fromConfigMap "team-0" "site" "registry" }}/agent:2')),
  ],
  "site-name": [
    "musthave",
    object("ConfigMap", "team-0/site", { data: { name: "{{hub .ManagedClusterName hub}}" } }),
  ],
};

function policy([name, [complianceType, objectDefinition]]) {
  const spec = {
    namespaceSelector: { include: ["team-*"] },
    "object-templates": [{ complianceType, objectDefinition }],
  };
  const template = { apiVersion: OCM, kind: "ConfigurationPolicy", metadata: { name }, spec };
  return {
    apiVersion: OCM,
    kind: "Policy",
    metadata: { name, namespace: "policies" },
    spec: {
      disabled: false,
      remediationAction: "inform",
      "policy-templates": [{ objectDefinition: template }],
    },
  };
}

function placement() {
  const metadata = { name: "prod", namespace: "policies" };
  const predicates = [{ requiredClusterSelector: { labelSelector: { matchLabels: { env: "prod" } } } }];
  const subjects = Object.keys(TEMPLATES).map((name) => ({ kind: "Policy", name }));
  return [
    {
      apiVersion: "cluster.open-cluster-management.io/v1beta1",
      kind: "Placement",
      metadata,
      spec: { predicates },
    },
    {
      apiVersion: OCM,
      kind: "PlacementBinding",
      metadata,
      placementRef: { kind: "Placement", name: "prod" },
      subjects,
    },
  ];
}

/** About as many roles and bindings as an empty cluster has. */
function objectsOf(name, number) {
  const roles = Array.from({ length: 70 }, (_, i) => `role-${i}`);
  return [
    ...TEAMS.flatMap((team) => [
      object("Namespace", team),
      object("NetworkPolicy", `${team}/default-deny`, denyAll),
    ]),
    ...roles.map((role) => object("ClusterRole", role, { rules })),
    ...roles.map((role) =>
      object("ClusterRoleBinding", role, {
        roleRef: roleRef(role),
        subjects: [{ kind: "Group", name: role }],
      }),
    ),
    object("ConfigMap", "team-0/site", { data: { name, registry: `${name}.example.com` } }),
    object("Deployment", "team-0/agent", agent(`${name}.example.com/agent:${number % 10 === 0 ? 1 : 2}`)),
  ];
}

export function writeSnapshots(folder, count) {
  const names = Array.from({ length: count }, (_, i) => `cluster-${i}`);
  const documents = [...Object.entries(TEMPLATES).map(policy), ...placement()];
  writeFiles(folder, {
    "fleetward.yaml": `clusters:\n${names.map((name) => `  ${name}: {env: prod}\n`).join("")}sources:\n  - {path: policies.yaml, to: cluster-0}\n`,
    "policies.yaml": documents.map((document) => `---\n${JSON.stringify(document, null, 2)}\n`).join(""),
  });
  for (const [number, cluster] of names.entries()) {
    const lines = objectsOf(cluster, number)
      .map((each) => `${JSON.stringify(each)}\n`)
      .join("");
    const index = {
      version: 1,
      cluster,
      takenAt: "2026-01-01T00:00:00.000Z",
      objects: `sha256:${createHash("sha256").update(lines).digest("hex")}`,
      kinds: Object.fromEntries(
        KINDS.map(([apiVersion, kind, status]) => [
          `${apiVersion} ${kind}`,
          { status, plural: `${kind.toLowerCase()}s` },
        ]),
      ),
      reads: KINDS.map(([apiVersion, kind]) => ({ apiVersion, kind, namespace: "", name: "" })),
      dryRuns: {},
    };
    writeFiles(folder, {
      [`snapshots/${cluster}/objects.jsonl`]: lines,
      [`snapshots/${cluster}/fleetward-snapshot.json`]: JSON.stringify(index),
    });
  }
}
