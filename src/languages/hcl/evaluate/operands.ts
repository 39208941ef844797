import { convert } from "../values/convert.ts";
import { invalid, isCatchable, withheld, type HclError } from "../values/errors.ts";
import type { Place } from "../values/place.ts";
import type { HclValue, UnknownValue } from "../values/value.ts";

type Primitive = "string" | "number" | "bool";

/** Converts a value that must be a primitive and not null. A failure points at the use, not at the value. */
export function required<K extends Primitive>(
  value: HclValue,
  kind: K,
  subject: string,
  at: Place,
): Extract<HclValue, { kind: K }> | UnknownValue {
  if (value.kind === "null") {
    throw invalid(`${subject} is null`, "give it a value, or test for null with a conditional first", at);
  }
  try {
    return convert(value, { kind }, subject) as Extract<HclValue, { kind: K }> | UnknownValue;
  } catch (error) {
    if (isCatchable(error)) error.at = at;
    throw error;
  }
}

/** The result, or the error if it is one that may be ignored. */
export function attempt<T>(work: () => T): T | HclError {
  try {
    return work();
  } catch (error) {
    if (isCatchable(error)) return error;
    throw error;
  }
}

/** Works on the parts of a collection, which carry no mark even when the collection is sensitive. */
export function discreetly<T>(collection: HclValue, what: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw collection.sensitive ? withheld(error, what) : error;
  }
}
