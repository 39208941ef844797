import { childOf, setKey, type Scalar, type Value, type ValueMap } from "../value.ts";
import { NOT_PLAIN } from "../yaml/escapes.ts";
import { looksTyped } from "../yaml/scalars.ts";

/** One line that YAML reads as a list or a map. A `{{ template }}` is neither, but a syntax error. */
const COLLECTION = /^(?!.*\n)(- |\[.*\]$|\{(?!\{).*\}$|\w.*:( |$))/;
const UNPRINTABLE = /[^ -~\u00a0-\u2027\u202a-\ud7ff\ue000-\ufefe\uff00-\ufffd]/;

/**
 * Kustomize keeps a field's quotes when a patch sets it, which turns a number or a boolean into a string.
 * The quotes are those that Go's YAML library gave the first value, and they last from patch to patch.
 */
export class Quoting {
  /** Whether a field is quoted, where its present value suggests otherwise. */
  readonly #inherited = new Map<ValueMap, ReadonlyMap<string, boolean>>();

  /** Whether every field's quotes can still be told from its value. */
  get isPlain(): boolean {
    return this.#inherited.size === 0;
  }

  /** Gives the fields that a patch has just set in `result` the quotes that they had in `own`. */
  carry(own: ValueMap, patch: ValueMap, result: Record<string, Value>): void {
    const before = this.#inherited.get(own);
    let after = before && lasting(own, before);
    for (const key in patch) {
      const old = childOf(own, key);
      const given = childOf(result, key);
      after?.delete(key);
      if (old === undefined || !isPlainValue(given)) continue;
      const isQuoted = before?.get(key) ?? isWrittenQuoted(old);
      const value = isQuoted ? scalarText(given) : given;
      setKey(result, key, value);
      if (isQuoted !== isWrittenQuoted(value)) (after ??= new Map()).set(key, isQuoted);
    }
    if (after) this.#inherited.set(result, after);
  }

  /** Follows a map that a patch does not mention. */
  pass(own: ValueMap, result: ValueMap): void {
    const before = this.#inherited.get(own);
    if (before) this.#inherited.set(result, lasting(own, before));
  }
}

function isPlainValue(value: Value | undefined): value is Scalar {
  return value !== undefined && typeof value !== "object";
}

/** A string that needs quotes to stay one gets them from the next patch that passes it by. */
function lasting(map: ValueMap, styles: ReadonlyMap<string, boolean>): Map<string, boolean> {
  return new Map([...styles].filter(([key, isQuoted]) => isQuoted || !regainsQuotes(map[key] as string)));
}

function regainsQuotes(text: string): boolean {
  return text !== "" && (looksTyped(text) || COLLECTION.test(text));
}

/** Whether Go writes a value in quotes or as a block. */
function isWrittenQuoted(value: Value): boolean {
  return typeof value === "string" && (looksTyped(value) || NOT_PLAIN.test(value) || UNPRINTABLE.test(value));
}

/** A scalar as Go writes it. */
export function scalarText(value: Scalar): string {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value);
  if (!Number.isFinite(value)) return Number.isNaN(value) ? ".nan" : `${value < 0 ? "-" : ""}.inf`;
  const size = Math.abs(value);
  return size >= 1e-4 && size < 1e6 ? String(value) : value.toExponential().replace(/e([-+])(\d)$/, "e$10$2");
}
