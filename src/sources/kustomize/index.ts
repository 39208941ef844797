import { dirname } from "node:path";
import type { Source } from "../../model/source.ts";
import { kustomizationAt } from "./includes.ts";
import { renderKustomization } from "./render.ts";

export const kustomize: Source = {
  find: (paths, { files }) =>
    [...new Set(paths.map(dirname))].map((folder) => kustomizationAt(folder, files)),
  render({ path, trail }, context) {
    const { files } = context.plugin ?? context;
    return renderKustomization(files.kind(path) === "file" ? dirname(path) : path, trail, context);
  },
};
