// Between HCL values and the plain data that the rest of the program works on.
import type { Origin } from "../../../core/origin.ts";
import { isList, isMap, setKey, type Path, type Value } from "../../../core/value.ts";
import { numberFrom, toBigInt, toFloat } from "./number.ts";
import { positionOf, type Place } from "./place.ts";
import { ANY } from "./types.ts";
import {
  boolValue,
  isMapping,
  isSequence,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  type HclValue,
} from "./value.ts";

/** Plain data, without types or marks. Ask `firstUnknown` first: an unknown has no data. */
export function toData(value: HclValue): Value {
  if (value.kind === "unknown") throw new Error(`${value.cause.address} is unknown, and has no data`);
  if (value.kind === "null") return null;
  if (isSequence(value)) return value.items.map(toData);
  if (isMapping(value)) {
    const map: Record<string, Value> = {};
    for (const [key, item] of value.entries) setKey(map, key, toData(item));
    return map;
  }
  if (value.kind !== "number") return value.value;
  return typeof value.value === "number" ? value.value + 0 : (toBigInt(value.value) ?? toFloat(value.value));
}

/** Tuples and objects, whose parts are placed by the origin. */
export function fromData(data: Value, origin?: Origin, path: Path = []): HclValue {
  const at = origin && (() => origin(path));
  if (data === null) return nullValue(ANY, at);
  if (isList(data)) {
    const items = data.map((item, i) => fromData(item, origin, [...path, i]));
    return tupleValue(items, at);
  }
  if (isMap(data)) {
    const entries = Object.entries(data).map(
      ([key, item]) => [key, fromData(item, origin, [...path, key])] as const,
    );
    return objectValue(new Map(entries), at);
  }
  if (typeof data === "string") return stringValue(data, at);
  return typeof data === "boolean" ? boolValue(data, at) : numberValue(numberFrom(data), at);
}

/** The origin of `toData(value)`: a field is at its key, and a list item where its value was written. */
export function originOf(value: HclValue, fallback: Place): Origin {
  return (path) => {
    let [node, place] = [value, value.at ?? fallback];
    for (const step of path) {
      const child = partAt(node, step);
      if (!child) break;
      const key = isMapping(node) ? node.keyAt?.(String(step)) : undefined;
      [node, place] = [child, key ?? child.at ?? place];
    }
    return positionOf(place);
  };
}

function partAt(value: HclValue, step: string | number): HclValue | undefined {
  if (typeof step === "number") return isSequence(value) ? value.items[step] : undefined;
  return isMapping(value) ? value.entries.get(step) : undefined;
}
