import type { Span } from "../values/place.ts";
import type { Call, Expression, Loop, TraversalStep, TemplatePart } from "./ast.ts";

interface Reference extends Span {
  /** The leading names: `["module", "m", "out"]` for `module.m.out[0].id`. */
  readonly names: readonly string[];
  readonly node: Expression;
}

type Node = Expression | TemplatePart | TraversalStep;

/**
 * Everything an expression refers to, apart from its own loop variables. OpenTofu refuses an undeclared
 * name even where it is never evaluated, such as in the second argument of `try`.
 */
export function referencesOf(expression: Expression): Reference[] {
  const found: Reference[] = [];
  const visit = (node: Node | undefined, bound: readonly (string | undefined)[]): void => {
    if (!node) return;
    const root = node.kind === "traversal" ? node.target : node;
    if (root.kind === "variable" && !bound.includes(root.name)) {
      const names = [root.name, ...(node.kind === "traversal" ? leadingNames(node.steps) : [])];
      found.push({ source: root.source, start: root.start, names, node: node as Expression });
    }
    if (node.kind === "for") visit(node.collection, bound);
    const inner = node.kind === "for" ? [...bound, ...loopNames(node)] : bound;
    for (const child of childrenOf(node)) visit(child, inner);
  };
  visit(expression, []);
  return found;
}

/** The calls in an expression, the outermost first. */
export function callsOf(node: Node | undefined): Call[] {
  if (!node) return [];
  return [...(node.kind === "call" ? [node] : []), ...childrenOf(node).flatMap(callsOf)];
}

function loopNames({ keyName, valueName }: Loop): (string | undefined)[] {
  return [keyName, valueName];
}

function leadingNames(steps: readonly TraversalStep[]): string[] {
  const names: string[] = [];
  for (const step of steps) {
    const key = step.kind === "index" && step.key.kind === "literal" ? step.key.value : undefined;
    if (step.kind === "attribute") names.push(step.name);
    else if (key?.kind === "string") names.push(key.value);
    else break;
  }
  return names;
}

type Children = readonly (Node | undefined)[];

const CHILDREN: { readonly [K in Node["kind"]]?: (node: Extract<Node, { kind: K }>) => Children } = {
  traversal: ({ target, steps }) => (target.kind === "variable" ? steps : [target, ...steps]),
  index: ({ key }) => [key],
  splat: ({ each }) => each,
  tuple: ({ items }) => items,
  object: ({ items }) => items.flatMap(({ key, value }) => [key, value]),
  template: ({ parts }) => parts,
  interpolation: ({ expression }) => [expression],
  if: ({ condition, whenTrue, whenFalse }) => [condition, ...whenTrue, ...whenFalse],
  for: (node) => ("body" in node ? node.body : [node.key, node.value, node.condition]),
  call: ({ args }) => args,
  unary: ({ operand }) => [operand],
  operation: ({ first, rest }) => [first, ...rest.map(({ operand }) => operand)],
  conditional: ({ condition, whenTrue, whenFalse }) => [condition, whenTrue, whenFalse],
  group: ({ inner }) => [inner],
};

function childrenOf(node: Node): Children {
  return (CHILDREN[node.kind] as ((node: Node) => Children) | undefined)?.(node) ?? [];
}
