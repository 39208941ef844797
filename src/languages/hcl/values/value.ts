import { inMebibytes, LIMITS } from "../../../core/limits.ts";
import type { Position } from "../../../core/origin.ts";
import { pastLimit } from "./errors.ts";
import type { HclNumber } from "./number.ts";
import type { Place } from "./place.ts";
import { ANY, BOOL, describeHclType, NUMBER, STRING, type HclType } from "./types.ts";

export type HclValue = NullValue | UnknownValue | StringValue | NumberValue | BoolValue | Sequence | Mapping;

interface Written {
  /** Where the value was written, or computed. */
  readonly at: Place | undefined;
  /** Covers everything inside the value. `holdsSensitive` also looks at its parts. */
  readonly sensitive?: boolean;
}

interface NullValue extends Written {
  readonly kind: "null";
  readonly type: HclType;
}

/** Why a value cannot be known offline. */
export interface UnknownCause {
  /** Such as `data.google_project.this.number` or `timestamp()`. */
  readonly address: string;
  /** Completes "ADDRESS …", such as "is read from a provider". */
  readonly reason: string;
}

export interface UnknownValue extends Written {
  readonly kind: "unknown";
  readonly type: HclType;
  readonly cause: UnknownCause;
  /** A digest of the expressions and known values that it comes from, or undefined if one cannot be had. */
  readonly basis?: () => string | undefined;
  /** Absent from anything that is computed from it. */
  readonly outline?: Outline;
}

/** What is known of a value that is not known as a whole. */
export type Outline =
  /** One number, name or the like, which no file of the module spells: it adds no structure to a text. */
  | { readonly kind: "word" }
  /** Some of its entries or items. There may be more. */
  | { readonly kind: "parts"; readonly known: Mapping | Sequence }
  /** What it is, unless a piece of the text that it was parsed from adds structure. */
  | { readonly kind: "guess"; readonly known: Mapping }
  /** Its text, where a character stands for each unknown piece. See `sketch.ts`. */
  | { readonly kind: "text"; readonly text: StringValue; readonly holes: readonly UnknownValue[] };

/** Says where the character at an offset of a string was written. */
export type Locator = (offset: number) => Position;

export interface StringValue extends Written {
  readonly kind: "string";
  readonly value: string;
  readonly locate: Locator | undefined;
}

export interface NumberValue extends Written {
  readonly kind: "number";
  readonly value: HclNumber;
}

export interface BoolValue extends Written {
  readonly kind: "bool";
  readonly value: boolean;
}

/** Worked out once, as a container is made, so that nothing has to walk a value to learn it. */
interface Summary {
  readonly weight: number;
  readonly depth: number;
  readonly innerUnknown: UnknownValue | undefined;
  readonly innerSensitive: boolean;
}

export interface Sequence extends Written {
  readonly kind: "tuple" | "list" | "set";
  /** A set's items are in iteration order. With unknown items, its true length is unknown. */
  readonly items: readonly HclValue[];
  /** `any` for a tuple. */
  readonly element: HclType;
  readonly summary: Summary;
}

type KeyPlaces = (key: string) => Place | undefined;

export interface Mapping extends Written {
  readonly kind: "object" | "map";
  /** In the order written. HCL iterates in `sortedEntries` order. */
  readonly entries: ReadonlyMap<string, HclValue>;
  /** `any` for an object. */
  readonly element: HclType;
  readonly keyAt: KeyPlaces | undefined;
  readonly summary: Summary;
}

export function nullValue(type: HclType = ANY, at?: Place): NullValue {
  return { kind: "null", at, type };
}

export function unknownValue(cause: UnknownCause, type: HclType = ANY, at?: Place): UnknownValue {
  return { kind: "unknown", at, type, cause };
}

export function unknownWord(cause: UnknownCause, type: HclType = ANY, at?: Place): UnknownValue {
  return { ...unknownValue(cause, type, at), outline: { kind: "word" } };
}

/** No character below U+0300 changes under normalisation. */
const MAY_COMPOSE = /[\u0300-\uffff]/;

export function stringValue(text: string, at?: Place, locate?: Locator): StringValue {
  checkWeight(text.length);
  return { kind: "string", at, value: MAY_COMPOSE.test(text) ? text.normalize("NFC") : text, locate };
}

export function numberValue(value: HclNumber, at?: Place): NumberValue {
  return { kind: "number", at, value };
}

export function boolValue(value: boolean, at?: Place): BoolValue {
  return { kind: "bool", at, value };
}

export function tupleValue(items: readonly HclValue[], at?: Place): Sequence {
  return { kind: "tuple", at, items, element: ANY, summary: summarise(items) };
}

/** The items must already be of the element type. Sets are made by `setValue`. */
export function listValue(items: readonly HclValue[], element: HclType, at?: Place): Sequence {
  return { kind: "list", at, items, element, summary: summarise(items) };
}

export function objectValue(entries: ReadonlyMap<string, HclValue>, at?: Place, keyAt?: KeyPlaces): Mapping {
  const summary = summarise(entries.values(), entries.keys());
  return { kind: "object", at, entries, element: ANY, keyAt, summary };
}

export function mapValue(
  entries: ReadonlyMap<string, HclValue>,
  element: HclType,
  at?: Place,
  keyAt?: KeyPlaces,
): Mapping {
  return { kind: "map", at, entries, element, keyAt, summary: summarise(entries.values(), entries.keys()) };
}

/** What a value is charged beyond its text. */
export const VALUE_WEIGHT = 16;

/** Roughly the bytes that a value takes when written out. Shared parts count each time. */
export function weightOf(value: HclValue): number {
  if (value.kind === "string") return VALUE_WEIGHT + value.value.length;
  if (value.kind === "number" && typeof value.value !== "number") {
    return VALUE_WEIGHT + (Math.abs(value.value.e) + value.value.precision() || 0);
  }
  return "summary" in value ? value.summary.weight : VALUE_WEIGHT;
}

/** Call this before building anything whose size the input chooses. */
export function checkWeight(weight: number): void {
  if (weight <= LIMITS.hclValueBytes) return;
  throw pastLimit(
    `this value grows past the limit of ${inMebibytes(LIMITS.hclValueBytes)}`,
    "look for a value that is repeated or multiplied at each step, and split the work",
  );
}

function summarise(parts: Iterable<HclValue>, keys: Iterable<string> = []): Summary {
  let [weight, depth] = [VALUE_WEIGHT, 1];
  let innerUnknown: UnknownValue | undefined;
  let innerSensitive = false;
  for (const key of keys) weight += key.length;
  for (const part of parts) {
    weight += weightOf(part);
    if ("summary" in part) depth = Math.max(depth, part.summary.depth + 1);
    innerUnknown ??= firstUnknown(part);
    innerSensitive ||= holdsSensitive(part);
  }
  checkWeight(weight);
  if (depth > LIMITS.hclNesting) {
    throw pastLimit(`this value nests past the limit of ${LIMITS.hclNesting} levels`, "flatten the value");
  }
  return { weight, depth, innerUnknown, innerSensitive };
}

export function isSequence(value: HclValue): value is Sequence {
  return value.kind === "tuple" || value.kind === "list" || value.kind === "set";
}

export function isMapping(value: HclValue): value is Mapping {
  return value.kind === "object" || value.kind === "map";
}

/** The value itself if it is unknown, or else the first unknown anywhere inside it. */
export function firstUnknown(value: HclValue): UnknownValue | undefined {
  if (value.kind === "unknown") return value;
  return "summary" in value ? value.summary.innerUnknown : undefined;
}

export function holdsSensitive(value: HclValue): boolean {
  return value.sensitive === true || ("summary" in value && value.summary.innerSensitive);
}

/** Marks a value as sensitive when the condition holds. */
export function markedIf<T extends HclValue>(condition: boolean | undefined, value: T): T {
  return condition && !value.sensitive ? { ...value, sensitive: true } : value;
}

/** Gives a place to a value that has none. */
export function placed<T extends HclValue>(value: T, at: Place | undefined): T {
  return value.at === undefined && at !== undefined ? { ...value, at } : value;
}

/** What comes of an unknown: another, with the same cause. */
export function unknownFrom(unknown: UnknownValue, type: HclType = ANY): UnknownValue {
  return { ...unknown, type, outline: undefined };
}

const STRUCTURAL_TYPES = new WeakMap<Summary, HclType>();
const PRIMITIVE_TYPES = { string: STRING, number: NUMBER, bool: BOOL };

export function typeOf(value: HclValue): HclType {
  if ("type" in value) return value.type;
  if (!("summary" in value)) return PRIMITIVE_TYPES[value.kind];
  if (value.kind !== "tuple" && value.kind !== "object") return { kind: value.kind, element: value.element };
  const type = STRUCTURAL_TYPES.get(value.summary) ?? structuralType(value);
  STRUCTURAL_TYPES.set(value.summary, type);
  return type;
}

function structuralType(value: Sequence | Mapping): HclType {
  if (isSequence(value)) return { kind: "tuple", items: value.items.map(typeOf) };
  const attributes = new Map<string, HclType>();
  for (const [name, part] of value.entries) attributes.set(name, typeOf(part));
  return { kind: "object", attributes };
}

/** What a value is, in words for a message. It never includes the value. */
export function describeValue(value: HclValue): string {
  return value.kind === "null" ? "null" : describeHclType(typeOf(value));
}

/** Where a key was written, or failing that its value, or the whole mapping. */
export function placeOfKey(mapping: Mapping, key: string): Place | undefined {
  return mapping.keyAt?.(key) ?? mapping.entries.get(key)?.at ?? mapping.at;
}
