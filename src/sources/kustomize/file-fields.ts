import { foldCase } from "../../apis/kustomization/read.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { isList, isMap, setKey, type Value, type ValueMap } from "../../core/value.ts";

/**
 * How a field names a file: as a patch, as `[KEY=]PATH`, as a generator's variables, as a folder of Helm charts, or plainly.
 * An `inline` field holds the YAML itself.
 */
export type FileUse = "patch" | "data" | "env" | "charts" | "plain" | "inline";

/** Field names in lower case, down to the use of the strings found there. Lists are looked through. */
export interface FileFields {
  readonly [field: string]: FileUse | FileFields;
}

const DATA_SOURCES: FileFields = { files: "data", envs: "env", env: "env" };
const CHART: FileFields = { valuesfile: "plain", additionalvaluesfiles: "plain" };

/** Every field of a kustomization that Kustomize loads a file for, apart from the lists of includes. */
export const KUSTOMIZATION_FILES: FileFields = {
  crds: "plain",
  configurations: "plain",
  openapi: { path: "plain" },
  patches: { path: "patch", patch: "inline" },
  patchesjson6902: { path: "patch", patch: "inline" },
  patchesstrategicmerge: "patch",
  replacements: { path: "plain" },
  configmapgenerator: DATA_SOURCES,
  secretgenerator: DATA_SOURCES,
  helmglobals: { charthome: "charts" },
  helmcharts: CHART,
  helmchartinflationgenerator: { values: "plain", charthome: "charts" },
};

/** The same for the configs of the built-in plugins. */
export const PLUGIN_FILES: FileFields = {
  ...DATA_SOURCES,
  ...CHART,
  path: "patch",
  paths: "patch",
  patch: "inline",
  patches: "inline",
  jsonop: "inline",
  replacements: { path: "plain" },
  targetfilepath: "plain",
  charthome: "charts",
};

/** Gives a file's new name, or undefined to drop the list item that names it. */
type Rename = (entry: Sourced<string>, use: FileUse) => string | undefined;

function visit(
  { object, origin }: Sourced<Value>,
  fields: FileUse | FileFields,
  rename: Rename,
): Value | undefined {
  if (isList(object)) {
    const items = object.map((item, i) => visit({ object: item, origin: within(origin, i) }, fields, rename));
    // A generator that lacks one of its files would give a wrong object rather than none.
    if ((fields === "data" || fields === "env" || fields === "plain") && items.includes(undefined))
      return undefined;
    return items.filter((item) => item !== undefined);
  }
  if (typeof fields === "string")
    return typeof object === "string" && object ? rename({ object, origin }, fields) : object;
  return isMap(object) ? renameFiles({ object, origin }, fields, rename) : object;
}

export function renameFiles(
  { object, origin }: Sourced,
  fields: FileFields,
  rename: Rename,
): ValueMap | undefined {
  const result: Record<string, Value> = {};
  for (const [key, value] of Object.entries(object)) {
    const inner = Object.hasOwn(fields, foldCase(key)) ? fields[foldCase(key)] : undefined;
    const renamed = inner ? visit({ object: value, origin: within(origin, key) }, inner, rename) : value;
    if (renamed === undefined) return undefined;
    setKey(result, key, renamed);
  }
  return result;
}
