import type { TextSource } from "../../../core/text-source.ts";
import { conform, readConstraint, type Constraint } from "../../../languages/hcl/evaluate/constraints.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { required } from "../../../languages/hcl/evaluate/operands.ts";
import { closedScope, createSession } from "../../../languages/hcl/evaluate/scope.ts";
import type { Block, Expression } from "../../../languages/hcl/syntax/ast.ts";
import { parseExpression } from "../../../languages/hcl/syntax/parse.ts";
import { HclError, withheld } from "../../../languages/hcl/values/errors.ts";
import { positionOf, type Place } from "../../../languages/hcl/values/place.ts";
import { ANY, isPrimitiveType } from "../../../languages/hcl/values/types.ts";
import { markedIf, stringValue, unknownWord, type HclValue } from "../../../languages/hcl/values/value.ts";
import type { FixableCause } from "../resources/outcome.ts";
import { queueConditions } from "./conditions.ts";
import { blocksOfType } from "./configuration.ts";
import type { Input } from "./inputs.ts";
import { mistake, unknownArgument } from "./mistakes.ts";
import { report, type Module, type Run } from "./run.ts";

const ARGUMENTS = [
  "type",
  "default",
  "description",
  "sensitive",
  "nullable",
  "ephemeral",
  "deprecated",
  "const",
];

interface Given {
  readonly value: HclValue;
  readonly at: Place;
}

/** The value of a declared variable, converted to its type. Its validations are queued. */
export function variableValue(module: Module, name: string, block: Block): HclValue {
  const { attributes } = block.body;
  const address = `${module.prefix}var.${name}`;
  const type = attributes.get("type");
  const constraint = type ? readConstraint(type.expression) : { type: ANY };
  const sensitive = flag(block, "sensitive") || flag(block, "ephemeral");
  try {
    const given = givenValue(module, name, type && constraint, block);
    const chosen = orDefault(given, block, address, module.run);
    if (!chosen) return markedIf(sensitive, unsetValue(module, name, constraint));
    const value = conform(markedIf(sensitive, chosen.value), constraint, address);
    queueConditions(module.run, blocksOfType(block.body, "validation"), module.scope, {
      address,
      at: chosen.at,
    });
    return markedIf(sensitive, value);
  } catch (error) {
    const isQuiet = error instanceof HclError && error.problem.rule === "terraform/wrong-type";
    throw sensitive && !isQuiet ? withheld(error, `reading ${address}`) : error;
  }
}

/** A misspelt `sensitive` or `default` would otherwise pass unseen. */
export function checkVariableBlock({ run }: Module, name: string, { body }: Block): void {
  const written = [...body.attributes.values(), ...body.blocks.map((at) => ({ ...at, name: at.type }))];
  const known = [...ARGUMENTS, "validation"];
  for (const item of written.filter((each) => !known.includes(each.name))) {
    report(run, unknownArgument(item.name, `var.${name}`, known, item), item);
  }
}

/** An argument such as `sensitive`, which must be a constant. */
export function flag({ body }: Block, name: string, otherwise = false): boolean {
  const attribute = body.attributes.get(name);
  const value = attribute && required(constant(attribute.expression), "bool", name, attribute);
  return value?.kind === "bool" ? value.value : otherwise;
}

function constant(expression: Expression, run?: Run): HclValue {
  return evaluate(expression, closedScope(createSession({ watch: run?.session.watch })));
}

function givenValue(
  module: Module,
  name: string,
  declared: Constraint | undefined,
  at: Place,
): Given | undefined {
  if (module.caller) {
    const argument = module.caller.block.body.attributes.get(name);
    return argument && { value: evaluate(argument.expression, module.caller.scope), at: argument };
  }
  const input = module.run.inputs.variables.get(name);
  // Only an explicit type that is not primitive, `any` included, makes Terraform parse the text.
  const isCode = declared !== undefined && !isPrimitiveType(declared.type);
  return (
    input && {
      value: inputValue(input, name, isCode, { at, run: module.run }),
      at: input.from === "file" ? input.at : at,
    }
  );
}

function orDefault(given: Given | undefined, block: Block, address: string, run: Run): Given | undefined {
  const nullable = flag(block, "nullable", true);
  if (given && (nullable || given.value.kind !== "null")) return given;
  const attribute = block.body.attributes.get("default");
  const fallback = attribute && { value: constant(attribute.expression, run), at: attribute };
  const chosen = fallback ?? given;
  if (nullable || chosen?.value.kind !== "null") return chosen;
  throw mistake("wrong-type", `${address} is null, but is not nullable`, "give it a value", chosen.at);
}

function unsetValue(module: Module, name: string, { type }: Constraint): HclValue {
  const { caller, prefix } = module;
  if (caller) throw missingInput(prefix.slice(0, -1), name, caller.block);
  const others = unsetVariables(module).filter((other) => other !== name);
  const more = others.length > MOST_NAMED ? ", …" : "";
  const also =
    others.length > 0 ? ` (also without a value: ${others.slice(0, MOST_NAMED).join(", ")}${more})` : "";
  const fix = `give it one with --var ${name}=VALUE or --var-file FILE${also}`;
  const cause: FixableCause = { address: `var.${name}`, reason: "has no value", fix };
  return unknownWord(cause, type);
}

const MOST_NAMED = 12;

/** An unknown value has only one cause, and nobody should need a run for each variable. */
function unsetVariables({ configuration, run }: Module): string[] {
  return configuration.requiredVariables.filter((name) => !run.inputs.variables.has(name));
}

export function missingInput(call: string, name: string, at: Place): HclError {
  const message = `${call.replace(/\[.*\]$/s, "")} does not set ${name}, which has no default`;
  return mistake("missing-argument", message, `add ${name} = VALUE`, at);
}

/** A package may leave its variables for the installer to declare. With no type, the text itself decides. */
export function undeclaredValue(input: Input, name: string, at: Place, run: Run): HclValue {
  return inputValue(input, name, input.from !== "file" && /^(null$|["[{])/.test(input.text), { at, run });
}

function inputValue(
  input: Input,
  name: string,
  isCode: boolean,
  { at, run }: { at: Place; run: Run },
): HclValue {
  if (input.from === "file") return constant(input.expression, run);
  if (!isCode) return stringValue(input.text, at);
  const option = input.from === "--var" ? `--var ${name}` : `TF_VAR_${name}`;
  return fromOption(option, () => constant(parseExpression(optionSource(input.text, at))));
}

/** Text from the command line has no file, so all of it stands at the place that asks for it. */
export function optionSource(text: string, at: Place): TextSource {
  return { text, positionAt: () => positionOf(at) };
}

/** Names the option in a mistake, whose position cannot. */
export function fromOption<T>(option: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof HclError)) throw error;
    const message = `in the value of ${option}: ${error.message}`;
    throw new HclError({ ...error.problem, message }, error.at, error.fatal);
  }
}
