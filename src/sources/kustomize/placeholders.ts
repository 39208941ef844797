// Kustomize fails when a patch finds no object, as it must when that object is in a part that was left out.
// With an empty object in its place, the known objects can still be built and reviewed.
import { foldCase } from "../../apis/kustomization/read.ts";
import { digestOfValue } from "../../core/digest.ts";
import type { Files } from "../../core/files.ts";
import { groupBy } from "../../core/groups.ts";
import { identityOf } from "../../core/identity.ts";
import { oncePer } from "../../core/memo.ts";
import { childOf, isMap, listAt, stringAt, withField, type ValueMap } from "../../core/value.ts";
import { layersAmong, type Included, type Layer } from "./layer.ts";
import { patchDocuments } from "./overlays.ts";
import type { BuildSandbox } from "./sandbox.ts";
import type { Stage } from "./stage.ts";

const NOTE = "fleetward.dev/placeholder";
const PREVIOUS = "internal.config.kubernetes.io/previous";
const LONGEST_LABEL = 63;

const GENERATORS = [
  ["configMapGenerator", "ConfigMap"],
  ["secretGenerator", "Secret"],
] as const;

interface Filled {
  readonly layer: Layer;
  readonly isPlaceholder: (built: ValueMap) => boolean;
}

/** The tree of a build that failed, with what its patches lack. Undefined if they lack nothing that a gap may hold. */
export function withPlaceholders(
  top: Layer,
  failed: Stage,
  { gaps, files }: BuildSandbox,
): Filled | undefined {
  // No source can hold a digest of itself, and so none can pass an object of its own for a placeholder.
  const mark = digestOfValue(
    [...failed.files.values()].map((content) => Buffer.from(content).toString("latin1")),
  ).slice(0, LONGEST_LABEL);
  const holes = new Set([...gaps.values()].map((addition) => addition?.directory));
  const hasHole: (layer: Layer) => boolean = oncePer(
    (layer) =>
      holes.has(layer.directory) || layersAmong([...layer.resources, ...layer.components]).some(hasHole),
  );
  const spellings = groupBy(
    [...failed.layers.keys()].flatMap((layer) => wantedIn(layer, files)),
    nameOf,
  );
  let count = 0;
  const fill: (layer: Layer) => Layer = oncePer((given) => {
    if (!hasHole(given)) return given;
    const layer = {
      ...given,
      resources: given.resources.map((part) => (part.type === "layer" ? fill(part) : part)),
    };
    const wanted = new Map(wantedIn(layer, files).map((object) => [nameOf(object), object]));
    const placeholders = [...wanted]
      .filter(([name]) => !namesIn(layer).has(name))
      .map(([name, object]) => ({
        object: placeholderFor(object, spellings.get(name) ?? [], mark),
        origin: layer.kustomization.origin,
      }));
    count += placeholders.length;
    return { ...sparing(layer, mark), generated: [...layer.generated, ...placeholders] };
  });
  const layer = fill(top);
  const isPlaceholder = (built: ValueMap): boolean =>
    stringAt(built, "metadata", "annotations", NOTE) === mark;
  return count > 0 ? { layer, isPlaceholder } : undefined;
}

/** A patch with a `target` needs no object, and one that extends a list would fail on a placeholder. */
function sparing(layer: Layer, mark: string): Layer {
  let { object } = layer.kustomization;
  for (const field of ["patches", "patchesJson6902"]) {
    for (const [index, entry] of listAt(object, field).entries()) {
      const target = childOf(entry, "target");
      if (!isMap(target)) continue;
      const key =
        Object.keys(target).find((each) => foldCase(each) === "annotationselector") ?? "annotationSelector";
      const selector = [stringAt(target, key), `${NOTE}!=${mark}`].filter(Boolean).join();
      object = withField(object, [field, index, "target", key], selector);
    }
  }
  const components = layer.components.map((part) => (part.type === "layer" ? sparing(part, mark) : part));
  return { ...layer, kustomization: { ...layer.kustomization, object }, components };
}

/** Patches may know one object by any namespace that it has had, and Kustomize keeps those in annotations. */
function placeholderFor(object: ValueMap, spellings: readonly ValueMap[], mark: string): ValueMap {
  const { apiVersion, kind, namespace, name } = identityOf(object);
  const others = [...new Set(spellings.map((each) => identityOf(each).namespace))].filter(
    (each) => each !== namespace,
  );
  const history = others.length > 0 && {
    [`${PREVIOUS}Kinds`]: others.map(() => kind).join(),
    [`${PREVIOUS}Names`]: others.map(() => name).join(),
    [`${PREVIOUS}Namespaces`]: others.map((each) => each || "default").join(),
  };
  const annotations = { [NOTE]: mark, ...history };
  return { apiVersion, kind, metadata: { name, ...(namespace && { namespace }), annotations } };
}

/** The objects that a layer and its components change, and cannot do without. */
function wantedIn(layer: Layer, files: Files): ValueMap[] {
  const { object, origin } = layer.kustomization;
  const patches = ["patchesStrategicMerge", "patches"]
    .flatMap((field) => listAt(object, field))
    .filter((entry) => !childOf(entry, "target"))
    .flatMap((entry) => patchDocuments({ object: entry, origin }, layer.directory, files))
    .flatMap((patch) => (isMap(patch.object) ? [patch.object] : []));
  return [
    ...patches,
    ...generatedIn(layer, true),
    ...layersAmong(layer.components).flatMap((component) => wantedIn(component, files)),
  ];
}

/** What a layer's generators make anew, or else merge into. */
function generatedIn({ kustomization }: Layer, isMerging: boolean): ValueMap[] {
  return GENERATORS.flatMap(([field, kind]) =>
    listAt(kustomization.object, field)
      .filter((entry) => ["merge", "replace"].includes(stringAt(entry, "behavior") ?? "") === isMerging)
      .map((entry) => ({ apiVersion: "v1", kind, metadata: entry })),
  );
}

const namesIn: (layer: Layer) => ReadonlySet<string> = oncePer((layer: Layer) => {
  const ofPart = (part: Included): string[] => {
    if (part.type === "layer") return [...namesIn(part)];
    return part.type === "file" ? part.objects.map(({ object }) => nameOf(object)) : [];
  };
  const own = [...layer.generated.map(({ object }) => object), ...generatedIn(layer, false)];
  return new Set([...[...layer.resources, ...layer.components].flatMap(ofPart), ...own.map(nameOf)]);
});

function nameOf(object: ValueMap): string {
  const { kind, name } = identityOf(object);
  return `${kind}/${name}`;
}
