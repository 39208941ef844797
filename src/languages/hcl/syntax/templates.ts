import type { Span } from "../values/place.ts";
import { TextBuilder } from "../values/text.ts";
import type { Expression, TemplatePart } from "./ast.ts";
import type { Cursor } from "./cursor.ts";
import { literal, verbatimString } from "./literals.ts";
import { flush, readPieces, type Grammar, type Piece } from "./template-pieces.ts";

const PLAIN_STRING = /"[^"\\$%\r\n]*"/y;
const HEREDOC_START = /<<-?[\p{ID_Start}_][\p{ID_Continue}-]*\r?\n/uy;

export function readQuoted(cursor: Cursor, grammar: Grammar): Expression {
  const at = cursor.span();
  const plain = cursor.match(PLAIN_STRING);
  if (plain !== undefined) return verbatimString(at, plain.slice(1, -1), at.start + 1);
  cursor.offset++;
  const ends = (): boolean => {
    const char = cursor.text.charAt(cursor.offset);
    if (char === "" || char === "\n" || char === "\r") {
      const hint = "add the closing quote; for several lines, use \\n or a heredoc";
      throw cursor.error("this string is not closed on its line", hint, at.start);
    }
    if (char === '"') cursor.offset++;
    return char === '"';
  };
  return assemble(cursor, at, readPieces(cursor, { quoted: true, ends }, grammar));
}

export function readHeredoc(cursor: Cursor, grammar: Grammar): Expression {
  const at = cursor.span();
  const opening = cursor.match(HEREDOC_START);
  if (opening === undefined) {
    throw cursor.error(
      "this heredoc does not start properly",
      "write <<EOT with nothing after it, not even a space",
    );
  }
  const marker = opening.replace(/^<<-?/, "").trimEnd();
  const ends = (): boolean => {
    const { text, offset } = cursor;
    if (offset >= text.length) {
      const hint = `put ${marker} on a line of its own, followed by a line break`;
      throw cursor.error("this heredoc is never closed", hint, at.start);
    }
    const lineEnd = text[offset - 1] === "\n" ? text.indexOf("\n", offset) : -1;
    if (lineEnd < 0 || text.slice(offset, lineEnd).trim() !== marker) return false;
    cursor.offset = lineEnd;
    return true;
  };
  const pieces = readPieces(cursor, { quoted: false, ends }, grammar);
  if (opening.startsWith("<<-")) flush(pieces);
  return assemble(cursor, at, pieces);
}

/** A template that takes up the rest of the text. */
export function readBareTemplate(cursor: Cursor, grammar: Grammar): Expression {
  const at = cursor.span();
  const ends = (): boolean => cursor.offset >= cursor.text.length;
  return assemble(cursor, at, readPieces(cursor, { quoted: false, ends }, grammar));
}

function assemble(cursor: Cursor, at: Span, pieces: Piece[]): Expression {
  const [only] = pieces;
  if (pieces.length === 1 && only?.kind === "interpolation")
    return { kind: "group", ...at, inner: only.expression };
  if (pieces.every((piece) => piece.kind === "text")) {
    const builder = new TextBuilder();
    for (const { text, start } of pieces) builder.copy(text, at.source.positionAt, start);
    return literal(at, builder.finish(at));
  }
  const pending = pieces.reverse();
  const parts = nest(cursor, pending);
  const stray = pending.pop();
  if (!stray) return { kind: "template", ...at, parts };
  throw cursor.error(
    `this ${stray.kind} has no directive to belong to`,
    "remove it, or add its opening",
    stray.start,
  );
}

/** Takes pieces from the end of `pending`, up to one that closes a directive. */
function nest(cursor: Cursor, pending: Piece[]): TemplatePart[] {
  const parts: TemplatePart[] = [];
  for (let piece = pending.pop(); piece; piece = pending.pop()) {
    if (piece.kind === "text" || piece.kind === "interpolation") parts.push(piece);
    else if (piece.kind === "if" || piece.kind === "for") parts.push(directive(cursor, piece, pending));
    else {
      pending.push(piece);
      break;
    }
  }
  return parts;
}

function directive(cursor: Cursor, opening: Piece & { kind: "if" | "for" }, pending: Piece[]): TemplatePart {
  const outer = cursor.enter(true);
  const body = nest(cursor, pending);
  const hasElse = opening.kind === "if" && pending.at(-1)?.kind === "else";
  if (hasElse) pending.pop();
  const whenFalse = hasElse ? nest(cursor, pending) : [];
  cursor.leave(outer);
  if (pending.pop()?.kind !== `end${opening.kind}`) {
    const hint = `close it with %{ end${opening.kind} }, after any directives inside it`;
    throw cursor.error(`this ${opening.kind} directive is not closed`, hint, opening.start);
  }
  return opening.kind === "if" ? { ...opening, whenTrue: body, whenFalse } : { ...opening, body };
}
