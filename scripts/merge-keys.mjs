// Writes src/core/patch/builtin-schema.ts from the Kubernetes schema that Kustomize carries inside
// its binary, which is older than any supported cluster's and cannot be printed by any of its commands.
//
//   node scripts/merge-keys.mjs "$(command -v kustomize)" && npx oxfmt src/core/patch
//
// test/patches-kustomize.test.ts then checks every list of the table against that Kustomize's behaviour.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { load } from "js-yaml";

const TARGET = new URL("../src/core/patch/builtin-schema.ts", import.meta.url);
const GZIP_MAGIC = Buffer.from([0x1f, 0x8b, 0x08]);

// Field numbers of gnostic's OpenAPIv2.proto, the form in which the schema is stored.
const DOCUMENT = { paths: 8, definitions: 9 };
const SCHEMA = { ref: 1, items: 23, properties: 25, extensions: 31 };
const PATHS = { path: 2, get: 2, operationExtensions: 13 };

function embeddedDocument(binary) {
  for (let at = binary.indexOf(GZIP_MAGIC); at >= 0; at = binary.indexOf(GZIP_MAGIC, at + 1)) {
    try {
      const bytes = gunzipSync(binary.subarray(at));
      if (bytes.includes("io.k8s.api.core.v1.PodSpec")) return bytes;
    } catch {
      // The magic number also occurs by chance.
    }
  }
  throw new Error("this binary holds no Kubernetes schema in the expected form");
}

/** The length-delimited fields with one number in a protocol buffer message. */
function fields(message = Buffer.alloc(0), number) {
  const found = [];
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (message[at] & 127) * scale;
      if (message[at++] < 128) return value;
    }
  };
  while (at < message.length) {
    const tag = varint();
    if ((tag & 7) === 0) varint();
    const length = (tag & 7) === 2 ? varint() : { 0: 0, 1: 8, 5: 4 }[tag & 7];
    if (tag === number * 8 + 2) found.push(message.subarray(at, at + length));
    at += length;
  }
  return found;
}

const field = (message, ...numbers) => numbers.reduce((inner, number) => fields(inner, number)[0], message);
const named = (message, number) =>
  fields(message, number).map((pair) => [`${field(pair, 1)}`, field(pair, 2)]);
const extensions = (message, number) =>
  Object.fromEntries(named(message, number).map(([name, any]) => [name, load(`${field(any, 2)}`)]));
const refOf = (schema) => field(schema, SCHEMA.ref)?.toString().replace("#/definitions/", "");
const typeName = ({ group, version, kind }) => [group ? `${group}/${version}` : version, kind];

function readProperty([name, schema]) {
  const marks = extensions(schema, SCHEMA.extensions);
  const items = field(schema, SCHEMA.items, 1);
  const merges = marks["x-kubernetes-patch-strategy"]?.split(",").includes("merge");
  const keys = marks["x-kubernetes-list-map-keys"] ?? [marks["x-kubernetes-patch-merge-key"] ?? ""];
  // Kustomize does not look inside a list that it replaces.
  if (items) return merges ? { name, keys: `[${keys.join()}]`, ref: refOf(items) } : { name };
  return { name, ref: refOf(schema) };
}

const kustomize = process.argv[2];
if (!kustomize) throw new Error("usage: node scripts/merge-keys.mjs PATH_OF_KUSTOMIZE");
const document = embeddedDocument(readFileSync(kustomize));
const definitions = new Map(named(field(document, DOCUMENT.definitions), 1));

// Types that merge alike share one entry, named here or else after the first of them.
const COMMON_NAMES = {
  "metadata:ObjectMeta": "Object",
  "conditions[type]": "Status",
  "metadata:ObjectMeta status:Status": "ObjectWithStatus",
  "template:PodTemplateSpec": "WorkloadSpec",
  "metadata:ObjectMeta spec:WorkloadSpec status:Status": "Workload",
  "metadata:ObjectMeta webhooks[name]": "WebhookConfiguration",
};
const names = new Map();
const types = new Map();
const resolved = new Map();

function shortName(ref) {
  if (ref === undefined || resolved.has(ref)) return resolved.get(ref);
  resolved.set(ref, undefined);
  const text = named(field(definitions.get(ref), SCHEMA.properties), 1)
    .map(readProperty)
    .map((property) => ({ ...property, type: shortName(property.ref) }))
    .filter(({ keys, type }) => type || keys)
    .map(({ name, keys = "", type }) => `${name}${keys}${type ? `:${type}` : ""}`)
    .toSorted()
    .join(" ");
  if (text && !names.has(text)) {
    const name = COMMON_NAMES[text] ?? ref.split(".").at(-1);
    if (types.has(name)) throw new Error(`two types named ${name} merge differently`);
    names.set(text, name);
    types.set(name, text);
  }
  resolved.set(ref, names.get(text));
  return names.get(text);
}

const namespaced = new Map();
for (const [path, item] of named(field(document, DOCUMENT.paths), PATHS.path)) {
  const kind = extensions(field(item, PATHS.get), PATHS.operationExtensions)[
    "x-kubernetes-group-version-kind"
  ];
  if (!kind) continue;
  const key = typeName(kind).join(" ");
  namespaced.set(key, namespaced.get(key) || path.includes("namespaces/{namespace}"));
}

const kinds = new Map();
for (const [ref, schema] of definitions) {
  for (const name of extensions(schema, SCHEMA.extensions)["x-kubernetes-group-version-kind"] ?? []) {
    const [apiVersion, kind] = typeName(name);
    const type = shortName(ref);
    if (!type) continue;
    const scope = namespaced.get(`${apiVersion} ${kind}`) === false ? "!" : "";
    const entry = `${scope}${kind}${type === "Object" ? "" : `:${type}`}`;
    kinds.set(apiVersion, [...(kinds.get(apiVersion) ?? []), entry]);
  }
}

const table = (map) =>
  JSON.stringify(Object.fromEntries([...map].toSorted(([a], [b]) => (a < b ? -1 : 1))), null, 2);
const run = (...args) => execFileSync(kustomize, args, { encoding: "utf8" }).trim();
writeFileSync(
  TARGET,
  `// Written by scripts/merge-keys.mjs from the Kubernetes API schema (Apache-2.0) in Kustomize. Do not edit.
// Kustomize ${run("version")}, ${run("openapi", "info")}

/** \`Kind:Type\` by apiVersion. \`!\` marks a kind without namespaces, and the type \`Object\` is left out. */
export const KINDS: Readonly<Record<string, string>> = ${table([...kinds].map(([key, all]) => [key, all.toSorted().join(" ")]))};

/** The fields that lead to a merged list, as \`field:Type\`. A merged list has its keys in brackets. */
export const TYPES: Readonly<Record<string, string>> = ${table(types)};
`,
);
