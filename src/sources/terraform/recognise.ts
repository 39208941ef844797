import { basename, dirname, extname, join } from "node:path";
import { orNothing, type Files } from "../../core/files.ts";
import { isTerraformFile } from "../../languages/hcl/file-names.ts";
import type { SourceRow } from "../../model/source.ts";

export const SECRET_TERRAFORM = /sensitive|ephemeral|kubernetes_secret|kind\W*Secret\b/i;

/**
 * Whether this is a file of the root's own folder, in which nothing is sensitive, makes a Secret or calls a module.
 * A value may be written in one file, or passed in by a caller, and be used as a secret in another.
 */
export function isPlainTerraform(
  path: string,
  { location, files }: { location: string; files: Files },
): boolean {
  const folder = dirname(path);
  if (extname(path) !== ".tf" || (folder !== location && folder !== dirname(location))) return false;
  return files
    .list(folder)
    .filter(isTerraformFile)
    .map((name) => files.read(join(folder, name)).text)
    .every((text) => !SECRET_TERRAFORM.test(text) && !/\bmodule"?\s*[":]|file(set)?\(/.test(text));
}

/** The environment may hold variables for any module, so those count only where a module uses them. */
export const terraformEnvironment: SourceRow["inherits"] = (env, roots) => {
  const isUsed = (name: string): boolean =>
    roots.some(({ inputs, files }) =>
      [...inputs].some(
        (path) => isTerraformFile(basename(path)) && orNothing(() => files.read(path).text.includes(name)),
      ),
    );
  const given = Object.keys(env).filter((name) => name.startsWith("TF_VAR_"));
  const workspace = env.TF_WORKSPACE || "default";
  return {
    settings: workspace === "default" ? [] : [`the workspace ${workspace}`],
    variables: given.map((name) => name.replace("TF_VAR_", "var.")).filter(isUsed),
  };
};
