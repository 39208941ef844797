import {
  at,
  documents,
  inProduction,
  INVENTORY,
  manifests,
  musthave,
  object,
  policy,
  RBAC,
  withFiles,
} from "../support/rule-examples.ts";

const rule = (verbs, resources, group = "", more = "") =>
  `  - {apiGroups: ["${group}"], resources: [${resources}], verbs: [${verbs}]${more}}`;
const CSR = "certificates.k8s.io";

/** An id with a namespace makes a Role, or a RoleBinding. */
const kindOf = (id) => (id.includes("/") ? "Role" : "ClusterRole");
const role = (id, ...rules) => object(`${RBAC}/v1`, kindOf(id), id, "rules:", ...rules);
const binding = (id, roleId, subject = "kind: User, name: dev") =>
  object(
    `${RBAC}/v1`,
    `${kindOf(id)}Binding`,
    id,
    `roleRef: {apiGroup: ${RBAC}, kind: ${kindOf(roleId)}, name: ${roleId.split("/").at(-1)}}`,
    `subjects: [{${subject}}]`,
  );
const granted = (id, rules) => documents(role(id, ...rules), binding(id, id));
const wide = (...rules) => manifests(granted("r", rules));
const local = (...rules) => manifests(granted("web/r", rules));
const account = (name) => `kind: ServiceAccount, name: ${name}, namespace: web`;
const viewer = (subject) => manifests(binding("b", "view", subject), CI);
const CI = object("v1", "ServiceAccount", "web/ci");
const tokenFor = (name) =>
  granted("web/r", [rule("create", "serviceaccounts/token", "", `, resourceNames: [${name}]`)]);

export const EXAMPLES = {
  "rbac/admission-control": wide(
    rule("«delete→get»", "validatingwebhookconfigurations", "admissionregistration.k8s.io"),
  ),
  "rbac/api-extension": wide(rule("«update→get»", "apiservices", "apiregistration.k8s.io")),
  "rbac/bind-verb": at(
    "[bind]",
    wide(
      rule("bind", "clusterroles", RBAC, ", resourceNames: [view]"),
      rule("«create→get»", "rolebindings", RBAC),
    ),
  ),
  "rbac/certificate-approval": wide(
    rule(
      "approve",
      "signers",
      CSR,
      ", resourceNames: [«kubernetes.io/kube-apiserver-client→example.com/serving»]",
    ),
    rule("create", "certificatesigningrequests", CSR),
    rule("update", "certificatesigningrequests/approval", CSR),
  ),
  "rbac/cluster-admin": at("subjects", manifests(binding("b", "«cluster-admin→view»"))),
  "rbac/default-account": viewer(account("«default→ci»")),
  "rbac/escalate-verb": local(rule("«escalate, →»update", "roles", RBAC)),
  "rbac/escalation-path": manifests(tokenFor("«ci→other»"), CI, binding("b", "cluster-admin", account("ci"))),
  "rbac/identity-takeover": manifests(tokenFor("«ci→other»"), CI, binding("db/b", "view", account("ci"))),
  "rbac/impersonation": wide(rule("«impersonate→get»", "serviceaccounts")),
  "rbac/ineffective-rule": local(rule("get", "«nodes→pods»")),
  "rbac/missing-account": viewer(account("«cj→ci»")),
  "rbac/missing-role": manifests(binding("b", "«veiw→view»")),
  "rbac/namespace-labels": wide(rule("«patch→get»", "namespaces")),
  "rbac/needless-token": manifests(
    object(
      "v1",
      "Pod",
      "web/shop",
      "spec: {«→automountServiceAccountToken: false, »containers: [{name: shop, image: shop}]}",
    ),
  ),
  "rbac/node-proxy": wide(rule("get", "nodes/«proxy→metrics»")),
  "rbac/not-evaluated": withFiles(
    INVENTORY,
    manifests(
      policy("p", {
        content: musthave(
          `{apiVersion: ${RBAC}/v1, kind: ClusterRole, metadata: {name: r}, rules: [{apiGroups: [""], resources: [pods], verbs: [«'{{ fromClusterClaim "verb" }}'→get»]}]}`,
        ),
      }),
      inProduction("p"),
    ),
  ),
  "rbac/pod-access": wide(rule("get", "pods/«exec→log»")),
  "rbac/public-grant": viewer("kind: Group, name: «system:authenticated→staff»"),
  "rbac/redundant-rule": local(rule("get, list", "pods"), rule("«get→watch»", "pods")),
  "rbac/rejected-object": viewer("kind: «Team→Group», name: staff"),
  "rbac/role-write": wide(rule("«delete→get»", "rolebindings", RBAC)),
  "rbac/secret-access": wide(rule("get", "secrets", "", "«→, resourceNames: [one]»")),
  "rbac/system-masters": viewer("kind: «Group→User», name: system:masters"),
  "rbac/token-request": local(rule("create", "serviceaccounts«/token→»")),
  "rbac/token-secret": local(rule("create«, get→»", "secrets")),
  "rbac/unknown-resource": local(rule("get", "«pod→pods»")),
  "rbac/unknown-verb": local(rule("«lsit→list»", "pods")),
  "rbac/volume-creation": wide(rule("create", "«persistentvolumes→persistentvolumeclaims»")),
  "rbac/wildcard": local(rule('«"*"→get»', "configmaps")),
  "rbac/workload-creation": local(rule("«create→get»", "deployments", "apps")),
  "rbac/wrong-group": local(rule("get", "deployments", "«→apps»")),
};
