import { basename, dirname, resolve } from "node:path";
import type { Files } from "../core/files.ts";
import type { Sourced } from "../core/origin.ts";
import { combine, rendered, type Rendered } from "../model/rendered.ts";
import type { TextSource } from "../core/text-source.ts";
import { listAt, stringAt } from "../core/value.ts";
import { mayBeListing } from "../sources/gcp-listing/recognise.ts";
import { isGeneratorConfig } from "../sources/generator/api.ts";
import { isVariableFile } from "../sources/access/recognise.ts";
import { isTerraformFile } from "../sources/terraform/modules/file-names.ts";
import { isTerraformPlan } from "../sources/terraform/resources/is-plan.ts";
import type { RenderContext } from "../model/context.ts";
import { orNothing } from "./discover/repository.ts";
import { KUSTOMIZATION_NAMES, kustomizationNames } from "../sources/kustomize/kustomization.ts";
import { asManifests, readPlainYaml } from "../sources/manifests/read.ts";

/** Renders one file or root folder, of any format. Throws a `FileError` when the path itself cannot be used. */
export async function renderPath(path: string, context: RenderContext): Promise<Rendered> {
  const { files } = context;
  if (files.kind(path) === "directory") return renderFolder(path, context);
  if (isVariableFile(path))
    return (await import("../sources/access/variable-file.ts")).readAccessVariables(path, context);
  const source = files.read(path);
  if (KUSTOMIZATION_NAMES.includes(basename(path))) return renderFolder(dirname(path), context);
  if (isTerraformFile(basename(path)))
    return (await import("../sources/terraform/render.ts")).renderTerraformFile(path, context);
  return renderYaml(source, dirname(path), context);
}

async function renderFolder(directory: string, context: RenderContext): Promise<Rendered> {
  const { files } = context;
  if (kustomizationNames(directory, files).length > 0) {
    const { renderKustomizeFolder } = await import("../sources/generator/render.ts");
    return renderKustomizeFolder({ directory, trail: [] }, "sorted", context);
  }
  return (await import("../sources/terraform/render.ts")).renderTerraformFolder(directory, context);
}

/** The kind of a folder that is rendered as a whole. Any other is searched, and so is a kpt package. */
export function rootKindOf(directory: string, files: Files): "kustomization" | "terraform" | undefined {
  const names = files.list(directory);
  if (names.includes("Kptfile")) return undefined;
  if (kustomizationNames(directory, files).length > 0) return "kustomization";
  return names.some(isTerraformFile) ? "terraform" : undefined;
}

/** Renders a text of manifests and generator configs, which lies in `directory`. */
export async function renderYaml(
  source: TextSource,
  directory: string,
  context: RenderContext,
): Promise<Rendered> {
  const listing =
    mayBeListing(source.text) && (await import("../sources/gcp-listing/render.ts")).renderListing(source);
  if (listing) return listing;
  const generators = source.text.includes("PolicyGenerator")
    ? await renderConfigs(source, directory, context)
    : undefined;
  if (generators?.isWholeFile) return generators.result;
  const { objects, findings } = readPlainYaml(source);
  const [only] = objects.length === 1 ? objects : [];
  if (only && isTerraformPlan(only.object))
    return (await import("../sources/terraform/render.ts")).renderTerraformPlan(
      only,
      context.options.secrecy?.hidden,
    );
  const manifests = asManifests(objects.filter((object) => !isGeneratorConfig(object)));
  return combine([rendered({ findings }), manifests, ...(generators ? [generators.result] : [])]);
}

async function renderConfigs(
  source: TextSource,
  directory: string,
  context: RenderContext,
): Promise<{ result: Rendered; isWholeFile: boolean }> {
  const { readConfigDocuments } = await import("../sources/generator/read-config.ts");
  const { renderGenerator } = await import("../sources/generator/render.ts");
  const { documents, findings } = readConfigDocuments(source);
  const configs = documents.filter(isGeneratorConfig);
  const parts = [rendered({ findings })];
  for (const config of configs) {
    parts.push(
      await renderGenerator(
        config,
        { directory: homeOf(config, directory, context.files), trail: [] },
        context,
      ),
    );
  }
  return { result: combine(parts), isWholeFile: configs.length === documents.length };
}

/**
 * A config's paths start from the kustomization that lists it. Read alone, it has none, so they start
 * from the nearest folder, going up from its own, in which any of them exists.
 */
export function homeOf(config: Sourced, own: string, files: Files): string {
  const start = files.realPath(own);
  const paths = listAt(config.object, "policies").flatMap((policy) =>
    listAt(policy, "manifests").flatMap((entry) => stringAt(entry, "path") || []),
  );
  const holdsAny = (folder: string): boolean =>
    paths.some((path) => orNothing(() => files.kind(resolve(folder, path))));
  for (let folder = start; ; folder = dirname(folder)) {
    if (holdsAny(folder)) return folder;
    if (folder === files.root || folder === dirname(folder)) return start;
  }
}
