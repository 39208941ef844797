import { join, resolve } from "node:path";
import { identityOf } from "../../core/identity.ts";
import type { Sourced } from "../../core/origin.ts";
import { listAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";

interface SyncedFolder {
  readonly path: string;
  /** Without a kustomization, its subfolders are synced with it. */
  readonly isRecursive: boolean;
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
  if (group === "kustomize.toolkit.fluxcd.io")
    return [{ path: stringAt(object, "spec", "path") ?? "", isRecursive: true }];
  if (group !== "argoproj.io") return [];
  const spec = kind === "ApplicationSet" ? valueAt(object, "spec", "template", "spec") : object.spec;
  return [valueAt(spec, "source"), ...listAt(spec, "sources")].map((source) => ({
    path: stringAt(source, "path") ?? "",
    isRecursive: valueAt(source, "directory", "recurse") === true,
  }));
}
