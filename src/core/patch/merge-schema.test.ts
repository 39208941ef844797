import { expect, test } from "vitest";
import { fileSource } from "../text-source.ts";
import { loadDocuments } from "../yaml/load.ts";
import { readMergeSchema } from "./merge-schema.ts";

const read = (text) => readMergeSchema(fileSource("schema", text));
const summary = (text) =>
  read(text).findings.map(({ severity, rule, line }) => `${severity} ${rule} ${line}`);

const YAML = `definitions:
  tree:
    x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Tree}, {group: "", version: v1, kind: Core}]
    properties:
      children:
        type: array
        items: {$ref: "#/definitions/tree"}
        x-kubernetes-patch-strategy: merge,retainKeys
        x-kubernetes-patch-merge-key: name
      unmerged: {type: array, x-kubernetes-list-map-keys: [name]}
      escaped: {$ref: "#/definitions/a~1b"}
  a/b: {x-kubernetes-patch-strategy: merge}
paths:
  /trees: {get: {x-kubernetes-group-version-kind: {group: example.com, version: v1, kind: Tree}}}
  "/namespaces/{namespace}/cores": {get: {x-kubernetes-group-version-kind: {version: v1, kind: Core}}}
  /cores: {get: {x-kubernetes-group-version-kind: {version: v1, kind: Core}}}
`;

test.for([
  ["YAML", YAML],
  ["YAML with CRLF", YAML.replaceAll("\n", "\r\n")],
  ["JSON", JSON.stringify(loadDocuments(YAML, "kubectl")[0], null, "\t")],
])("reads merge keys and scopes from %s", ([, text]) => {
  const { schema, findings } = read(text);
  const tree = schema.shapeOf("example.com/v1", "Tree");
  expect(findings).toEqual([]);
  expect(tree.field("children").item().field("children").keys).toEqual(["name"]);
  expect(tree.field("unmerged").keys).toBeUndefined();
  expect(tree.field("escaped").keys).toEqual([]);
  expect(tree.field("constructor")).toBeUndefined();
  expect(schema.shapeOf("example.com/v2", "Tree")).toBeUndefined();
  expect([schema.isClusterScoped("example.com/v1", "Tree"), schema.isClusterScoped("v1", "Core")]).toEqual([
    true,
    false,
  ]);
});

test.for(["#/definitions/absent", "other.json#/definitions/tree", "#/definitions/tree/properties/escaped"])(
  "warns of the reference %s, which leads nowhere",
  (ref) => {
    const text = YAML.replace("#/definitions/a~1b", ref);
    expect(summary(text)).toEqual(["warning openapi/dangling-reference 11"]);
    expect(read(text).schema.shapeOf("v1", "Core").field("escaped")).toBeUndefined();
  },
);

test.for([
  ["", "warning openapi/no-kinds 1"],
  ["kind: CustomResourceDefinition", "warning openapi/no-kinds 1"],
  ['{\n"definitions": []\n}', "error openapi/not-a-schema 2"],
  ["just text", "error openapi/not-a-schema 1"],
  ["null", "error openapi/not-a-schema 1"],
])("explains %j", ([text, finding]) => {
  expect(summary(text)).toEqual([finding]);
});

test("gives no schema for broken syntax", () => {
  expect(read('{"definitions": {')).toMatchObject({ schema: undefined, findings: [{ severity: "error" }] });
});
