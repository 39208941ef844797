import type { Finding } from "../../../core/finding.ts";
import type { TextSource } from "../../../core/text-source.ts";
import { findingOf, isCatchable } from "../values/errors.ts";
import { positionOf, type Span } from "../values/place.ts";
import type { Attribute, Block, Body, Expression } from "./ast.ts";
import { Cursor } from "./cursor.ts";
import { GRAMMAR, readExpression } from "./expressions.ts";
import { readBareTemplate, readQuoted } from "./templates.ts";

interface ParsedFile {
  /** Without the top-level items that have a syntax error. */
  readonly body: Body;
  readonly findings: readonly Finding[];
}

interface OpenBody extends Span {
  readonly attributes: Map<string, Attribute>;
  readonly blocks: Block[];
}

/** After this many, further errors are mostly echoes of the first. */
const MOST_ERRORS = 20;
const TOP_LEVEL_ITEM = /\n(?=[A-Za-z_][\w-]*[ \t]*[="{])/g;

/** Parses a `.tf` or `.tfvars` file. After an error it goes on at the next unindented block or argument. */
export function parseFile(source: TextSource): ParsedFile {
  const cursor = new Cursor(source);
  const body = emptyBody(cursor.span());
  const findings: Finding[] = [];
  while (findings.length < MOST_ERRORS) {
    try {
      cursor.skipLines();
      if (cursor.peek() === "") break;
      readLine(cursor, body, findings);
    } catch (error) {
      findings.push(findingOf(error, cursor.span()));
      if (!isCatchable(error) || !resume(cursor)) break;
    }
  }
  return { body, findings };
}

/** Parses text that is one expression. Throws an `HclError`. */
export function parseExpression(source: TextSource): Expression {
  const cursor = new Cursor(source);
  cursor.skipsNewlines = true;
  const expression = readExpression(cursor);
  if (cursor.peek() !== "") throw cursor.unexpected("the end of the expression", "write a single expression");
  return expression;
}

/** Parses a template file, or a string of a `.tf.json` file. Throws an `HclError`. */
export function parseTemplate(source: TextSource): Expression {
  return readBareTemplate(new Cursor(source), GRAMMAR);
}

function resume(cursor: Cursor): boolean {
  TOP_LEVEL_ITEM.lastIndex = cursor.offset;
  if (!TOP_LEVEL_ITEM.test(cursor.text)) return false;
  cursor.offset = TOP_LEVEL_ITEM.lastIndex;
  cursor.depth = 0;
  cursor.skipsNewlines = false;
  return true;
}

function emptyBody(at: Span): OpenBody {
  return { ...at, attributes: new Map(), blocks: [] };
}

function readLine(cursor: Cursor, body: OpenBody, findings: Finding[]): void {
  const at = cursor.span();
  const name = cursor.name();
  if (name === undefined) {
    throw cursor.unexpected(
      "an argument or a block",
      "write NAME = VALUE, with no quotes around the name, and check that braces pair up",
    );
  }
  const item = cursor.take("=")
    ? { ...at, name, expression: readExpression(cursor) }
    : readBlock(cursor, at, name, findings);
  if (cursor.peek() !== "" && !cursor.take("\n")) {
    throw cursor.unexpected(
      "the end of the line",
      "put each argument and block on its own line, with no comma after it",
    );
  }
  const earlier = body.attributes.get(name);
  if ("type" in item) body.blocks.push(item);
  else if (!earlier) body.attributes.set(name, item);
  else {
    const message = `${name} is already set on line ${positionOf(earlier).line}`;
    findings.push(findingOf(cursor.error(message, "remove one of the two", at.start), at));
  }
}

function readBlock(cursor: Cursor, at: Span, type: string, findings: Finding[]): Block {
  const labels: string[] = [];
  while (!cursor.sees("{")) labels.push(readLabel(cursor));
  const body = emptyBody(cursor.span(cursor.offset++));
  const outer = cursor.enter(false);
  if (cursor.peek() === "\n") {
    for (cursor.skipLines(); !cursor.sees("}") && cursor.peek() !== ""; cursor.skipLines()) {
      readLine(cursor, body, findings);
    }
  } else if (!cursor.sees("}") && cursor.peek() !== "") readSoleArgument(cursor, body);
  if (!cursor.take("}")) throw cursor.unclosed(body.start, '"}"', ONE_LINE_HINT);
  cursor.leave(outer);
  return { ...at, type, labels, body };
}

const ONE_LINE_HINT = "a block on one line holds one argument: for more, start a new line after the {";

function readSoleArgument(cursor: Cursor, body: OpenBody): void {
  const at = cursor.span();
  const name = cursor.name();
  if (name === undefined) throw cursor.unexpected("an argument", ONE_LINE_HINT);
  cursor.expect("=", ONE_LINE_HINT);
  body.attributes.set(name, { ...at, name, expression: readExpression(cursor) });
}

function readLabel(cursor: Cursor): string {
  if (cursor.peek() !== '"') {
    const name = cursor.name();
    if (name !== undefined) return name;
    throw cursor.unexpected('"=" or "{"', "write NAME = VALUE, or open the block with { on the same line");
  }
  const label = readQuoted(cursor, GRAMMAR);
  if (label.kind === "literal" && label.value.kind === "string") return label.value.value;
  throw cursor.error(
    "a block's label cannot be a template",
    "write plain text, and use for_each for many",
    label.start,
  );
}
