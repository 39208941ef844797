// Between the engine's values and the plain data of the rest of the program.
import { isList, isMap, type Value } from "../../../core/value.ts";
import { bytesOf, textOfBytes } from "./bytes.ts";
import { Dict, int64, Sized, Slice, Struct, type GoValue } from "./value.ts";

/** Each Go decoder has its own type for whole numbers. Kubernetes' gives `int64`. */
export function toGoValue(value: Value, whole: (value: bigint) => GoValue = int64): GoValue {
  if (typeof value === "string") return bytesOf(value);
  if (isList(value)) return new Slice(value.map((item) => toGoValue(item, whole)));
  if (isMap(value))
    return new Dict(
      () => new Map(Object.entries(value).map(([key, item]) => [bytesOf(key), toGoValue(item, whole)])),
    );
  if (typeof value === "bigint") return whole(value);
  return typeof value === "number" && Number.isSafeInteger(value) ? whole(BigInt(value)) : value;
}

/** Here every integer is a `bigint`, and every `number` a float. */
export function fromGoValue(value: GoValue): Value {
  if (typeof value === "string") return textOfBytes(value);
  if (value instanceof Slice) return value.items.map(fromGoValue);
  if (value instanceof Dict)
    return Object.fromEntries(value.sorted().map(([key, item]) => [textOfBytes(key), fromGoValue(item)]));
  if (value instanceof Struct) return fromGoValue(value.json());
  return value instanceof Sized ? value.value : (value ?? null);
}

export function stringMap(map: Readonly<Record<string, Value>>): Dict {
  const entries = Object.entries(map).map(
    ([key, item]) => [bytesOf(key), typeof item === "string" ? bytesOf(item) : ""] as const,
  );
  return new Dict(entries, "string");
}
