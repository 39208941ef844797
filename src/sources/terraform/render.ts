import { dirname, resolve } from "node:path";
import { asCloud, cloudOf } from "../../apis/compute-firewall/cloud.ts";
import { fileProblem } from "../../core/files.ts";
import { errorAt, hasErrors, warningAt } from "../../core/finding.ts";
import { startOf } from "../../core/origin.ts";
import { STRING } from "../../languages/hcl/values/types.ts";
import { stringValue, unknownWord } from "../../languages/hcl/values/value.ts";
import type { RenderContext } from "../../model/context.ts";
import { combine, isComplete, rendered, type Rendered } from "../../model/rendered.ts";
import type { Settings } from "./modules/inputs.ts";
import { renderRootModule, type RootModule } from "./modules/root.ts";
import { renderKeepingSecrets } from "./modules/secrets.ts";
import type { FixableCause } from "./resources/outcome.ts";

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

export function settingsOf(context: RenderContext): Settings {
  const { cwd, options } = context;
  return {
    env: { ...context.env("TF_VAR_"), ...context.env("TF_WORKSPACE") },
    variables: (options.variables ?? []).map((given) =>
      "file" in given ? { file: resolve(cwd, given.file) } : given,
    ),
    locals: new Map(Object.entries(options.locals ?? {})),
  };
}

function render(where: { directory: string; file?: string }, context: RenderContext): Rendered {
  const { files, options, secrecy } = context;
  const settings = settingsOf(context);
  const inWorkspace = (workspace: RootModule["workspace"]): Rendered => {
    const root = { ...where, ...settings, files, workspace };
    return secrecy ? renderKeepingSecrets(root, secrecy) : renderRootModule(root);
  };
  try {
    const named = settings.env.TF_WORKSPACE;
    if (named || !options.isReview) return inWorkspace(() => stringValue(named || "default"));
    let isAsked = false;
    const inAny = inWorkspace(() => ((isAsked = true), unknownWord(ANY_WORKSPACE, STRING)));
    return isAsked
      ? withDefaultWorkspace(
          inAny,
          inWorkspace(() => stringValue("default")),
        )
      : inAny;
  } catch (error) {
    return rendered({ findings: [errorAt(startOf(files.display(where.directory)), fileProblem(error))] });
  }
}

const ANY_WORKSPACE: FixableCause = {
  address: "terraform.workspace",
  reason: "is chosen by whoever applies",
  fix: "name the workspace in TF_WORKSPACE, and review each in a run of its own",
};

/**
 * Every backend has the workspace `default`, so what it would get is reviewed in full, beside the gaps that
 * stand for the others. A module that fails there is simply not meant for it.
 */
function withDefaultWorkspace(inAny: Rendered, inDefault: Rendered): Rendered {
  const [anyCloud, defaultCloud] = [cloudOf(inAny), cloudOf(inDefault)];
  if (hasErrors([...inDefault.findings, ...(defaultCloud?.findings ?? [])])) return inAny;
  const facts = inAny.facts?.filter((fact) => !cloudOf(rendered({ facts: [fact] })));
  const cloud = anyCloud ? asCloud({ ...anyCloud, objects: defaultCloud?.objects ?? [] }) : {};
  return combine([{ ...inAny, objects: inDefault.objects, facts }, cloud]);
}
