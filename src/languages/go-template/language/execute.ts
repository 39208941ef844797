import { lastAtOrBefore } from "../../../core/text-source.ts";
import { checkSize, goError } from "../failure.ts";
import { spendOnWalk } from "../functions/define.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { textOfBytes } from "../values/bytes.ts";
import { showValue } from "../values/format.ts";
import {
  describe,
  Dict,
  integerOf,
  isTrue,
  Sized,
  Slice,
  type GoFunction,
  type GoValue,
} from "../values/value.ts";
import type { ActionNode, Branch, GoTemplate, Invocation, Node, Text } from "./ast.ts";
import { deeper, evaluatePipeline, placeFailure, variableNamed, type GoScope } from "./evaluate.ts";

export interface Output {
  readonly text: string;
  /** The offset in the template of what printed a character. */
  readonly sourceOf: (offset: number) => number;
}

interface Printer {
  readonly template: GoTemplate;
  bytes: string;
  readonly starts: number[];
  readonly writers: (Text | ActionNode)[];
}

type Jump = "break" | "continue" | undefined;

/** Throws a `Failure`. */
export function execute(
  template: GoTemplate,
  dot: GoValue,
  functions: ReadonlyMap<string, GoFunction>,
  run: GoRun,
): Output {
  const printer: Printer = { template, bytes: "", starts: [], writers: [] };
  runNodes(
    template.nodes,
    { run, functions, dot, depth: 0, variables: [{ name: "$", value: dot }] },
    printer,
  );
  const text = textOfBytes(printer.bytes);
  return { text, sourceOf: (offset) => sourceOf(printer, Buffer.byteLength(text.slice(0, offset))) };
}

function sourceOf({ starts, writers }: Printer, byte: number): number {
  const index = lastAtOrBefore(starts, byte);
  const writer = writers[index];
  if (writer?.kind !== "text") return writer?.at ?? 0;
  return writer.at + textOfBytes(writer.bytes.slice(0, byte - (starts[index] ?? 0))).length;
}

function print(printer: Printer, writer: Text | ActionNode, bytes: string): undefined {
  checkSize(printer.bytes.length + bytes.length);
  printer.starts.push(printer.bytes.length);
  printer.writers.push(writer);
  printer.bytes += bytes;
}

function runNodes(nodes: readonly Node[], scope: GoScope, printer: Printer): Jump {
  for (const node of nodes) {
    try {
      spendSteps(scope.run, 1);
      const jump = runNode(node, scope, printer);
      if (jump) return jump;
    } catch (error) {
      throw placeFailure(error, node.at);
    }
  }
  return undefined;
}

function runNode(node: Node, scope: GoScope, printer: Printer): Jump {
  switch (node.kind) {
    case "text":
      return print(printer, node, node.bytes);
    case "action":
      return runAction(node, scope, printer);
    case "template":
      return runInvocation(node, scope, printer);
    case "break":
    case "continue":
      return node.kind;
    default: {
      const known = scope.variables.length;
      const jump = (node.kind === "range" ? runRange : runCondition)(node, scope, printer);
      scope.variables.length = known;
      return jump;
    }
  }
}

function runAction(node: ActionNode, scope: GoScope, printer: Printer): undefined {
  const value = evaluatePipeline(node.pipeline, scope);
  if (node.pipeline.variables.length > 0) return;
  if (value === undefined) scope.run.traits.hasNoValue = true;
  spendOnWalk(scope.run, value);
  print(printer, node, value === undefined ? "<no value>" : showValue(value));
}

function runInvocation({ name, pipeline }: Invocation, scope: GoScope, printer: Printer): Jump {
  const nodes = printer.template.definitions.get(name);
  if (!nodes) throw goError("no template of this name is defined", "add a define, or correct the name");
  const dot = pipeline && evaluatePipeline(pipeline, scope);
  return runNodes(nodes, { ...deeper(scope, dot), variables: [{ name: "$", value: dot }] }, printer);
}

function runCondition({ kind, pipeline, body, otherwise }: Branch, scope: GoScope, printer: Printer): Jump {
  const value = evaluatePipeline(pipeline, scope);
  if (!isTrue(value)) return runNodes(otherwise, deeper(scope, scope.dot), printer);
  return runNodes(body, deeper(scope, kind === "with" ? value : scope.dot), printer);
}

function runRange({ pipeline, body, otherwise }: Branch, scope: GoScope, printer: Printer): Jump {
  const value = evaluatePipeline(pipeline, scope);
  const known = scope.variables.length;
  const [element, key] = pipeline.variables.map((name) => variableNamed(name, scope)).toReversed();
  let isEmpty = true;
  for (const pair of pairsOf(value, key !== undefined)) {
    spendSteps(scope.run, 1);
    isEmpty = false;
    if (key) key.value = pair[0];
    if (element) element.value = pair[1];
    const jump = runNodes(body, deeper(scope, pair[1]), printer);
    scope.variables.length = known;
    if (jump === "break") break;
  }
  if (!isEmpty) return undefined;
  // In Go, a `break` in the `else` of a range ends that range, and a `continue` reaches the one around it.
  return runNodes(otherwise, deeper(scope, scope.dot), printer) === "continue" ? "continue" : undefined;
}

function* pairsOf(value: GoValue, needsKeys: boolean): Generator<readonly [GoValue, GoValue]> {
  const count = needsKeys ? undefined : integerOf(value);
  if (value instanceof Dict) yield* value.sorted();
  else if (value instanceof Slice) for (const [i, item] of value.items.entries()) yield [BigInt(i), item];
  else if (count !== undefined)
    for (let i = 0n; i < count; i++) yield [i, value instanceof Sized ? new Sized(value.type, i) : i];
  else if (value !== undefined)
    throw goError(
      `range cannot go over ${describe(value)}`,
      "give it a list or a map, or a count with one variable",
    );
}
