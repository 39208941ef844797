import { dirname, resolve } from "node:path";
import { cloudOf } from "../../apis/compute-firewall/cloud.ts";
import { fileProblem } from "../../core/files.ts";
import { errorAt, warningAt } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import type { RenderContext } from "../../model/context.ts";
import { isComplete, rendered, type Rendered } from "../../model/rendered.ts";
import { renderRootModule } from "./modules/root.ts";
import { renderKeepingSecrets } from "./modules/secrets.ts";

/** The Kubernetes objects of the root module in a folder. */
export function renderTerraformFolder(directory: string, context: RenderContext): Rendered {
  return render({ directory }, context);
}

/** The objects of one file's resources and module calls. Its siblings supply what they refer to. */
export function renderTerraformFile(file: string, context: RenderContext): Rendered {
  const result = render({ directory: dirname(file), file }, context);
  if (result.objects.length > 0 || cloudOf(result) || !isComplete(result)) return result;
  const nothing = warningAt(startOf(context.files.display(file)), {
    rule: "terraform/no-objects",
    message: "this file makes no Kubernetes objects",
    hint: "name its folder to build the whole module",
  });
  return { ...result, findings: [...result.findings, nothing] };
}

function render(where: { directory: string; file?: string }, context: RenderContext): Rendered {
  const { files, cwd, options, secrecy } = context;
  const variables = (options.variables ?? []).map((given) =>
    "file" in given ? { file: resolve(cwd, given.file) } : given,
  );
  try {
    const root = {
      ...where,
      files,
      env: { ...context.env("TF_VAR_"), ...context.env("TF_WORKSPACE") },
      variables,
      locals: new Map(Object.entries(options.locals ?? {})),
    };
    return secrecy ? renderKeepingSecrets(root, secrecy) : renderRootModule(root);
  } catch (error) {
    return rendered({ findings: [errorAt(startOf(files.display(where.directory)), fileProblem(error))] });
  }
}
