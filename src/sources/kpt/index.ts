import type { Source } from "../../model/source.ts";
import { readPackage, withSetters } from "./package.ts";

export const kpt: Source = {
  open(paths, files) {
    const packages = paths.map((path) => readPackage(path, files));
    return { packages, files: withSetters(files, packages) };
  },
};
