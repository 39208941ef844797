// Where a `module` block leads, and whether its arguments fit.
import { posix, resolve } from "node:path";
import { fileProblem, type Files } from "../../../core/files.ts";
import { LIMITS } from "../../../core/limits.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import type { ResourceType } from "../resources/schema.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { findingOf, HclError, pastLimit } from "../../../languages/hcl/values/errors.ts";
import { addressOf, loadConfiguration, namesAfter, type Configuration } from "./configuration.ts";
import { mistake, unknownArgument } from "./mistakes.ts";
import { typeOfBlock } from "./resources.ts";
import { remembered, type Module, type Run } from "./run.ts";
import { missingInput } from "./variables.ts";

const META = ["source", "version", "count", "for_each", "providers", "depends_on"];
const LOCAL_SOURCE = /^(\.\.?([/\\]|$)|\/)/;

export interface Callee {
  readonly configuration: Configuration;
  readonly path: string;
}

/** The module that a block calls; undefined for one that `tofu init` would have to download. */
export function calleeOf(module: Module, block: Block): Callee | undefined {
  const attribute = block.body.attributes.get("source");
  if (!attribute)
    throw mistake("missing-argument", `${addressOf(block)} needs source`, 'add source = "./FOLDER"', block);
  const source = evaluate(attribute.expression, module.scope);
  if (source.kind === "unknown") return undefined;
  if (source.kind !== "string" || source.sensitive)
    throw mistake(
      "invalid-module",
      "source must be a string that is not sensitive",
      'write "./FOLDER"',
      attribute,
    );
  if (!LOCAL_SOURCE.test(source.value)) return undefined;
  const written = source.value.replaceAll("\\", "/");
  let configuration: Configuration;
  try {
    configuration = configurationAt(module.run, resolve(module.configuration.directory, written));
  } catch (error) {
    throw new HclError(fileProblem(error), attribute);
  }
  checkDepth(module, configuration, block);
  checkLoaded(module.run, configuration, block);
  checkArguments(module, configuration, block);
  const path = posix.isAbsolute(written) ? written : posix.join(module.path, written);
  return { configuration, path: path.replace(/\/$/, "") };
}

export function configurationAt({ configurations, files }: Run, directory: string): Configuration {
  const real = files.realPath(directory);
  return remembered(configurations, real, () => loadConfiguration(real, files));
}

function checkDepth(module: Module, callee: Configuration, block: Block): void {
  let depth = 0;
  for (let outer: Module | undefined = module; outer; outer = outer.caller?.module) {
    if (outer.configuration === callee) {
      const message = `${addressOf(block)} calls ${module.run.files.display(callee.directory)} from inside itself`;
      throw mistake("cycle", message, "point source at another folder", block);
    }
    depth++;
  }
  if (depth <= LIMITS.terraformModuleDepth) return;
  const message = `modules nest past the limit of ${LIMITS.terraformModuleDepth} levels`;
  throw pastLimit(message, "call the inner modules from nearer the root", block);
}

function checkLoaded(run: Run, { bodies, directory, findings }: Configuration, block: Block): void {
  run.findings.push(...findings);
  const [first] = findings;
  if (first) throw new HclError(first, () => first);
  if (bodies.size > 0) return;
  const message = `${run.files.display(directory)} holds no Terraform files`;
  throw mistake("invalid-module", message, "point source at the module's own folder", block);
}

function checkArguments({ run, prefix }: Module, callee: Configuration, block: Block): void {
  const { attributes } = block.body;
  const variables = namesAfter(callee, "var.");
  const strays = [...attributes.values()]
    .filter(({ name }) => !META.includes(name) && !callee.blocks.has(`var.${name}`))
    .map((stray) => unknownArgument(stray.name, addressOf(block), variables, stray));
  const missing = callee.requiredVariables
    .filter((name) => !attributes.has(name))
    .map((name) => missingInput(prefix + addressOf(block), name, block));
  const errors = [...strays, ...missing];
  for (const error of errors) run.findings.push(findingOf(error, block));
  // With a misspelt argument the module would be rendered from a default that was meant to be replaced.
  if (errors[0]) throw errors[0];
}

/** The folder that a call names, if its source is a plain local path. */
function plainSource({ directory }: Configuration, block: Block): string | undefined {
  const source = localSource(block);
  return source && resolve(directory, source);
}

export function localSource({ body }: Block): string | undefined {
  const source = body.attributes.get("source")?.expression;
  const text = source?.kind === "literal" && source.value.kind === "string" ? source.value.value : "";
  return LOCAL_SOURCE.test(text) ? text.replaceAll("\\", "/") : undefined;
}

/** The folders that a folder's own `module` blocks name. Throws a `FileError` if it cannot be listed. */
export function calledFolders(directory: string, files: Files): string[] {
  const configuration = loadConfiguration(directory, files);
  const calls = [...configuration.blocks.values()].filter(({ type }) => type === "module");
  return [...new Set(calls.flatMap((block) => plainSource(configuration, block) ?? []))];
}

/** Whether a module, or any below it, could hold a resource of a wanted type. In doubt, it could. */
export function mayHold(run: Run, start: Configuration, isWanted: (type: ResourceType) => boolean): boolean {
  const reached = new Set([start]);
  for (const configuration of reached) {
    if (configuration.findings.length > 0) return true;
    for (const block of configuration.blocks.values()) {
      if (block.type === "resource" && isWanted(typeOfBlock(block))) return true;
      if (block.type !== "module") continue;
      const callee = plainCallee(run, configuration, block);
      if (!callee || callee === start) return true;
      reached.add(callee);
    }
  }
  return false;
}

export function plainCallee(run: Run, caller: Configuration, block: Block): Configuration | undefined {
  const directory = plainSource(caller, block);
  try {
    return directory === undefined ? undefined : configurationAt(run, directory);
  } catch (error) {
    // Evaluating the call reports it, at the right line.
    fileProblem(error);
    return undefined;
  }
}
