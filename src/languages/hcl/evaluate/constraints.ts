import { didYouMean } from "../../../core/suggest.ts";
import type { Call, Expression, ObjectExpression } from "../syntax/ast.ts";
import { convert } from "../values/convert.ts";
import { HclError } from "../values/errors.ts";
import { ANY, type HclType } from "../values/types.ts";
import { isMapping, isSequence, markedIf, objectValue, tupleValue, type HclValue } from "../values/value.ts";
import { evaluate } from "./evaluate.ts";
import { closedScope, createSession } from "./scope.ts";

/** A variable's `type`: the type, and the defaults that `optional(T, default)` gives within it. */
export interface Constraint {
  readonly type: HclType;
  /** Absent when there are none at any depth. */
  readonly defaults?: Defaults;
}

interface Defaults {
  readonly values: ReadonlyMap<string, HclValue>;
  /** The defaults further down, under a key or an index. */
  readonly below: (step: string | number) => Defaults | undefined;
}

const PRIMITIVES = ["string", "number", "bool", "any"] as const;
const CONSTRUCTORS = ["list", "set", "map", "object", "tuple"];

function badType(message: string, hint: string, at: Expression): HclError {
  return new HclError({ rule: "terraform/invalid-type", message, hint }, at);
}

/** Reads a type expression, such as `list(object({ name = optional(string, "a") }))`. Throws an `HclError`. */
export function readConstraint(node: Expression): Constraint {
  // Only as a variable's whole type may these two stand without an element type.
  if (node.kind === "variable" && (node.name === "list" || node.name === "map")) {
    return { type: { kind: node.name, element: ANY } };
  }
  return readType(node);
}

function readType(node: Expression): Constraint {
  if (node.kind === "call") return readConstructor(node);
  const name = node.kind === "variable" ? node.name : "";
  const kind = PRIMITIVES.find((primitive) => primitive === name);
  if (kind) return { type: { kind } };
  const hint = didYouMean(name, PRIMITIVES, "write a type without quotes, such as string or list(string)");
  throw badType("this is not a type", hint, node);
}

function readConstructor(node: Call): Constraint {
  const { name: kind, args } = node;
  const [arg] = args;
  if (!CONSTRUCTORS.includes(kind)) {
    const otherwise = "use list, set, map, object or tuple; optional() is only for an object's attributes";
    throw badType(`${kind}() is not a type`, didYouMean(kind, CONSTRUCTORS, otherwise), node);
  }
  if (!arg || args.length > 1)
    throw badType(`${kind}() takes one argument`, "write, for example, list(string)", node);
  if (kind === "list" || kind === "set" || kind === "map") {
    const { type, defaults } = readType(arg);
    return {
      type: { kind, element: type },
      defaults: defaults && { values: new Map(), below: () => defaults },
    };
  }
  if (arg.kind === "object" && kind === "object") return readObjectType(arg);
  if (arg.kind === "tuple" && kind === "tuple") return readTupleType(arg.items.map(readType));
  throw badType(
    `${kind}() has the wrong argument`,
    "write object({ name = string }) or tuple([string])",
    arg,
  );
}

function readTupleType(items: readonly Constraint[]): Constraint {
  const type: HclType = { kind: "tuple", items: items.map((item) => item.type) };
  if (!items.some((item) => item.defaults)) return { type };
  return { type, defaults: { values: new Map(), below: (index) => items[Number(index)]?.defaults } };
}

function readObjectType(node: ObjectExpression): Constraint {
  const attributes = new Map<string, HclType>();
  const optional = new Set<string>();
  const values = new Map<string, HclValue>();
  const below = new Map<string | number, Defaults>();
  for (const { key, value } of node.items) {
    const name = attributeName(key, attributes);
    const isOptional = value.kind === "call" && value.name === "optional";
    const [written, fallback, surplus] = isOptional ? value.args : [value];
    if (!written || surplus)
      throw badType("optional() takes a type, and perhaps a default", 'write optional(string, "a")', value);
    const { type, defaults } = readType(written);
    attributes.set(name, type);
    if (isOptional) optional.add(name);
    if (defaults) below.set(name, defaults);
    if (fallback)
      values.set(
        name,
        convert(evaluate(fallback, closedScope(createSession())), type, `the default of ${name}`),
      );
  }
  const type: HclType = { kind: "object", attributes, optional };
  return values.size + below.size > 0
    ? { type, defaults: { values, below: (step) => below.get(step) } }
    : { type };
}

function attributeName(key: Expression, earlier: ReadonlyMap<string, HclType>): string {
  if (key.kind !== "literal" || key.value.kind !== "string" || key.source.text[key.start] === '"') {
    throw badType(
      "an attribute of an object type must be a plain name",
      "remove the quotes, or use map()",
      key,
    );
  }
  if (earlier.has(key.value.value))
    throw badType(`${key.value.value} is given twice`, "remove one of the two", key);
  return key.value.value;
}

/** Fills in defaults, outermost first, and converts. Throws a `ConversionError` that names `subject`. */
export function conform(value: HclValue, { type, defaults }: Constraint, subject?: string): HclValue {
  return convert(withDefaults(value, defaults), type, subject);
}

/** Gives tuples and objects, since the parts differ in type until they are converted. */
function withDefaults(value: HclValue, defaults: Defaults | undefined): HclValue {
  if (!defaults) return value;
  if (isSequence(value)) {
    const items = value.items.map((item, i) => withDefaults(item, defaults.below(i)));
    return markedIf(value.sensitive, tupleValue(items, value.at));
  }
  if (!isMapping(value)) return value;
  const entries = new Map(value.entries);
  for (const [name, fallback] of defaults.values) {
    if ((entries.get(name)?.kind ?? "null") === "null") entries.set(name, fallback);
  }
  for (const [name, item] of entries) entries.set(name, withDefaults(item, defaults.below(name)));
  return markedIf(value.sensitive, objectValue(entries, value.at, value.keyAt));
}
