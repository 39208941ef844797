import { dirname, resolve } from "node:path";
import { fileProblem, type Files } from "../../core/files.ts";
import { errorAt, warningAt } from "../../core/finding.ts";
import type { HiddenWords } from "../../core/hidden-words.ts";
import { startOf, type Sourced } from "../../core/origin.ts";
import { isComplete, rendered, type Rendered } from "../../model/rendered.ts";
import { calledFolders } from "./modules/calls.ts";
import { renderRoot } from "./modules/root.ts";
import { renderKeepingSecrets } from "./modules/secrets.ts";
import { sensitiveWordsIn } from "./resources/plan-secrets.ts";
import { renderShown } from "./resources/plan.ts";
import type { RenderContext } from "../../model/context.ts";
import { standingOf } from "../../engine/secrecy.ts";

/** The Kubernetes objects of the root module in a folder. */
export function renderTerraformFolder(directory: string, context: RenderContext): Rendered {
  return render({ directory }, context);
}

/** The objects of one file's resources and module calls. Its siblings supply what they refer to. */
export function renderTerraformFile(file: string, context: RenderContext): Rendered {
  const result = render({ directory: dirname(file), file }, context);
  if (result.objects.length > 0 || result.cloud || !isComplete(result)) return result;
  const nothing = warningAt(startOf(context.files.display(file)), {
    rule: "terraform/no-objects",
    message: "this file makes no Kubernetes objects",
    hint: "name its folder to build the whole module",
  });
  return { ...result, findings: [...result.findings, nothing] };
}

/** The objects in the output of `tofu show -json`, for a plan or a state. */
export function renderTerraformPlan(document: Sourced, hidden?: HiddenWords): Rendered {
  hidden?.addSensitive(sensitiveWordsIn(document.object));
  return renderShown(document);
}

/** The absolute folders that a folder's `module` blocks name with a local path. They need not exist. */
export function localModuleFolders(directory: string, files: Files): string[] {
  return calledFolders(directory, files);
}

function render(where: { directory: string; file?: string }, context: RenderContext): Rendered {
  const { files, cwd, env, options } = context;
  const variables = (options.variables ?? []).map((given) =>
    "file" in given ? { file: resolve(cwd, given.file) } : given,
  );
  try {
    const root = { ...where, files, env, variables, locals: new Map(Object.entries(options.locals ?? {})) };
    const { secrecy } = options;
    if (!secrecy) return renderRoot(root);
    const isSecret = (path: string): boolean => standingOf(path, files, secrecy) === "secret";
    return renderKeepingSecrets(root, {
      hidden: secrecy.hidden,
      isSecret,
      marksObjects: !secrecy.isForPrinting,
    });
  } catch (error) {
    return rendered({ findings: [errorAt(startOf(files.display(where.directory)), fileProblem(error))] });
  }
}
