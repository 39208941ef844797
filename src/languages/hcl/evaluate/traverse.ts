import { didYouMean } from "../../../core/suggest.ts";
import type { Traversal, TraversalStep, Variable } from "../syntax/ast.ts";
import { HclError, invalid, isCatchable, quoted } from "../values/errors.ts";
import { formatNumber } from "../values/number.ts";
import type { Place } from "../values/place.ts";
import { ANY, isOpenType, isPrimitiveType, sameType, type HclType } from "../values/types.ts";
import {
  describeValue,
  firstUnknown,
  isMapping,
  isSequence,
  listValue,
  markedIf,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  unknownValue,
  type HclValue,
  type Mapping,
  type Sequence,
  type UnknownValue,
} from "../values/value.ts";
import { discreetly, required } from "./operands.ts";
import { spend, type Evaluate, type Namespace, type Scope } from "./scope.ts";

/** Asks the scope for something. A failure there belongs to what was referred to, so it is final. */
function resolve<T>(ask: () => T): T {
  try {
    return ask();
  } catch (error) {
    throw isCatchable(error) ? new HclError(error.problem, error.at, true) : error;
  }
}

function whole(found: HclValue | Namespace, at: Place): HclValue {
  return found.kind === "namespace" ? resolve(() => found.value(at)) : found;
}

export function evaluateVariable(node: Variable, scope: Scope): HclValue {
  const found = resolve(() => scope.lookup(node.name, node));
  return whole(found, node);
}

export function evaluateTraversal(node: Traversal, scope: Scope, evaluate: Evaluate): HclValue {
  const { target } = node;

  const follow = (from: HclValue | Namespace, steps: readonly TraversalStep[]): HclValue => {
    let current = from;
    spend(scope.session, steps.length);
    for (const step of steps) {
      if (step.kind === "splat")
        current = splat(whole(current, node), step, (item) => follow(item, step.each));
      else {
        const key = step.kind === "attribute" ? stringValue(step.name) : evaluate(step.key, scope);
        current = lazyPart(current, key, node) ?? takeStep(whole(current, node), step, key);
      }
    }
    return whole(current, node);
  };

  if (target.kind !== "variable") return follow(evaluate(target, scope), node.steps);
  return follow(
    resolve(() => scope.lookup(target.name, target)),
    node.steps,
  );
}

function lazyPart(from: HclValue | Namespace, key: HclValue, at: Place): HclValue | Namespace | undefined {
  // A namespace may put the key into a message or an address.
  if (from.kind !== "namespace" || key.sensitive) return undefined;
  if (key.kind === "number") return resolve(() => from.get(formatNumber(key.value), at));
  return key.kind === "string" ? resolve(() => from.get(key.value, at)) : undefined;
}

function takeStep(value: HclValue, step: TraversalStep, key: HclValue): HclValue {
  if (value.kind === "null") {
    throw invalid("this value is null, so it has no parts", "test for null first, or use try()", step);
  }
  if (step.kind === "attribute" && isSequence(value)) {
    const hint = `pick one item with [0].${step.name}, or all with [*].${step.name}`;
    throw invalid(`${describeValue(value)} has no attribute "${step.name}"`, hint, step);
  }
  return markedIf(value.sensitive || key.sensitive, partOf(value, key, step));
}

function partOf(value: HclValue, key: HclValue, at: Place): HclValue {
  if (isMapping(value)) return entryOf(value, key, at);
  if (value.kind === "tuple" || value.kind === "list") return itemOf(value, key, at);
  if (value.kind === "unknown" && !isPrimitiveType(value.type)) return partOfUnknown(value, key);
  const hint =
    value.kind === "set" ? "loop over it with for, or convert it with tolist()" : "remove this step";
  throw invalid(`${describeValue(value)} has no attributes or indexes`, hint, at);
}

function partOfUnknown(value: UnknownValue, key: HclValue): HclValue {
  const { outline } = value;
  const known = outline?.kind === "parts" && isMapping(outline.known) ? outline.known.entries : undefined;
  const part = unknownFrom(value, partType(value, key));
  if (key.kind === "unknown") return part;
  return (
    (key.kind === "string" && known?.get(key.value)) ||
    (outline?.kind === "word" ? { ...part, outline } : part)
  );
}

function partType({ type }: UnknownValue, key: HclValue): HclType {
  if (type.kind === "object" && key.kind === "string") return type.attributes.get(key.value) ?? ANY;
  return "element" in type ? type.element : ANY;
}

function entryOf(value: Mapping, key: HclValue, at: Place): HclValue {
  const name = required(key, "string", "the key", at);
  if (name.kind === "unknown")
    return markedIf(value.summary.innerSensitive, unknownFrom(name, value.element));
  const found = value.entries.get(name.value);
  if (found) return found;
  const otherwise = "check the name, or give a fallback with try() or lookup()";
  if (key.sensitive) throw invalid(`this ${value.kind} lacks the given sensitive key`, otherwise, at);
  // `try` makes this a common path, so a large map is not searched for a near miss.
  const known = value.sensitive || value.entries.size > 50 ? [] : value.entries.keys();
  const what = value.kind === "map" ? "key" : "attribute";
  throw invalid(
    `this ${value.kind} has no ${what} ${quoted(name.value)}`,
    didYouMean(name.value, known, otherwise),
    at,
  );
}

function itemOf(value: Sequence, key: HclValue, at: Place): HclValue {
  const index = required(key, "number", "the index", at);
  if (index.kind === "unknown")
    return markedIf(value.summary.innerSensitive, unknownFrom(index, value.element));
  const found = typeof index.value === "number" ? value.items[index.value] : undefined;
  if (found) return found;
  const secret = value.sensitive || key.sensitive;
  const detail = secret ? "" : ` ${formatNumber(index.value)}: its length is ${value.items.length}`;
  throw invalid(
    `this ${value.kind} has no such index${detail}`,
    "count from 0, or give a fallback with try()",
    at,
  );
}

function splat(value: HclValue, at: Place, each: (item: HclValue) => HclValue): HclValue {
  if (value.kind === "null") {
    if (!["list", "set", "tuple"].includes(value.type.kind))
      return markedIf(value.sensitive, tupleValue([], at));
    throw invalid(`[*] cannot be applied to a null ${value.type.kind}`, "test for null first", at);
  }
  const unknown = value.kind === "unknown" || value.kind === "set" ? firstUnknown(value) : undefined;
  if (unknown) return markedIf(value.sensitive, unknownFrom(unknown));
  // Marking each item would outlast nonsensitive(), and a missing attribute must not offer its keys.
  const items = discreetly(value, "[*]", () => (isSequence(value) ? value.items : [value]).map(each));
  if (value.kind !== "list" && value.kind !== "set") return markedIf(value.sensitive, tupleValue(items, at));
  const types = items.length > 0 ? items.map(typeOf) : [emptySplatType(value.element, each)];
  const [element = ANY] = types;
  const alike = !isOpenType(element) || types.every((type) => sameType(type, element));
  return markedIf(value.sensitive, alike ? listValue(items, element, at) : tupleValue(items, at));
}

/** The steps are taken on a stand-in, to learn what an empty list would have held. */
function emptySplatType(element: HclType, each: (item: HclValue) => HclValue): HclType {
  return typeOf(each(unknownValue({ address: "[*]", reason: "has no items" }, element)));
}
