import { basename, dirname } from "node:path";
import { orNothing } from "../../core/files.ts";
import type { Finding } from "../../core/finding.ts";
import { isInside } from "../../core/paths.ts";
import { isTerraformFile, VARIABLE_FILE } from "../../languages/hcl/file-names.ts";
import { readVariableFile } from "../../languages/hcl/variable-file.ts";
import type { RenderContext } from "../../model/context.ts";
import type { Environments } from "../../model/source.ts";
import { isMentioned, loadConfiguration } from "./modules/configuration.ts";
import { gatherInputs } from "./modules/inputs.ts";
import { settingsOf } from "./render.ts";

/** The variable files that are a root's own. One below another module is that module's. */
export function variableFilesOf(
  folder: string,
  paths: readonly string[],
  context: RenderContext,
): Environments {
  const { files } = context;
  const inner = paths
    .filter((path) => isTerraformFile(basename(path)) && dirname(path) !== folder)
    .map(dirname);
  const candidates = paths.filter(
    (path) => VARIABLE_FILE.test(path) && !inner.some((other) => isInside(other, path)),
  );
  const configuration = candidates.length > 0 ? orNothing(() => loadConfiguration(folder, files)) : undefined;
  if (!configuration) return { files: [], needsOne: false };
  const own = candidates.flatMap((path) => {
    const mistakes: Finding[] = [];
    const names = readVariableFile(path, files, mistakes).map(([name]) => name);
    // A backend's settings are kept in such files too.
    const isForeign = names.length > 0 && !names.some((name) => isMentioned(configuration, `var.${name}`));
    return isForeign && mistakes.length === 0 ? [] : { path, names };
  });
  const { variables } = gatherInputs(folder, settingsOf(context), files, []);
  const unset = configuration.requiredVariables.filter((name) => !variables.has(name));
  return {
    files: own.map(({ path }) => path),
    needsOne: own.some(({ names }) => names.some((name) => unset.includes(name))),
  };
}
