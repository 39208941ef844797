import { describe, expect, test } from "vitest";
import { binding, grant, placed, plain, RBAC, role, rule } from "../../../../test/support/rbac.ts";
import { buildRbac } from "../../../apis/rbac/build.ts";
import { buildGraph } from "../../../apis/rbac/graph.ts";
import { reviewOf } from "../../../apis/rbac/review.ts";
import { RBAC_RULES } from "./index.ts";

function findings(objects, { isComplete = true, ...more } = {}) {
  const review = reviewOf(buildGraph(buildRbac(placed(objects, more))), isComplete);
  return RBAC_RULES.flatMap((one) =>
    [...one.check(review)].map((found) => ({
      severity: one.severity,
      ...found,
      id: one.id.replace("rbac/", ""),
      at: found.source.origin(found.path).file,
    })),
  );
}

const summary = (objects, options?) =>
  findings(objects, options)
    .map(({ severity, id }) => `${severity} ${id}`)
    .toSorted();
const only = (id, objects, options?) => findings(objects, options).filter((found) => found.id === id);
const wide = (...rules) => grant("r", "User/dev", ...rules);
const local = (...rules) => grant("web/r", "User/dev", ...rules);
const CSR = "certificates.k8s.io";
const csr = (signer) => [
  rule("create", "certificatesigningrequests", CSR),
  rule("update", "certificatesigningrequests/approval", CSR),
  rule("approve", "signers", CSR, signer),
];
const ADMIN = "error escalation-path";
const WRITES = "warning role-write";
const installer = [
  plain("ServiceAccount", "web/installer"),
  binding("installer", "cluster-admin", "ServiceAccount/web/installer"),
];

test("an empty cluster has no findings", () => expect(findings([])).toEqual([]));

test.for([
  ["every Secret", wide(rule("list", "secrets")), ["warning secret-access"]],
  [
    "every Secret, for everyone",
    grant("r", "Group/system:authenticated", rule("list", "secrets")),
    ["error secret-access", "warning public-grant"],
  ],
  [
    "everything, for a user who is only called like the group",
    [binding("b", "cluster-admin", "User/system:masters")],
    ["warning cluster-admin"],
  ],
  ["a namespace's Secrets", local(rule("watch", "secrets")), ["info secret-access"]],
  ["pods anywhere", wide(rule("create", "pods")), [ADMIN, "warning workload-creation"]],
  [
    "pods in kube-system",
    grant("kube-system/r", "User/dev", rule("patch", "daemonsets", "apps", "a")),
    [ADMIN, "warning workload-creation"],
  ],
  [
    "a named pod, by server-side apply",
    wide(rule("create,patch", "pods", "", "a")),
    [ADMIN, "warning pod-access", "warning workload-creation"],
  ],
  ["exec by get", wide(rule("get", "pods/exec")), ["warning pod-access"]],
  ["tokens", wide(rule("create", "*/token")), [ADMIN, "warning token-request"]],
  ["token Secrets", local(rule("create,get", "secrets")), ["info secret-access", "info token-secret"]],
  ["any user", wide(rule("impersonate", "users")), [ADMIN, "warning impersonation"]],
  [
    "any group",
    wide(rule("impersonate", "groups"), rule("impersonate", "users", "", "dev")),
    [ADMIN, "warning impersonation"],
  ],
  [
    "bind",
    wide(rule("bind", "clusterroles", RBAC), rule("create", "clusterrolebindings", RBAC)),
    [ADMIN, "warning bind-verb", WRITES],
  ],
  [
    "bind on edit, anywhere",
    wide(rule("bind", "clusterroles", RBAC, "edit"), rule("create", "rolebindings", RBAC)),
    [ADMIN, "warning bind-verb", WRITES],
  ],
  [
    "bind on view",
    wide(rule("bind", "clusterroles", RBAC, "view"), rule("create", "clusterrolebindings", RBAC)),
    ["warning bind-verb", WRITES],
  ],
  [
    "joining a binding",
    wide(rule("bind", "clusterroles", RBAC), rule("patch", "clusterrolebindings", RBAC, "cluster-admin")),
    [ADMIN, "warning bind-verb", WRITES],
  ],
  [
    "escalate",
    wide(rule("escalate,update", "clusterroles", RBAC, "r")),
    [ADMIN, "warning escalate-verb", WRITES],
  ],
  [
    "escalate in a namespace",
    local(rule("escalate,update", "roles", RBAC)),
    ["info role-write", "warning escalate-verb"],
  ],
  ["volumes", wide(rule("create", "persistentvolumes")), ["warning volume-creation"]],
  ["the kubelet", wide(rule("get", "nodes/proxy")), ["warning node-proxy"]],
  ["client certificates", wide(...csr("kubernetes.io/*")), [ADMIN, "warning certificate-approval"]],
  [
    "webhooks",
    wide(rule("delete", "validatingadmissionpolicybindings", "admissionregistration.k8s.io")),
    ["warning admission-control"],
  ],
  ["its own Namespace", local(rule("patch", "namespaces")), ["warning namespace-labels"]],
  ["APIServices", wide(rule("update", "apiservices", "apiregistration.k8s.io")), ["warning api-extension"]],
  ["everything", wide(rule("*", "*", "*")), ["warning cluster-admin", "warning wildcard"]],
  [
    "everything, added to a role that everyone holds",
    [role("system:discovery", [rule("*", "*", "*")])],
    ["error cluster-admin", "warning wildcard"],
  ],
  ["an operator's own kinds", wide(rule("*", "*", "example.com")), ["info wildcard"]],
  ["edit everywhere", [binding("b", "edit", "Group/dev")], [ADMIN]],
  [
    "a default account",
    [binding("b", "cluster-admin", "ServiceAccount/web/default")],
    ["error cluster-admin", "warning default-account"],
  ],
  ["system:masters", [binding("b", "cluster-admin", "Group/system:masters")], ["warning system-masters"]],
  ["anonymous writes", grant("r", "User/system:anonymous", rule("delete", "pods")), ["error public-grant"]],
  ["everyone reads", [binding("b", "view", "Group/system:authenticated")], ["warning public-grant"]],
])("reports %s", ([, objects, expected]) => expect(summary(objects)).toEqual(expected));

test.for([
  [
    "writing roles and bindings",
    wide(rule("create,update,patch,delete", "clusterroles,clusterrolebindings,roles,rolebindings", RBAC)),
    [WRITES],
  ],
  ["bind and escalate without a write", wide(rule("bind,escalate,get", "clusterroles", RBAC)), []],
  [
    "a named escalate with create",
    wide(
      rule("escalate", "clusterroles", RBAC, "x"),
      rule("create", "clusterroles,clusterrolebindings", RBAC),
    ),
    [WRITES],
  ],
  [
    "escalate on a role that it cannot come to hold",
    wide(rule("escalate,update", "clusterroles", RBAC, "other")),
    [WRITES],
  ],
  ["groups without a user", wide(rule("impersonate", "groups")), []],
  ["users through a RoleBinding", local(rule("impersonate", "users")), []],
  [
    "nodes through a RoleBinding",
    [role("r", [rule("get", "nodes/proxy")]), binding("web/b", "r", "User/dev")],
    [],
  ],
  ["another signer", wide(...csr("example.com/serving")), []],
  ["approval without a signer", wide(...csr("").slice(0, 2)), []],
  ["creating Secrets without reading", wide(rule("create", "secrets")), []],
  ["a named Secret", wide(rule("get", "secrets", "", "a")), []],
  [
    "updating volumes and jobs",
    wide(rule("update", "persistentvolumes"), rule("update", "jobs", "batch")),
    [],
  ],
  ["a role that nobody holds", [role("r", [rule("create", "pods")])], []],
  ["admin in a namespace", [binding("web/b", "admin", "Group/dev")], []],
  [
    "an extension's verbs and named reviews",
    wide(rule("create,collect", "tenants", "example.com", "logs")),
    [],
  ],
  ["an old group beside the right one", wide(rule("get", "deployments", "extensions,apps")), []],
  [
    "subresources that discovery omits",
    wide(rule("get", "nodes/stats,nodes/metrics,namespaces/finalizers")),
    [],
  ],
  ["a distribution's role", [binding("b", "system:openshift:scc:anyuid", "User/dev")], []],
])("finds no more in %s", ([, objects, expected]) => expect(summary(objects)).toEqual(expected));

describe("chains", () => {
  test("give each hop its line and assumption", () => {
    const [found] = only("escalation-path", [
      ...installer,
      ...grant("ci/r", "User/dev", rule("get", "pods"), rule("create", "jobs", "batch")),
      ...grant(
        "web/promote",
        "ServiceAccount/ci/runner",
        rule("create", "serviceaccounts/token", "", "installer"),
      ),
    ]).filter(({ message }) => message.startsWith("User/dev"));
    expect(
      found.related.map(({ source, path, assumption }) => [source.origin(path).file, assumption]),
    ).toEqual([
      ["Role r rules 1", "the account exists, and admission accepts the pod"],
      ["Role promote rules 0", "the account exists"],
      ["ClusterRoleBinding installer subjects 0", undefined],
    ]);
  });

  test("point at the binding when its role is shared", () => {
    const objects = [
      ...installer,
      role("r", [rule("create", "pods")]),
      binding("web/a", "r", "User/a"),
      binding("db/b", "r", "User/b"),
    ];
    expect(only("escalation-path", objects).map(({ at }) => at)).toEqual(["RoleBinding a subjects 0"]);
  });

  test("are a warning when a pod must happen to run", () => {
    expect(only("escalation-path", [...installer, ...local(rule("create", "pods/exec"))])).toMatchObject([
      { severity: "warning" },
    ]);
  });

  test("pass through a stored token, and through an account's group", () => {
    const annotations = { "kubernetes.io/service-account.name": "ci" };
    const token = {
      ...plain("Secret", "web/t"),
      type: "kubernetes.io/service-account-token",
      metadata: { name: "t", namespace: "web", annotations },
    };
    const objects = [token, binding("b", "cluster-admin", "Group/system:serviceaccounts:web")];
    expect(only("escalation-path", [...objects, ...local(rule("get", "secrets", "", "t"))])).toHaveLength(1);
    expect(only("escalation-path", [...objects, ...local(rule("get", "secrets", "", "u"))])).toEqual([]);
  });

  test("reach another identity only where it holds more", () => {
    const objects = [binding("web/b", "edit", "User/dev"), binding("db/b", "view", "ServiceAccount/web/ci")];
    expect(only("identity-takeover", objects)[0].message).toContain(
      "User/dev can act as ServiceAccount/web/ci",
    );
    expect(only("identity-takeover", [...objects, binding("db/c", "edit", "User/dev")])).toEqual([]);
  });
});

test("a rule that many namespaces share is one finding", () => {
  const bindings = ["a", "b", "c", "d"].map((name) => binding(`${name}/ci`, "r", `Group/${name}`));
  expect(findings([role("r", [rule("create", "pods")]), ...bindings])).toMatchObject([
    { at: "ClusterRole r rules 0", message: expect.stringContaining("Group/a, Group/b and 2 more") },
  ]);
});

test("redundant rules can all go together, and partial overlaps stay", () => {
  const rules = [
    rule("get", "pods"),
    rule("get,list", "pods"),
    rule("list,watch", "pods"),
    rule("get,list", "pods"),
    rule("get,watch", "pods", "", "a"),
  ];
  const found = only("redundant-rule", [role("r", rules)]).map(({ path }) => path[1]);
  expect(found.toSorted((a, b) => a - b)).toEqual([0, 3, 4]);
});

test.for<[string, object, string, string]>([
  ["unknown-verb", rule("get,lsit", "pods"), "verbs 1", '"list"'],
  ["unknown-verb", rule("read", "pods"), "verbs 0", "get, list"],
  ["wrong-group", rule("get", "pods,deployments"), "resources 1", '["apps"]'],
  ["wrong-group", rule("get", "deployments", "apps/v1"), "resources 0", '["apps"]'],
  ["wrong-group", rule("get", "pods", "core"), "resources 0", '[""]'],
  ["unknown-resource", rule("get", "cm"), "resources 0", "configmaps"],
  ["unknown-resource", rule("get", "pods/logs"), "resources 0", '"pods/log"'],
  ["ineffective-rule", rule("get", "pods/*"), "resources 0", "in full"],
  ["ineffective-rule", rule("get", "pods", "", "web-*"), "resourceNames 0", "list the names"],
  ["ineffective-rule", rule("get,create", "pods", "", "a"), "verbs 1", "without resourceNames"],
  ["ineffective-rule", rule("get", "nodes"), "resources 0", "ClusterRoleBinding"],
])("%s in %j", ([id, written, field, hint]) => {
  expect(findings(local(written))).toMatchObject([
    { id, at: `Role r rules 0 ${field}`, hint: expect.stringContaining(hint) },
  ]);
});

test("templated values are not judged, and are said not to be", () => {
  const objects = [
    role("r", [rule("{{ .verb }}", "{{ .kind }}")]),
    binding("b", "{{ .role }}", "ServiceAccount/web/{{ .name }}"),
  ];
  expect(summary(objects, { via: { complianceType: "musthave" } })).toEqual([
    "info not-evaluated",
    "info not-evaluated",
  ]);
});

test("what a policy only expects or forbids carries no risk", () => {
  for (const intent of ["expected", "forbidden"])
    expect(summary(wide(rule("*", "*", "*")), { intent })).toEqual([]);
});

test.for([
  ["a misspelt role", [binding("b", "veiw", "User/dev")], "error missing-role", "warning missing-role"],
  [
    "a ClusterRole called a Role",
    [binding("web/b", "web/view", "User/dev")],
    "error missing-role",
    "warning missing-role",
  ],
  [
    "a Role in our namespace",
    [plain("Namespace", "web"), binding("web/b", "web/gone", "User/dev")],
    "error missing-role",
    "info missing-role",
  ],
  [
    "a role from elsewhere",
    [binding("b", "vendor-reader", "User/dev")],
    "warning missing-role",
    "info missing-role",
  ],
  [
    "a misspelt account",
    [plain("ServiceAccount", "web/runner"), binding("b", "view", "ServiceAccount/web/runer")],
    "error missing-account",
    "info missing-account",
  ],
  [
    "an account from elsewhere",
    [binding("b", "view", "ServiceAccount/vendor/agent")],
    "info missing-account",
    "info missing-account",
  ],
])("%s weighs less in incomplete sources", ([, objects, complete, incomplete]) => {
  expect([summary(objects), summary(objects, { isComplete: false })]).toEqual([[complete], [incomplete]]);
});

test("a token is needless only while nothing is bound or decided", () => {
  const pod = (spec = {}) => plain("Pod", "web/p", { spec: { containers: [{ name: "c" }], ...spec } });
  const counts = [
    [pod()],
    [pod({ automountServiceAccountToken: false })],
    [pod(), binding("web/b", "view", "ServiceAccount/web/default")],
  ];
  expect(counts.map((objects) => only("needless-token", objects).length)).toEqual([1, 0, 0]);
});
