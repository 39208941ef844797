import type * as z from "zod/mini";
import { errorAt, type Finding } from "./finding.ts";
import type { Origin } from "./origin.ts";
import { withoutStrayValue } from "./secret-text.ts";
import { closest } from "./suggest.ts";
import { describeType, formatPath, sameValue, valueAt, type Path, type Value } from "./value.ts";

/** One way in which a value departs from its schema. */
export type Mismatch =
  | { readonly kind: "unknown-field"; readonly path: Path; readonly known: readonly string[] }
  | {
      readonly kind: "wrong-type";
      readonly path: Path;
      readonly expected: string;
      readonly found: Value | undefined;
    }
  | {
      readonly kind: "wrong-value";
      readonly path: Path;
      readonly allowed: readonly string[];
      readonly found: Value | undefined;
    }
  | { readonly kind: "other"; readonly path: Path; readonly message: string; readonly isEmpty: boolean };

/** Every mismatch between a value and a zod schema. Callers go on with their input, not with zod's copy. */
export function findMismatches(schema: z.ZodMiniType, value: Value): Mismatch[] {
  const { error } = schema.safeParse(value);
  return (error?.issues ?? []).flatMap((issue): Mismatch[] => {
    const path = issue.path as Path;
    const found = valueAt(value, ...path);
    if (issue.code === "unrecognized_keys") {
      const known = fieldsAt(schema, path);
      return issue.keys.map((key) => ({ kind: "unknown-field", path: [...path, key], known }));
    }
    if (issue.code === "invalid_type") return [{ kind: "wrong-type", path, expected: issue.expected, found }];
    if (issue.code === "invalid_value")
      return [{ kind: "wrong-value", path, allowed: issue.values.map(String), found }];
    return [{ kind: "other", path, message: issue.message, isEmpty: found === "" || sameValue(found, []) }];
  });
}

/** The parts of zod's definitions that lead from a schema to its children. */
interface Definition {
  readonly type: string;
  readonly innerType?: z.ZodMiniType;
  readonly element?: z.ZodMiniType;
  readonly valueType?: z.ZodMiniType;
  readonly shape?: Readonly<Record<string, z.ZodMiniType>>;
}

/** What a schema describes, looking through `optional` and `nullable`. */
export function definitionOf(schema: z.ZodMiniType): Definition {
  const definition = schema.def as Definition;
  return definition.innerType ? definitionOf(definition.innerType) : definition;
}

function fieldsAt(schema: z.ZodMiniType | undefined, path: Path): string[] {
  if (!schema) return [];
  const { element, valueType, shape = {} } = definitionOf(schema);
  const [step, ...rest] = path;
  return step === undefined ? Object.keys(shape) : fieldsAt(element ?? valueType ?? shape[step], rest);
}

const TYPE_NAMES: Readonly<Record<string, string>> = {
  array: "a list",
  object: "a map",
  record: "a map",
  boolean: "true or false",
};

/** Words a mismatch as an error of the given area, such as `generator`. */
export function mismatchFinding(mismatch: Mismatch, origin: Origin, area: string): Finding {
  const [message, hint] = explain(mismatch, formatPath(mismatch.path) || "the document");
  const name = mismatch.kind === "other" ? "wrong-value" : mismatch.kind;
  return errorAt(origin(mismatch.path), { rule: `${area}/${name}`, message, hint });
}

function explain(mismatch: Mismatch, field: string): [message: string, hint: string] {
  if (mismatch.kind === "other")
    return [`${field} is ${mismatch.isEmpty ? "empty" : "not valid"}`, mismatch.message];
  if (mismatch.kind === "unknown-field") {
    const key = String(mismatch.path.at(-1));
    return [
      `unknown field ${field.slice(0, field.length - key.length)}${withoutStrayValue(key)}`,
      offer(mismatch.path.at(-1), mismatch.known, "remove it; the fields here are"),
    ];
  }
  if (mismatch.found === undefined) return [`${field} is missing`, `add ${String(mismatch.path.at(-1))}`];
  if (mismatch.kind === "wrong-value") {
    return [
      `${field} has a value that is not allowed`,
      offer(mismatch.found, mismatch.allowed, "use one of"),
    ];
  }
  const expected = TYPE_NAMES[mismatch.expected] ?? `a ${mismatch.expected}`;
  const quotable = mismatch.expected === "string" && typeof mismatch.found !== "object";
  const hint = quotable ? "put the value in quotes" : `write ${expected} here, and check the indentation`;
  return [`${field} must be ${expected}, but is ${describeType(mismatch.found)}`, hint];
}

function offer(written: Value | undefined, known: readonly string[], otherwise: string): string {
  const meant = typeof written === "string" ? closest(written, known) : undefined;
  return meant === undefined ? `${otherwise} ${known.join(", ")}` : `did you mean "${meant}"?`;
}
