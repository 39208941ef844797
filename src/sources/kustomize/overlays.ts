// Reads a layer's patches, only to learn which of them wrote a field or failed. Kustomize does the patching.
import { resolve } from "node:path";
import { isInline } from "../../apis/kustomization/read.ts";
import { fileProblem, type Files } from "../../core/files.ts";
import { identityOf } from "../../core/identity.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { embeddedSource } from "../../core/text-source.ts";
import { childOf, isList, isMap, listAt, stringAt, type Value } from "../../core/value.ts";
import { readYaml } from "../../core/yaml/read.ts";
import type { Layer } from "./layer.ts";

/** Fields that an object may have got, with the kind and name of the objects concerned; empty means any. */
export interface Overlay extends Sourced<Value> {
  readonly kind: string;
  readonly name: string;
}

function patchEntries({ kustomization, plugins }: Layer): Sourced<Value>[] {
  const items = (field: string): Sourced<Value>[] =>
    listAt(kustomization.object, field).map((object, i) => ({
      object,
      origin: within(kustomization.origin, field, i),
    }));
  return [...["patchesStrategicMerge", "patches", "patchesJson6902"].flatMap(items), ...plugins.transformers];
}

export function patchesOf(layer: Layer, files: Files): Sourced<Value>[] {
  return patchEntries(layer).flatMap((entry) => patchDocuments(entry, layer.directory, files));
}

export function overlaysOf(layer: Layer, files: Files): Overlay[] {
  const { directory, kustomization } = layer;
  const overlays = patchEntries(layer).flatMap((entry) =>
    patchDocuments(entry, directory, files).flatMap((patch) => {
      const own = identityOf(isMap(patch.object) ? patch.object : {});
      const target = childOf(entry.object, "target");
      const [kind, name] = target
        ? [stringAt(target, "kind"), stringAt(target, "name")]
        : [own.kind, own.name];
      const parts = isList(patch.object) ? operationsAsObjects(patch) : [patch];
      // A target's name may be a pattern, which is not worth evaluating for a line number.
      return parts.map((part) => ({
        ...part,
        kind: kind ?? "",
        name: /^[\w.:-]+$/.test(name ?? "") ? (name ?? "") : "",
      }));
    }),
  );
  const { namespace } = kustomization.object;
  if (namespace === undefined) return overlays;
  return [
    ...overlays,
    {
      object: { metadata: { namespace } },
      origin: () => kustomization.origin(["namespace"]),
      kind: "",
      name: "",
    },
  ];
}

export function patchDocuments(
  { object, origin }: Sourced<Value>,
  directory: string,
  files: Files,
): readonly Sourced<Value>[] {
  const field = ["patch", "path"].find((key) => stringAt(object, key));
  const text = field ? stringAt(object, field) : stringAt(object);
  if (!text) return [];
  try {
    const isText = field === "patch" || isInline(text);
    const source = isText
      ? embeddedSource(text, field ? within(origin, field) : origin)
      : files.read(resolve(directory, text));
    return readYaml(source, "kustomize").documents;
  } catch (error) {
    // It was reported when the tree was staged.
    fileProblem(error);
    return [];
  }
}

/** Shapes each JSON Patch operation like the part of the object that it writes. */
function operationsAsObjects({ object, origin }: Sourced<Value>): Sourced<Value>[] {
  return listAt(object).flatMap((operation, index) => {
    const value = childOf(operation, "value");
    const steps = stringAt(operation, "path")?.split("/").slice(1);
    if (value === undefined || !steps || stringAt(operation, "op") === "test") return [];
    const shaped = steps.reduceRight<Value>(
      (inner, step) =>
        /^(-|\d+)$/.test(step) ? [inner] : { [step.replaceAll("~1", "/").replaceAll("~0", "~")]: inner },
      value,
    );
    return [{ object: shaped, origin: (path) => origin([index, "value", ...path.slice(steps.length)]) }];
  });
}
