import { byBytes } from "../../../core/order.ts";
import { compareNumbers, decimalOf, formatNumber, type HclNumber } from "./number.ts";
import type { Place } from "./place.ts";
import { sortedEntries, type HclType } from "./types.ts";
import {
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  markedIf,
  objectValue,
  tupleValue,
  type HclValue,
  type Sequence,
} from "./value.ts";

/** Drops repeats and sorts. The items must already be of the element type; their marks move to the set. */
export function setValue(items: readonly HclValue[], element: HclType, at?: Place): Sequence {
  const distinct = new Map<string | number, HclValue>();
  for (const [index, item] of items.entries()) {
    // Two unknowns may turn out to differ, so both stay.
    const key = firstUnknown(item) ? index : elementKey(item);
    if (!distinct.has(key)) distinct.set(key, withoutMarks(item));
  }
  const sorted = [...distinct.values()]
    .map((item) => ({ item, key: "summary" in item ? serialise(item, roughly) : "" }))
    .sort((a, b) => comparePrimitives(a.item, b.item) || byBytes(a.key, b.key))
    .map(({ item }) => item);
  return markedIf(items.some(holdsSensitive), { ...listValue(sorted, element, at), kind: "set" });
}

/** Text that is equal exactly when two known values of one type are. */
export function elementKey(value: HclValue): string {
  return serialise(value, (number) => (number === 0 ? "0" : formatNumber(number)));
}

function rank({ kind }: HclValue): number {
  return kind === "null" ? 2 : Number(kind === "unknown");
}

function comparePrimitives(a: HclValue, b: HclValue): number {
  if (a.kind === "string" && b.kind === "string") return byBytes(a.value, b.value);
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value);
  if (a.kind === "bool" && b.kind === "bool") return Number(a.value) - Number(b.value);
  return rank(a) - rank(b);
}

/** The text by which OpenTofu orders the collections in a set. */
function serialise(value: HclValue, spell: (number: HclNumber) => string): string {
  if (isSequence(value)) {
    const items = value.items.map((item) => `${serialise(item, spell)};`).join("");
    return value.kind === "tuple" ? `<${items}>` : `[${items}]`;
  }
  if (isMapping(value)) {
    const label = (key: string): string => (value.kind === "map" ? `${goQuote(key)}:` : "");
    const items = sortedEntries(value.entries).map(
      ([key, item]) => `${label(key)}${serialise(item, spell)};`,
    );
    return value.kind === "map" ? `{${items.join("")}}` : `<${items.join("")}>`;
  }
  if (value.kind === "string") return goQuote(value.value);
  if (value.kind === "number") return spell(value.value);
  if (value.kind === "bool") return value.value ? "T" : "F";
  return value.kind === "null" ? "~" : "?";
}

/** Go's `%.10g`. */
function roughly(number: HclNumber): string {
  const short = decimalOf(number).toSignificantDigits(10);
  if (short.e >= -4 && short.e < 10) return short.toFixed();
  return short.toExponential().replace(/(?<=e[-+])(?=\d$)/, "0");
}

const GO_ESCAPES = new Map(Array.from('\x07\b\f\n\r\t\v"\\', (char, i) => [char, `\\${'abfnrtv"\\'[i]}`]));

function goQuote(text: string): string {
  const escaped = text.replace(/["\\]|(?! )[\p{C}\p{Z}]/gu, (char) => {
    const code = char.codePointAt(0) ?? 0;
    const [letter, width] = code < 0x80 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
    return GO_ESCAPES.get(char) ?? `\\${letter}${code.toString(16).padStart(width, "0")}`;
  });
  return `"${escaped}"`;
}

function withoutMarks(value: HclValue): HclValue {
  if (!holdsSensitive(value)) return value;
  if (isMapping(value)) {
    const entries = new Map(Array.from(value.entries, ([key, item]) => [key, withoutMarks(item)]));
    if (value.kind === "object") return objectValue(entries, value.at, value.keyAt);
    return mapValue(entries, value.element, value.at, value.keyAt);
  }
  if (value.kind === "tuple") return tupleValue(value.items.map(withoutMarks), value.at);
  if (value.kind === "list") return listValue(value.items.map(withoutMarks), value.element, value.at);
  return { ...value, sensitive: false };
}
