import { join, resolve } from "node:path";
import {
  isInline,
  kustomizationNames,
  pathsIn,
  PLUGIN_FIELDS,
  readKustomization,
} from "../../apis/kustomization/read.ts";
import { generatorInputs, isGeneratorConfig } from "../../apis/ocm/generator.ts";
import { existingPaths, orNothing, type Files } from "../../core/files.ts";
import type { Sourced } from "../../core/origin.ts";
import { embeddedSource, type TextSource } from "../../core/text-source.ts";
import { readObjects } from "../../core/yaml/read.ts";
import type { Candidate } from "../../model/source.ts";
import { KUSTOMIZATION_FILES, PLUGIN_FILES, renameFiles, type FileFields } from "./file-fields.ts";

/** A kustomization's folder, with what it includes. */
export function kustomizationAt(folder: string, files: Files): Candidate {
  const kustomization = orNothing(() => readKustomization(folder, files))?.kustomization;
  const isComponent = kustomization?.object.kind === "Component";
  return {
    path: folder,
    includes: kustomization ? includesOf(kustomization, folder, files) : [],
    whenUnused: isComponent ? { reason: "Components that nothing includes", cause: "skipped" } : undefined,
    isSyncable: !isComponent,
    // A config that is itself built by a kustomization shows what it names only in the rendering.
    isFragment: (_, isReadByOthers) =>
      kustomizationNames(folder, files).some((name) => isReadByOthers(join(folder, name))),
  };
}

function includesOf(kustomization: Sourced, folder: string, files: Files): string[] {
  const entries = (fields: readonly string[]): Sourced<string>[] =>
    fields.flatMap((field) => pathsIn(kustomization, field));
  const configs = entries(PLUGIN_FIELDS).flatMap(({ object: entry, origin }) =>
    documentsOf(() => (isInline(entry) ? embeddedSource(entry, origin) : files.read(resolve(folder, entry)))),
  );
  const written = [
    ...entries(["resources", "bases", "components", ...PLUGIN_FIELDS]).map(({ object }) => object),
    ...filesNamed(kustomization, KUSTOMIZATION_FILES),
    ...configs.flatMap((config) => filesNamed(config, PLUGIN_FILES)),
  ].filter((entry) => !isInline(entry));
  return [
    ...existingPaths(written, folder, files),
    ...configs.filter(isGeneratorConfig).flatMap((config) => generatorInputs(config, folder, files)),
  ];
}

function filesNamed(source: Sourced, fields: FileFields): string[] {
  const names: string[] = [];
  renameFiles(source, fields, ({ object: entry }, use) => {
    if (use !== "inline") names.push(use === "data" ? entry.slice(entry.indexOf("=") + 1) : entry);
    return entry;
  });
  return names;
}

function documentsOf(read: () => TextSource): readonly Sourced[] {
  return orNothing(() => readObjects(read(), "kustomize").objects) ?? [];
}
