import { basename, dirname, resolve } from "node:path";
import { FileError, type Files } from "../core/files.ts";
import { combine, rendered, type Rendered } from "../core/rendered.ts";
import type { TextSource } from "../core/text-source.ts";
import { listAt, stringAt } from "../core/value.ts";
import { isGeneratorConfig } from "../domain/generator/api.ts";
import type { ConfigDocument } from "../domain/generator/read-config.ts";
import { isVariableFile } from "../domain/rbac/access/recognise.ts";
import { isTerraformFile } from "../domain/terraform/modules/file-names.ts";
import { isTerraformPlan } from "../domain/terraform/resources/is-plan.ts";
import type { RenderContext } from "./context.ts";
import { KUSTOMIZATION_NAMES, kustomizationNames } from "./kustomize/kustomization.ts";
import { asManifests, readPlainYaml } from "./manifests.ts";

/** Renders one source of any format. Throws a `FileError` when the path itself cannot be used. */
export async function renderPath(path: string, context: RenderContext): Promise<Rendered> {
  const { files } = context;
  if (files.kind(path) === "directory") return renderFolder(path, context);
  if (isVariableFile(path)) return (await import("./access-variables.ts")).readAccessVariables(path, context);
  const source = files.read(path);
  if (KUSTOMIZATION_NAMES.includes(basename(path))) return renderFolder(dirname(path), context);
  if (isTerraformFile(basename(path)))
    return (await import("./terraform.ts")).renderTerraformFile(path, context);
  return renderYaml(source, dirname(path), context);
}

async function renderFolder(directory: string, context: RenderContext): Promise<Rendered> {
  const { files } = context;
  if (kustomizationNames(directory, files).length > 0) {
    const { renderKustomizeFolder } = await import("./generator.ts");
    return renderKustomizeFolder({ directory, trail: [] }, "sorted", context);
  }
  if (files.list(directory).some(isTerraformFile))
    return (await import("./terraform.ts")).renderTerraformFolder(directory, context);
  throw new FileError({
    rule: "source/no-root",
    message: `${files.display(directory)} holds no kustomization.yaml`,
    hint: "name a kustomization, a generator config or a manifest",
  });
}

/** Renders a text of manifests and generator configs, which lies in `directory`. */
export async function renderYaml(
  source: TextSource,
  directory: string,
  context: RenderContext,
): Promise<Rendered> {
  const generators = source.text.includes("PolicyGenerator")
    ? await renderConfigs(source, directory, context)
    : undefined;
  if (generators?.isWholeFile) return generators.result;
  const { objects, findings } = readPlainYaml(source);
  const [only] = objects.length === 1 ? objects : [];
  if (only && isTerraformPlan(only.object)) return (await import("./terraform.ts")).renderTerraformPlan(only);
  const manifests = asManifests(objects.filter((object) => !isGeneratorConfig(object)));
  return combine([rendered({ findings }), manifests, ...(generators ? [generators.result] : [])]);
}

async function renderConfigs(
  source: TextSource,
  directory: string,
  context: RenderContext,
): Promise<{ result: Rendered; isWholeFile: boolean }> {
  const { readConfigDocuments } = await import("../domain/generator/read-config.ts");
  const { renderGenerator } = await import("./generator.ts");
  const { documents, findings } = readConfigDocuments(source);
  const configs = documents.filter(isGeneratorConfig);
  const parts = [rendered({ findings })];
  for (const config of configs) {
    parts.push(
      await renderGenerator(config, { directory: homeOf(config, directory, context), trail: [] }, context),
    );
  }
  return { result: combine(parts), isWholeFile: configs.length === documents.length };
}

/**
 * A config's paths start from the kustomization that lists it. Read alone, it has none, so they start
 * from the nearest folder, going up from its own, in which any of them exists.
 */
function homeOf(config: ConfigDocument, own: string, { files }: RenderContext): string {
  const start = files.realPath(own);
  const paths = listAt(config.object, "policies").flatMap((policy) =>
    listAt(policy, "manifests").flatMap((entry) => stringAt(entry, "path") || []),
  );
  const holdsAny = (folder: string): boolean => paths.some((path) => exists(resolve(folder, path), files));
  for (let folder = start; ; folder = dirname(folder)) {
    if (holdsAny(folder)) return folder;
    if (folder === files.root || folder === dirname(folder)) return start;
  }
}

function exists(path: string, files: Files): boolean {
  try {
    return files.kind(path) !== undefined;
  } catch (error) {
    if (error instanceof FileError) return false;
    throw error;
  }
}
