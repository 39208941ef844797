import { expect, test } from "vitest";
import { sensitivePaths } from "../src/core/sensitive.ts";
import { fileSource } from "../src/core/text-source.ts";
import { readObjects } from "../src/core/yaml/read.ts";
import { wholeObjects } from "../src/engine/gaps.ts";
import { renderShown } from "../src/sources/terraform/resources/plan.ts";

// The shapes are those that OpenTofu 1.11 writes for hashicorp/kubernetes 3.1.
const metadata = [{ annotations: null, generate_name: null, labels: null, name: "a", namespace: "default" }];
const SERVER_SET = { id: true, metadata: [{ generation: true, resource_version: true, uid: true }] };

interface Resource {
  type: string;
  values: object;
  unknown?: object;
  sensitive?: object;
  expressions?: object;
}

function render(document: object) {
  const [source] = readObjects(fileSource("plan.json", JSON.stringify(document, null, 1)), "kubectl").objects;
  return renderShown(source!);
}

/** A plan with one resource, inside an instance of a module. */
function plan({ type, values, unknown = {}, sensitive = {}, expressions = {} }: Resource) {
  const address = `module.m["x.y"].${type}.a`;
  const resource = { address, mode: "managed", type, name: "a", values, sensitive_values: sensitive };
  const module = { resources: [{ address: `${type}.a`, expressions }] };
  return {
    format_version: "1.2",
    planned_values: {
      root_module: { child_modules: [{ address: 'module.m["x.y"]', resources: [resource] }] },
    },
    resource_changes: [{ address, change: { after_unknown: { ...SERVER_SET, ...unknown } } }],
    configuration: { root_module: { module_calls: { m: { module } } } },
  };
}

const binding = (subject: object, unknown: object): Resource => ({
  type: "kubernetes_role_binding",
  values: {
    metadata,
    role_ref: [{ api_group: "rbac.authorization.k8s.io", kind: "Role", name: "r" }],
    subject: [subject],
  },
  unknown: { subject: [unknown] },
});

test("what the server will set does not hide an object", () => {
  const { objects } = render(
    plan({
      ...binding({ kind: "User", name: "u", namespace: "" }, { api_group: true }),
      expressions: { subject: [{ api_group: { constant_value: "" } }] },
    }),
  );
  expect(objects.map(({ object }) => object.subjects)).toEqual([
    [{ apiGroup: "rbac.authorization.k8s.io", kind: "User", name: "u" }],
  ]);
});

test.for<[string, Resource]>([
  ["subject[0].name", binding({ kind: "User" }, { api_group: true, name: true })],
  ["rule", { type: "kubernetes_cluster_role", values: { metadata }, unknown: { rule: true } }],
  [
    "data",
    { type: "kubernetes_secret", values: { metadata }, unknown: { data: true }, expressions: { data: {} } },
  ],
  ["data_wo", { type: "kubernetes_secret", values: { metadata, data_wo: null, data_wo_revision: 1 } }],
  [
    "data.k",
    { type: "kubernetes_config_map", values: { metadata, data: {} }, unknown: { data: { k: true } } },
  ],
  ["yaml_body", { type: "kubectl_manifest", values: {}, unknown: { yaml_body: true } }],
])("an unknown %s is named", ([part, resource]) => {
  const { objects, findings, gaps } = render(plan(resource));
  expect([wholeObjects(objects, gaps), findings]).toEqual([[], []]);
  expect(objects).toHaveLength(part === "yaml_body" ? 0 : 1);
  expect(gaps.map(({ basis }) => basis)).toEqual([undefined]);
  expect(gaps.map(({ message }) => message)).toEqual([
    expect.stringContaining(`${resource.type}.a.${part} is`),
  ]);
});

test.for<[string, Resource]>([
  ["Secret", { type: "kubernetes_secret", values: { metadata }, unknown: { data: true } }],
  [
    "ClusterRole",
    {
      type: "kubernetes_cluster_role",
      values: { metadata, aggregation_rule: [{ cluster_role_selectors: [{ match_labels: { a: "b" } }] }] },
      unknown: { rule: true },
    },
  ],
])("a %s that the cluster fills in is rendered", ([kind, resource]) => {
  expect(render(plan(resource)).objects.map(({ object }) => object.kind)).toEqual([kind]);
});

test("a key that is a whole manifest stays out of the address", () => {
  const address = `helm_release.a[${JSON.stringify("kind: Secret\nstringData: x")}]`;
  const resources = [{ address, mode: "managed", type: "helm_release" }];
  const { gaps } = render({ format_version: "1.0", values: { root_module: { resources } } });
  expect(gaps[0]?.message).toMatch(/^helm_release.a\[…\] is not/);
});

test("sensitive values keep their mark", () => {
  const values = { metadata, data: { open: "1", shut: "2" } };
  const { objects } = render(
    plan({ type: "kubernetes_config_map", values, sensitive: { data: { shut: true } } }),
  );
  expect(objects.map(sensitivePaths)).toEqual([[["data", "shut"]]]);
});

test("a state gives its managed resources", () => {
  const resource = {
    address: "kubernetes_namespace.a",
    mode: "managed",
    type: "kubernetes_namespace",
    values: { metadata },
  };
  const resources = [
    resource,
    { ...resource, mode: "data" },
    { ...resource, deposed_key: "1" },
    { ...resource, type: "google_project" },
    { ...resource, type: "helm_release" },
  ];
  const { objects, gaps } = render({ format_version: "1.0", values: { root_module: { resources } } });
  expect(objects.map(({ object }) => object)).toEqual([
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "a" } },
  ]);
  expect(gaps).toHaveLength(1);
});

test.for([
  [{ format_version: "2.0" }, "findings"],
  [{ format_version: "1.2", errored: true }, "findings"],
  [{ format_version: "1.2", complete: false }, "gaps"],
] as const)("%j is never taken as complete", ([document, list]) => {
  expect(render(document)[list]).toHaveLength(1);
});
