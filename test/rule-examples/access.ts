import { CLUSTER_PROGRAMS } from "../support/cluster.ts";
import { at, documents, object } from "../support/rule-examples.ts";

const RULE = '{ api_groups = [""], resources = ["pods"], verbs = ["get"] }';
const ROLES = `roles_list = [{ name = "logs", namespace = "web", rules = [${RULE}] }]\n`;
const LOCAL = 'type = "role_binding", prefix = "p", namespaces = ["web"]';
const WIDE = 'type = "cluster_role_binding", prefix = "p", cluster_roles = ["view"], groups = ["devs"]';
const DEVS = "subjects: [{kind: Group, name: devs}]";
const RULES = 'rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]';
const WEB = "apiVersion: v1\nkind: Namespace\nmetadata: {name: web, labels: {team: web}}\n";

const variables = (text) => ({ files: { "rbac.tfvars": `${ROLES}${text}\n` } });
const bindings = (...each) => variables(`bindings = [\n${each.map((one) => `  { ${one} },\n`).join("")}]`);
const access = (spec) => ({
  files: {
    "access.yaml": documents(object("fleetward.dev/v1alpha1", "Access", "team", `spec:\n  ${spec}`), WEB),
  },
});
const selecting = (selector) =>
  access(`roleBindings: [{name: a, clusterRoles: [view], namespaceSelector: ${selector}, ${DEVS}}]`);
const many = (count) => JSON.stringify(Array.from({ length: count }, (_, i) => `n${i}`));

export const EXAMPLES = {
  "access/cluster-wide": bindings(`${WIDE}«, namespaces = ["web"]→»`),
  "access/conflicting-fields": access(
    `clusterRoleBindings: [{name: a, «nameSuffix: b, →»clusterRoles: [view], ${DEVS}}]`,
  ),
  "access/dropped-key": bindings(`${WIDE}, «user→users» = []`),
  "access/empty-selector": selecting("{matchLabels: {«→team: web»}}"),
  "access/ignored-groups": access("users: [{name: a, groups: [b]«→, certificate: true»}]"),
  "access/ignored-roles": bindings(`${WIDE}«, roles = ["logs"]→»`),
  "access/invalid-name": access("serviceAccounts: [{name: «Runner→runner», namespace: web}]"),
  "access/missing-field": access(`roles: [{name: r, ${RULES}«→, namespaces: [web]»}]`),
  "access/missing-prefix": bindings(WIDE.replace('prefix = "p", ', "«→$&»")),
  "access/name-collision": bindings(WIDE, WIDE.replace('"p"', '"«p→q»"')),
  "access/not-an-access-file": {
    files: { "rbac.tfvars": `«region = "eu"→${ROLES}»` },
    command: "build rbac.tfvars",
  },
  "access/reserved-identity": {
    ...access("users: [{name: oncall, certificate: true, groups: [«system:→»masters]}]"),
    command: "kubeconfig -f access.yaml --out issued",
    needs: CLUSTER_PROGRAMS,
  },
  "access/selector-matches-nothing": selecting("{matchLabels: {team: «wbe→web»}}"),
  "access/split-user": bindings(
    `${WIDE}, users = [{ name = "dev", group = "a" }, { name = "dev", group = "«b→a»" }]`,
  ),
  "access/too-large": at(
    "role_binding",
    bindings(
      `type = "role_binding", prefix = "p", groups = ["devs"], namespaces = «${many(500)}→["web"]», cluster_roles = «${many(401)}→["view"]»`,
    ),
  ),
  "access/undeclared-role": {
    ...bindings(`${LOCAL}, roles = ["«log→logs»"], groups = ["devs"]`),
    command: "build",
  },
  "access/undeclared-service-account": variables(
    `sa_list = [{ name = "ci", namespace = "web" }]\nbindings = [{ ${WIDE}, sa = [{ name = "«cd→ci»", namespace = "web" }] }]`,
  ),
  "access/undeclared-user": access(
    "users: [{name: oncall}]\n  clusterRoleBindings: [{name: b, clusterRoles: [view], subjects: [{kind: User, name: «oncal→oncall»}]}]",
  ),
  "access/unknown-field": access("«serviceAcounts→serviceAccounts»: [{name: ci, namespace: web}]"),
  "access/unknown-variable": variables('«k8s_cluster_nam→k8s_cluster_name» = "east"'),
  "access/wrong-type": bindings(`${LOCAL}, roles = ["logs"], groups = «"devs"→["devs"]»`),
  "access/wrong-value": bindings(WIDE.replace("cluster_role_binding", "«clusterrolebinding→$&»")),
};
