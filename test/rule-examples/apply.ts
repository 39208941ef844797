import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLUSTER_PROGRAMS } from "../support/cluster.ts";
import { configMap, documents, object, RBAC } from "../support/rule-examples.ts";

function kubectl(cluster, args, input = "") {
  const { status, stdout, stderr } = cluster.kubectl(args.split(" "), input);
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

/** The examples share a cluster, so each has objects of its own. `before` is applied by someone else. */
const applying = (text, { before = "", flags = "--dry-run" } = {}) => ({
  files: { "all.yaml": text },
  file: "all.yaml",
  at: "apiVersion",
  command: `apply ${flags}`,
  needs: CLUSTER_PROGRAMS,
  prepare: ({ cluster }) =>
    before && kubectl(cluster, "apply --server-side --field-manager=other -f -", before),
});
const withMetadata = (name, field) =>
  `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}, ${field}}\n`;
const binding = (role) =>
  object(
    `${RBAC}/v1`,
    "RoleBinding",
    "default/fixed",
    `roleRef: {apiGroup: ${RBAC}, kind: ClusterRole, name: ${role}}`,
  );

const through = (alias, context) => `provider "kubernetes" {
  alias          = "${alias}"
  config_context = "${context}"
}
resource "kubernetes_namespace" "${alias}" {
  provider = kubernetes.${alias}
  metadata { name = "${alias}" }
}
`;

/** Acts as an account that may do all that the run needs or, when `fires`, all but update the inventory. */
function actAsDeployer({ cluster, cwd, env, fires }) {
  const name = fires ? "limited" : "deployer";
  const rules = `rules:
  - {apiGroups: [""], resources: [namespaces, serviceaccounts], verbs: ["*"]}
  - {apiGroups: [""], resources: [configmaps], verbs: [${fires ? "get, create" : '"*"'}]}`;
  const bound = `roleRef: {apiGroup: ${RBAC}, kind: ClusterRole, name: ${name}}
subjects: [{kind: ServiceAccount, name: ${name}, namespace: default}]`;
  const objects = documents(
    object(`${RBAC}/v1`, "ClusterRole", name, rules),
    object(`${RBAC}/v1`, "ClusterRoleBinding", name, bound),
    object("v1", "ServiceAccount", `default/${name}`),
  );
  kubectl(cluster, "apply -f -", objects);
  const config = JSON.parse(kubectl(cluster, "config view --raw --flatten -o json"));
  config.users[0].user = { token: kubectl(cluster, `create token ${name}`).trim() };
  env.KUBECONFIG = join(cwd, "kubeconfig");
  writeFileSync(env.KUBECONFIG, JSON.stringify(config));
}

export const EXAMPLES = {
  "apply/being-deleted": {
    ...applying(configMap("default/«going→staying»")),
    prepare({ cluster, fires }) {
      const name = fires ? "going" : "staying";
      kubectl(cluster, "create -f -", withMetadata(name, "finalizers: [example.com/hold]"));
      if (fires) kubectl(cluster, `delete configmap ${name} --wait=false`);
    },
  },
  "apply/conflict": applying(configMap("default/shared", "data: {size: «large→small»}"), {
    before: configMap("default/shared", "data: {size: small}"),
  }),
  "apply/immutable-field": {
    ...applying(binding("«edit→view»")),
    prepare: ({ cluster }) =>
      kubectl(cluster, "apply --server-side --field-manager=fleetward -f -", binding("view")),
  },
  "apply/not-tried": {
    ...applying(
      documents(object("v1", "ServiceAccount", "default/later"), object("v1", "Namespace", "«shut→open»")),
      {
        flags: "--yes --inventory «shut→open»/baseline",
      },
    ),
    prepare: actAsDeployer,
  },
  "apply/other-inventory": applying(configMap("default/claimed"), {
    before: withMetadata("claimed", "labels: {applyset.kubernetes.io/part-of: applyset-other-v1}"),
    flags: "--dry-run «--inventory baseline→»",
  }),
  "apply/refused": applying(configMap("«absent→default»/settings")),
  "apply/several-clusters": {
    files: { "main.tf": through("one", "local") + through("two", "«other→local»") },
    at: 'resource "kubernetes_namespace" "two"',
    command: "apply --dry-run",
    needs: CLUSTER_PROGRAMS,
  },
  "apply/unknown-kind": applying(object("v1", "«ConfigMop→ConfigMap»", "default/settings")),
};
