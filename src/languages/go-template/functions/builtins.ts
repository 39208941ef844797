// The functions of text/template itself. Sprig replaces `slice`.
import { queryEscape } from "../../../core/encodings.ts";
import { goError } from "../failure.ts";
import { asText, bufferOf, hex } from "../values/bytes.ts";
import { showValue, sprint, sprintf } from "../values/format.ts";
import {
  deepEqual,
  describe,
  Dict,
  GO_ANY,
  integerOf,
  isNothing,
  isTrue,
  kindOf,
  Sized,
  Slice,
  Struct,
  type GoFunction,
  type GoFunctions,
  type GoValue,
} from "../values/value.ts";
import { PRINTABLE } from "../values/verbs.ts";
import { goFunction, variadic, wrongType } from "./define.ts";

/** A value of a basic type, with all integer types made one. */
function basic(value: GoValue): boolean | string | number | bigint | undefined {
  if (value instanceof Sized) return value.value;
  return typeof value === "object" ? undefined : value;
}

function incomparable(a: GoValue, b: GoValue): Error {
  return goError(
    `cannot compare ${describe(a)} with ${describe(b)}`,
    "convert one side with int, float64 or toString; compare lists and maps with deepEqual",
  );
}

function isNil(value: GoValue): boolean {
  return isNothing(value) || ((value instanceof Slice || value instanceof Dict) && value.isNil);
}

function equals(a: GoValue, b: GoValue): boolean {
  if (isNothing(a) || isNothing(b)) return isNil(a) && isNil(b);
  const [x, y] = [basic(a), basic(b)];
  if (x !== undefined && typeof x === typeof y) return x === y;
  if (kindOf(a) !== kindOf(b)) throw incomparable(a, b);
  if (isNil(a) || isNil(b)) return isNil(a) === isNil(b);
  if (a instanceof Struct) return kindOf(a) === "ptr" ? a === b : deepEqual(a, b);
  throw incomparable(a, b);
}

function isLess(a: GoValue, b: GoValue): boolean {
  const [x, y] = [basic(a), basic(b)];
  if (x === undefined || y === undefined || typeof x !== typeof y || typeof x === "boolean")
    throw incomparable(a, b);
  return x < y;
}

function index(value: GoValue, key: GoValue): GoValue {
  if (value instanceof Dict) {
    if (typeof key !== "string") throw wrongType("string", key);
    return value.entries.get(key) ?? (value.element === GO_ANY ? null : "");
  }
  if (typeof value !== "string" && !(value instanceof Slice)) throw notIndexable(value);
  const position = integerOf(key);
  if (position === undefined) throw wrongType("int", key);
  if (position < 0n || position >= lengthOf(value))
    throw goError("the index is out of range", "check the length with len first");
  return typeof value === "string"
    ? new Sized("uint8", BigInt(value.charCodeAt(Number(position))))
    : value.items[Number(position)];
}

function notIndexable(value: GoValue): Error {
  return goError(`${describe(value)} has no elements`, "test for it with if, or give it a default");
}

function lengthOf(value: GoValue): bigint {
  if (typeof value === "string") return BigInt(value.length);
  if (value instanceof Slice) return BigInt(value.items.length);
  if (value instanceof Dict) return BigInt(value.entries.size);
  throw notIndexable(value);
}

function escaper(escape: (bytes: string) => string): GoFunction {
  return variadic([], "data", (values) => escape(sprint(values.map((value) => value ?? "<no value>"))));
}

const HTML = new Map(
  Object.entries({
    '"': "&#34;",
    "'": "&#39;",
    "&": "&amp;",
    "<": "&lt;",
    ">": "&gt;",
    "\0": "\xef\xbf\xbd",
  }),
);

function escapeScript(text: string): string {
  return text.replace(/[^ -\x7f]|[\\'"<>&=]/gu, (char) => {
    if (/[\\'"]/.test(char)) return `\\${char}`;
    return char > "\x7f" && PRINTABLE.test(char)
      ? char
      : `\\u${hex(char.codePointAt(0) ?? 0, 4).toUpperCase()}`;
  });
}

/** The evaluator runs `and` and `or` itself, since they skip arguments. Only their signature is used. */
const SHORT_CIRCUIT = variadic(["any"], "any", ([first]) => first);

export const BUILTINS: GoFunctions = {
  and: SHORT_CIRCUIT,
  or: SHORT_CIRCUIT,
  not: goFunction(["any"], ([value]) => !isTrue(value)),
  eq: variadic(["any", "any"], "any", ([value, ...others]) => others.some((other) => equals(value, other))),
  ne: goFunction(["any", "any"], ([a, b]) => !equals(a, b)),
  lt: goFunction(["any", "any"], ([a, b]) => isLess(a, b)),
  le: goFunction(["any", "any"], ([a, b]) => isLess(a, b) || equals(a, b)),
  gt: goFunction(["any", "any"], ([a, b]) => !(isLess(a, b) || equals(a, b))),
  ge: goFunction(["any", "any"], ([a, b]) => !isLess(a, b)),
  len: goFunction(["any"], ([value]) => lengthOf(value)),
  index: variadic(["any"], "any", ([value, ...keys]) => {
    if (isNothing(value)) throw notIndexable(value);
    return keys.reduce<GoValue>(index, value);
  }),
  call: variadic(["any"], "any", ([value]) => {
    throw goError(`${describe(value)} is not a function`, "call a function by its name");
  }),
  print: variadic([], "data", sprint),
  println: variadic([], "data", (values) => `${values.map(showValue).join(" ")}\n`),
  printf: variadic(["string"], "data", ([format, ...values]) => sprintf(format, values)),
  html: escaper((bytes) => bytes.replace(/[^(-;?-\xff]/g, (char) => HTML.get(char) ?? char)),
  js: escaper((bytes) => asText(bytes, escapeScript)),
  urlquery: escaper((bytes) => queryEscape(bufferOf(bytes))),
};
