// Which `provider` block a resource uses, through the `providers` of the module calls above it.
import type { SourceConnection } from "../../../core/lifecycle.ts";
import { fingerprint } from "../../../core/value.ts";
import { elementsOf } from "../../../languages/hcl/evaluate/loops.ts";
import { withName, type Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { toData } from "../../../languages/hcl/values/data.ts";
import { firstUnknown, isMapping, type HclValue } from "../../../languages/hcl/values/value.ts";
import { CLUSTER_ARGUMENTS, connectionFrom, type ProviderSetting } from "../resources/lifecycle.ts";
import { blocksOfType } from "./configuration.ts";
import { pair } from "./expansion.ts";
import { overridden } from "./overrides.ts";
import type { Module } from "./run.ts";
import { staticPath, unquoted, valueIfSound } from "./static.ts";

interface Reference {
  /** `kubernetes`, or `kubernetes.east`. */
  readonly name: string;
  /** For a provider with `for_each`. */
  readonly key?: string;
}

export function connectionOf(module: Module, block: Block, scope: Scope): SourceConnection {
  const written = block.body.attributes.get("provider")?.expression;
  const implied = { name: block.labels[0]?.split("_")[0] ?? "" };
  return resolved(module, written ? referenceIn(written, scope) : implied);
}

function referenceIn(written: Expression, scope: Scope): Reference {
  const expression = unquoted(written);
  const last = expression.kind === "traversal" ? expression.steps.at(-1) : undefined;
  if (expression.kind !== "traversal" || last?.kind !== "index") return { name: nameIn(expression) };
  const key = valueIfSound(last.key, scope);
  return {
    name: nameIn({ ...expression, steps: expression.steps.slice(0, -1) }),
    key: key?.kind === "string" ? key.value : spelling(last.key),
  };
}

function nameIn(expression: Expression): string {
  return staticPath(expression)?.join(".") ?? "";
}

function resolved(module: Module, reference: Reference): SourceConnection {
  const block = providerBlock(module, reference.name);
  const { caller } = module;
  if (block || !caller) return connectionBy(module, reference, block);
  const passed = caller.block.body.attributes.get("providers")?.expression;
  const item = (passed?.kind === "object" ? passed.items : []).find(
    ({ key }) => nameIn(key) === reference.name,
  );
  return resolved(caller.module, item ? referenceIn(item.value, caller.scope) : reference);
}

/** In a called module, a block with no settings only declares that the caller passes one. */
function providerBlock({ configuration, caller }: Module, name: string): Block | undefined {
  const nameOf = ({ labels, body }: Block): string => {
    const alias = body.attributes.get("alias")?.expression;
    const text = alias?.kind === "literal" && alias.value.kind === "string" ? [alias.value.value] : [];
    return [...labels, ...text].join(".");
  };
  const [first, ...overrides] = [...configuration.bodies.values()]
    .flatMap((body) => blocksOfType(body, "provider"))
    .filter((block) => nameOf(block) === name);
  const block = first && overrides.reduce(overridden, first);
  const isSetUp = [...(block?.body.attributes.keys() ?? [])].some(
    (key) => !["alias", "version"].includes(key),
  );
  return isSetUp || !caller ? block : undefined;
}

function connectionBy(module: Module, { name, key }: Reference, block: Block | undefined): SourceConnection {
  const place = JSON.stringify([module.prefix, key]);
  const alias = name.split(".")[1] ?? "";
  const shown = module.prefix + name + (key === undefined ? "" : "[…]");
  // An alias whose block cannot be read, as in a JSON file, may lead anywhere.
  if (!block && alias)
    return connectionFrom(shown, place + alias, [{ argument: "alias", text: place + alias, isKnown: false }]);
  const each = block && key !== undefined ? eachOf(block, key, module.scope) : undefined;
  const scope = each ? withName(module.scope, "each", each) : module.scope;
  const settings = CLUSTER_ARGUMENTS.flatMap((argument): ProviderSetting[] => {
    const expression = block?.body.attributes.get(argument)?.expression;
    if (!expression) return [];
    const value = valueIfSound(expression, scope);
    if (!value || firstUnknown(value))
      return [{ argument, text: place + spelling(expression), isKnown: false }];
    return value.kind === "null" ? [] : [{ argument, text: fingerprint(toData(value)), isKnown: true }];
  });
  return connectionFrom(shown, place + alias, settings);
}

function eachOf({ body }: Block, key: string, scope: Scope): HclValue | undefined {
  const expression = body.attributes.get("for_each")?.expression;
  const all = expression && valueIfSound(expression, scope);
  const elements = all && (isMapping(all) || all.kind === "set") ? elementsOf(all) : [];
  const found = elements.find(([each]) => each.kind === "string" && each.value === key);
  return found && pair(...found);
}

/** Equal for expressions that differ only in layout. */
function spelling(expression: Expression): string {
  return JSON.stringify(expression, (key, value: unknown) => {
    if (["source", "start", "at"].includes(key)) return undefined;
    return typeof value === "bigint" ? String(value) : value;
  });
}
