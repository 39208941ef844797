import type { Expression, ForExpression, Loop } from "../syntax/ast.ts";
import { invalid, quoted } from "../values/errors.ts";
import type { Place } from "../values/place.ts";
import { sortedEntries } from "../values/types.ts";
import {
  describeValue,
  firstUnknown,
  isMapping,
  isSequence,
  markedIf,
  numberValue,
  objectValue,
  placeOfKey,
  stringValue,
  tupleValue,
  unknownFrom,
  type HclValue,
  type Mapping,
  type Sequence,
  type StringValue,
  type UnknownValue,
} from "../values/value.ts";
import { discreetly, required } from "./operands.ts";
import { spend, withName, type Evaluate, type Scope } from "./scope.ts";

/** Keys and values in the order that `for` visits them. A set's key is its value. Marks are not passed on. */
export function elementsOf(collection: Sequence | Mapping): [key: HclValue, value: HclValue][] {
  if (isSequence(collection)) {
    return collection.items.map((item, i) => [collection.kind === "set" ? item : numberValue(i), item]);
  }
  return sortedEntries(collection.entries).map(([key, item]) => [
    stringValue(key, placeOfKey(collection, key)),
    item,
  ]);
}

/** Runs a loop's body once for each element, or gives the unknown that hides the elements. */
export function runLoop(
  loop: Loop,
  collection: HclValue,
  scope: Scope,
  body: (scope: Scope) => void,
): UnknownValue | undefined {
  if (collection.kind === "unknown") return collection;
  if (!isSequence(collection) && !isMapping(collection)) {
    const hint =
      collection.kind === "null" ? "fall back to an empty one: coalesce(VALUE, [])" : "put it in brackets";
    throw invalid(`for needs a collection, but this is ${describeValue(collection)}`, hint, loop.collection);
  }
  // Unknown items of a set may merge or sort anywhere.
  if (collection.kind === "set" && collection.items.length > 1 && firstUnknown(collection))
    return firstUnknown(collection);
  discreetly(collection, "this loop", () => {
    for (const [key, value] of elementsOf(collection)) {
      spend(scope.session, 1);
      const keyed = loop.keyName === undefined ? scope : withName(scope, loop.keyName, key);
      body(withName(keyed, loop.valueName, value));
    }
  });
  return undefined;
}

export function evaluateFor(node: ForExpression, scope: Scope, evaluate: Evaluate): HclValue {
  const collection = evaluate(node.collection, scope);
  const [keys, values]: [StringValue[], HclValue[]] = [[], []];
  let sensitive = collection.sensitive;
  let unknown: UnknownValue | undefined;

  const deciding = <K extends "bool" | "string">(part: Expression, kind: K, inner: Scope): HclValue => {
    const value: HclValue = required(
      evaluate(part, inner),
      kind,
      kind === "bool" ? "the condition" : "the key",
      part,
    );
    sensitive ||= value.sensitive;
    if (value.kind === "unknown") unknown ??= value;
    return value;
  };

  const hidden = runLoop(node, collection, scope, (inner) => {
    const wanted = node.condition && deciding(node.condition, "bool", inner);
    if (wanted && !(wanted.kind === "bool" && wanted.value)) return;
    const key = node.key && deciding(node.key, "string", inner);
    if (key?.kind === "unknown") return;
    if (key?.kind === "string") keys.push(key);
    values.push(evaluate(node.value, inner));
  });
  unknown ??= hidden;
  if (unknown) return markedIf(sensitive, unknownFrom(unknown));
  return markedIf(sensitive, node.key ? gather(node, keys, values, sensitive) : tupleValue(values, node));
}

function gather(
  node: ForExpression,
  keys: readonly StringValue[],
  values: readonly HclValue[],
  secret = false,
): HclValue {
  const groups = new Map<string, { readonly at: Place | undefined; readonly items: HclValue[] }>();
  for (const [i, item] of values.entries()) {
    const { value: key = "", at } = keys[i] ?? {};
    const group = groups.get(key);
    if (!group) groups.set(key, { at, items: [item] });
    else if (node.groups) group.items.push(item);
    else {
      const message = `two items give the same key${secret ? "" : ` ${quoted(key)}`}`;
      throw invalid(message, "make the keys distinct, or write ... after the value to group them", node.key);
    }
  }
  const entries = new Map<string, HclValue>();
  for (const [key, { items }] of groups)
    entries.set(key, (!node.groups && items[0]) || tupleValue(items, node));
  return objectValue(entries, node, (key) => groups.get(key)?.at);
}
