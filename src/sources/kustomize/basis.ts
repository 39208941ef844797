// What a part that was not built rests on: itself, and all that transforms it in the layers around it.
import { resolve } from "node:path";
import { isInline, isRemote } from "../../apis/kustomization/read.ts";
import { digestOfPath, digestOfValue } from "../../core/digest.ts";
import type { Files } from "../../core/files.ts";
import { identityOf } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import { isMap, listAt, type Value, type ValueMap } from "../../core/value.ts";
import { toldApart, type Gap } from "../../model/gap.ts";
import { KUSTOMIZATION_FILES, PLUGIN_FILES, renameFiles, type FileFields } from "./file-fields.ts";
import { layersAmong, type Layer } from "./layer.ts";
import { patchDocuments } from "./overlays.ts";
import type { Addition, BuildSandbox } from "./sandbox.ts";

/** The fields that add objects or describe the output, and those that are looked at one by one. */
const OTHER_FIELDS = `apiVersion kind metadata buildMetadata sortOptions resources bases components generators
  transformers validators helmCharts helmChartInflationGenerator helmGlobals patches patchesStrategicMerge
  configMapGenerator secretGenerator`.split(/\s+/);

/** A digest, or undefined where any object of the build may have a say. */
type Basis = string | undefined;

export function withKustomizeBasis(top: Layer, { gaps, files }: BuildSandbox): Gap[] {
  const transformOf: (layer: Layer) => Basis = oncePer((layer) =>
    joined([ownTransform(layer, files), ...layersAmong(layer.components).map(transformOf)]),
  );
  function basisOf({ directory, known, paths = [] }: Addition): Basis {
    const holds: (layer: Layer) => boolean = oncePer(
      (layer) => layer.directory === directory || partsOf(layer).some(holds),
    );
    const around: (layer: Layer) => Basis = oncePer((layer) =>
      joined([transformOf(layer), ...partsOf(layer).filter(holds).map(around)]),
    );
    const own = digestOfValue([known, paths.map((path) => digestOfPath(path, files))]);
    // Otherwise it is among the configs of a plugin, and so may transform anything.
    return holds(top) ? joined([own, around(top)]) : undefined;
  }
  return toldApart([...gaps].map(([gap, addition]) => ({ ...gap, basis: addition && basisOf(addition) })));
}

function joined(parts: readonly Basis[]): Basis {
  return parts.every((part) => part !== undefined) ? digestOfValue(parts) : undefined;
}

function partsOf({ resources, components }: Layer): Layer[] {
  return layersAmong([...resources, ...components]);
}

function ownTransform(layer: Layer, files: Files): Basis {
  const { kustomization, plugins, directory } = layer;
  const { object, origin } = kustomization;
  const copiesFields =
    listAt(object, "replacements").length + listAt(object, "vars").length > 0 ||
    plugins.transformers.some((config) => config.object.kind === "ReplacementTransformer");
  if (copiesFields) return undefined;
  const withContents = (holder: ValueMap, fields: FileFields): Value =>
    renameFiles({ object: holder, origin }, fields, ({ object: entry }, use) => {
      if (use === "inline" || isInline(entry) || isRemote(entry)) return entry;
      const file = use === "data" ? entry.slice(entry.indexOf("=") + 1) : entry;
      return `${entry} ${digestOfPath(resolve(directory, file), files)}`;
    }) ?? null;
  // A generator with a `behavior` changes an object that is there already.
  const isMerging = (generator: Value): boolean =>
    isMap(generator) && Object.keys(generator).some((key) => /^behavior$/i.test(key));
  const settings = {
    ...Object.fromEntries(Object.entries(object).filter(([field]) => !OTHER_FIELDS.includes(field))),
    configMapGenerator: listAt(object, "configMapGenerator").filter(isMerging),
    secretGenerator: listAt(object, "secretGenerator").filter(isMerging),
  };
  const configs = [...plugins.generators.filter((each) => isMerging(each.object)), ...plugins.transformers];
  return digestOfValue([
    withContents(settings, KUSTOMIZATION_FILES),
    configs.map((config) => withContents(config.object, PLUGIN_FILES)),
    ["patchesStrategicMerge", "patches"].map((field) => openPatches(layer, field, files)),
  ]);
}

/** The patches that may reach an unknown object. One without a `target` must fit exactly one, or the build fails. */
function openPatches(layer: Layer, field: string, files: Files): Value[] {
  const { object, origin } = layer.kustomization;
  return listAt(object, field).flatMap((entry): Value[] => {
    const patches = patchDocuments({ object: entry, origin }, layer.directory, files).map(
      (patch) => patch.object,
    );
    const { patch: _text, path: _path, ...aim } = isMap(entry) ? entry : {};
    // It could not be read, or is spelt in a way that only Kustomize knows.
    if (patches.length === 0)
      return [entry, ...Object.values(aim).map((each) => fileDigest(each, layer, files))];
    const isOpen = (patch: Value): boolean =>
      Object.keys(aim).length > 0 || !isMap(patch) || !knownIn(layer).has(idOf(patch));
    return patches.filter(isOpen).map((patch) => [aim, patch]);
  });
}

function fileDigest(value: Value, { directory }: Layer, files: Files): string {
  return typeof value === "string" && !isInline(value) ? digestOfPath(resolve(directory, value), files) : "";
}

/** The objects that a layer gets from files, as they are written. */
const knownIn: (layer: Layer) => ReadonlySet<string> = oncePer(({ resources }: Layer) => {
  const ids = resources.flatMap((part) => {
    if (part.type === "layer") return [...knownIn(part)];
    return part.type === "file" ? part.objects.map(({ object }) => idOf(object)) : [];
  });
  return new Set(ids);
});

function idOf(object: ValueMap): string {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  return [apiVersion, kind, namespace, name].join("\n");
}
