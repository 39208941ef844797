import type { Span } from "../values/place.ts";
import type { Expression, Loop, ObjectExpression, Operation, Operator, TraversalStep } from "./ast.ts";
import type { Cursor } from "./cursor.ts";
import { keywordLiteral, numberLiteral, verbatimString } from "./literals.ts";
import type { Grammar } from "./template-pieces.ts";
import { readHeredoc, readQuoted } from "./templates.ts";

export const GRAMMAR: Grammar = { expression: readExpression, loop: readLoop };

const OPERATOR = /\|\||&&|[=!]=|[<>]=?|[-+*/%]/y;
const PRECEDENCE = new Map(
  ["||", "&&", "== !=", "< <= > >=", "+ -", "* / %"].flatMap((row, level) =>
    row.split(" ").map((operator) => [operator, level] as const),
  ),
);
/** As greedy as OpenTofu's scanner, which is why `x.0.1` is no pair of indexes. */
const NUMBER = /\d(?:\.*(?:\d|[eE][-+]?\d)){0,4096}/y;
const BARE_KEY = /[\p{ID_Start}_][\p{ID_Continue}-]*(?=[ \t]*(?:=(?!=)|:(?!:)))/uy;

export function readExpression(cursor: Cursor): Expression {
  const condition = readOperation(cursor, 0);
  if (!cursor.take("?")) return condition;
  const outer = cursor.enter(cursor.skipsNewlines);
  const whenTrue = readExpression(cursor);
  cursor.expect(":", "write CONDITION ? A : B, in parentheses if it spans lines");
  const whenFalse = readExpression(cursor);
  cursor.leave(outer);
  return {
    kind: "conditional",
    source: cursor.source,
    start: condition.start,
    condition,
    whenTrue,
    whenFalse,
  };
}

function readOperation(cursor: Cursor, lowest: number): Expression {
  const first = readUnary(cursor);
  let rest: Operation["rest"][number][] | undefined;
  for (;;) {
    const before = cursor.next();
    const operator = cursor.match(OPERATOR) as Operator | undefined;
    const level = operator === undefined ? -1 : (PRECEDENCE.get(operator) ?? -1);
    if (operator === undefined || level < lowest) {
      cursor.offset = before;
      return rest ? { kind: "operation", source: cursor.source, start: first.start, first, rest } : first;
    }
    (rest ??= []).push({ operator, operand: readOperation(cursor, level + 1) });
  }
}

function readUnary(cursor: Cursor): Expression {
  const operator = cursor.peek();
  const { source, offset: start } = cursor;
  if (operator !== "-" && operator !== "!") {
    const target = readTerm(cursor);
    const steps = readSteps(cursor);
    return steps.length === 0 ? target : { kind: "traversal", source, start, target, steps };
  }
  cursor.offset++;
  const outer = cursor.enter(cursor.skipsNewlines);
  const operand = readUnary(cursor);
  cursor.leave(outer);
  return { kind: "unary", source, start, operator, operand };
}

function readTerm(cursor: Cursor): Expression {
  const char = cursor.peek();
  if (char === '"') return readQuoted(cursor, GRAMMAR);
  if (char === "[" || char === "{" || char === "(") return readBracketed(cursor, char);
  if (cursor.sees("<<")) return readHeredoc(cursor, GRAMMAR);
  const digits = cursor.match(NUMBER);
  if (digits !== undefined) return numberLiteral(cursor, digits);
  const at = cursor.span();
  const name = cursor.name();
  if (name === undefined) {
    throw cursor.unexpected(
      "a value",
      "write a value here; an expression spans lines only inside parentheses",
    );
  }
  if (cursor.sees("(") || cursor.sees("::")) return readCall(cursor, at, name);
  return keywordLiteral(at, name) ?? { kind: "variable", ...at, name };
}

function readBracketed(cursor: Cursor, bracket: "[" | "{" | "("): Expression {
  const at = cursor.span(cursor.offset++);
  const outer = cursor.enter(true);
  let expression: Expression;
  if (bracket === "(") {
    expression = { kind: "group", ...at, inner: readExpression(cursor) };
    if (!cursor.take(")")) throw cursor.unclosed(at.start, '")"', "close the parenthesis");
  } else if (cursor.keyword("for")) expression = readFor(cursor, at, bracket === "{" ? "}" : "]");
  else expression = bracket === "[" ? readTuple(cursor, at) : readObject(cursor, at);
  cursor.leave(outer);
  return expression;
}

function readTuple(cursor: Cursor, { source, start }: Span): Expression {
  const items: Expression[] = [];
  while (!cursor.take("]")) {
    if (cursor.peek() !== "") items.push(readExpression(cursor));
    if (cursor.take(",") || cursor.sees("]")) continue;
    throw cursor.unclosed(start, '"," or "]"', "put a comma between items, even on separate lines");
  }
  return { kind: "tuple", source, start, items };
}

function readObject(cursor: Cursor, { source, start }: Span): Expression {
  const items: ObjectExpression["items"][number][] = [];
  cursor.skipsNewlines = false;
  for (cursor.skipLines(); !cursor.take("}"); cursor.skipLines()) {
    if (cursor.peek() === "") throw cursor.unclosed(start, '"}"', "close the object");
    const key = readKey(cursor);
    if (!cursor.take("=") && !cursor.take(":")) {
      throw cursor.unexpected('"="', "write KEY = VALUE, with the key in quotes unless it is a plain name");
    }
    items.push({ key, value: readExpression(cursor) });
    if (cursor.take(",") || cursor.take("\n") || cursor.sees("}")) continue;
    throw cursor.unclosed(start, '"," or "}"', "put a comma or a line break between attributes");
  }
  return { kind: "object", source, start, items };
}

function readKey(cursor: Cursor): Expression {
  const at = cursor.span();
  const bare = cursor.match(BARE_KEY);
  if (bare !== undefined) return verbatimString(at, bare, at.start);
  const key = readExpression(cursor);
  return key.kind === "variable" ? verbatimString(at, key.name, at.start) : key;
}

function readLoop(cursor: Cursor): Loop {
  const hint = "write for VALUE in COLLECTION, or for KEY, VALUE in COLLECTION";
  const first = cursor.name();
  const hasKey = first !== undefined && cursor.take(",");
  const valueName = hasKey ? cursor.name() : first;
  if (valueName === undefined) throw cursor.unexpected("a name", `${hint}; a key named for needs quotes`);
  if (!cursor.keyword("in")) throw cursor.unexpected('"in"', hint);
  return { keyName: hasKey ? first : undefined, valueName, collection: readExpression(cursor) };
}

function readFor(cursor: Cursor, at: Span, closer: "]" | "}"): Expression {
  const hint = "write [for x in LIST : VALUE] or { for x in LIST : KEY => VALUE }";
  const loop = readLoop(cursor);
  cursor.expect(":", hint);
  const key = closer === "}" ? readExpression(cursor) : undefined;
  if (key) cursor.expect("=>", hint);
  const value = readExpression(cursor);
  const groups = key !== undefined && cursor.take("...");
  const condition = cursor.keyword("if") ? readExpression(cursor) : undefined;
  if (!cursor.take(closer)) throw cursor.unclosed(at.start, `"${closer}"`, hint);
  return { kind: "for", ...at, ...loop, key, value, groups, condition };
}

function readCall(cursor: Cursor, at: Span, first: string): Expression {
  let name = first;
  while (cursor.take("::")) {
    const part = cursor.name();
    if (part === undefined) throw cursor.unexpected("a function name", "write provider::NAME::FUNCTION(…)");
    name += `::${part}`;
  }
  const open = cursor.next();
  cursor.expect("(", "put the function's arguments in parentheses");
  const outer = cursor.enter(true);
  const args: Expression[] = [];
  let expands = false;
  while (!cursor.take(")")) {
    if (cursor.peek() !== "") args.push(readExpression(cursor));
    expands = cursor.take("...");
    if (cursor.sees(")") || (!expands && cursor.take(","))) continue;
    throw cursor.unclosed(
      open,
      expands ? '")"' : '"," or ")"',
      "put commas between arguments, and ... only last",
    );
  }
  cursor.leave(outer);
  return { kind: "call", ...at, name, args, expands };
}

function seesDot(cursor: Cursor): boolean {
  return cursor.peek() === "." && !cursor.sees("...");
}

function readSteps(cursor: Cursor): TraversalStep[] {
  const steps: TraversalStep[] = [];
  for (;;) {
    if (cursor.peek() === "[") steps.push(readIndex(cursor));
    else if (seesDot(cursor)) steps.push(readDotted(cursor, true));
    else return steps;
  }
}

function readIndex(cursor: Cursor): TraversalStep {
  const at = cursor.span(cursor.offset++);
  const outer = cursor.enter(true);
  const key = cursor.take("*") ? undefined : readExpression(cursor);
  if (!cursor.take("]"))
    throw cursor.unclosed(at.start, '"]"', "close the index; items of a list need commas between them");
  cursor.skipsNewlines = outer;
  const step: TraversalStep = key
    ? { kind: "index", ...at, key }
    : { kind: "splat", ...at, each: readSteps(cursor) };
  cursor.leave(outer);
  return step;
}

function readDotted(cursor: Cursor, maySplat: boolean): TraversalStep {
  const at = cursor.span(cursor.offset++);
  const name = cursor.name();
  if (name !== undefined) return { kind: "attribute", ...at, name };
  const digits = cursor.match(NUMBER);
  if (digits?.includes("."))
    throw cursor.error("indexes cannot be chained with dots", "write [0][1]", at.start);
  if (digits !== undefined) return { kind: "index", ...at, key: numberLiteral(cursor, digits) };
  if (!maySplat || !cursor.take("*"))
    throw cursor.unexpected("an attribute name", "write .NAME, [INDEX] or [*]");
  // The older splat reaches only over dotted steps, so a later [0] indexes its result.
  const each: TraversalStep[] = [];
  while (seesDot(cursor)) each.push(readDotted(cursor, false));
  return { kind: "splat", ...at, each };
}
