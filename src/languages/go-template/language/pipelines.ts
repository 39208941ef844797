// Parses what is inside one action.
import { didYouMean } from "../../../core/suggest.ts";
import { checkNesting, syntaxError, type Failure } from "../failure.ts";
import type { Command, NamedNode, Operand, Pipeline } from "./ast.ts";
import type { Token } from "./lexer.ts";
import { parseLiteral } from "./literals.ts";

export interface TokenCursor {
  readonly tokens: readonly Token[];
  index: number;
  depth: number;
  /** The variables in scope. */
  variables: string[];
  readonly calls: NamedNode<"function">[];
  /** Mistakes after which parsing can go on. */
  readonly mistakes: Failure[];
}

export function peek({ tokens, index }: TokenCursor, ahead = 0): Token {
  return tokens[index + ahead] ?? { kind: "end", text: "", at: 0 };
}

export function takeToken(cursor: TokenCursor): Token {
  const token = peek(cursor);
  cursor.index++;
  return token;
}

function isMark(token: Token, ...marks: readonly string[]): boolean {
  return token.kind === "mark" && marks.includes(token.text);
}

/** Reads up to, but not past, a closing parenthesis or the end of the action. */
export function parsePipeline(cursor: TokenCursor, mostVariables = 1): Pipeline {
  const { at } = peek(cursor);
  const { variables, isAssignment } = parseDeclaration(cursor, mostVariables);
  const commands: Command[] = [];
  while (peek(cursor).kind !== "close" && !isMark(peek(cursor), ")")) {
    const command = parseCommand(cursor);
    if (commands.length > 0 && (command[0].kind === "constant" || command[0].kind === "dot"))
      throw syntaxError(
        command[0].at,
        "only a function can follow |",
        "name the function that takes the value",
      );
    commands.push(command);
    if (isMark(peek(cursor), "|")) takeToken(cursor);
  }
  if (commands.length === 0)
    throw syntaxError(at, "a value is missing here", "write a value or a function call");
  return { kind: "pipeline", at, variables, isAssignment, commands };
}

function parseDeclaration(cursor: TokenCursor, most: number): Pick<Pipeline, "variables" | "isAssignment"> {
  const variables: string[] = [];
  while (peek(cursor).kind === "variable" && isMark(peek(cursor, 1), ":=", "=", ",")) {
    const [variable, mark] = [takeToken(cursor), takeToken(cursor)];
    variables.push(variable.text);
    cursor.variables.push(variable.text);
    if (mark.text !== ",") return { variables, isAssignment: mark.text === "=" };
    if (variables.length >= most || peek(cursor).kind !== "variable")
      throw syntaxError(
        mark.at,
        "a comma cannot stand here",
        "separate arguments with spaces; only range sets two variables",
      );
  }
  return { variables, isAssignment: false };
}

function parseCommand(cursor: TokenCursor): Command {
  const command: [Operand, ...Operand[]] = [parseOperand(cursor)];
  for (let next = peek(cursor); next.kind !== "close" && !isMark(next, "|", ")"); next = peek(cursor)) {
    if (!next.isAfterSpace) throw unexpected(next);
    command.push(parseOperand(cursor));
  }
  return command;
}

export function unexpected({ kind, text, at }: Token): Failure {
  if (text === ")") return syntaxError(at, "this ) has no (", "remove it, or add the opening parenthesis");
  const what = kind === "mark" ? `"${text}"` : "this";
  return syntaxError(
    at,
    `${what} cannot stand here in an action`,
    "separate arguments with spaces, and calls with |",
  );
}

function isField({ kind, text }: Token): boolean {
  return kind === "field" && text !== ".";
}

function parseOperand(cursor: TokenCursor): Operand {
  const first = peek(cursor);
  const of: Operand = isField(first) ? { kind: "dot", at: first.at } : parseTerm(cursor);
  const names = isField(first) ? [takeToken(cursor).text.slice(1)] : [];
  while (isField(peek(cursor)) && !peek(cursor).isAfterSpace) names.push(takeToken(cursor).text.slice(1));
  if (names.length === 0) return of;
  if (of.kind === "constant" || first.text === ".")
    throw syntaxError(
      first.at,
      "a field cannot follow this value",
      "remove the extra dot, or put a space before it",
    );
  return { kind: "fields", at: first.at, of, names };
}

const CONSTANTS = new Map(Object.entries({ true: true, false: false, nil: null }));
const KEYWORDS = new Set([
  "block",
  "break",
  "continue",
  "define",
  "else",
  "end",
  "if",
  "range",
  "template",
  "with",
]);

function parseTerm(cursor: TokenCursor): Operand {
  const token = takeToken(cursor);
  const { kind, text: name, at } = token;
  if (kind === "literal") return parseLiteral(token);
  if (kind === "field") return { kind: "dot", at };
  if (kind === "variable") return useVariable(cursor, token);
  if (isMark(token, "(")) return parseParentheses(cursor, at);
  if (kind !== "word") throw unexpected(token);
  if (KEYWORDS.has(name))
    throw syntaxError(at, `${name} must come first in its action`, "give it an action of its own");
  if (CONSTANTS.has(name)) return { kind: "constant", at, value: CONSTANTS.get(name) };
  cursor.calls.push({ kind: "function", at, name });
  return { kind: "function", at, name };
}

/** Enough to report; each costs a search for what was meant. */
export const MOST_MISTAKES = 50;

function useVariable({ variables, mistakes }: TokenCursor, { text: name, at }: Token): Operand {
  if (mistakes.length < MOST_MISTAKES && !variables.includes(name)) {
    const hint = didYouMean(
      name,
      variables,
      "declare it with := before this, outside any block that has ended",
    );
    mistakes.push(syntaxError(at, `the variable ${name} is not defined`, hint));
  }
  return { kind: "variable", at, name };
}

function parseParentheses(cursor: TokenCursor, at: number): Pipeline {
  checkNesting(++cursor.depth, at);
  const pipeline = parsePipeline(cursor);
  cursor.depth--;
  if (!isMark(takeToken(cursor), ")"))
    throw syntaxError(at, "this ( is never closed", "add the closing parenthesis");
  return pipeline;
}
