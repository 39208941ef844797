// Runs one source as a Kustomize plugin, which may reach outside the repository and has no partial answer.
import { parse, resolve } from "node:path";
import { decodeText, openFiles, repositoryOf } from "../adapters/files.ts";
import { fileProblem } from "../core/files.ts";
import { errorAt, tidyFindings } from "../core/finding.ts";
import { startOf, within } from "../core/origin.ts";
import { isMap, listAt, type Value } from "../core/value.ts";
import { readYaml } from "../core/yaml/read.ts";
import { asWrittenDocument } from "../core/yaml/written.ts";
import type { RenderContext } from "../model/context.ts";
import { combine, rendered, type Rendered } from "../model/rendered.ts";
import { contextOf, type RenderScope } from "./context.ts";

export interface PluginRequest extends Pick<RenderScope, "sources" | "cwd" | "env" | "options"> {
  /** The id of the source that reads the configs. */
  readonly source: string;
  readonly unrestricted: boolean;
}

function pluginContext(request: PluginRequest, named: readonly string[]): RenderContext {
  const { cwd, unrestricted } = request;
  const plugin = { files: openFiles(parse(cwd).root, cwd, named), unrestricted };
  return contextOf({ ...request, files: openFiles(repositoryOf(cwd, cwd), cwd), plugin });
}

export async function generateFromFiles(paths: readonly string[], request: PluginRequest): Promise<Rendered> {
  const absolute = paths.map((path) => resolve(request.cwd, path));
  const context = pluginContext(request, absolute);
  const parts: Rendered[] = [];
  for (const path of absolute) {
    try {
      parts.push(await context.render({ source: request.source, path }));
    } catch (error) {
      parts.push(rendered({ findings: [errorAt(startOf(context.files.display(path)), fileProblem(error))] }));
    }
  }
  return tidied(combine(parts));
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
  const document = asWrittenDocument({
    object: isMap(functionConfig) ? functionConfig : {},
    origin: within(list.origin, "functionConfig"),
  });
  const result = await pluginContext(request, []).render({
    source: request.source,
    path: request.cwd,
    document,
  });
  return { ...tidied(result), items: listAt(list.object, "items") };
}

/** A plugin has no way to give a partial answer, so what is unknown is an error. */
function tidied({ objects, findings, gaps }: Rendered): Rendered {
  return rendered({
    objects,
    findings: tidyFindings([...findings, ...gaps.map((unknown) => errorAt(unknown, unknown))]),
  });
}
