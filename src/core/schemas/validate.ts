import { parseDuration } from "../duration.ts";
import type { Mismatch } from "../shape.ts";
import { closest } from "../suggest.ts";
import { childOf, isList, isMap, type Value, type ValueMap } from "../value.ts";
import type { Schema } from "./schema.ts";

interface Leniency {
  /** Fields may be left out. */
  readonly isFragment: boolean;
  /** Text with `{{` may become anything. */
  readonly hasTemplates: boolean;
}

/** A mismatch; for an unknown field, with the place nearby where a field of that name belongs. */
export type Departure = Mismatch & { readonly belongs?: string };

const isString = (value: Value): boolean => typeof value === "string";
const isNumber = (value: Value): boolean => typeof value === "number" || typeof value === "bigint";
const isInteger = (value: Value): boolean => Number.isInteger(value) || typeof value === "bigint";

/** For each type: how messages name it, and its test. */
const TYPES = new Map<string, readonly [string, (value: Value) => boolean]>([
  ["string", ["string", isString]],
  ["base64", ["string", isString]],
  ["interval", ["string", isString]],
  ["boolean", ["boolean", (value) => typeof value === "boolean"]],
  ["integer", ["whole number", isInteger]],
  ["number", ["number", isNumber]],
  ["int-or-string", ["whole number or a string", (value) => isString(value) || isInteger(value)]],
  ["quantity", ["quantity", (value) => isString(value) || isNumber(value)]],
  ["array", ["array", isList]],
  ["object", ["object", isMap]],
]);

const QUANTITY = /^[-+]?(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?\d+)?$/;

function isBase64(text: string): boolean {
  const joined = text.replaceAll(/[\r\n]/g, "");
  return joined.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(joined);
}

function isInterval(text: string): boolean {
  return text === "watch" || text === "never" || parseDuration(text) !== undefined;
}

/** For the types that are text in some form: the fix, and its test. */
const FORMS = new Map<string, readonly [string, (text: string) => boolean]>([
  ["base64", ["encode the value as base64; a Secret takes plain text in stringData", isBase64]],
  ["quantity", ["write a quantity such as 500m, 2 or 128Mi", (text) => QUANTITY.test(text.trim())]],
  ["interval", ["write watch, never, or a duration such as 90s or 12h", isInterval]],
]);

/** Every way in which an object departs from its schema. As for the API server, a null is an absent field. */
export function validate(
  object: ValueMap,
  schema: Schema,
  { isFragment, hasTemplates }: Leniency,
): Departure[] {
  const found: Departure[] = [];
  // One path is kept for the whole walk, and copied only for a mismatch.
  const path: (string | number)[] = [];
  const isTemplate = (value: Value): boolean =>
    hasTemplates && typeof value === "string" && value.includes("{{");

  function visit(step: string | number, value: Value, own: Schema, parent: Schema | undefined): void {
    const type = TYPES.get(own.type);
    if (value === null || !type || isTemplate(value)) return;
    path.push(step);
    if (!type[1](value)) found.push({ kind: "wrong-type", path: [...path], expected: type[0], found: value });
    else if (isMap(value)) visitMap(value, own, parent);
    else if (isList(value)) value.forEach((item, i) => own.items && visit(i, item, own.items, parent));
    else visitScalar(value, own);
    path.pop();
  }

  function visitScalar(value: Value, { type, allowed }: Schema): void {
    if (allowed && !allowed.includes(value)) {
      const words = allowed
        .filter((word) => word !== "")
        .map((word) => (isString(word) ? word : JSON.stringify(word)));
      found.push({ kind: "wrong-value", path: [...path], allowed: words as string[], found: value });
    }
    const form = FORMS.get(type);
    if (form && typeof value === "string" && !form[1](value))
      found.push({ kind: "other", path: [...path], message: form[0], isEmpty: value === "" });
  }

  function visitMap(map: ValueMap, own: Schema, parent: Schema | undefined): void {
    const unknown: string[] = [];
    for (const key of Object.keys(map)) {
      const field = own.fields?.get(key) ?? own.others;
      if (field) visit(key, map[key] ?? null, field, own);
      else if (!isTemplate(key)) unknown.push(key);
    }
    for (const key of unknown) {
      const known = [...(own.fields?.keys() ?? [])];
      found.push({ kind: "unknown-field", path: [...path, key], known, belongs: homeOf(key, own, parent) });
    }
    if (!isFragment && path[0] !== "status") requireFields(map, own, unknown);
  }

  function requireFields(map: ValueMap, { required = [] }: Schema, unknown: readonly string[]): void {
    for (const name of required) {
      // A misspelt field is one mistake, and is already reported.
      if ((childOf(map, name) ?? null) !== null || closest(name, unknown) !== undefined) continue;
      found.push({ kind: "wrong-type", path: [...path, name], expected: "", found: undefined });
    }
  }

  visitMap(object, schema, undefined);
  return found;
}

/** Where a wrongly indented field would be right. */
function homeOf(key: string, own: Schema, parent: Schema | undefined): string | undefined {
  if (parent?.fields?.has(key)) return "one level up";
  const holders = [...(own.fields ?? [])].filter(
    ([name, field]) => name !== "status" && (field.items ?? field).fields?.has(key),
  );
  return holders.length === 1 ? `under ${holders[0]?.[0]}` : undefined;
}
