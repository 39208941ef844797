import { KINDS, TYPES } from "./builtin-schema.ts";
import type { MergeSchema, MergeShape } from "./merge-schema.ts";

interface BuiltinKind {
  readonly shape: MergeShape;
  readonly isClusterScoped: boolean;
}

// The table is expanded piece by piece as patches reach it, since most runs need little or none of it.
const kindsByVersion = new Map<string, ReadonlyMap<string, BuiltinKind>>();
const shapes = new Map<string, MergeShape>();

/** The merge keys that Kustomize knows, which are those of Kubernetes 1.21. Later kinds count as custom. */
export const BUILTIN_SCHEMA: MergeSchema = {
  shapeOf: (apiVersion, kind) => kindsOf(apiVersion)?.get(kind)?.shape,
  isClusterScoped: (apiVersion, kind) => kindsOf(apiVersion)?.get(kind)?.isClusterScoped,
};

function kindsOf(apiVersion: string): ReadonlyMap<string, BuiltinKind> | undefined {
  if (!Object.hasOwn(KINDS, apiVersion)) return undefined;
  let kinds = kindsByVersion.get(apiVersion);
  if (!kinds) kindsByVersion.set(apiVersion, (kinds = new Map(KINDS[apiVersion]?.split(" ").map(readKind))));
  return kinds;
}

function readKind(entry: string): [string, BuiltinKind] {
  const [kind = "", type = "Object"] = entry.replace("!", "").split(":");
  return [kind, { shape: shapeOf(type), isClusterScoped: entry.startsWith("!") }];
}

function shapeOf(type: string): MergeShape {
  let shape = shapes.get(type);
  if (shape) return shape;
  let fields: ReadonlyMap<string, MergeShape> | undefined;
  shape = {
    keys: undefined,
    field: (name) => (fields ??= new Map(TYPES[type]?.split(" ").map(readField))).get(name),
    item: () => undefined,
  };
  shapes.set(type, shape);
  return shape;
}

function readField(entry: string): [string, MergeShape] {
  const [field = "", type = ""] = entry.split(":");
  const [name = "", keys] = field.split(/[[\]]/);
  const inner = shapeOf(type);
  if (keys === undefined) return [name, inner];
  return [name, { keys: keys ? keys.split(",") : [], field: () => undefined, item: () => inner }];
}
