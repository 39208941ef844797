// Works out the value of a pipeline, under the typing rules of Go's text/template.
import { didYouMean } from "../../../core/suggest.ts";
import { counted } from "../../../core/words.ts";
import { checkNesting, checkSize, Failure, goError } from "../failure.ts";
import { accept } from "../functions/define.ts";
import { BYTES_PER_STEP, spendSteps, type GoRun } from "../run.ts";
import { bytesOf } from "../values/bytes.ts";
import {
  describe,
  Dict,
  isTrue,
  Sized,
  Slice,
  Struct,
  type GoFunction,
  type GoFunctions,
  type GoParameter,
  type GoValue,
} from "../values/value.ts";
import type { Constant, Operand, Pipeline } from "./ast.ts";

interface Variable {
  readonly name: string;
  value: GoValue;
}

export interface GoScope {
  readonly run: GoRun;
  readonly functions: ReadonlyMap<string, GoFunction>;
  readonly variables: Variable[];
  readonly dot: GoValue;
  readonly depth: number;
}

/** What a function is given: written operands, then perhaps the value piped into it. */
interface Arguments {
  readonly operands: readonly Operand[];
  readonly piped: readonly GoValue[];
}

const NONE: Arguments = { operands: [], piped: [] };

/** Gives a failure its place, unless it has one. */
export function placeFailure(error: unknown, at: number): unknown {
  if (error instanceof Failure) error.offset ??= at;
  return error;
}

export function evaluatePipeline(pipeline: Pipeline, scope: GoScope): GoValue {
  let piped: GoValue[] = [];
  // A stored nil leaves a command as no value at all.
  for (const [first, ...operands] of pipeline.commands)
    piped = [evaluate(first, { operands, piped }, scope) ?? undefined];
  const [value] = piped;
  for (const name of pipeline.variables) {
    if (pipeline.isAssignment) variableNamed(name, scope).value = value;
    else scope.variables.push({ name, value });
  }
  return value;
}

export function variableNamed(name: string, { variables, run }: GoScope): Variable {
  spendSteps(run, variables.length / BYTES_PER_STEP);
  const found = variables.findLast((variable) => variable.name === name);
  if (found) return found;
  throw goError(`the variable ${name} is not defined`, "declare it with := first");
}

function evaluate(operand: Operand, given: Arguments, scope: GoScope): GoValue {
  try {
    spendSteps(scope.run, 1);
    if (operand.kind === "function") return callNamed(operand.name, given, scope);
    if (operand.kind === "fields") {
      let value = evaluate(operand.of, NONE, scope);
      for (const [i, name] of operand.names.entries())
        value = readField(value, name, i === operand.names.length - 1 ? given : NONE, scope);
      return value;
    }
    refuseArguments(given);
    if (operand.kind === "constant") return constantValue(operand);
    if (operand.kind === "variable") return variableNamed(operand.name, scope).value;
    return operand.kind === "dot" ? scope.dot : evaluatePipeline(operand, deeper(scope, scope.dot));
  } catch (error) {
    throw placeFailure(error, operand.at);
  }
}

export function deeper(scope: GoScope, dot: GoValue): GoScope {
  checkNesting(scope.depth + 1);
  return { ...scope, dot, depth: scope.depth + 1 };
}

function refuseArguments({ operands, piped }: Arguments): void {
  if (operands.length + piped.length > 0)
    throw goError(
      "this is not a function, but is given arguments",
      "put the function's name first, and nested calls in parentheses",
    );
}

function constantValue({ value }: Constant): GoValue {
  if (value === null) throw goError("nil is not a command", "use nil only as an argument");
  if (value === undefined) throw goError("this number is too large for an int", "put it in double quotes");
  return value;
}

function membersOf(value: GoValue): GoFunctions | undefined {
  if (value instanceof Sized) return value.named?.methods;
  return value instanceof Struct ? value.members : undefined;
}

function readField(value: GoValue, name: string, given: Arguments, scope: GoScope): GoValue {
  if (value === undefined) return undefined;
  if (value instanceof Dict) {
    refuseArguments(given);
    return value.entries.get(bytesOf(name));
  }
  const members = membersOf(value);
  if (!members)
    throw goError(
      `.${name} cannot be read from ${value === null ? "null" : describe(value)}`,
      "only maps have fields: check the path, or guard it with if or with",
    );
  const member = Object.hasOwn(members, name) ? members[name] : undefined;
  if (member) return call(name, member, given, scope);
  const known = Object.keys(members);
  const otherwise =
    known.length > 0 ? `what is available: ${known.join(", ")}` : "no variables are available here";
  throw goError(`.${name} is not available here`, didYouMean(name, known, otherwise));
}

function callNamed(name: string, given: Arguments, scope: GoScope): GoValue {
  const callee = scope.functions.get(name);
  if (!callee) throw new Error(`a template that calls the unknown function ${name} was run`);
  if (name !== "and" && name !== "or") return call(name, callee, given, scope);
  checkCount(name, callee, given);
  let value: GoValue;
  for (const operand of given.operands) {
    value = argumentValue(operand, "any", scope);
    if (isTrue(value) === (name === "or")) return value;
  }
  return given.piped.length > 0 ? given.piped[0] : value;
}

function checkCount(name: string, { parameters, rest }: GoFunction, { operands, piped }: Arguments): void {
  const count = operands.length + piped.length;
  if (rest ? count >= parameters.length : count === parameters.length) return;
  throw goError(
    `${name} takes ${rest ? "at least " : ""}${counted(parameters.length, "argument")}, but is given ${count}`,
    "put nested calls in parentheses; a piped value counts as the last argument",
  );
}

function argumentValue(operand: Operand, parameter: GoParameter | undefined, scope: GoScope): GoValue {
  if (operand.kind === "constant") {
    if (operand.value === null) return undefined;
    if (parameter === "int") return operand.asInt ?? operand.value;
    if (parameter === "float") return operand.asFloat ?? operand.value;
  }
  return evaluate(operand, NONE, scope);
}

function call(name: string, callee: GoFunction, given: Arguments, scope: GoScope): GoValue {
  checkCount(name, callee, given);
  const { run } = scope;
  const parameter = (i: number): GoParameter => callee.parameters[i] ?? callee.rest ?? "any";
  const values = [
    ...given.operands.map((operand, i) => argumentValue(operand, parameter(i), scope)),
    ...given.piped,
  ];
  try {
    const result = callee.call(
      values.map((value, i) => accept(parameter(i), value, run)),
      run,
    );
    if (typeof result === "string") checkSize(result.length);
    if (typeof result === "string") spendSteps(run, result.length / BYTES_PER_STEP);
    if (result instanceof Slice) spendSteps(run, result.items.length / 4);
    return result;
  } catch (error) {
    if (error instanceof Failure)
      error.problem = { ...error.problem, message: `${name}: ${error.problem.message}` };
    throw error;
  }
}
