import { expect, test } from "vitest";
import { apiResources, BUILTIN_RESOURCES, resourceOfKind, resourceSpelt } from "./api-resources.ts";
import { startOf } from "./origin.ts";

const crd = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  spec: {
    group: "example.com",
    scope: "Cluster",
    names: { plural: "widgets", kind: "Widget", shortNames: ["wd"] },
    versions: [{ name: "v1", subresources: { status: {} } }],
  },
};
const resources = apiResources([{ object: crd, origin: () => startOf("crd.yaml") }]);

test.for([
  ["po", "/pods"],
  ["Pod", "/pods"],
  ["events", "/events"],
  ["events.events.k8s.io", "events.k8s.io/events"],
  ["deploy.apps", "apps/deployments"],
  ["deployments.v1.apps", "apps/deployments"],
  ["roles.rbac", "rbac.authorization.k8s.io/roles"],
  ["wd", "example.com/widgets"],
  ["pods.apps", undefined],
  ["constructor", undefined],
])("%s is %s", ([spelling, meant]) => {
  const found = resourceSpelt(resources, spelling);
  expect(found && `${found.group}/${found.plural}`).toBe(meant);
});

test("kinds know their scope and subresources", () => {
  expect(resourceOfKind(BUILTIN_RESOURCES, "", "Pod")?.subresources).toContain("exec");
  expect(resourceOfKind(resources, "example.com", "Widget")).toMatchObject({
    isNamespaced: false,
    subresources: ["status"],
  });
});
