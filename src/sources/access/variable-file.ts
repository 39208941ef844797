import { basename, resolve } from "node:path";
import type { Finding } from "../../core/finding.ts";
import { startOf, type Origin, type Sourced } from "../../core/origin.ts";
import { rendered, type Rendered } from "../../model/rendered.ts";
import { fileSource } from "../../core/text-source.ts";
import { setKey, type Path, type Value } from "../../core/value.ts";
import { MODULE_VARIABLES, readModuleVariables, STRING_VARIABLES } from "./variables.ts";
import { evaluate } from "../../languages/hcl/evaluate/evaluate.ts";
import { closedScope, createSession, type Scope } from "../../languages/hcl/evaluate/scope.ts";
import { readVariableFile } from "../terraform/modules/inputs.ts";
import type { Expression } from "../../languages/hcl/syntax/ast.ts";
import { parseExpression } from "../../languages/hcl/syntax/parse.ts";
import { originOf, toData } from "../../languages/hcl/values/data.ts";
import { findingOf } from "../../languages/hcl/values/errors.ts";
import { positionOf, type Span } from "../../languages/hcl/values/place.ts";
import type { ReadVariables } from "./link.ts";
import type { RenderContext, VariableInput } from "../../model/context.ts";

type Variables = Map<string, Sourced<Value>>;

/** One scope serves all the values, so that they share one limit on evaluation. */
interface Reading {
  readonly scope: Scope;
  readonly findings: Finding[];
}

/** Reads a variable file of the RBAC module, to be expanded later. */
export function readAccessVariables(path: string, context: RenderContext): Rendered {
  const reading: Reading = { scope: closedScope(createSession()), findings: [] };
  const variables = readFile(path, context, reading);
  const isForModule = MODULE_VARIABLES.some((name) => variables.has(name));
  // The flags serve every source of the run, so names of other modules are no mistake.
  for (const input of isForModule ? (context.options.variables ?? []) : []) {
    for (const [name, value] of readInput(input, context, reading))
      if (MODULE_VARIABLES.includes(name)) variables.set(name, value);
  }
  // With a variable missing, further messages would only mislead.
  if (reading.findings.length > 0) return rendered({ findings: reading.findings });

  const start = startOf(context.files.display(path));
  const access = readModuleVariables({
    object: Object.fromEntries([...variables].map(([name, { object }]) => [name, object])),
    origin: ([name, ...rest]) => variables.get(String(name))?.origin(rest) ?? start,
  });
  const object = { apiVersion: "fleetward.dev/v1alpha1", kind: "Access", metadata: { name: basename(path) } };
  const file: ReadVariables = { object, origin: () => start, access };
  return rendered({ objects: [file] });
}

function readInput(input: VariableInput, context: RenderContext, reading: Reading): Variables {
  if ("file" in input) return readFile(resolve(context.cwd, input.file), context, reading);
  const { name, value } = input;
  if (!MODULE_VARIABLES.includes(name)) return new Map();
  const source = fileSource(`<--var ${name}>`, value);
  if (STRING_VARIABLES.includes(name))
    return new Map([[name, { object: value, origin: () => source.positionAt(0) }]]);
  return new Map(readValue(name, { source, start: 0 }, () => parseExpression(source), reading));
}

function readFile(path: string, { files }: RenderContext, reading: Reading): Variables {
  const inputs = readVariableFile(path, files, reading.findings);
  return new Map(
    inputs.flatMap(([name, { at, expression }]) => readValue(name, at, () => expression, reading)),
  );
}

function readValue(
  name: string,
  at: Span,
  parse: () => Expression,
  reading: Reading,
): [string, Sourced<Value>][] {
  try {
    const expression = parse();
    const data = literalData(expression);
    const value = data === undefined ? evaluate(expression, reading.scope) : undefined;
    const origin: Origin = (path) =>
      value && path.length > 0 ? originOf(value, at)(path) : positionOf(placeIn(expression, path, at));
    return [[name, { object: value ? toData(value) : (data ?? null), origin }]];
  } catch (error) {
    reading.findings.push(findingOf(error, at));
    return [];
  }
}

/** The data of an expression made of literals alone, as nearly all are. Evaluating them costs several times more. */
function literalData(node: Expression): Value | undefined {
  if (node.kind === "literal") return toData(node.value);
  if (node.kind === "tuple") {
    const items = node.items.map(literalData);
    return items.every((item) => item !== undefined) ? items : undefined;
  }
  if (node.kind !== "object") return undefined;
  const map: Record<string, Value> = {};
  for (const item of node.items) {
    const key = literalData(item.key);
    const value = literalData(item.value);
    if (typeof key !== "string" || value === undefined) return undefined;
    setKey(map, key, value);
  }
  return map;
}

/** Where a part of such an expression is: a field at its key, of which the last counts. */
function placeIn(node: Expression, [step, ...rest]: Path, at: Span): Span {
  const item = node.kind === "tuple" && typeof step === "number" ? node.items[step] : undefined;
  if (item) return placeIn(item, rest, item);
  const field =
    node.kind === "object" ? node.items.findLast(({ key }) => literalData(key) === step) : undefined;
  return field ? placeIn(field.value, rest, field.key) : at;
}
