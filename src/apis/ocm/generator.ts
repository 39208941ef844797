// What others need to know of a PolicyGenerator config without running it.
import { join } from "node:path";
import { existingPaths, orNothing, type Files } from "../../core/files.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { listAt, stringAt } from "../../core/value.ts";
import { KUSTOMIZATION_FILE, POLICY_GROUP } from "../../core/well-known.ts";
import { isTerraformFile } from "../../languages/hcl/file-names.ts";
import type { Fact } from "../../model/rendered.ts";

const API = `${POLICY_GROUP}/v1`;

/** The generator gives an empty selector to a policy that asks for none. Nobody wrote it, so it is no slip. */
export interface ImpliedSelector extends Fact {
  readonly kind: "implied-selector";
  readonly origin: Origin;
}

export function isGeneratorConfig({ object }: Sourced): boolean {
  return object.kind === "PolicyGenerator" && (object.apiVersion ?? API) === API;
}

/** The real paths of the files and folders that a config names, starting from `home`. */
export function generatorInputs({ object }: Sourced, home: string, files: Files): string[] {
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
  return existingPaths(written, home, files).flatMap((path) => [path, ...looseFiles(path, files)]);
}

/** A generator takes every YAML file of a folder that is no root. */
function looseFiles(path: string, files: Files): string[] {
  const names = files.kind(path) === "directory" ? (orNothing(() => files.list(path)) ?? []) : [];
  if (names.some((name) => isTerraformFile(name) || KUSTOMIZATION_FILE.test(name))) return [];
  return names.filter((name) => /\.ya?ml$/.test(name)).map((name) => join(path, name));
}
