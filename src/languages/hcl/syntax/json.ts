import type { TextSource } from "../../../core/text-source.ts";
import type { Span } from "../values/place.ts";
import { TextBuilder, textSourceOf } from "../values/text.ts";
import type { Expression, Literal } from "./ast.ts";
import { Cursor } from "./cursor.ts";
import { keywordLiteral, literal, numberLiteral, verbatimString } from "./literals.ts";
import { parseTemplate } from "./parse.ts";

const BLANKS = /[ \t\r\n]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
const WORD = /true|false|null/y;
const PLAIN_TEXT = /[ !#-[\]-\uffff]+/y;
const ESCAPES =
  /(?:\\["\\/bfnrt]|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4})/y;

/** Parses JSON into literals, tuples and objects, with positions and exact numbers. Throws an `HclError`. */
export function parseJsonSyntax(source: TextSource): Expression {
  const cursor = new Cursor(source);
  const value = readValue(cursor);
  if (next(cursor) !== "") throw cursor.error("there is more text after the JSON value", "remove it");
  return value;
}

/** Reads the strings and keys of parsed JSON as templates, as `.tf.json` does. Throws an `HclError`. */
export function withTemplates(json: Expression): Expression {
  if (json.kind === "tuple") return { ...json, items: json.items.map(withTemplates) };
  if (json.kind === "object") {
    const items = json.items.map(({ key, value }) => ({
      key: withTemplates(key),
      value: withTemplates(value),
    }));
    return { ...json, items };
  }
  if (json.kind !== "literal" || json.value.kind !== "string" || !/[$%]\{/.test(json.value.value))
    return json;
  return parseTemplate(textSourceOf(json.value));
}

function next(cursor: Cursor): string {
  cursor.match(BLANKS);
  return cursor.text.charAt(cursor.offset);
}

function take(cursor: Cursor, char: string): boolean {
  const found = next(cursor) === char;
  if (found) cursor.offset++;
  return found;
}

function expected(cursor: Cursor, wanted: string): Error {
  return cursor.error(
    `expected ${wanted} in JSON`,
    "JSON has double quotes, no comments, and no comma after the last item",
  );
}

function readValue(cursor: Cursor): Expression {
  const char = next(cursor);
  const at = cursor.span();
  if (char === '"') return readString(cursor, at);
  if (char === "[") return { kind: "tuple", ...at, items: readItems(cursor, "]", readValue) };
  if (char === "{") return { kind: "object", ...at, items: readItems(cursor, "}", readMember) };
  const digits = cursor.match(NUMBER);
  const value = digits === undefined ? keywordLiteral(at, cursor.match(WORD)) : numberLiteral(cursor, digits);
  if (!value) throw expected(cursor, "a value");
  return value;
}

function readItems<T>(cursor: Cursor, closer: string, read: (cursor: Cursor) => T): T[] {
  const outer = cursor.enter(true);
  const items: T[] = [];
  cursor.offset++;
  while (!take(cursor, closer)) {
    if (items.length > 0 && !take(cursor, ",")) throw expected(cursor, `"," or "${closer}"`);
    items.push(read(cursor));
  }
  cursor.leave(outer);
  return items;
}

function readMember(cursor: Cursor): { key: Expression; value: Expression } {
  if (next(cursor) !== '"') throw expected(cursor, "a key");
  const key = readString(cursor, cursor.span());
  if (!take(cursor, ":")) throw expected(cursor, '":"');
  return { key, value: readValue(cursor) };
}

function readString(cursor: Cursor, at: Span): Literal {
  cursor.offset++;
  const plain = cursor.match(PLAIN_TEXT) ?? "";
  if (cursor.text[cursor.offset] === '"') {
    cursor.offset++;
    return verbatimString(at, plain, at.start + 1);
  }
  const builder = new TextBuilder();
  builder.copy(plain, at.source.positionAt, at.start + 1);
  while (cursor.text[cursor.offset] !== '"') {
    const start = cursor.offset;
    const escapes = cursor.match(ESCAPES);
    const text = escapes === undefined ? cursor.match(PLAIN_TEXT) : unescaped(escapes);
    if (text === undefined) throw expected(cursor, "a closing quote or a valid escape");
    builder.copy(text, at.source.positionAt, start);
  }
  cursor.offset++;
  return literal(at, builder.finish(at));
}

/** Half a surrogate pair becomes U+FFFD, as in Go. */
function unescaped(escapes: string): string {
  return Buffer.from(JSON.parse(`"${escapes}"`) as string).toString();
}
