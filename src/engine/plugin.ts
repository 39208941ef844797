// Runs one source as a Kustomize plugin, which may reach outside the repository and has no partial answer.
import { parse, resolve } from "node:path";
import { decodeText, openFiles, repositoryOf } from "../adapters/files.ts";
import { fileProblem, orNothing, type Files } from "../core/files.ts";
import { errorAt, tidyFindings } from "../core/finding.ts";
import { HiddenWords } from "../core/hidden-words.ts";
import { startOf, within } from "../core/origin.ts";
import { isMap, listAt, type Value } from "../core/value.ts";
import { readYaml } from "../core/yaml/read.ts";
import { asWrittenDocument } from "../core/yaml/written.ts";
import type { RenderContext } from "../model/context.ts";
import { combine, rendered, type Rendered } from "../model/rendered.ts";
import type { Secrecy } from "../model/secrecy.ts";
import { contextOf, type RenderScope } from "./context.ts";

export interface PluginRequest extends Pick<RenderScope, "sources" | "cwd" | "env" | "options"> {
  /** The id of the source that reads the configs. */
  readonly source: string;
  readonly unrestricted: boolean;
}

type Generate = (context: RenderContext) => Promise<Rendered>;

/** Git is asked what it ignores only when there is something to say, so that a clean run does not wait for it. */
async function concealed(
  request: PluginRequest,
  named: readonly string[],
  generate: Generate,
): Promise<Rendered> {
  const { cwd, env, sources, unrestricted } = request;
  const hidden = new HiddenWords();
  const inputs = new Set<string>();
  const anywhere = openFiles(parse(cwd).root, cwd, named);
  const noting = (files: Files): Files => ({
    ...files,
    read: (path) => (inputs.add(path), files.read(path)),
    readBytes: (path) => (inputs.add(path), files.readBytes(path)),
  });
  const scope = {
    ...request,
    files: noting(openFiles(repositoryOf(cwd, cwd), cwd)),
    plugin: { files: noting(anywhere), unrestricted },
  };
  const withoutGit: Secrecy = { hidden, isForPrinting: true, standingOf: () => "open" };
  const result = tidied(await generate(contextOf({ ...scope, secrecy: withoutGit })));
  if (result.findings.length === 0) return result;

  const { secrecyOf, withSecretsMarked } = await import("./secrecy.ts");
  const secrecy = secrecyOf({ cwd, env, hidden, paths: named });
  for (const path of inputs) inputs.add(orNothing(() => anywhere.realPath(path)) ?? path);
  const readsSecret = [...inputs].some((path) => secrecy.standingOf(path, anywhere) === "secret");
  // Only a source that is told of an ignored file can follow what it makes of it.
  const told = readsSecret ? tidied(await generate(contextOf({ ...scope, secrecy }))) : result;
  await withSecretsMarked([{ root: { ...told, path: ".", files: anywhere, inputs } }], [], secrecy, sources);
  return { ...result, findings: hidden.conceal(told.findings) };
}

export async function generateFromFiles(paths: readonly string[], request: PluginRequest): Promise<Rendered> {
  const absolute = paths.map((path) => resolve(request.cwd, path));
  return concealed(request, absolute, async (context) => {
    const parts: Rendered[] = [];
    for (const path of absolute) {
      try {
        parts.push(await context.render({ source: request.source, path }));
      } catch (error) {
        parts.push(
          rendered({ findings: [errorAt(startOf(context.files.display(path)), fileProblem(error))] }),
        );
      }
    }
    return combine(parts);
  });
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
  const result = await concealed(request, [], (context) =>
    context.render({ source: request.source, path: request.cwd, document }),
  );
  return { ...result, items: listAt(list.object, "items") };
}

/** A plugin has no way to give a partial answer, so what is unknown is an error. */
function tidied({ objects, findings, gaps }: Rendered): Rendered {
  return rendered({
    objects,
    findings: tidyFindings([...findings, ...gaps.map((unknown) => errorAt(unknown, unknown))]),
  });
}
