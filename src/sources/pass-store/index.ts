import { dirname } from "node:path";
import { readStore, type StoreFact } from "../../apis/pass-secret/store.ts";
import { isInside } from "../../core/paths.ts";
import { rendered } from "../../model/rendered.ts";
import type { Source } from "../../model/source.ts";

export const passStore: Source = {
  isLeaf: true,
  /** A store's subfolders may have recipients of their own, and still belong to it. */
  find(paths) {
    const folders = paths.map(dirname);
    return folders
      .filter((path) => !folders.some((other) => other !== path && isInside(other, path)))
      .map((path) => ({ path }));
  },
  render({ path }, { files }) {
    const store = readStore(files.kind(path) === "file" ? dirname(path) : path, files);
    const fact: StoreFact = { kind: "pass-store", store };
    return rendered({ facts: [fact] });
  },
};
