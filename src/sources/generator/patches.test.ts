import { expect, test } from "vitest";
import { readMergeSchema } from "../../core/patch/merge-schema.ts";
import { fileSource } from "../../core/text-source.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { patchObjects } from "./patches.ts";

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Inputs are frozen, so every test also shows that they are not changed in place. */
function patch(manifest, patches, options = {}) {
  const read = (file, text) => frozen(readObjects(fileSource(file, text), "kustomize").objects);
  const { objects, findings } = patchObjects({
    objects: read("manifest", manifest),
    patches: read("config", patches.join("\n---\n")),
    isSingleFile: true,
    schema: undefined,
    earlierSchema: undefined,
    ...options,
  });
  const summary = findings.map(
    (f) => `${f.severity} ${f.rule.replace("generator/", "")} ${f.file}:${f.line}`,
  );
  const where = (...path) => `${objects[0].origin(path).file}:${objects[0].origin(path).line}`;
  return { objects: objects.map(({ object }) => object), findings, summary, where };
}

const head = (name, kind = "ConfigMap") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: ${name}\n  namespace: apps\n`;
const ONE = `${head("settings")}data:\n  size: "1"\n  colour: blue`;
const TWO = `${ONE}\n---\n${head("other")}`;
const POD = `${head("web", "Pod")}spec:
  containers:
    - name: first
      image: first:1
    - name: second
      image: second:1
      ports:
        - {containerPort: 80, protocol: TCP}`;
const containers = (items) => `spec:\n  containers:\n${items.map((item) => `    - ${item}`).join("\n")}`;

test("the only patch of a one-object file renames and moves it", () => {
  const { objects, where } = patch(ONE, ["metadata:\n  name: new\n  namespace: moved"]);
  expect(objects[0].metadata).toEqual({ name: "new", namespace: "moved" });
  expect([where("metadata", "name"), where("metadata", "namespace"), where("kind")]).toEqual([
    "config:2",
    "config:3",
    "manifest:2",
  ]);
});

test("each field points at the line that wrote it", () => {
  const { objects, where } = patch(POD, [containers(["name: second\n      image: second:2"])]);
  expect(objects[0].spec.containers.map(({ image }) => image)).toEqual(["second:2", "first:1"]);
  expect(where("spec", "containers", 0, "image")).toBe("config:4");
  expect(where("spec", "containers", 0, "ports", 0)).toBe("manifest:13");
  expect(where("spec", "containers", 1, "image")).toBe("manifest:9");
  expect(where("metadata", "name")).toBe("manifest:4");
  expect(patch(ONE, ["data:\n  size: 2"]).where("data", "size")).toBe("config:2");
});

test("integer keys and keys such as __proto__ are ordinary data", () => {
  const { objects } = patch(`${ONE}\n  9000: a\n  constructor: b`, [
    "data: {9000: c, __proto__: {toString: d}}",
  ]);
  expect(JSON.stringify(objects[0].data)).toBe(
    '{"9000":"c","size":"1","colour":"blue","constructor":"b","__proto__":{"toString":"d"}}',
  );
});

const LIST = `${head("all", "List")}items:\n  - {apiVersion: v1, kind: Secret, metadata: {name: a}}`;

test.for([
  ["no objects", "", ["data: {}"], "patch-nothing config:1", "point path"],
  [
    "an unnamed object",
    "apiVersion: v1\nkind: Pod\nmetadata: {}",
    ["a: b"],
    "patch-unnamed-object manifest:3",
    "metadata.name",
  ],
  [
    "a raw template",
    "object-templates-raw: text",
    ["a: b"],
    "patch-raw-template manifest:1",
    "edit the template",
  ],
  [
    "a patch for no object in particular",
    TWO,
    ["kind: ConfigMap"],
    "patch-without-identity config:1",
    "add apiVersion, metadata.name",
  ],
  ["a numeric kind", ONE, ["a: b\nkind: 5"], "patch-identity-type config:2", "a string"],
  ["metadata that is a list", ONE, ["metadata: []"], "patch-identity-type config:1", "a map"],
  ["a misspelt name", TWO, [head("setings")], "patch-no-target config:4", 'did you mean "settings"?'],
  ["an unknown name", TWO, [head("absent")], "patch-no-target config:4", "settings, other"],
  [
    "a misspelt kind",
    TWO,
    [head("other", "Configmap")],
    "patch-no-target config:2",
    'did you mean "ConfigMap"?',
  ],
  [
    "another namespace",
    TWO,
    [head("other").replace("apps", "web")],
    "patch-no-target config:5",
    "namespace to apps",
  ],
  ["another version", ONE, ["a: b\napiVersion: v2"], "patch-no-target config:2", "apiVersion to v1"],
  [
    "a rename among several patches",
    ONE,
    ["a: b", "metadata: {name: new}"],
    "patch-no-target config:3",
    "to rename",
  ],
  ["a patch after deletion", ONE, ["$patch: delete", "a: b"], "patch-no-target config:3", "remove one"],
  [
    "an object that is there twice",
    `${ONE}\n---\n${ONE}`,
    [head("settings")],
    "patch-duplicate-object manifest:13",
    "rename one",
  ],
  ["a list over a map", ONE, ["a: b\ndata: [x]"], "patch-type-mismatch config:2", "write a map"],
  [
    "a misspelt directive",
    ONE,
    ["data:\n  $patch: replce"],
    "patch-unknown-directive config:2",
    'did you mean "replace"?',
  ],
  ["a List as the target", LIST, ["a: b"], "patch-list config:1", "one of the items"],
  [
    "a string in a new keyed list",
    POD,
    ["spec:\n  volumes:\n    - data"],
    "patch-no-merge-key config:3",
    "as a map",
  ],
  [
    "a map among finalizers",
    ONE,
    ["metadata:\n  finalizers: [{a: b}]"],
    "patch-no-merge-key config:2",
    "plain values",
  ],
])("refuses %s", ([, manifest, patches, finding, hint]) => {
  const { objects, findings, summary } = patch(manifest, patches);
  expect(summary).toEqual([`error ${String(finding)}`]);
  expect(findings[0].hint).toContain(hint);
  expect(objects).toEqual([]);
});

test("a folder's only object cannot be renamed", () => {
  expect(patch(ONE, ["metadata: {name: new}"], { isSingleFile: false }).summary).toEqual([
    "error patch-no-target config:1",
  ]);
});

test("all mistakes come in one run, without the values", () => {
  const { summary, findings } = patch(TWO, [
    "a: b",
    head("absent"),
    `${head("settings")}data: {colour: [hunter2], size: {}}`,
  ]);
  expect(summary.map((line) => line.split(" ")[1])).toEqual([
    "patch-without-identity",
    "patch-no-target",
    "patch-type-mismatch",
    "patch-type-mismatch",
  ]);
  expect(JSON.stringify(findings)).not.toMatch(/hunter2|blue/);
});

test.for([
  [
    "a port without its protocol",
    containers(["name: second\n      ports: [{containerPort: 80, name: web}]"]),
    ["item-ignored config:4"],
  ],
  ["an item to be replaced", containers(["{name: first, $patch: replace}"]), ["item-ignored config:3"]],
  [
    "an item without its key",
    containers(["image: new"]),
    ["item-ignored config:3", "item-lost manifest:8", "item-lost manifest:10"],
  ],
  ["a repeated key", containers(["name: new", "name: new"]), ["item-ignored config:4"]],
  ["an object to be replaced", "a: b\n$patch: replace", ["ignored config:2"]],
  [
    "a directive in a list without keys",
    "spec:\n  tolerations:\n    - $patch: replace",
    ["directive-kept config:3"],
  ],
  ["a directive of the API server", "spec:\n  $retainKeys: [a]", ["directive-kept config:2"]],
  [
    "sound directives",
    containers(["{name: first, $patch: delete}", "{name: second, ports: [$patch: replace]}"]),
    [],
  ],
])("says what Kustomize passes over in silence: %s", ([, text, warnings]) => {
  const { objects, summary } = patch(POD, [text]);
  expect(summary).toEqual(warnings.map((warning) => `warning patch-${warning}`));
  expect(objects).toHaveLength(1);
});

const { schema } = readMergeSchema(
  fileSource(
    "schema",
    `definitions:
  widget:
    x-kubernetes-group-version-kind: [{group: "", version: v1, kind: Widget}]
    properties:
      parts: {x-kubernetes-patch-strategy: merge, x-kubernetes-patch-merge-key: name}`,
  ),
);
const WIDGET = `${head("a", "Widget")}parts: [{name: old}]`;
const DIFFERS = ["warning patch-schema-differs config:1"];

test("a schema applies to its own entry only", () => {
  const patches = ["parts: [{name: new}]"];
  expect(patch(WIDGET, patches, { schema })).toMatchObject({
    objects: [{ parts: [{ name: "new" }, { name: "old" }] }],
    summary: [],
  });
  expect(patch(WIDGET, patches, { earlierSchema: schema })).toMatchObject({
    objects: [{ parts: [{ name: "new" }] }],
    summary: DIFFERS,
  });
  expect(patch(WIDGET, ["size: 1"], { earlierSchema: schema }).summary).toEqual([]);
});

test.for(["schema", "earlierSchema"])("built-in merge keys hold beside %s", (option) => {
  const { objects, summary } = patch(POD, [containers(["name: second"])], { [option]: schema });
  expect(objects[0].spec.containers).toHaveLength(2);
  expect(summary).toEqual(DIFFERS);
});

test("a patch may leave out or blank the identity of the only object", () => {
  for (const identity of [
    "",
    'apiVersion: ""\nmetadata: {name: "", namespace: ""}',
    "metadata: {$patch: replace}",
  ]) {
    expect(patch(ONE, [`${identity}\ndata: {size: null}`]).objects).toEqual([
      {
        apiVersion: "v1",
        kind: "ConfigMap",
        metadata: { name: "settings", namespace: "apps" },
        data: { colour: "blue" },
      },
    ]);
  }
});

test("a patch of another form gets a warning, unless the object has such a field", () => {
  const others = ["op: remove\npath: /data/size", "path: size.yaml", "patch: 'data: {}'"];
  expect(patch(ONE, others.slice(0, 1)).summary).toEqual(["warning patch-other-form config:2"]);
  for (const other of others.slice(1))
    expect(patch(ONE, [other]).summary).toEqual(["warning patch-other-form config:1"]);
  expect(patch(`${ONE}\npath: a`, ["path: b"]).summary).toEqual([]);
});
