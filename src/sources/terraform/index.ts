import { basename, dirname } from "node:path";
import { existingPaths, orNothing, type Files } from "../../core/files.ts";
import { hasErrors } from "../../core/finding.ts";
import { readPlainYaml } from "../../core/manifests.ts";
import { childOf, type ValueMap } from "../../core/value.ts";
import { isTerraformFile } from "../../languages/hcl/file-names.ts";
import type { Candidate, Source } from "../../model/source.ts";
import { variableFilesOf } from "./environments.ts";
import { calledFolders } from "./modules/calls.ts";
import { renderTerraformFile, renderTerraformFolder } from "./render.ts";
import { sensitiveWordsIn } from "./resources/plan-secrets.ts";
import { renderShown } from "./resources/plan.ts";

export const terraform: Source = {
  find(paths, search) {
    const all = new Set(paths);
    for (const path of paths) {
      // OpenTofu passes over such a file, but Terraform would apply it.
      const preferred = path.replace(/\.tf(\.json)?$/, ".tofu$1");
      if (preferred !== path && all.has(preferred))
        search.skip(path, { reason: "replaced by a .tofu file", cause: "skipped" });
    }
    return [...new Set(paths.map(dirname))].map((folder) => moduleAt(folder, search.files));
  },
  environments: variableFilesOf,
  render({ path }, context) {
    if (context.files.kind(path) === "directory") return renderTerraformFolder(path, context);
    if (isTerraformFile(basename(path))) return renderTerraformFile(path, context);
    const [only, second] = readPlainYaml(context.files.read(path)).objects;
    if (!only || second || !isShown(only.object)) return undefined;
    context.secrecy?.hidden.addSensitive(sensitiveWordsIn(only.object));
    return renderShown(only);
  },
};

function moduleAt(folder: string, files: Files): Candidate {
  return {
    path: folder,
    includes: existingPaths(orNothing(() => calledFolders(folder, files)) ?? [], folder, files),
    // A module that others link to may be an environment itself, so it counts unless it cannot stand alone.
    isFragment({ inputs, findings }, isReadByOthers) {
      const own = [...inputs].filter((input) => dirname(input) === folder && input.endsWith(".tf"));
      return hasErrors(findings) && own.length > 0 && own.every(isReadByOthers);
    },
  };
}

/** Whether a document is the output of `tofu show -json`, for a plan or a state. */
function isShown(document: ValueMap): boolean {
  if (childOf(document, "kind") !== undefined) return false;
  // An empty state has nothing but its format version.
  const isFromTerraform =
    childOf(document, "terraform_version") !== undefined || Object.keys(document).length === 1;
  return isFromTerraform && childOf(document, "format_version") !== undefined;
}
