// Parses Go's text/template: text, actions, and the blocks that actions open and close.
import { checkNesting, Failure, syntaxError } from "../failure.ts";
import { bytesOf } from "../values/bytes.ts";
import type { Branch, GoTemplate, NamedNode, Node, Pipeline } from "./ast.ts";
import { tokenize, type Delimiters, type Token } from "./lexer.ts";
import { parseLiteral } from "./literals.ts";
import { parsePipeline, peek, takeToken, unexpected, type TokenCursor } from "./pipelines.ts";

interface Parsed {
  /** Not to be run when there are mistakes. */
  readonly template: GoTemplate;
  /** Every use of a function. Which ones exist is for the caller to say. */
  readonly calls: readonly NamedNode<"function">[];
  readonly mistakes: readonly Failure[];
}

interface Parser extends TokenCursor {
  readonly definitions: Map<string, readonly Node[]>;
  readonly delimiters: Delimiters;
  loops: number;
}

export function parseGoTemplate(text: string, delimiters: Delimiters): Parsed {
  const [calls, mistakes, definitions]: [NamedNode<"function">[], Failure[], Parser["definitions"]] = [
    [],
    [],
    new Map(),
  ];
  try {
    const tokens = tokenize(text, delimiters);
    const parser = {
      tokens,
      index: 0,
      depth: 0,
      loops: 0,
      variables: ["$"],
      calls,
      mistakes,
      definitions,
      delimiters,
    };
    const nodes = parseNodes(parser);
    if (peek(parser).kind !== "end") throw strayEnding(parser);
    return { template: { nodes, definitions }, calls, mistakes };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { template: { nodes: [], definitions }, calls, mistakes: [...mistakes, error] };
  }
}

/** The word that starts the next action. */
function keyword(parser: Parser): string {
  return peek(parser).kind === "open" && peek(parser, 1).kind === "word" ? peek(parser, 1).text : "";
}

function strayEnding(parser: Parser): Failure {
  return syntaxError(
    peek(parser).at,
    `this ${keyword(parser)} belongs to no open block`,
    "remove it, or add the if, with or range that it belongs to",
  );
}

/** Reads up to, but not past, an `end`, an `else` or the end of the text. */
function parseNodes(parser: Parser): Node[] {
  const nodes: Node[] = [];
  while (peek(parser).kind !== "end" && keyword(parser) !== "end" && keyword(parser) !== "else") {
    const word = keyword(parser);
    const { kind, text, at } = takeToken(parser);
    if (kind === "text") nodes.push({ kind, at, bytes: bytesOf(text) });
    else if (word === "define") parseDefine(parser, at);
    else nodes.push(parseAction(parser, word, at));
  }
  return nodes;
}

function close(parser: Parser): void {
  const token = takeToken(parser);
  if (token.kind !== "close") throw unexpected(token);
}

function closedPipeline(parser: Parser, mostVariables?: number): Pipeline {
  const pipeline = parsePipeline(parser, mostVariables);
  close(parser);
  return pipeline;
}

function parseAction(parser: Parser, word: string, at: number): Node {
  if (word === "if" || word === "with" || word === "range") return parseBranch(parser, word, at);
  if (word === "template" || word === "block") return parseInvocation(parser, at);
  if (word !== "break" && word !== "continue")
    return { kind: "action", at, pipeline: closedPipeline(parser) };
  takeToken(parser);
  close(parser);
  if (parser.loops === 0)
    throw syntaxError(at, `${word} is outside any range`, "use it in the body of a range");
  return { kind: word, at };
}

function parseBranch(parser: Parser, kind: Branch["kind"], at: number): Branch {
  const [known, loops] = [parser.variables.length, Number(kind === "range")];
  checkNesting(++parser.depth, at);
  takeToken(parser);
  const pipeline = closedPipeline(parser, 1 + loops);
  parser.loops += loops;
  const body = parseNodes(parser);
  parser.loops -= loops;
  const otherwise = parseOtherwise(parser, kind, at);
  parser.variables.length = known;
  parser.depth--;
  return { kind, at, pipeline, body, otherwise };
}

function parseOtherwise(parser: Parser, kind: Branch["kind"], at: number): Node[] {
  let nodes: Node[] = [];
  if (keyword(parser) === "else") {
    const [open] = [takeToken(parser), takeToken(parser)];
    // An `else if` shares the `end` of the block that it continues.
    if (kind !== "range" && peek(parser).text === kind) return [parseBranch(parser, kind, open.at)];
    close(parser);
    nodes = parseNodes(parser);
  }
  parseEnd(parser, kind, at);
  return nodes;
}

function parseEnd(parser: Parser, opener: string, at: number): void {
  const { delimiters } = parser;
  if (keyword(parser) === "else") throw strayEnding(parser);
  if (keyword(parser) !== "end")
    throw syntaxError(
      at,
      `this ${opener} has no end`,
      `close it with ${delimiters.open} end ${delimiters.close}`,
    );
  parser.index += 2;
  close(parser);
}

function templateName(token: Token): string {
  const name = token.kind === "literal" ? parseLiteral(token).value : undefined;
  if (typeof name === "string") return name;
  throw syntaxError(token.at, "a template's name is missing here", "write the name in double quotes");
}

function parseInvocation(parser: Parser, at: number): Node {
  const isBlock = takeToken(parser).text === "block";
  const name = templateName(takeToken(parser));
  const pipeline = isBlock || peek(parser).kind !== "close" ? parsePipeline(parser) : undefined;
  close(parser);
  if (isBlock) parseDefinition(parser, name, "block", at);
  return { kind: "template", at, name, pipeline };
}

function parseDefine(parser: Parser, at: number): void {
  if (parser.depth > 0) throw syntaxError(at, "define is inside another block", "move it to the top level");
  takeToken(parser);
  const name = templateName(takeToken(parser));
  close(parser);
  parseDefinition(parser, name, "define", at);
}

function isBlank(nodes: readonly Node[]): boolean {
  return nodes.every((node) => node.kind === "text" && node.bytes.trim() === "");
}

function parseDefinition(parser: Parser, name: string, opener: string, at: number): void {
  checkNesting(parser.depth + 1, at);
  const inner = { ...parser, depth: parser.depth + 1, loops: 0, variables: ["$"] };
  const nodes = parseNodes(inner);
  parseEnd(inner, opener, at);
  parser.index = inner.index;
  if (isBlank(parser.definitions.get(name) ?? [])) parser.definitions.set(name, nodes);
  else if (!isBlank(nodes))
    throw syntaxError(at, "a template of this name is already defined", "rename one of the two");
}
