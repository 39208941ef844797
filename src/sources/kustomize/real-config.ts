import { resolve } from "node:path";
import { derivedOrigin } from "../../core/derived-origin.ts";
import { fileProblem, type Files } from "../../core/files.ts";
import { identityOf } from "../../core/identity.ts";
import type { Origin, Sourced } from "../../core/origin.ts";
import { embeddedSource } from "../../core/text-source.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { isInline, isRemote, pathsIn, readKustomization } from "./kustomization.ts";

/** Finds the config that Kustomize made a copy of, among the generators of the kustomization in `directory`. */
export function realConfigOrigin(copy: Sourced, directory: string, files: Files): Origin {
  let real: Sourced | undefined;
  const find = (): Sourced => {
    const { kind, name } = identityOf(copy.object);
    const candidates = listed(directory, "generators", files, new Set()).filter(
      ({ object }) => object.kind === kind,
    );
    // A kustomization of configs may add to their names.
    const named = (test: (own: string) => boolean): Sourced | undefined =>
      candidates.find(({ object }) => test(identityOf(object).name));
    return named((own) => own === name) ?? named((own) => name.includes(own)) ?? copy;
  };
  return derivedOrigin(copy.object, () => [(real ??= find())]);
}

function listed(directory: string, field: string, files: Files, seen: Set<string>): Sourced[] {
  return unlessUnreadable(() => {
    if (seen.has(files.realPath(directory))) return [];
    seen.add(files.realPath(directory));
    return pathsIn(readKustomization(directory, files).kustomization, field).flatMap(
      ({ object: entry, origin }) => {
        if (isInline(entry)) return readObjects(embeddedSource(entry, origin), "kustomize").objects;
        const path = resolve(directory, entry);
        if (isRemote(entry)) return [];
        if (files.kind(path) === "directory") return listed(path, "resources", files, seen);
        return unlessUnreadable(() => [...readObjects(files.read(path), "kustomize").objects]);
      },
    );
  });
}

/** Failing to find the original only costs a better line number. */
function unlessUnreadable(read: () => Sourced[]): Sourced[] {
  try {
    return read();
  } catch (error) {
    fileProblem(error);
    return [];
  }
}
