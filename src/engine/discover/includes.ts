// What a root includes, learnt without rendering it. That keeps bases from being built on their own, and
// keeps a broken root's patches from passing for manifests.
import { dirname, join, resolve } from "node:path";
import type { Files } from "../../core/files.ts";
import type { Sourced } from "../../core/origin.ts";
import { embeddedSource, type TextSource } from "../../core/text-source.ts";
import { listAt, stringAt } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { isGeneratorConfig } from "../../sources/generator/api.ts";
import { isTerraformFile } from "../../sources/terraform/modules/file-names.ts";
import {
  KUSTOMIZATION_FILES,
  PLUGIN_FILES,
  renameFiles,
  type FileFields,
} from "../../sources/kustomize/file-fields.ts";
import {
  isInline,
  kustomizationNames,
  pathsIn,
  PLUGIN_FIELDS,
  readKustomization,
} from "../../sources/kustomize/kustomization.ts";
import { homeOf } from "../render.ts";
import { orNothing } from "./repository.ts";

/** A possible root: a kustomization's or Terraform module's folder, or a generator config. */
export interface Unit {
  readonly path: string;
  readonly kind: "kustomization" | "terraform" | "generator";
  /** Real paths of files and folders. */
  readonly includes: readonly string[];
  readonly isComponent?: boolean;
}

export function kustomizationUnit(folder: string, files: Files): Unit {
  const kustomization = orNothing(() => readKustomization(folder, files))?.kustomization;
  if (!kustomization) return { path: folder, kind: "kustomization", includes: [] };
  const entries = (fields: readonly string[]): Sourced<string>[] =>
    fields.flatMap((field) => pathsIn(kustomization, field));
  const configs = entries(PLUGIN_FIELDS).flatMap(({ object: entry, origin }) =>
    documentsOf(() => (isInline(entry) ? embeddedSource(entry, origin) : files.read(resolve(folder, entry)))),
  );
  const written = [
    ...entries(["resources", "bases", "components", ...PLUGIN_FIELDS]).map(({ object }) => object),
    ...filesNamed(kustomization, KUSTOMIZATION_FILES),
    ...configs.flatMap((config) => filesNamed(config, PLUGIN_FILES)),
  ];
  const includes = [
    ...existing(written, folder, files),
    ...configs.filter(isGeneratorConfig).flatMap((config) => generatorInputs(config, folder, files)),
  ];
  return {
    path: folder,
    kind: "kustomization",
    includes,
    isComponent: kustomization.object.kind === "Component",
  };
}

/** Undefined for a file that only mentions a generator, as a policy that carries one would. */
export function generatorUnit(path: string, files: Files): Unit | undefined {
  const source = orNothing(() => files.read(path));
  // Rendering it says why it cannot be read, without stopping the other roots.
  if (!source) return { path, kind: "generator", includes: [] };
  const { objects, findings } = readObjects(source, "kustomize");
  const configs = objects.filter(isGeneratorConfig);
  if (configs.length === 0 && findings.length === 0) return undefined;
  const includes = configs.flatMap((config) =>
    generatorInputs(config, homeOf(config, dirname(path), files), files),
  );
  return { path, kind: "generator", includes };
}

export async function terraformUnit(folder: string, files: Files): Promise<Unit> {
  const { localModuleFolders } = await import("../../sources/terraform/render.ts");
  const called = orNothing(() => localModuleFolders(folder, files)) ?? [];
  return { path: folder, kind: "terraform", includes: existing(called, folder, files) };
}

function generatorInputs({ object }: Sourced, home: string, files: Files): string[] {
  const holders = [
    object.policyDefaults,
    object.policySetDefaults,
    ...listAt(object, "policies"),
    ...listAt(object, "policySets"),
  ];
  const written = holders.flatMap((holder) => [
    stringAt(holder, "placement", "placementPath"),
    stringAt(holder, "placement", "placementRulePath"),
    ...listAt(holder, "manifests").flatMap((entry) => [
      stringAt(entry, "path"),
      stringAt(entry, "openapi", "path"),
    ]),
  ]);
  return existing(written, home, files).flatMap((path) => [path, ...looseFiles(path, files)]);
}

/** A generator takes every YAML file of a folder that is no root. */
function looseFiles(path: string, files: Files): string[] {
  const names = files.kind(path) === "directory" ? (orNothing(() => files.list(path)) ?? []) : [];
  if (names.length === 0 || names.some(isTerraformFile) || kustomizationNames(path, files).length > 0)
    return [];
  return names.filter((name) => /\.ya?ml$/.test(name)).map((name) => join(path, name));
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

function existing(written: readonly (string | undefined)[], folder: string, files: Files): string[] {
  return written.flatMap((entry) => {
    if (!entry || isInline(entry)) return [];
    const path = resolve(folder, entry);
    return orNothing(() => files.kind(path) && files.realPath(path)) ?? [];
  });
}
