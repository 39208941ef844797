import { dirname } from "node:path";
import { variableFilesIn } from "../../model/context.ts";
import type { Source } from "../../model/source.ts";
import { linkAccess } from "./link.ts";
import { UNNAMED_VARIABLES } from "./recognise.ts";

export const access: Source = {
  isLeaf: true,
  /** Each variable file is an environment. Where one of a folder is asked for, the others are not meant. */
  find(all, search) {
    const paths = all.filter((path) => !search.isUsed(path));
    const asked = variableFilesIn(search.options.variables ?? [], search.cwd);
    const narrowed = new Set(paths.filter((path) => asked.includes(path)).map(dirname));
    const isMeant = (path: string): boolean => asked.includes(path) || !narrowed.has(dirname(path));
    for (const path of paths) if (!isMeant(path)) search.skip(path, UNNAMED_VARIABLES);
    return paths.filter(isMeant).map((path) => ({ path }));
  },
  // Linking an `Access` object needs no HCL.
  render: async (request, context) =>
    (await import("./variable-file.ts")).readAccessVariables(request, context),
  link: linkAccess,
};
