import { parseJson } from "../../core/json.ts";
import { byBytes } from "../../core/order.ts";
import {
  childOf,
  isMap,
  listAt,
  mapAt,
  sameValue,
  stringAt,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";

/** The field manager that last wrote a field, by the object's `managedFields`. */
export function lastManager(object: ValueMap, path: Path): string | undefined {
  const owners = listAt(object, "metadata", "managedFields").filter((entry) =>
    owns(mapAt(entry, "fieldsV1"), object, path),
  );
  const timeOf = (entry: Value): string => stringAt(entry, "time") ?? "";
  return stringAt(owners.toSorted((a, b) => byBytes(timeOf(a), timeOf(b))).at(-1), "manager");
}

function owns(fields: ValueMap, value: Value | undefined, [step, ...rest]: Path): boolean {
  const child = step === undefined ? undefined : childOf(value, step);
  if (step === undefined || child === undefined) return step === undefined;
  const key =
    typeof step === "string" ? `f:${step}` : Object.keys(fields).find((each) => namesItem(each, child));
  const inner = key === undefined ? undefined : childOf(fields, key);
  // Nothing is listed below an atomic list or map: its manager owns it whole.
  return isMap(inner) && (Object.keys(inner).length === 0 || owns(inner, child, rest));
}

/** `k:{"name":"web"}` names an item by its keys, and `v:"x"` by its value. */
function namesItem(key: string, item: Value): boolean {
  if (key.startsWith("v:")) return typeof item === "string" && key === `v:${JSON.stringify(item)}`;
  if (!key.startsWith("k:")) return false;
  const keys = parseJson(key.slice(2));
  // Only a hand-written file holds such a key, and it names no item.
  if (keys === undefined) return false;
  return Object.entries(mapAt(keys)).every(([name, value]) => sameValue(value, childOf(item, name)));
}
