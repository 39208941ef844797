import { expect, test } from "vitest";
import { describeObject, identityOf, objectId, objectKey, qualifiedNameOf } from "./identity.ts";

const RBAC = "rbac.authorization.k8s.io";
const named = (apiVersion, kind, namespace) => ({ apiVersion, kind, metadata: { name: "a", namespace } });

test("an object is the same at any version, and another in another group", () => {
  const key = (apiVersion) => objectKey(named(apiVersion, "Role", "web"));
  expect(key(`${RBAC}/v1beta1`)).toBe(key(`${RBAC}/v1`));
  expect(key("iam.example.com/v1")).not.toBe(key(`${RBAC}/v1`));
});

test.for([
  [`${RBAC}/v1`, "ClusterRole", true],
  [`${RBAC}/v1`, "ClusterRoleBinding", true],
  [`${RBAC}/v1`, "Role", false],
  ["management.cattle.io/v3", "ClusterRoleTemplateBinding", false],
])("whether the server ignores the namespace of a %s %s: %s", ([apiVersion, kind, isIgnored]) => {
  const [one, other] = ["web", "db"].map((namespace) => objectKey(named(apiVersion, kind, namespace)));
  expect(one === other).toBe(isIgnored);
});

test.for([
  ["web", ["web/a", "Role/web/a", "Role web/a"]],
  [undefined, ["a", "Role/a", "Role a"]],
])("the spellings of a name in the namespace %s", ([namespace, expected]) => {
  const object = named(`${RBAC}/v1`, "Role", namespace);
  expect([qualifiedNameOf(object), objectId(identityOf(object)), describeObject(object)]).toEqual(expected);
});
