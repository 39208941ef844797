import { errorAt, warningAt, type Finding } from "../finding.ts";
import type { Sourced } from "../origin.ts";
import type { TextSource } from "../text-source.ts";
import { childOf, isMap, listAt, mapAt, stringAt, valueAt, type Value } from "../value.ts";
import { readYaml } from "../yaml/read.ts";

/** What a schema says about merging one value. */
export interface MergeShape {
  /** Set on a list that is merged, not replaced: the fields that name an item, or none for plain values. */
  readonly keys: readonly string[] | undefined;
  field(name: string): MergeShape | undefined;
  item(): MergeShape | undefined;
}

/** The part of an OpenAPI document that patching needs. Both answers are undefined for an unknown kind. */
export interface MergeSchema {
  shapeOf(apiVersion: string, kind: string): MergeShape | undefined;
  isClusterScoped(apiVersion: string, kind: string): boolean | undefined;
}

const KIND_MARK = "x-kubernetes-group-version-kind";

/** Asks `first`, and `second` about the kinds that `first` does not know. */
export function layered(first: MergeSchema | undefined, second: MergeSchema): MergeSchema {
  if (!first) return second;
  return {
    shapeOf: (apiVersion, kind) => first.shapeOf(apiVersion, kind) ?? second.shapeOf(apiVersion, kind),
    isClusterScoped: (apiVersion, kind) =>
      first.isClusterScoped(apiVersion, kind) ?? second.isClusterScoped(apiVersion, kind),
  };
}

/** Reads an OpenAPI 2 document, as JSON or YAML. Definitions are only looked at when a patch reaches them. */
export function readMergeSchema(source: TextSource): {
  schema: MergeSchema | undefined;
  findings: readonly Finding[];
} {
  const { document, findings } = readDocument(source);
  if (!document) return { schema: undefined, findings };
  const { object, origin } = document;
  const definitions = valueAt(object, "definitions") ?? {};
  if (!isMap(object) || !isMap(definitions)) {
    const problem = {
      rule: "openapi/not-a-schema",
      message: "this is not an OpenAPI document",
      hint: "write a map whose `definitions` is a map of schemas, as `kustomize openapi fetch` prints it",
    };
    return { schema: undefined, findings: [errorAt(origin(["definitions"]), problem)] };
  }

  const kinds = new Map<string, Value>();
  for (const definition of Object.values(definitions)) {
    for (const mark of listAt(definition, KIND_MARK)) kinds.set(typeKey(mark), definition);
  }
  const scopes = readScopes(object);
  const schema: MergeSchema = {
    shapeOf: (apiVersion, kind) => shapeIn(object, kinds.get(`${apiVersion} ${kind}`)),
    isClusterScoped: (apiVersion, kind) => scopes.get(`${apiVersion} ${kind}`),
  };
  if (kinds.size > 0) return { schema, findings: danglingReferences(source, object) };
  const unused = {
    rule: "openapi/no-kinds",
    message: "this schema names no kind, so it has no effect on patches",
    hint: `give each kind an entry under \`definitions\`, with \`${KIND_MARK}: [{group, version, kind}]\``,
  };
  return { schema, findings: [warningAt(origin(["definitions"]), unused)] };
}

/** Lists behind such a reference are replaced, where their author expects a merge. */
function danglingReferences({ text, positionAt }: TextSource, document: Value): Finding[] {
  const offsets = new Map<string, number>();
  for (const { 1: ref = "", index } of text.matchAll(/\$ref["']?: *["']([^"'\\\n]+)/g)) {
    if (!offsets.has(ref)) offsets.set(ref, index);
  }
  return [...offsets]
    .filter(([$ref]) => followReferences(document, { $ref }) === undefined)
    .map(([ref, offset]) =>
      warningAt(positionAt(offset), {
        rule: "openapi/dangling-reference",
        message: `${ref} leads to no schema in this file, so the lists behind it are replaced, not merged`,
        hint: "add the definition to this file, or correct the reference",
      }),
    );
}

function readDocument(source: TextSource): { document?: Sourced<Value>; findings: readonly Finding[] } {
  const read = (): ReturnType<typeof readYaml> => readYaml(source, "kubectl");
  const start: Sourced["origin"] = () => source.positionAt(0);
  try {
    // A cluster's whole schema is megabytes of JSON, which the YAML parser takes many times longer to read.
    const object = JSON.parse(source.text) as Value;
    return {
      document: { object, origin: (path) => (read().documents[0]?.origin ?? start)(path) },
      findings: [],
    };
  } catch {
    const { documents, findings } = read();
    return findings.length > 0
      ? { findings }
      : { document: documents[0] ?? { object: {}, origin: start }, findings };
  }
}

function typeKey(mark: Value): string {
  const [group, version, kind] = ["group", "version", "kind"].map((part) => stringAt(mark, part) ?? "");
  return `${group ? `${group}/` : ""}${version} ${kind}`;
}

/** A kind is cluster-scoped when it is served, but under no path with a namespace. */
function readScopes(document: Value): Map<string, boolean> {
  const scopes = new Map<string, boolean>();
  for (const [path, operations] of Object.entries(mapAt(document, "paths"))) {
    const mark = valueAt(operations, "get", KIND_MARK);
    if (mark === undefined) continue;
    const key = typeKey(mark);
    scopes.set(key, (scopes.get(key) ?? true) && !path.includes("namespaces/{namespace}"));
  }
  return scopes;
}

function shapeIn(document: Value, written: Value | undefined): MergeShape | undefined {
  const node = followReferences(document, written);
  if (!isMap(node)) return undefined;
  return {
    keys: mergeKeys(node),
    field: (name) => shapeIn(document, valueAt(node, "properties", name) ?? node.additionalProperties),
    item: () => (node.type === "array" ? shapeIn(document, node.items) : undefined),
  };
}

function mergeKeys(node: Value): readonly string[] | undefined {
  if (!stringAt(node, "x-kubernetes-patch-strategy")?.split(",").includes("merge")) return undefined;
  const several = listAt(node, "x-kubernetes-list-map-keys");
  const keys = several.length > 0 ? several : [childOf(node, "x-kubernetes-patch-merge-key")];
  return keys.filter((key) => typeof key === "string");
}

/** A reference that leads nowhere, out of the file or round in a circle gives no schema. */
function followReferences(document: Value, start: Value | undefined): Value | undefined {
  const seen = new Set<string>();
  let node = start;
  for (let ref = stringAt(node, "$ref"); ref; ref = stringAt(node, "$ref")) {
    if (seen.has(ref) || !ref.startsWith("#/")) return undefined;
    seen.add(ref);
    node = document;
    for (const step of ref.slice(2).split("/")) {
      node = childOf(node, step.replaceAll("~1", "/").replaceAll("~0", "~"));
    }
  }
  return node;
}
