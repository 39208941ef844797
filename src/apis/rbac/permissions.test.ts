import fc from "fast-check";
import { expect, test } from "vitest";
import { binding, grant, placed, rule } from "../../../test/support/rbac.ts";
import { describePermission } from "../../model/access.ts";
import { authorize } from "./authorize.ts";
import { buildRbac } from "./build.ts";
import { isPermitted } from "./coverage.ts";
import { gainedPermissions } from "./permissions.ts";

const rbac = (objects) => buildRbac(placed(objects));
const gains = (before, after) =>
  gainedPermissions(rbac(before), rbac(after)).map(
    ({ subject, scope, permission }) => `${subject.id} ${scope}: ${describePermission(permission)}`,
  );
const dev = (...rules) => grant("web/r", "User/dev", ...rules);

test("splitting, reordering and renaming change nothing", () => {
  const before = dev(rule("get,list", "pods,services"));
  const after = grant(
    "web/s",
    "User/dev",
    rule("list,get", "services"),
    rule("get", "pods"),
    rule("list", "pods"),
  );
  expect([gains(before, after), gains(after, before)]).toEqual([[], []]);
});

test("only the new part of a rule is gained", () => {
  expect(gains(dev(rule("get", "pods")), dev(rule("get,list", "pods")))).toEqual(["User/dev web: list pods"]);
});

test("all eight verbs do not cover the wildcard", () => {
  const eight = dev(rule("get,list,watch,create,update,patch,delete,deletecollection", "pods"));
  const star = dev(rule("*", "pods"));
  expect([gains(eight, star), gains(star, eight)]).toEqual([["User/dev web: * pods"], []]);
});

test.for(["User/dev", "Group/system:authenticated"])(
  "a cluster-wide grant to %s covers one in a namespace",
  (subject) => {
    const wide = [binding("b", "view", subject)];
    expect(gains(wide, [...wide, ...dev(rule("get", "pods"))])).toEqual([]);
  },
);

test("long lists do not multiply", () => {
  const many = Array.from({ length: 2000 }, (_, i) => `v${i}`);
  const all = { verbs: many, apiGroups: many, resources: many, resourceNames: many, nonResourceURLs: [] };
  const halves = [many.slice(0, 1000), many.slice(1000)].map((resourceNames) => ({ ...all, resourceNames }));
  expect([isPermitted(all, halves), isPermitted(all, halves.slice(1))]).toEqual([true, false]);
});

test("the difference accounts for exactly the requests that become allowed", () => {
  const some = (...values) => fc.subarray(values, { minLength: 1, maxLength: 2 });
  const rules = fc.array(
    fc.record({
      verbs: some("get", "list", "*"),
      apiGroups: some("", "apps", "*"),
      resources: some("pods", "pods/log", "*/log", "*"),
      resourceNames: fc.subarray(["a", "b"]),
    }),
    { maxLength: 4 },
  );
  // Each field also takes a value that no rule lists, which stands for what only a wildcard covers.
  const requests = ["get", "list", "x"].flatMap((verb) =>
    ["", "apps", "x"].flatMap((group) =>
      ["pods", "x"].flatMap((resource) =>
        ["", "log", "x"].flatMap((subresource) =>
          ["a", "b", "x"].map((name) => ({ verb, group, resource, subresource, name, namespace: "web" })),
        ),
      ),
    ),
  );
  const allowedBy = (state) =>
    requests.filter((request) => authorize(state, { user: "dev", groups: [] }, request).allowed);
  const property = fc.property(rules, rules, (first, second) => {
    const [before, after] = [rbac(dev(...first)), rbac(dev(...second))];
    const parts = gainedPermissions(before, after).map(({ permission }) => permission);
    const old = new Set(allowedBy(before));
    const fresh = (state) => allowedBy(state).filter((request) => !old.has(request));
    expect(fresh(rbac(dev(...parts)))).toEqual(fresh(after));
    for (const part of parts) expect(fresh(rbac(dev(part)))).not.toEqual([]);
  });
  fc.assert(property, { seed: 4, numRuns: 60 });
});
