// The generator as upstream's binary behaves: paths start from the working directory, every document
// is a config, and Kustomize folders may reach outside the repository.
import { parse, resolve } from "node:path";
import { decodeText, openFiles, repositoryOf } from "../adapters/files.ts";
import { fileProblem } from "../core/files.ts";
import { errorAt, tidyFindings, warningAt } from "../core/finding.ts";
import { startOf, within, type Origin } from "../core/origin.ts";
import { combine, rendered, type Rendered } from "../model/rendered.ts";
import { isMap, listAt, type Value } from "../core/value.ts";
import { readYaml } from "../core/yaml/read.ts";
import type { PlacementKind } from "../sources/generator/api.ts";
import {
  asConfigDocument,
  readConfigDocuments,
  type ConfigDocument,
} from "../sources/generator/read-config.ts";
import type { RenderContext } from "../model/context.ts";
import { renderGenerator } from "../sources/generator/render.ts";
import { realConfigOrigin } from "../sources/kustomize/real-config.ts";

export interface PluginRequest {
  readonly cwd: string;
  readonly env: RenderContext["env"];
  readonly defaultPlacement: PlacementKind | undefined;
}

type PluginContext = RenderContext & Required<Pick<RenderContext, "plugin">>;

function pluginContext(
  { cwd, env, defaultPlacement }: PluginRequest,
  named: readonly string[],
): PluginContext {
  return {
    cwd,
    env,
    files: openFiles(repositoryOf(cwd, cwd), cwd),
    options: { allowRemote: true, enableHelm: env.POLICY_GEN_ENABLE_HELM === "true", defaultPlacement },
    plugin: {
      files: openFiles(parse(cwd).root, cwd, named),
      unrestricted: env.POLICY_GEN_DISABLE_LOAD_RESTRICTORS === "true",
    },
  };
}

export async function generateFromFiles(paths: readonly string[], request: PluginRequest): Promise<Rendered> {
  const absolute = paths.map((path) => resolve(request.cwd, path));
  const context = pluginContext(request, absolute);
  const parts: Rendered[] = [];
  for (const path of absolute) {
    const at = startOf(context.files.display(path));
    try {
      const { documents, findings } = readConfigDocuments(context.plugin.files.read(path));
      parts.push(rendered({ findings: findings.length > 0 ? findings : documentNotes(documents, () => at) }));
      // Kustomize passes a rewritten temporary copy, whose name and lines would only mislead.
      const isCopy = request.env.KUSTOMIZE_PLUGIN_CONFIG_ROOT !== undefined;
      for (const document of documents) parts.push(await generateHere(document, isCopy, context));
    } catch (error) {
      parts.push(rendered({ findings: [errorAt(at, fileProblem(error))] }));
    }
  }
  return tidied(combine(parts));
}

function documentNotes([first, second]: readonly ConfigDocument[], start: Origin): Rendered["findings"] {
  if (!first) {
    const hint = "give it policyDefaults.namespace and policies";
    return [errorAt(start([]), { rule: "generator/empty-config", message: "this config is empty", hint })];
  }
  if (!second) return [];
  const message = "this config is generated too; upstream's generator ignores all but a file's first";
  return [
    warningAt(second.origin([]), {
      rule: "generator/further-config",
      message,
      hint: "keep each config in its own file",
    }),
  ];
}

interface FunctionResult extends Rendered {
  /** The objects that came in, which a KRM function passes on. */
  readonly items: readonly Value[];
}

/** Runs as a KRM function. Undefined when the input is not a ResourceList. */
export async function generateFromResourceList(
  input: Uint8Array,
  request: PluginRequest,
): Promise<FunctionResult | undefined> {
  const [list] = readYaml(decodeText("<stdin>", input), "kustomize").documents;
  if (!list || !isMap(list.object) || list.object.kind !== "ResourceList") return undefined;
  const { functionConfig } = list.object;
  const config = asConfigDocument({
    object: isMap(functionConfig) ? functionConfig : {},
    origin: within(list.origin, "functionConfig"),
  });
  const result = await generateHere(config, true, pluginContext(request, []));
  return { ...tidied(result), items: listAt(list.object, "items") };
}

function generateHere(config: ConfigDocument, isCopy: boolean, context: PluginContext): Promise<Rendered> {
  const directory = context.cwd;
  const origin = isCopy ? realConfigOrigin(config, directory, context.plugin.files) : config.origin;
  return renderGenerator({ ...config, origin }, { directory, trail: [] }, context);
}

/** A plugin has no way to give a partial answer, so what is unknown is an error. */
function tidied({ objects, findings, unknowns }: Rendered): Rendered {
  return rendered({
    objects,
    findings: tidyFindings([...findings, ...unknowns.map((unknown) => errorAt(unknown, unknown))]),
  });
}
