import { expect, test } from "vitest";
import { binding, grant, placed, RBAC, role, rule } from "../../../test/support/rbac.ts";
import { authorize } from "./authorize.ts";
import { buildRbac } from "./build.ts";

const request = { verb: "get", group: "", resource: "pods", subresource: "", name: "", namespace: "web" };
const allows = (objects, asked = {}, caller = {}) =>
  authorize(buildRbac(objects), { user: "dev", groups: [], ...caller }, { ...request, ...asked }).allowed;
const musthave = { via: { complianceType: "musthave" } };
const gaps = (objects) => buildRbac(objects).gaps.map(({ kind }) => kind);

test.for([
  ["a resource leaves out its subresources", rule("get", "pods"), { subresource: "log" }, false],
  ["a star covers subresources", rule("get", "*"), { subresource: "log" }, true],
  ["*/log covers that subresource", rule("get", "*/log"), { subresource: "log" }, true],
  ["pods/* is a literal", rule("get", "pods/*"), { subresource: "log" }, false],
  ["a star is a literal name", rule("get", "pods", "", "*"), { name: "a" }, false],
  ["the empty name matches a request without one", rule("get", "pods", "", ""), {}, true],
  [
    "trailing stars make a prefix",
    { verbs: ["get"], nonResourceURLs: ["/logs**"] },
    { path: "/logs/a" },
    true,
  ],
  ["resources give no paths", rule("*", "*", "*"), { path: "/metrics" }, false],
])("%s", ([, written, asked, allowed]) => {
  expect(allows(placed(grant("r", "User/dev", written)), asked)).toBe(allowed);
});

test("a RoleBinding stays in its namespace, and gives no paths", () => {
  const objects = placed([binding("web/b", "cluster-admin", "User/dev")]);
  const asked = [{}, { namespace: "db" }, { namespace: "" }, { path: "/metrics" }];
  expect(asked.map((one) => allows(objects, one))).toEqual([true, false, false, false]);
});

test("view feeds edit, which feeds admin", () => {
  const feeder = role("widgets", [rule("get", "widgets")], { [`${RBAC}/aggregate-to-view`]: "true" });
  expect(allows(placed([feeder, binding("b", "admin", "User/dev")]), { resource: "widgets" })).toBe(true);
});

test.for(["expected", "forbidden"])("an object that is %s grants nothing", (intent) => {
  expect(allows(placed([binding("b", "view", "User/dev")], { intent }))).toBe(false);
});

test("musthave fragments of one object add up", () => {
  const { roleRef: _, ...fragment } = binding("b", "r", "User/dev");
  const parts = [
    role("r", [rule("list", "pods")]),
    role("r", [rule("get", "pods")]),
    fragment,
    binding("b", "r", "User/other"),
  ];
  expect(["get", "list", "delete"].map((verb) => allows(placed(parts, musthave), { verb }))).toEqual([
    true,
    true,
    false,
  ]);
});

test("one invalid rule voids the role", () => {
  const objects = placed(
    grant("r", "User/dev", rule("get", "pods"), { verbs: ["get"], resources: ["pods"] }),
  );
  expect([allows(objects), gaps(objects)]).toEqual([false, ["rejected"]]);
});

test("a binding of Kubernetes' own cannot be given another role", () => {
  const objects = placed([binding("cluster-admin", "view", "User/dev")]);
  expect([allows(objects), gaps(objects)]).toEqual([false, ["rejected"]]);
});

test("a default's subjects come back, unless autoupdate is off", () => {
  const emptied = binding("system:discovery", "system:discovery");
  const annotations = { "rbac.authorization.kubernetes.io/autoupdate": "false" };
  const pinned = { ...emptied, metadata: { ...emptied.metadata, annotations } };
  const asks = (object) => allows(placed([object]), { path: "/api" }, { groups: ["system:authenticated"] });
  expect([asks(emptied), asks(pinned)]).toEqual([true, false]);
});

test("a templated list of names is unknown, and never means any name", () => {
  const objects = placed(
    grant("r", "User/dev", { ...rule("get", "pods"), resourceNames: "{{ .names }}" }),
    musthave,
  );
  expect([allows(objects), gaps(objects)]).toEqual([false, ["unknown"]]);
});
