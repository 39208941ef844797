// A template is first cut into a flat row of pieces, because `~` and `<<-` work on neighbours, not on nesting.
import type { Span } from "../values/place.ts";
import { leadingSpace, withoutTrailingSpace } from "../values/text.ts";
import type { Expression, Interpolation, Loop } from "./ast.ts";
import type { Cursor } from "./cursor.ts";

/** The parts of the expression grammar that a template uses. */
export interface Grammar {
  readonly expression: (cursor: Cursor) => Expression;
  readonly loop: (cursor: Cursor) => Loop;
}

interface TextPiece {
  readonly kind: "text";
  readonly source: Span["source"];
  start: number;
  text: string;
}

export type Piece =
  | TextPiece
  | Interpolation
  | (Span & { readonly kind: "if"; readonly condition: Expression })
  | (Span & Loop & { readonly kind: "for" })
  | (Span & { readonly kind: "else" | "endif" | "endfor" });

/** How one kind of template is delimited. */
interface Form {
  readonly quoted: boolean;
  /** Consumes the end of the template if it is here, and throws if it can no longer come. */
  readonly ends: () => boolean;
}

const QUOTED_TEXT = /[^"\\$%\r\n]+|[$%]/y;
/** OpenTofu keeps one blank between a lone `$` or `%` and the line end out of the reach of `~`. */
const LINE_TEXT = /[^$%\n]+\n?|[$%](?:[ \t](?=\r?\n))?|\n/y;
const OPENER = /[$%]\{~?/y;
const ESCAPED_OPENER = /\$\$\{|%%\{/y;
const ESCAPE = /\\(?:[nrt"\\]|u[\da-fA-F]{4}|U[\da-fA-F]{8})/y;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t", '"': '"', "\\": "\\" };

export function readPieces(cursor: Cursor, form: Form, grammar: Grammar): Piece[] {
  const pieces: Piece[] = [];
  let trimsNext = false;
  while (!form.ends()) {
    const start = cursor.offset;
    const opener = cursor.match(OPENER);
    if (opener === undefined) {
      const piece: TextPiece = { kind: "text", source: cursor.source, start, text: readText(cursor, form) };
      if (trimsNext) dropStart(piece, leadingSpace(piece.text));
      // An escape is a piece of its own only for its position: in quotes, trimming goes on through it.
      trimsNext &&= form.quoted && piece.text === "";
      pieces.push(piece);
      continue;
    }
    if (opener.endsWith("~")) trimEnd(pieces, form);
    const outer = cursor.enter(true);
    pieces.push(readSequence(cursor, cursor.span(start), grammar));
    trimsNext = cursor.take("~}");
    if (!trimsNext && !cursor.take("}")) {
      throw cursor.unclosed(
        start + 1,
        '"}"',
        "close the sequence with }; write $${ or %%{ for the plain characters",
      );
    }
    cursor.leave(outer);
  }
  return pieces;
}

function readText(cursor: Cursor, { quoted }: Form): string {
  return (
    cursor.match(ESCAPED_OPENER)?.slice(1) ??
    cursor.match(quoted ? QUOTED_TEXT : LINE_TEXT) ??
    readEscape(cursor)
  );
}

function readEscape(cursor: Cursor): string {
  const start = cursor.offset;
  const escape = cursor.match(ESCAPE);
  if (escape === undefined) {
    const hint = 'write \\\\ for a backslash; the escapes are \\n, \\r, \\t, \\", \\uNNNN and \\UNNNNNNNN';
    throw cursor.error("this is not a valid escape sequence", hint);
  }
  if (escape.length === 2) return ESCAPES[escape.charAt(1)] ?? "";
  const code = Number.parseInt(escape.slice(2), 16);
  if (code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
  throw cursor.error("this escape names no Unicode character", "write the code point as \\UNNNNNNNN", start);
}

function readSequence(cursor: Cursor, at: Span, grammar: Grammar): Piece {
  if (cursor.text[at.start] === "$")
    return { kind: "interpolation", ...at, expression: grammar.expression(cursor) };
  const word = cursor.name();
  if (word === "if") return { kind: word, ...at, condition: grammar.expression(cursor) };
  if (word === "for") return { kind: word, ...at, ...grammar.loop(cursor) };
  if (word === "else" || word === "endif" || word === "endfor") return { kind: word, ...at };
  const hint = "use if, else, endif, for or endfor; write %%{ for the plain characters";
  throw cursor.error("this is not a template directive", hint, at.start);
}

function dropStart(piece: TextPiece, count: number): void {
  piece.text = piece.text.slice(count);
  piece.start += count;
}

function trimEnd(pieces: readonly Piece[], { quoted }: Form): void {
  for (let i = pieces.length - 1; i >= 0; i--) {
    const piece = pieces[i];
    if (piece?.kind !== "text") return;
    piece.text = withoutTrailingSpace(piece.text);
    if (!quoted || piece.text !== "") return;
  }
}

/** Removes the indentation that the lines of a `<<-` heredoc share. */
export function flush(pieces: readonly Piece[]): void {
  const indented: TextPiece[] = [];
  let least = Infinity;
  let startsLine = true;
  for (const piece of pieces) {
    if (startsLine && piece.kind !== "text") return;
    const endsLine = piece.kind === "text" && piece.text.endsWith("\n");
    if (startsLine && piece.kind === "text") {
      const indent = leadingSpace(piece.text);
      const blank = endsLine && indent === piece.text.length;
      if (!blank) indented.push(piece);
      if (!blank) least = Math.min(least, indent);
    }
    startsLine = endsLine;
  }
  for (const piece of indented) dropStart(piece, least);
}
