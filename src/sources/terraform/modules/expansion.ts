import { LIMITS } from "../../../core/limits.ts";
import { basisOf } from "../../../languages/hcl/evaluate/basis.ts";
import { evaluate } from "../../../languages/hcl/evaluate/evaluate.ts";
import { elementsOf } from "../../../languages/hcl/evaluate/loops.ts";
import { required } from "../../../languages/hcl/evaluate/operands.ts";
import { withName, type Namespace, type Scope } from "../../../languages/hcl/evaluate/scope.ts";
import type { Attribute, Block } from "../../../languages/hcl/syntax/ast.ts";
import { pastLimit, type HclError } from "../../../languages/hcl/values/errors.ts";
import { toFloat } from "../../../languages/hcl/values/number.ts";
import type { Place } from "../../../languages/hcl/values/place.ts";
import {
  describeValue,
  firstUnknown,
  isMapping,
  markedIf,
  nullValue,
  numberValue,
  objectValue,
  tupleValue,
  unknownFrom,
  type HclValue,
  type UnknownValue,
} from "../../../languages/hcl/values/value.ts";
import { keySuffix } from "../resources/address.ts";
import { blocksOfType } from "./configuration.ts";
import { mistake } from "./mistakes.ts";
import type { Module } from "./run.ts";

/** The instances of a resource or a module call. Each is made on first use, so limits are met at once. */
export type Expansion<T> =
  | { readonly by: "count" | "for_each" | "enabled"; readonly instances: ReadonlyMap<string, () => T> }
  | {
      readonly by: "unknown";
      readonly value: UnknownValue;
      readonly argument: Attribute;
      /** An instance that stands for all that there may be: its `each` or `count` is unknown. */
      readonly any: () => T;
    };

/** Makes one instance, given the end of its address, such as `["a"]`, and a scope with `each` or `count`. */
type Make<T> = (suffix: string, scope: Scope) => T;

export function expand<T>({ run, scope }: Module, block: Block, make: Make<T>): Expansion<T> {
  const counted: Make<() => T> = (suffix, inner) => {
    let made: T | undefined;
    if (++run.instances <= LIMITS.terraformInstances) return () => (made ??= make(suffix, inner));
    const message = `this root module has more than the limit of ${LIMITS.terraformInstances} instances`;
    throw pastLimit(message, "split it into several root modules", block);
  };
  const one = (): Expansion<T> => ({ by: "enabled", instances: new Map([["", counted("", scope)]]) });
  const argument = repetition(block);
  if (!argument) return one();
  const value = evaluate(argument.expression, scope);
  const unknown = unknownKeys(value);
  if (unknown) {
    const some = { ...unknownFrom(unknown), basis: () => basisOf(value) };
    const inner = withName(scope, argument.name === "count" ? "count" : "each", some);
    return { by: "unknown", value: some, argument, any: () => make("[*]", inner) };
  }
  if (argument.name === "count") return byCount(value, argument, scope, counted);
  if (argument.name === "for_each") {
    if (value.sensitive && !run.hasUnmarkedSecrets) throw sensitiveKeys(argument);
    return byKeys(value, argument, scope, counted);
  }
  const enabled = required(value, "bool", "enabled", argument);
  return enabled.kind === "bool" && enabled.value ? one() : { by: "enabled", instances: new Map() };
}

/** What hides a collection's keys. Unknown items leave those of a map or a list known, but not a set's. */
export function unknownKeys(value: HclValue): UnknownValue | undefined {
  return value.kind === "unknown" || value.kind === "set" ? firstUnknown(value) : undefined;
}

function repetition({ body }: Block): Attribute | undefined {
  const [first, second] = [
    body.attributes.get("count"),
    body.attributes.get("for_each"),
    blocksOfType(body, "lifecycle")[0]?.body.attributes.get("enabled"),
  ].filter((attribute) => attribute !== undefined);
  if (!second) return first;
  throw invalidRepetition(`${first?.name} and ${second.name} cannot be used together`, "keep one", second);
}

function invalidRepetition(message: string, hint: string, at: Place): HclError {
  return mistake("invalid-repetition", message, hint, at);
}

function sensitiveKeys(at: Place): HclError {
  const hint = "loop over nonsensitive(keys(…)), and look each value up";
  return invalidRepetition("for_each cannot be sensitive, since its keys become addresses", hint, at);
}

function checkSize(size: number, argument: Attribute): void {
  if (size <= LIMITS.terraformRepetition) return;
  const message = `${argument.name} makes more than the limit of ${LIMITS.terraformRepetition} instances`;
  throw pastLimit(message, "check the value, or split the block", argument);
}

function byCount<T>(value: HclValue, argument: Attribute, scope: Scope, make: Make<() => T>): Expansion<T> {
  const number = required(value, "number", "count", argument);
  const count = number.kind === "number" ? toFloat(number.value) : NaN;
  checkSize(count, argument);
  if (!Number.isInteger(count) || count < 0)
    throw invalidRepetition(
      "count must be a whole number, and not negative",
      "use max() or ceil()",
      argument,
    );
  const instances = new Map<string, () => T>();
  for (let index = 0; index < count; index++) {
    const names = objectValue(new Map([["index", numberValue(index)]]));
    instances.set(String(index), make(`[${index}]`, withName(scope, "count", names)));
  }
  return { by: "count", instances };
}

function byKeys<T>(value: HclValue, argument: Attribute, scope: Scope, make: Make<() => T>): Expansion<T> {
  if (!isMapping(value) && value.kind !== "set") {
    const hint = value.kind === "null" ? "use {} for no instances" : "use toset(), or build a map with for";
    throw invalidRepetition(
      `for_each needs a map or a set, but this is ${describeValue(value)}`,
      hint,
      argument,
    );
  }
  const elements = elementsOf(value);
  checkSize(elements.length, argument);
  const instances = new Map<string, () => T>();
  for (const [key, item] of elements) {
    if (key.kind !== "string") {
      const message = `a set in for_each must hold strings, but this holds ${describeValue(key)}`;
      throw invalidRepetition(message, "build a map with for, keyed by a name", argument);
    }
    const each = pair(markedIf(value.sensitive, key), markedIf(value.sensitive, item));
    const suffix = keySuffix(value.sensitive ? undefined : key.value, instances.size);
    instances.set(key.value, make(suffix, withName(scope, "each", each)));
  }
  return { by: "for_each", instances };
}

/** `each`, or the iterator of a dynamic block. */
export function pair(key: HclValue, value: HclValue): HclValue {
  return objectValue(new Map<string, HclValue>().set("key", key).set("value", value));
}

/** What a reference to the block sees. Asking for one instance leaves the others unevaluated. */
export function referenceTo(expansion: Expansion<{ readonly reference: Namespace }>): Namespace | HclValue {
  if (expansion.by === "unknown") return unknownFrom(expansion.value);
  const { by, instances } = expansion;
  if (by === "enabled") return instances.get("")?.().reference ?? nullValue();
  return {
    kind: "namespace",
    get: (key) => instances.get(key)?.().reference,
    value(at) {
      const values = new Map([...instances].map(([key, instance]) => [key, instance().reference.value(at)]));
      return by === "count" ? tupleValue([...values.values()], at) : objectValue(values, at);
    },
  };
}
