import { dirname, resolve } from "node:path";
import { generatorInputs, isGeneratorConfig } from "../../apis/ocm/generator.ts";
import { orNothing, type Files } from "../../core/files.ts";
import { asManifests, readPlainYaml } from "../../core/manifests.ts";
import type { Sourced } from "../../core/origin.ts";
import { listAt, stringAt } from "../../core/value.ts";
import { readObjects } from "../../core/yaml/read.ts";
import { readWrittenDocuments } from "../../core/yaml/written.ts";
import type { RenderContext } from "../../model/context.ts";
import { combine, type Rendered } from "../../model/rendered.ts";
import type { Candidate, Source } from "../../model/source.ts";
import { renderAsPlugin } from "./plugin.ts";
import { renderGenerator } from "./render.ts";

export const generator: Source = {
  find: (paths, search) =>
    paths.filter((path) => !search.isUsed(path)).flatMap((path) => configAt(path, search.files) ?? []),
  render(request, context) {
    const { path, document, trail } = request;
    if (document && trail) return renderGenerator(document, { directory: path, trail }, context);
    return context.plugin
      ? renderAsPlugin(request, context.plugin.files, context)
      : renderFile(path, context);
  },
};

/** Undefined for a file that only mentions a generator, as a policy that carries one would. */
function configAt(path: string, files: Files): Candidate | undefined {
  const source = orNothing(() => files.read(path));
  // Rendering it says why it cannot be read, without stopping the other roots.
  const read = source && readObjects(source, "kustomize");
  const configs = read?.objects.filter(isGeneratorConfig) ?? [];
  if (configs.length === 0 && read?.findings.length === 0) return undefined;
  return {
    path,
    includes: configs.flatMap((config) =>
      generatorInputs(config, homeOf(config, dirname(path), files), files),
    ),
    // A kustomization may build its configs from another.
    isFragment: (_, isReadByOthers) => isReadByOthers(path),
  };
}

/** The configs in a file, after any manifests beside them. */
async function renderFile(path: string, context: RenderContext): Promise<Rendered | undefined> {
  const source = context.files.read(path);
  const { documents, findings } = readWrittenDocuments(source);
  const configs = documents.filter(isGeneratorConfig);
  if (configs.length === 0 && documents.length > 0 && findings.length === 0) return undefined;
  const parts: Partial<Rendered>[] = [{ findings }];
  for (const config of configs) {
    const directory = homeOf(config, dirname(path), context.files);
    parts.push(await renderGenerator(config, { directory, trail: [] }, context));
  }
  if (configs.length === documents.length) return combine(parts);
  const plain = readPlainYaml(source);
  const manifests = asManifests(plain.objects.filter((object) => !isGeneratorConfig(object)));
  return combine([{ findings: plain.findings }, manifests, ...parts]);
}

/**
 * A config's paths start from the kustomization that lists it. Read alone, it has none, so they start
 * from the nearest folder, going up from its own, in which any of them exists.
 */
function homeOf(config: Sourced, own: string, files: Files): string {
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
