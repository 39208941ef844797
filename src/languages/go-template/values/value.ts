import type { GoRun } from "../run.ts";

/**
 * A value with its Go type, on which comparisons and calls depend. A `bigint` is an `int`, a `number` a
 * `float64`, and a `string` holds bytes. `null` is a nil that is stored somewhere; `undefined` is no value.
 */
export type GoValue = undefined | null | boolean | string | bigint | number | Sized | Slice | Dict | Struct;

/** The types of parameters. Go converts nothing in a call, so an `int64` is no `int`. */
export interface ParameterTypes {
  string: string;
  int: bigint;
  float: number;
  bool: boolean;
  map: Dict;
  list: Slice;
  any: GoValue;
  /** Any value, for a function that visits all of it. */
  data: GoValue;
}

export type GoParameter = keyof ParameterTypes;

export interface GoFunction {
  readonly parameters: readonly GoParameter[];
  /** The type of any further arguments. */
  readonly rest?: GoParameter;
  readonly call: (values: GoValue[], run: GoRun) => GoValue;
}

export type GoFunctions = Readonly<Record<string, GoFunction>>;

export const GO_ANY = "interface {}";

/** An integer of another type than `int`. */
export class Sized {
  readonly type: string;
  readonly value: bigint;
  /** For types such as `time.Month`, which print as words. */
  readonly named: { readonly text: string; readonly methods: GoFunctions } | undefined;

  constructor(type: string, value: bigint, named?: Sized["named"]) {
    this.type = type;
    this.value = value;
    this.named = named;
  }
}

export function int64(value: bigint): Sized {
  return new Sized("int64", BigInt.asIntN(64, value));
}

export class Slice {
  readonly items: readonly GoValue[];
  readonly element: string;
  /** A nil slice is empty, but is `null` in JSON. */
  readonly isNil: boolean;

  constructor(items: readonly GoValue[] | null, element = GO_ANY) {
    this.items = items ?? [];
    this.element = element;
    this.isNil = items === null;
  }
}

type Entries = Iterable<readonly [string, GoValue]>;

export class Dict {
  readonly element: string;
  readonly isNil: boolean;
  #entries: Map<string, GoValue> | (() => Map<string, GoValue>);

  /** Entries given as a function are made on first use: templates read little of the objects they look up. */
  constructor(entries: Entries | (() => Map<string, GoValue>) | null, element = GO_ANY) {
    this.#entries = typeof entries === "function" ? entries : new Map(entries);
    this.element = element;
    this.isNil = entries === null;
  }

  /** Values come only by `get` or by iterating, which is where those of a looked-up object are watched. */
  get entries(): Omit<Map<string, GoValue>, "entries" | "values" | "forEach"> {
    if (typeof this.#entries === "function") this.#entries = this.#entries();
    return this.#entries;
  }

  sorted(): [string, GoValue][] {
    return [...this.entries].toSorted(([a], [b]) => (a < b ? -1 : 1));
  }
}

/** A value with fields and methods: the context, a version or a time. */
export class Struct {
  readonly type: string;
  /** A field is a method without parameters. */
  readonly members: GoFunctions;
  readonly text: () => string;
  readonly json: () => GoValue;

  constructor(type: string, members: GoFunctions, text: () => string, json: () => GoValue = text) {
    this.type = type;
    this.members = members;
    this.text = text;
    this.json = json;
  }
}

export function isNothing(value: GoValue): value is null | undefined {
  return value === null || value === undefined;
}

/** The value of an integer of any type. */
export function integerOf(value: GoValue): bigint | undefined {
  if (value instanceof Sized) return value.value;
  return typeof value === "bigint" ? value : undefined;
}

const BASIC_TYPES: Readonly<Record<string, string>> = {
  boolean: "bool",
  string: "string",
  bigint: "int",
  number: "float64",
};

/** As `%T` prints it. */
export function goTypeOf(value: GoValue): string {
  if (value instanceof Slice) return `[]${value.element}`;
  if (value instanceof Dict) return `map[string]${value.element}`;
  if (value instanceof Sized || value instanceof Struct) return value.type;
  return BASIC_TYPES[typeof value] ?? "<nil>";
}

export function kindOf(value: GoValue): string {
  if (isNothing(value)) return "invalid";
  if (value instanceof Slice) return "slice";
  if (value instanceof Dict) return "map";
  const type = goTypeOf(value);
  if (!type.includes(".")) return type;
  if (value instanceof Sized) return type === "time.Duration" ? "int64" : "int";
  return type.startsWith("*") ? "ptr" : "struct";
}

/** A value's type, for a message. */
export function describe(value: GoValue): string {
  if (isNothing(value)) return "a missing value";
  if (value instanceof Slice) return "a list";
  if (value instanceof Dict) return value.element === GO_ANY ? "a map" : `a ${goTypeOf(value)}`;
  return `${goTypeOf(value).startsWith("i") ? "an" : "a"} ${goTypeOf(value)}`;
}

export function isTrue(value: GoValue): boolean {
  if (value instanceof Slice) return value.items.length > 0;
  if (value instanceof Dict) return value.entries.size > 0;
  if (value instanceof Sized) return value.value !== 0n;
  return typeof value === "number" ? value !== 0 : Boolean(value);
}

/** Go's `reflect.DeepEqual`, for which an `int` and an `int64` always differ. */
export function deepEqual(a: GoValue, b: GoValue): boolean {
  if (typeof a !== "object" || a === null) return (a ?? null) === (b ?? null);
  if (goTypeOf(a) !== goTypeOf(b)) return false;
  if (a instanceof Slice) return b instanceof Slice && sameItems(a, b);
  if (a instanceof Dict) return b instanceof Dict && sameEntries(a, b);
  return a instanceof Struct ? b instanceof Struct && a.text() === b.text() : a.value === integerOf(b);
}

function sameItems(a: Slice, b: Slice): boolean {
  if (a.isNil !== b.isNil || a.items.length !== b.items.length) return false;
  return a.items.every((item, i) => deepEqual(item, b.items[i]));
}

function sameEntries(a: Dict, b: Dict): boolean {
  if (a.isNil !== b.isNil || a.entries.size !== b.entries.size) return false;
  return [...a.entries].every(([key, item]) => b.entries.has(key) && deepEqual(item, b.entries.get(key)));
}
