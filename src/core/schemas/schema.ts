import { childOf, isMap, listAt, mapAt, stringAt, valueAt, type Value } from "../value.ts";

/** What a value must look like. A `type` that the validator does not know, such as `any`, allows anything. */
export interface Schema {
  readonly type: string;
  readonly allowed?: readonly Value[];
  readonly items?: Schema;
  readonly fields?: ReadonlyMap<string, Schema>;
  readonly required?: readonly string[];
  /** What a key that is not in `fields` holds. Without it, such a key is a mistake. */
  readonly others?: Schema;
}

export const ANY_SCHEMA: Schema = { type: "any" };

/** Reads the structural schema of a CRD. Patterns, bounds and CEL rules are left to the API server. */
export function fromOpenApi(node: Value | undefined): Schema {
  if (valueAt(node, "x-kubernetes-int-or-string") === true) return { type: "int-or-string" };
  const type = stringAt(node, "type") ?? "any";
  if (type === "array") return { type, items: fromOpenApi(childOf(node, "items")) };
  if (type === "object") return objectSchema(node);
  const allowed = listAt(node, "enum");
  return allowed.length > 0 ? { type, allowed } : { type };
}

function objectSchema(node: Value | undefined): Schema {
  const properties = mapAt(node, "properties");
  const fields = new Map(Object.entries(properties).map(([name, field]) => [name, fromOpenApi(field)]));
  if (valueAt(node, "x-kubernetes-embedded-resource") === true)
    for (const name of ["apiVersion", "kind", "metadata"]) fields.set(name, ANY_SCHEMA);
  const required = listAt(node, "required").filter(
    (name): name is string => typeof name === "string" && valueAt(properties, name, "default") === undefined,
  );
  const additional = childOf(node, "additionalProperties");
  const isOpen =
    isMap(additional) ||
    additional === true ||
    valueAt(node, "x-kubernetes-preserve-unknown-fields") === true;
  return { type: "object", fields, required, others: isOpen ? fromOpenApi(additional) : undefined };
}
