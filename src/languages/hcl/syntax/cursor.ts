import { LIMITS } from "../../../core/limits.ts";
import type { TextSource } from "../../../core/text-source.ts";
import { HclError, pastLimit } from "../values/errors.ts";
import type { Span } from "../values/place.ts";

const NAME = /[\p{ID_Start}_][\p{ID_Continue}-]*/uy;
const LINE_COMMENT = /(?:#|\/\/)[^\n]*/y;

/** Characters that people bring from other languages, or from a word processor. */
const STRAYS: readonly (readonly [RegExp, string])[] = [
  [/['`]/, "write strings in double quotes"],
  [/[\u2018\u2019\u201c\u201d]/, 'replace the curly quotes with straight ones: "'],
  [/;/, "put each argument on a line of its own, and separate items with commas"],
  [/[&|^~]/, "the logical operators are &&, || and !"],
  [/\$/, "outside quotes, write the expression without ${ and }"],
  [/\r/, "save the file with LF or CRLF line ends"],
  [/[\p{Z}\p{C}]/u, "remove the invisible character here, or replace it with a plain space"],
];

/** A position in a text being parsed. HCL's tokens depend on their context, so there is no separate lexer. */
export class Cursor {
  readonly source: TextSource;
  readonly text: string;
  offset = 0;
  /** True inside brackets, where a line break ends nothing. */
  skipsNewlines = false;
  depth = 0;

  constructor(source: TextSource) {
    this.source = source;
    this.text = source.text;
  }

  /** Skips blanks and comments, and gives the next character: empty at the end, "\n" for any line break. */
  peek(): string {
    for (;;) {
      const char = this.text.charAt(this.offset);
      if (char === " " || char === "\t" || (char === "\n" && this.skipsNewlines)) this.offset++;
      else if (char === "\r" && this.text[this.offset + 1] === "\n") this.offset++;
      else if ((char !== "#" && char !== "/") || !this.#skipComment()) return char;
    }
  }

  #skipComment(): boolean {
    if (!this.text.startsWith("/*", this.offset)) return this.match(LINE_COMMENT) !== undefined;
    const end = this.text.indexOf("*/", this.offset + 2);
    if (end < 0) throw this.error("this comment is never closed", "end it with */");
    this.offset = end + 2;
    return true;
  }

  /** The offset of the next token. */
  next(): number {
    this.peek();
    return this.offset;
  }

  skipLines(): void {
    while (this.peek() === "\n") this.offset++;
  }

  sees(token: string): boolean {
    return this.text.startsWith(token, this.next());
  }

  take(token: string): boolean {
    const found = this.sees(token);
    if (found) this.offset += token.length;
    return found;
  }

  expect(token: string, hint: string): void {
    if (!this.take(token)) throw this.unexpected(`"${token}"`, hint);
  }

  /** Consumes what a sticky pattern matches right here, without skipping blanks. */
  match(pattern: RegExp): string | undefined {
    const start = (pattern.lastIndex = this.offset);
    if (!pattern.test(this.text)) return undefined;
    this.offset = pattern.lastIndex;
    return this.text.slice(start, this.offset);
  }

  name(): string | undefined {
    this.peek();
    return this.match(NAME);
  }

  keyword(word: string): boolean {
    if (!this.sees(word)) return false;
    const start = this.offset;
    if (this.name() === word) return true;
    this.offset = start;
    return false;
  }

  /** Goes one level deeper, and gives what `leave` needs. */
  enter(skipsNewlines: boolean): boolean {
    if (++this.depth > LIMITS.hclNesting) {
      const message = `nesting goes past the limit of ${LIMITS.hclNesting} levels`;
      throw pastLimit(message, "move inner parts into locals", this.span());
    }
    const outer = this.skipsNewlines;
    this.skipsNewlines = skipsNewlines;
    return outer;
  }

  leave(outer: boolean): void {
    this.depth--;
    this.skipsNewlines = outer;
  }

  span(start = this.offset): Span {
    return { source: this.source, start };
  }

  error(message: string, hint: string, start = this.offset): HclError {
    return new HclError({ rule: "terraform/syntax", message, hint }, this.span(start));
  }

  /** Names only punctuation, since a word may be a secret whose quotes were forgotten. */
  unexpected(wanted: string, hint: string): HclError {
    const char = this.peek();
    const stray = char === "\n" ? undefined : STRAYS.find(([pattern]) => pattern.test(char));
    return this.error(`expected ${wanted}, but found ${describe(char)}`, stray?.[1] ?? hint);
  }

  /** Blames the opening bracket when the text ends inside it. */
  unclosed(start: number, wanted: string, hint: string): HclError {
    if (this.peek() !== "") return this.unexpected(wanted, hint);
    return this.error(`this "${this.text[start]}" is never closed`, "add the closing bracket", start);
  }
}

function describe(char: string): string {
  if (char === "") return "the end of the text";
  if (char === "\n") return "the end of the line";
  if (char === '"') return "a string";
  if (/\d/.test(char)) return "a number";
  if (/[\p{L}_]/u.test(char)) return "a name";
  return /[!-~]/.test(char)
    ? `"${char}"`
    : `the character U+${char.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
}
