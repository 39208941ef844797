import { basename } from "node:path";
import { asCloud } from "../../../apis/compute-firewall/cloud.ts";
import type { Files } from "../../../core/files.ts";
import { tidyFindings, warningAt, type Finding } from "../../../core/finding.ts";
import { startOf } from "../../../core/origin.ts";
import { didYouMean } from "../../../core/suggest.ts";
import { bodyBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { createSession } from "../../../languages/hcl/evaluate/scope.ts";
import type { SecretWatch } from "../../../languages/hcl/evaluate/secrecy.ts";
import { FUNCTIONS } from "../../../languages/hcl/functions/index.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { findingOf } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Span } from "../../../languages/hcl/values/place.ts";
import type { HclValue } from "../../../languages/hcl/values/value.ts";
import { tidyGaps, type Unseen } from "../../../model/gap.ts";
import { combine, rendered, type Rendered } from "../../../model/rendered.ts";
import { notRendered, settled, unresolved, USE_A_PLAN, type OpenGap } from "../resources/outcome.ts";
import { holdsObjects } from "../resources/resource-types.ts";
import type { Omission } from "../resources/schema.ts";
import { configurationAt, mayHold, plainCallee } from "./calls.ts";
import { addressOf, blocksOfType, isMentioned, namesAfter, type Configuration } from "./configuration.ts";
import type { Expansion } from "./expansion.ts";
import { gatherInputs, type Settings } from "./inputs.ts";
import { instantiate, type ModuleInstance } from "./instance.ts";
import { blockAddress } from "./lifecycle.ts";
import { checkBlockReferences } from "./references.ts";
import { removedFrom } from "./removed.ts";
import { typeOfBlock } from "./resources.ts";
import { reporting, type Run } from "./run.ts";
import { unseenIn } from "./unknown-instances.ts";
import { checkVariableBlock } from "./variables.ts";

export interface RootModule extends Settings {
  readonly files: Files;
  readonly directory: string;
  /** `terraform.workspace`. It is asked only if the module refers to it. */
  readonly workspace: () => HclValue;
  /** Renders only the resources and module calls of this file. The rest of the folder is its context. */
  readonly file?: string;
}

/** The objects of a root module. Throws a `FileError` if its folder cannot be listed. */
export function renderRootModule(root: RootModule, watch?: SecretWatch): Rendered {
  const { files, directory } = root;
  const findings: Finding[] = [];
  const run: Run = {
    files,
    session: createSession({ functions: FUNCTIONS, files, directory, watch }),
    inputs: gatherInputs(directory, root, files, findings),
    workspace: root.workspace,
    findings,
    checks: [],
    pending: [],
    configurations: new Map(),
    instances: 0,
    hasUnmarkedSecrets: Boolean(watch?.secretFiles.size),
  };
  const configuration = configurationAt(run, directory);
  findings.push(...configuration.findings);
  if (findings.length > 0) return rendered({ findings: tidyFindings(findings) });

  const parts: Rendered[] = [];
  const start = startOf(files.display(directory));
  try {
    const module = instantiate({ run, configuration, prefix: "", path: "." });
    parts.push(renderModule(module, chosenBlocks(configuration, root.file)));
    parts.push(rendered({ letGo: removedFrom(run, configuration, "") }));
    // A check may use a value for the first time, which queues more.
    for (const check of run.checks) check();
  } catch (error) {
    findings.push(findingOf(error, () => start));
  }
  const all = combine([
    rendered({ findings }),
    rendered({ findings: unusedInputs(run, configuration) }),
    ...parts,
  ]);
  const result = settled({ ...all, findings: tidyFindings(all.findings) });
  return { ...result, gaps: tidyGaps(result.gaps) };
}

function chosenBlocks({ blocks, bodies }: Configuration, file: string | undefined): Block[] {
  if (file === undefined) return [...blocks.values()];
  const own = new Set(bodies.get(basename(file))?.blocks.map(addressOf));
  return [...blocks].filter(([address]) => own.has(address)).map(([, block]) => block);
}

function renderModule(module: ModuleInstance, blocks: readonly Block[]): Rendered {
  const render = (block: Block): Rendered | undefined => {
    if (block.type === "variable") checkVariable(module, block);
    if (block.type === "module") return renderCall(module, block);
    return block.type === "resource" ? renderResource(module, block) : undefined;
  };
  return combine(blocks.flatMap((block) => reporting(module.run, block, () => render(block)) ?? []));
}

/** The root's variables cost nothing to evaluate. Others wait until needed, unless they can refuse a value. */
function checkVariable(module: ModuleInstance, block: Block): void {
  checkVariableBlock(module, block.labels[0] ?? "", block);
  if (!module.caller || blocksOfType(block.body, "validation").length > 0)
    module.value(addressOf(block), block);
}

function renderResource(module: ModuleInstance, block: Block): Rendered | undefined {
  const type = typeOfBlock(block);
  if (!holdsObjects(type)) return undefined;
  if (type.render) checkBlockReferences(module, block);
  const expansion = module.resources(block, block);
  if (type.omission) return omitted(module, block, expansion, type.omission);
  const result = eachInstance(module, block, expansion, (instance) => instance.render());
  return type.isCloud ? asCloud(result) : result;
}

const REMOTE = {
  reason: "calls a module that is not in the repository, which may hold any objects",
  fix: `copy the module into the repository, accept the gap with --allow-partial, or ${USE_A_PLAN}`,
  cause: "unfetched",
} as const;

function renderCall(module: ModuleInstance, block: Block): Rendered | undefined {
  const callee = module.callee(block, block);
  if (!callee) return omitted(module, block, module.calls(block, block), REMOTE);
  // The search from the root follows only the sources that are plain paths.
  const isFollowed = plainCallee(module.run, module.configuration, block) !== undefined;
  const prefix = `${blockAddress(module, block)}.`;
  const removed = rendered({
    letGo: isFollowed ? [] : removedFrom(module.run, callee.configuration, prefix),
  });
  if (!mayHold(module.run, callee.configuration, holdsObjects)) return removed;
  checkBlockReferences(module, block);
  const blocks = [...callee.configuration.blocks.values()];
  const result = eachInstance(
    module,
    block,
    module.calls(block, block),
    (call) => call.module && renderModule(call.module, blocks),
  );
  const reachesCluster = mayHold(
    module.run,
    callee.configuration,
    (type) => holdsObjects(type) && !type.isCloud,
  );
  return combine([removed, reachesCluster ? result : asCloud(result)]);
}

function omitted(
  module: ModuleInstance,
  block: Block,
  expansion: Expansion<unknown>,
  why: Omission,
): Rendered {
  const isAbsent = expansion.by !== "unknown" && expansion.instances.size === 0;
  const basis = bodyBasis(block.body, module.scope, evaluate);
  const gap: OpenGap = {
    ...notRendered(module.prefix + addressOf(block), why, block),
    settle: () => ({ basis: basis() }),
  };
  return rendered({ gaps: isAbsent ? [] : [gap] });
}

function eachInstance<T>(
  { run, prefix }: ModuleInstance,
  block: Block,
  expansion: Expansion<T>,
  render: (instance: T) => Rendered | undefined,
): Rendered {
  if (expansion.by === "unknown") {
    const { argument, value } = expansion;
    const what = `the ${argument.name} of ${prefix}${addressOf(block)}`;
    const mayHide = [(block.type === "resource" && typeOfBlock(block).extent) || {}];
    const settle = (): Partial<Unseen> => unseenIn(run, value, () => render(expansion.any()));
    const gap: OpenGap = { ...unresolved(what, value.cause, argument), mayHide, settle };
    return rendered({ gaps: [gap] });
  }
  const instances = [...expansion.instances.values()];
  return combine(instances.flatMap((instance) => reporting(run, block, () => render(instance())) ?? []));
}

/** Terraform refuses an undeclared `-var`. Here one command line serves many roots, so it is a warning. */
function unusedInputs({ inputs }: Run, configuration: Configuration): Finding[] {
  const [first] = configuration.bodies.values();
  if (!first) return [];
  const unused = (address: string, known: Iterable<string>, at: Span): Finding[] => {
    if (isMentioned(configuration, address)) return [];
    const message = `a value is given for ${address}, which this module neither declares nor uses`;
    const hint = didYouMean(address.slice(address.indexOf(".") + 1), known, "remove the value");
    return [warningAt(positionOf(at), { rule: "terraform/unused-value", message, hint })];
  };
  return [
    ...[...inputs.variables].flatMap(([name, input]) =>
      input.from === "TF_VAR"
        ? []
        : unused(`var.${name}`, namesAfter(configuration, "var."), input.from === "file" ? input.at : first),
    ),
    ...[...inputs.locals.keys()].flatMap((name) =>
      unused(`local.${name}`, configuration.locals.keys(), first),
    ),
  ];
}
