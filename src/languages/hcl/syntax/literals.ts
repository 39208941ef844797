import { HclError } from "../values/errors.ts";
import { parseHclNumber } from "../values/number.ts";
import type { Span } from "../values/place.ts";
import { ANY } from "../values/types.ts";
import { boolValue, nullValue, numberValue, stringValue, type HclValue } from "../values/value.ts";
import type { Literal } from "./ast.ts";
import type { Cursor } from "./cursor.ts";

export function literal({ source, start }: Span, value: HclValue): Literal {
  return { kind: "literal", source, start, value };
}

/** A string whose characters lie one for one in the source, from `textStart`. */
export function verbatimString(at: Span, text: string, textStart: number): Literal {
  const value = stringValue(text, at, (offset) => at.source.positionAt(textStart + offset));
  return literal(at, value);
}

export function keywordLiteral(at: Span, word: string | undefined): Literal | undefined {
  if (word === "true" || word === "false") return literal(at, boolValue(word === "true", at));
  return word === "null" ? literal(at, nullValue(ANY, at)) : undefined;
}

/** The number whose digits the cursor has just passed. */
export function numberLiteral(cursor: Cursor, digits: string): Literal {
  const at = cursor.span(cursor.offset - digits.length);
  try {
    const value = parseHclNumber(digits);
    if (value !== undefined) return literal(at, numberValue(value, at));
  } catch (error) {
    if (error instanceof HclError) error.at = at;
    throw error;
  }
  throw cursor.error("this is not a valid number", "put versions and addresses in double quotes", at.start);
}
