import { closest, didYouMean } from "../../../core/suggest.ts";
import type { Block, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { referencesOf } from "../../../languages/hcl/syntax/references.ts";
import type { HclError } from "../../../languages/hcl/values/errors.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import { iteratorOf } from "./arguments.ts";
import { namesAfter } from "./configuration.ts";
import { mistake } from "./mistakes.ts";
import { reporting, type Module } from "./run.ts";

/** How many names follow each of these to make an address. One follows a resource type. */
const ADDRESS_LENGTHS = new Map(Object.entries({ data: 2, ephemeral: 2, resource: 2 }));
const BUILT_IN = ["path", "terraform", "tofu", "each", "count", "self"];
/** These name things without evaluating them, or are evaluated by no part of a plan. */
const UNEVALUATED = [
  "provider",
  "providers",
  "depends_on",
  "iterator",
  "lifecycle",
  "provisioner",
  "connection",
];

export function addressLength(first: string): number {
  return 1 + (ADDRESS_LENGTHS.get(first) ?? 1);
}

/** `resource.TYPE.NAME` is another spelling of `TYPE.NAME`. */
export function addressFrom(names: readonly string[]): string {
  return names.slice(names[0] === "resource" ? 1 : 0).join(".");
}

function isDeclared({ configuration, caller, run }: Module, names: readonly string[]): boolean {
  const [first, name = ""] = names;
  if (first === "local") return configuration.locals.has(name) || (!caller && run.inputs.locals.has(name));
  if (first === "var" && !caller && run.inputs.variables.has(name)) return true;
  return first !== "output" && configuration.blocks.has(addressFrom(names));
}

/** Throws unless the names, such as `var` and `region`, make the address of something. */
export function checkDeclared(module: Module, names: readonly string[], at: Place): void {
  if (!isDeclared(module, names)) throw undeclared(module, names, at);
}

export function undeclared(module: Module, names: readonly string[], at: Place): HclError {
  const address = addressFrom(names);
  return mistake("undeclared-reference", `${address} is not declared`, hintFor(module, names), at);
}

function hintFor({ configuration, caller }: Module, names: readonly string[]): string {
  const [first = "", name = ""] = names;
  const orGive = (option: string): string => (caller ? "" : `, or give its value with ${option}`);
  if (first === "each") return "set for_each on this block";
  if (first === "count") return "set count on this block";
  if (names.length === 1) return "write a whole reference, such as var.NAME, or put text in double quotes";
  if (first === "local")
    return didYouMean(
      name,
      configuration.locals.keys(),
      `add it to a locals block${orGive(`--local ${name}=EXPR`)}`,
    );
  if (first === "var")
    return didYouMean(
      name,
      namesAfter(configuration, "var."),
      `add a variable block${orGive(`--var ${name}=VALUE`)}`,
    );
  const meant = closest(first, ["var", "local", "module", "data"]);
  const otherwise =
    meant && meant !== first ? `did you mean "${meant}.${name}"?` : "declare it, or correct the name";
  return didYouMean(addressFrom(names), configuration.blocks.keys(), otherwise);
}

/**
 * Reports every undeclared name in an expression. Evaluation alone would stop at the first, and would miss
 * one in a branch that is not taken, which Terraform refuses too.
 */
export function checkReferences(module: Module, expression: Expression, bound: readonly string[] = []): void {
  for (const reference of referencesOf(expression)) {
    const [first = ""] = reference.names;
    if (bound.includes(first) || BUILT_IN.includes(first)) continue;
    const names = reference.names.slice(0, addressLength(first));
    reporting(module.run, reference, () => checkDeclared(module, names, reference));
  }
}

export function checkBlockReferences(module: Module, block: Block, outer: readonly string[] = []): void {
  const { attributes, blocks } = block.body;
  // JSON cannot say which of its values are dynamic blocks, so their iterators would look undeclared.
  for (const attribute of attributes.values()) {
    if (!UNEVALUATED.includes(attribute.name) && !("json" in attribute))
      checkReferences(module, attribute.expression, outer);
  }
  const bound = block.type === "dynamic" ? [...outer, iteratorOf(block)] : outer;
  for (const inner of blocks)
    if (!UNEVALUATED.includes(inner.type)) checkBlockReferences(module, inner, bound);
}
