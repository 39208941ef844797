import { bodyBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import type { Namespace, Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block } from "../../../languages/hcl/syntax/ast.ts";
import { parseExpression } from "../../../languages/hcl/syntax/parse.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import {
  markedIf,
  objectValue,
  placed,
  stringValue,
  type HclValue,
} from "../../../languages/hcl/values/value.ts";
import { calleeOf, type Callee } from "./calls.ts";
import { queueConditions } from "./conditions.ts";
import { addressOf, blocksOfType, namesAfter } from "./configuration.ts";
import { expand, referenceTo, type Expansion } from "./expansion.ts";
import { mistake } from "./mistakes.ts";
import {
  addressFrom,
  addressLength,
  checkBlockReferences,
  checkDeclared,
  checkReferences,
  undeclared,
} from "./references.ts";
import { opaque, resourceInstance, type ResourceInstance } from "./resources.ts";
import { lazily, remembered, type Module } from "./run.ts";
import { flag, fromOption, optionSource, undeclaredValue, variableValue } from "./variables.ts";

/** A module whose parts are each evaluated once, when first asked for. */
export interface ModuleInstance extends Module {
  /** `var.x`, `local.x` or `output.x`, which must be declared. */
  readonly value: (address: string, at: Place) => HclValue;
  readonly resources: (block: Block, at: Place) => Expansion<ResourceInstance>;
  readonly callee: (block: Block, at: Place) => Callee | undefined;
  readonly calls: (block: Block, at: Place) => Expansion<CallInstance>;
}

interface CallInstance {
  readonly reference: Namespace;
  /** Absent for a remote module. */
  readonly module?: ModuleInstance;
}

export function instantiate(parts: Omit<Module, "scope">): ModuleInstance {
  const once = <T>(): ((address: string, at: Place, work: () => T) => T) => {
    const known = new Map<string, (at: Place) => T>();
    return (address, at, work) =>
      remembered(known, address, () => lazily(parts.run, parts.prefix + address, work))(at);
  };
  const [values, resources] = [once<HclValue>(), once<Expansion<ResourceInstance>>()];
  const [callees, calls] = [once<Callee | undefined>(), once<Expansion<CallInstance>>()];
  const module: ModuleInstance = {
    ...parts,
    scope: { session: parts.run.session, lookup: (name, at) => lookup(module, name, at) },
    value: (address, at) => values(address, at, () => namedValue(module, address, at)),
    callee: (block, at) => callees(addressOf(block), at, () => calleeOf(module, block)),
    resources: (block, at) =>
      resources(addressOf(block), at, () =>
        expand(module, block, (suffix, scope) => resourceInstance(module, block, suffix, scope)),
      ),
    calls: (block, at) =>
      calls(addressOf(block), at, () => {
        const callee = module.callee(block, at);
        return expand(module, block, (suffix, scope) =>
          callInstance(module, { block, scope }, callee, suffix),
        );
      }),
  };
  return module;
}

function lookup(module: ModuleInstance, name: string, at: Place): HclValue | Namespace {
  const { run, path } = module;
  if (name === "path") return texts({ module: path, root: ".", cwd: run.session.directory ?? "." }, at);
  if (name === "terraform" || name === "tofu")
    return objectValue(new Map([["workspace", placed(run.workspace(), at)]]), at);
  return partialAddress(module, [name]);
}

function texts(entries: Readonly<Record<string, string>>, at: Place): HclValue {
  return objectValue(new Map(Object.entries(entries).map(([key, text]) => [key, stringValue(text, at)])), at);
}

/** The start of an address, such as `data.google_project`, which takes further names until it is whole. */
function partialAddress(module: ModuleInstance, names: readonly string[]): Namespace {
  return {
    kind: "namespace",
    get(key, at) {
      const longer = [...names, key];
      if (longer.length < addressLength(names[0] ?? "")) return partialAddress(module, longer);
      checkDeclared(module, longer, at);
      return referent(module, addressFrom(longer), at);
    },
    value(at) {
      throw undeclared(module, names, at);
    },
  };
}

function referent(module: ModuleInstance, address: string, at: Place): HclValue | Namespace {
  const block = module.configuration.blocks.get(address);
  if (!block || block.type === "variable") return module.value(address, at);
  return referenceTo(block.type === "module" ? module.calls(block, at) : module.resources(block, at));
}

function namedValue(module: ModuleInstance, address: string, at: Place): HclValue {
  const name = address.slice(address.indexOf(".") + 1);
  const block = module.configuration.blocks.get(address);
  if (block) return block.type === "output" ? outputValue(module, block) : variableValue(module, name, block);
  const input = address.startsWith("var.") ? module.run.inputs.variables.get(name) : undefined;
  return input ? undeclaredValue(input, name, at, module.run) : localValue(module, name, at);
}

function localValue(module: ModuleInstance, name: string, at: Place): HclValue {
  const given = module.caller ? undefined : module.run.inputs.locals.get(name);
  const written = module.configuration.locals.get(name);
  const expression =
    given === undefined && written
      ? written.expression
      : fromOption(`--local ${name}`, () => parseExpression(optionSource(given ?? "", written ?? at)));
  checkReferences(module, expression);
  return evaluate(expression, module.scope);
}

function outputValue(module: ModuleInstance, block: Block): HclValue {
  const address = module.prefix + addressOf(block);
  const attribute = block.body.attributes.get("value");
  if (!attribute) throw mistake("missing-argument", `${address} needs value`, "add value = …", block);
  checkBlockReferences(module, block);
  queueConditions(module.run, blocksOfType(block.body, "precondition"), module.scope, { address });
  return markedIf(flag(block, "sensitive"), evaluate(attribute.expression, module.scope));
}

function callInstance(
  outer: ModuleInstance,
  call: { readonly block: Block; readonly scope: Scope },
  callee: Callee | undefined,
  suffix: string,
): CallInstance {
  const address = outer.prefix + addressOf(call.block) + suffix;
  if (!callee) {
    const basis = bodyBasis(call.block.body, call.scope, evaluate);
    return {
      reference: opaque({ address, reason: "comes from a module that is not in the repository", basis }),
    };
  }
  const module = instantiate({
    ...callee,
    run: outer.run,
    prefix: `${address}.`,
    caller: { ...call, module: outer },
  });
  const reference: Namespace = {
    kind: "namespace",
    get: (name, at) =>
      callee.configuration.blocks.has(`output.${name}`) ? module.value(`output.${name}`, at) : undefined,
    value(at) {
      const names = namesAfter(callee.configuration, "output.");
      return objectValue(new Map(names.map((name) => [name, module.value(`output.${name}`, at)])), at);
    },
  };
  return { reference, module };
}
