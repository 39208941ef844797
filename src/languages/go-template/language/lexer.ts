import { syntaxError, type Failure } from "../failure.ts";

export interface Delimiters {
  readonly open: string;
  readonly close: string;
}

export interface Token {
  readonly kind: "text" | "open" | "close" | "end" | "word" | "field" | "variable" | "literal" | "mark";
  readonly text: string;
  readonly at: number;
  readonly isAfterSpace?: boolean;
}

const NAME = String.raw`[\p{L}\p{Nd}_]`;
const NUMBER = String.raw`(?:0[xX][\da-fA-F_]*(?:\.[\da-fA-F_]*)?(?:[pP][-+]?[\d_]*)?|0[oO][0-7_]*|0[bB][01_]*|[\d_]*(?:\.[\d_]*)?(?:[eE][-+]?[\d_]*)?)i?`;
const PATTERNS: readonly (readonly [Token["kind"], RegExp])[] = [
  ["literal", new RegExp(String.raw`(?=[-+\d]|\.\d)[-+]?${NUMBER}(?:[-+]${NUMBER})?${NAME}*`, "uy")],
  ["field", new RegExp(String.raw`\.${NAME}*`, "uy")],
  ["variable", new RegExp(String.raw`\$${NAME}*`, "uy")],
  ["word", new RegExp(`${NAME}+`, "uy")],
  ["mark", /:=|[=|(),]/y],
];

function isSpace(char: string | undefined): boolean {
  return char === " " || char === "\n" || char === "\t" || char === "\r";
}

function skipSpaces(text: string, from: number): number {
  let at = from;
  while (isSpace(text[at])) at++;
  return at;
}

/** Splits a template into tokens, leaving out comments and the space that trim markers remove. */
export function tokenize(text: string, delimiters: Delimiters): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < text.length;) {
    const found = text.indexOf(delimiters.open, at);
    const open = found < 0 ? text.length : found;
    const inside = open + delimiters.open.length;
    const trims = text[inside] === "-" && isSpace(text[inside + 1]);
    let end = open;
    while (trims && end > at && isSpace(text[end - 1])) end--;
    if (end > at) tokens.push({ kind: "text", text: text.slice(at, end), at });
    if (found < 0) break;
    at = scanAction({ text, delimiters, tokens, open }, inside + (trims ? 2 : 0));
  }
  return [...tokens, { kind: "end", text: "", at: text.length }];
}

interface Scan {
  readonly text: string;
  readonly delimiters: Delimiters;
  readonly tokens: Token[];
  /** Where the action starts. */
  readonly open: number;
}

/** If the action closes at `at`, where the text after it starts. */
function afterClose({ text, delimiters: { close } }: Scan, at: number): number | undefined {
  if (isSpace(text[at]) && text.startsWith(`-${close}`, at + 1))
    return skipSpaces(text, at + 2 + close.length);
  return text.startsWith(close, at) ? at + close.length : undefined;
}

function scanAction(scan: Scan, from: number): number {
  const { text, tokens, open } = scan;
  if (text.startsWith("/*", from)) return skipComment(scan, from);
  tokens.push({ kind: "open", text: "", at: open });
  for (let at = from; ;) {
    const after = afterClose(scan, at);
    if (after !== undefined) {
      tokens.push({ kind: "close", text: "", at });
      return after;
    }
    if (isSpace(text[at])) at++;
    else {
      const token = scanToken(scan, at);
      tokens.push(token);
      at += token.text.length;
    }
  }
}

function skipComment(scan: Scan, from: number): number {
  const end = scan.text.indexOf("*/", from + 2);
  const after = end < 0 ? undefined : afterClose(scan, end + 2);
  if (after !== undefined) return after;
  const hint = `end it with */${scan.delimiters.close}, with no space between the two`;
  throw syntaxError(scan.open, "this comment is not closed", hint);
}

function scanToken(scan: Scan, at: number): Token {
  const { text } = scan;
  const isAfterSpace = isSpace(text[at - 1]);
  if (/["'`]/.test(text.charAt(at))) return { kind: "literal", text: quoted(scan, at), at, isAfterSpace };
  for (const [kind, pattern] of PATTERNS) {
    pattern.lastIndex = at;
    const [found] = pattern.exec(text) ?? [];
    if (!found) continue;
    const end = at + found.length;
    const isEnded = /[ \t\r\n.,|:()]/.test(text.charAt(end)) || afterClose(scan, end) !== undefined;
    if (kind === "literal" || kind === "mark" || isEnded) return { kind, text: found, at, isAfterSpace };
    throw strayCharacter(scan, end);
  }
  throw strayCharacter(scan, at);
}

function quoted(scan: Scan, from: number): string {
  const { text } = scan;
  const mark = text[from];
  for (let at = from + 1; at < text.length; at++) {
    if (text[at] === mark) return text.slice(from, at + 1);
    if (mark !== "`" && text[at] === "\\") at++;
    if (mark !== "`" && text[at] === "\n") break;
  }
  throw unclosedAction(scan) ?? syntaxError(from, "this quote is not closed", "close it on the same line");
}

function strayCharacter(scan: Scan, at: number): Failure {
  const { text, delimiters } = scan;
  return (
    unclosedAction(scan) ??
    syntaxError(
      at,
      "this character cannot stand here in an action",
      strayHint(text.slice(at, at + 2), delimiters),
    )
  );
}

function strayHint(found: string, { open, close }: Delimiters): string {
  if (found === "/*") return `write a comment as ${open}/* … */${close}, with no space outside the slashes`;
  if (found.startsWith("\\"))
    return "remove any space at the end of a line in this value, and any tab or emoji: they make the hub escape its quotes";
  if (found.startsWith("-")) return 'read a key that has a dash with index, as in index .labels "my-key"';
  return "put text in double quotes, and a space between arguments";
}

/** The likelier cause of a mistake, when the next delimiter is not this action's closing one. */
function unclosedAction({ text, delimiters: { open, close }, open: at }: Scan): Failure | undefined {
  const [closes, reopens] = [text.indexOf(close, at + open.length), text.indexOf(open, at + open.length)];
  if (closes >= 0 && (reopens < 0 || closes < reopens)) return undefined;
  return syntaxError(at, `this ${open} is never closed`, `end the action with ${close}`);
}
