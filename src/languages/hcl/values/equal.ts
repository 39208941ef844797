import { compareNumbers } from "./number.ts";
import { BOOL, sameType } from "./types.ts";
import {
  boolValue,
  firstUnknown,
  isMapping,
  isSequence,
  typeOf,
  unknownFrom,
  type BoolValue,
  type HclValue,
  type UnknownValue,
} from "./value.ts";

/** HCL's `==`, which never converts. Marks are the caller's business. */
export function equals(a: HclValue, b: HclValue): BoolValue | UnknownValue {
  const unknown = firstUnknown(a) ?? firstUnknown(b);
  if (unknown) return mayBeEqual(a, b) ? unknownFrom(unknown, BOOL) : boolValue(false);
  if (a.kind === "null" || b.kind === "null") return boolValue(a.kind === b.kind);
  return boolValue(sameType(typeOf(a), typeOf(b)) && mayBeEqual(a, b));
}

/** False when the known parts already differ. */
function mayBeEqual(a: HclValue, b: HclValue | undefined): boolean {
  if (b === undefined) return false;
  if (a.kind === "unknown" || b.kind === "unknown") return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === "number" && b.kind === "number") return compareNumbers(a.value, b.value) === 0;
  return "value" in a && "value" in b ? a.value === b.value : partsMayBeEqual(a, b);
}

function partsMayBeEqual(a: HclValue, b: HclValue): boolean {
  if (isSequence(a) && isSequence(b)) {
    if (a.kind === "set" && (firstUnknown(a) ?? firstUnknown(b))) return true;
    return a.items.length === b.items.length && a.items.every((item, i) => mayBeEqual(item, b.items[i]));
  }
  if (!isMapping(a) || !isMapping(b)) return true;
  if (a.entries.size !== b.entries.size) return false;
  return [...a.entries].every(([key, item]) => mayBeEqual(item, b.entries.get(key)));
}
