import { expect, test } from "vitest";
import { KINDS, TYPES } from "../src/core/patch/builtin-schema.ts";
import { readMergeSchema } from "../src/core/patch/merge-schema.ts";
import { fileSource } from "../src/core/text-source.ts";
import { readObjects } from "../src/core/yaml/read.ts";
import { writeYamlDocuments as yaml } from "../src/core/yaml/write.ts";
import { patchObjects } from "../src/sources/generator/patches.ts";
import { randomCase, SCHEMA } from "./patches-random.ts";
import { run } from "./support/commands.ts";
import { folder } from "./support/folder.ts";
import { describeWith } from "./support/programs.ts";

/** PATCH_ROUNDS=100 makes a long run. Kustomize's time grows with the square of a round's size. */
const ROUNDS = Number(process.env.PATCH_ROUNDS ?? 2);
const CASES_PER_ROUND = 60;

const read = (text) => readObjects(fileSource("input.yaml", text), "kustomize").objects;

function build(objects, patches, schema?) {
  // One file for each object, as upstream has it, decides where the items of a List end up.
  const files = objects.map((object, i) => [
    `${i}.yaml`,
    typeof object === "string" ? object : yaml([object]),
  ]);
  const kustomization = {
    resources: files.map(([name]) => name),
    sortOptions: { order: "fifo" },
    ...(patches.length > 0 && { patches: [{ path: "patches.yaml" }] }),
    ...(schema && { openapi: { path: "schema.json" } }),
  };
  const cwd = folder({
    "kustomization.yaml": JSON.stringify(kustomization),
    ...Object.fromEntries(files),
    "patches.yaml": yaml(patches),
    "schema.json": JSON.stringify(schema ?? {}),
  });
  return run("kustomize", ["build"], { cwd });
}

function theirs(objects, patches, schema?) {
  const { status, stdout } = build(objects, patches, schema);
  return status === 0 ? read(stdout).map(({ object }) => object) : "refused";
}

function ours(objects, patches, schema?) {
  const result = patchObjects({
    objects: read(yaml(objects)),
    patches: read(yaml(patches)),
    isSingleFile: false,
    schema: schema && readMergeSchema(fileSource("schema.json", JSON.stringify(schema))).schema,
    earlierSchema: undefined,
  });
  const isRefused = result.findings.some(({ severity }) => severity === "error");
  return isRefused ? "refused" : result.objects.map(({ object }) => object);
}

function expectAgreement(cases, schema?) {
  const [objects, patches] = [cases.map(({ object }) => object), cases.flatMap((one) => one.patches)];
  const [expected, actual] = [theirs(objects, patches, schema), ours(objects, patches, schema)];
  expect(expected).toHaveLength(cases.length);
  for (const [i, one] of cases.entries())
    expect({ ...one, result: actual[i] }).toEqual({ ...one, result: expected[i] });
}

const named = (apiVersion, kind, metadata, rest = {}) => ({ apiVersion, kind, metadata, ...rest });
const configMap = (metadata, rest = {}) => named("v1", "ConfigMap", { name: "a", ...metadata }, rest);
const pod = (spec) => named("v1", "Pod", { name: "a" }, { spec });
const service = (ports) => named("v1", "Service", { name: "a" }, { spec: { ports } });
const bystander = configMap({ name: "bystander" });
const change = { data: { changed: "yes" } };

/** A value with one item, keyed by `id`, in every merged list that the table has for a type. */
function filled(type, id) {
  const fields = (TYPES[type]?.split(" ") ?? []).map((entry) => {
    const [, name, keys, inner] = /^(\w+)(?:\[(.*)\])?(?::(\w+))?$/.exec(entry);
    if (keys === undefined) return [name, filled(inner, id)];
    if (keys === "") return [name, [id]];
    const [first, ...others] = keys.split(",");
    const item = (key) => ({ [first]: key, ...Object.fromEntries(others.map((other) => [other, id])) });
    return [name, [item(id), { ...item("shared"), [`from-${id}`]: true, ...filled(inner, id) }]];
  });
  return Object.fromEntries(fields);
}

describeWith(["kustomize"], "patching agrees with Kustomize", () => {
  const rounds = Array.from({ length: ROUNDS }, (_, round) => round);
  const casesOf = (round, kinds) =>
    Array.from({ length: CASES_PER_ROUND }, (_, i) => randomCase(round * CASES_PER_ROUND + i, kinds));

  test.for(rounds)("on random patches of built-in and unknown kinds, round %i", (round) => {
    const kinds = ["apps/v1 Deployment", "v1 Service", "v1 ConfigMap", "example.com/v1 Gadget"];
    expectAgreement(casesOf(round, [kinds[0], ...kinds]));
  });

  test.for(rounds)("on random patches of a kind with a schema, round %i", (round) => {
    expectAgreement(casesOf(round, ["example.com/v1 Widget"]), SCHEMA);
  });

  test("on every list and scope of the built-in table, and on kinds that are too new for it", () => {
    const newer = {
      "autoscaling/v2": "HorizontalPodAutoscaler",
      "flowcontrol.apiserver.k8s.io/v1": "FlowSchema",
    };
    const cases = Object.entries({ ...KINDS, ...newer }).flatMap(([apiVersion, entries]) =>
      entries.split(" ").map((entry) => {
        const [kind, type = "Object"] = entry.replace("!", "").split(":");
        const make = (id, namespace) => {
          const body = filled(type, id);
          return { ...body, apiVersion, kind, metadata: { ...body.metadata, name: "a", namespace } };
        };
        return {
          object: make("own", "one"),
          patches: [make("new", entry.startsWith("!") ? "other" : "one")],
        };
      }),
    );
    expectAgreement(cases);
  });

  test("on which strings turn a number patched over them into a string", () => {
    const marks = Array.from("-?:,[]{}#&*!|>'\"%@`~=<. \t\\é😀\u00a0");
    const texts = [
      ...marks.flatMap((mark) => [mark, `${mark}a`, `${mark} a`, `a${mark}`, `a${mark} b`, `a ${mark}b`]),
      ..."--- ...a 1e3 0x1F 1_000 12:30 1.2.3 100m 2024-01-02 Off n Null .inf".split(" "),
    ];
    const object = configMap({}, { data: Object.fromEntries(texts.map((text, i) => [`k${i}`, text])) });
    const patch = configMap({}, { data: Object.fromEntries(texts.map((_, i) => [`k${i}`, 5])) });
    // Kustomize's own output has the quotes that Go gives each string.
    const [expected] = theirs([build([JSON.stringify(object)], []).stdout], [patch]);
    const [actual] = ours([object], [patch]);
    const byText = ({ data }) => texts.map((text, i) => [text, data[`k${i}`]]);
    expect(byText(actual)).toEqual(byText(expected));
  });

  const local = (value) => ({ annotations: { "config.kubernetes.io/local-config": value } });
  const wrapper = (kind, items) => named("v1", kind, { name: "all" }, { items });
  test.for([
    ["a namespace that the patch leaves out", [configMap({ namespace: "apps" })], [configMap({}, change)]],
    ["a namespace that only the patch has", [configMap({})], [configMap({ namespace: "apps" }, change)]],
    ["an empty namespace", [configMap({ namespace: "" })], [configMap({}, change)]],
    ["a null namespace", [configMap({ namespace: null })], [configMap({}, change)]],
    ["a null namespace in the patch", [configMap({})], [configMap({ namespace: null }, change)]],
    ["a numeric namespace", [configMap({ namespace: 5 })], [configMap({ namespace: "5" }, change)]],
    ["another version", [configMap({})], [{ ...configMap({}, change), apiVersion: "v2" }]],
    ["another letter case", [configMap({})], [{ ...configMap({}, change), kind: "configmap" }]],
    ["twins in default", [configMap({}), configMap({ namespace: "default" })], [bystander]],
    [
      "a custom kind in another namespace",
      [named("a/v1", "B", { name: "c" })],
      [named("a/v1", "B", { name: "c", namespace: "d" })],
    ],
    [
      "a port named without its number",
      [service([{ port: 80, name: "a" }, { port: 81 }])],
      [service([{ name: "a", targetPort: 1 }])],
    ],
    [
      "a port with only a protocol",
      [service([{ port: 80, protocol: "TCP" }])],
      [service([{ protocol: "TCP", name: "a" }])],
    ],
    [
      "quotes that come and go over three patches",
      [configMap({}, { data: { a: 0, b: 0, c: 0, d: 0, e: 0, f: 0 } })],
      [
        { a: "", b: "a: b", c: "1", d: "{{ a }}", e: "[a]", f: '{"a": 1}' },
        {},
        { a: 1, b: 1, c: 1, d: 1, e: 1, f: 1 },
      ].map((data) => configMap({}, { data })),
    ],
    ["a deleted object", [configMap({})], [configMap({}, { $patch: "delete" })]],
    ["a patch after deletion", [configMap({})], [configMap({}, { $patch: "delete" }), configMap({}, change)]],
    ["deleted metadata", [configMap({ labels: { a: "b" } })], [configMap({ $patch: "delete" })]],
    ["an unknown directive", [configMap({}, change)], [configMap({}, { data: { $patch: "remove" } })]],
    ["the server's directives", [pod({})], [pod({ $retainKeys: ["a"], "$setElementOrder/volumes": [] })]],
    ["a list over a map", [configMap({}, change)], [configMap({}, { data: [] })]],
    ["a map over a string", [configMap({}, change)], [configMap({}, { data: { changed: {} } })]],
    ["a string over a list", [pod({ volumes: [] })], [pod({ volumes: "" })]],
    ["a map among finalizers", [configMap({ finalizers: ["a"] })], [configMap({ finalizers: [{ a: 1 }] })]],
    [
      "replaced finalizers",
      [configMap({ finalizers: ["a"] })],
      [configMap({ finalizers: ["b", { $patch: "replace" }] })],
    ],
    [
      "a null among finalizers",
      [configMap({ finalizers: ["a", null] })],
      [configMap({ finalizers: [null, "b"] })],
    ],
    [
      "strings in a keyed list",
      [pod({ imagePullSecrets: [{ name: "a" }] })],
      [pod({ imagePullSecrets: ["b"] })],
    ],
    ["strings in the object's keyed list", [pod({ imagePullSecrets: ["a"] })], [pod({ hostname: "b" })]],
    [
      "a null in a keyed list",
      [pod({ volumes: [{ name: "a" }, null] })],
      [pod({ volumes: [{ name: "b" }] })],
    ],
    [
      "a key of another type",
      [pod({ volumes: [{ name: "1", a: 1 }] })],
      [pod({ volumes: [{ name: 1, b: 2 }] })],
    ],
    ["empty annotations on another object", [configMap({ annotations: {} })], [bystander]],
    [
      "odd annotations on another object",
      [configMap({ annotations: { a: null, b: 1.5, c: { d: 1 }, e: [1] } })],
      [bystander],
    ],
    ["repeated keys on another object", [pod({ volumes: [{ name: "a" }, { name: "a" }] })], [bystander]],
    [
      "bookkeeping annotations",
      [
        configMap({
          annotations: {
            "config.kubernetes.io/index": "1",
            "config.kubernetes.io/origin": "path: a",
            "config.k8s.io/id": "1",
            "internal.config.kubernetes.io/path": "a",
            "internal.config.kubernetes.io/other": "a",
            "kustomize.config.k8s.io/behavior": "merge",
          },
        }),
      ],
      [bystander],
    ],
    [
      "local configuration",
      [
        configMap(local("no")),
        configMap({ name: "b", ...local(false) }),
        configMap({ name: "c", ...local("") }),
      ],
      [bystander],
    ],
    ["local configuration set by a patch", [configMap({})], [configMap(local(true))]],
    ["local configuration unset by a patch", [configMap(local("true"))], [configMap(local(null))]],
    [
      "an item of a List",
      [wrapper("List", [wrapper("PodList", [pod({})]), configMap({})]), configMap({ name: "z" })],
      [configMap({}, change)],
    ],
    ["a List as the target", [wrapper("List", [configMap({})])], [named("v1", "List", { name: "all" })]],
    ["a List of patches", [configMap({})], [wrapper("List", [configMap({}, change)])]],
    ["a List without items", [wrapper("List", null), named("a/v1", "AllowList", { name: "a" })], [bystander]],
    ["a List of strings", [wrapper("AllowList", ["a"])], [bystander]],
    [
      "large numbers",
      [configMap({}, { data: { a: "1", b: 2n ** 63n, c: "1" } })],
      [configMap({}, { data: { a: 2n ** 60n, c: 0.25 } })],
    ],
  ])("on %s", ([, objects, patches]) => {
    const all = [objects, bystander].flat();
    expect(ours(all, patches)).toEqual(theirs(all, patches));
  });
});
