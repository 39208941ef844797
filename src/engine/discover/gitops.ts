import { join, resolve } from "node:path";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { listAt, stringAt, valueAt, type Path, type ValueMap } from "../../core/value.ts";

interface SyncedFolder {
  readonly path: string;
  /** Without a kustomization, its subfolders are synced with it. */
  readonly isRecursive: boolean;
  /** Where the object lists patches or components of its own for the folder. */
  readonly override: Path | undefined;
}

/** The folders that Argo CD and Flux objects sync, if their repository is this one. They need not exist. */
export function syncedFolders(objects: readonly Sourced[], repository: string): SyncedFolder[] {
  return (
    objects
      .filter(
        ({ object }) =>
          object.kind === "Application" ||
          object.kind === "ApplicationSet" ||
          object.kind === "Kustomization",
      )
      .flatMap(({ object }) => written(object))
      .map((folder) => ({ ...folder, path: resolve(join(repository, folder.path)) }))
      // Every repository has a top folder, so that path says nothing about which one is meant.
      .filter(({ path }) => path !== repository)
  );
}

function written(object: ValueMap): SyncedFolder[] {
  const { group, kind } = identityOf(object);
  const folderAt = (at: Path, kustomize: Path, isRecursive: boolean): SyncedFolder => ({
    path: stringAt(object, ...at, "path") ?? "",
    isRecursive,
    override: ["patches", "components"]
      .map((field) => [...kustomize, field])
      .find((path) => listAt(object, ...path).length > 0),
  });
  if (group === "kustomize.toolkit.fluxcd.io") return [folderAt(["spec"], ["spec"], true)];
  if (group !== "argoproj.io") return [];
  const spec = kind === "ApplicationSet" ? ["spec", "template", "spec"] : ["spec"];
  return [
    [...spec, "source"],
    ...listAt(object, ...spec, "sources").map((_, i) => [...spec, "sources", i]),
  ].map((at) => folderAt(at, [...at, "kustomize"], valueAt(object, ...at, "directory", "recurse") === true));
}
