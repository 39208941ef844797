import type { Word } from "../../apis/rbac/access-model.ts";
import { within, type Sourced } from "../../core/origin.ts";
import { childOf, isList, isMap, type Value } from "../../core/value.ts";

/** One step down, with its origin. What is absent is null. */
export function fieldOf({ object, origin }: Sourced<Value>, key: string | number): Sourced<Value> {
  return { object: childOf(object, key) ?? null, origin: within(origin, key) };
}

export function itemsAt({ object, origin }: Sourced<Value>, key: string): Sourced<Value>[] {
  const list = childOf(object, key);
  if (!isList(list)) return [];
  return list.map((item, index) => ({ object: item, origin: (path) => origin([key, index, ...path]) }));
}

export function holdsMap(field: Sourced<Value>): field is Sourced {
  return isMap(field.object);
}

export function holdsString(field: Sourced<Value>): field is Word {
  return typeof field.object === "string";
}

/** Whether a key was given a value other than null, an empty string or an empty list. */
export function isFilled({ object }: Sourced<Value>, key: string): boolean {
  const value = childOf(object, key) ?? "";
  return isList(value) ? value.length > 0 : value !== "";
}
