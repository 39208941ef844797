import type * as z from "zod/mini";
import { definitionOf } from "../../core/shape.ts";
import { isList, isMap, setKey, type Path, type Value, type ValueMap } from "../../core/value.ts";
import { WORD_BOOLEANS } from "../../core/yaml/scalars.ts";

interface Coercion {
  /** The text that a scalar was written as, before YAML gave it a type. */
  readonly writtenAt: (path: Path) => string | undefined;
  readonly onWordBoolean: (path: Path, value: boolean) => void;
}

const RETYPED_TIME = /^\d{4}-\d\d-\d\dT/;

/**
 * Types a config as Go's decoder does, which goes by the field rather than the text: a string field
 * keeps `1.10` as written, a boolean field takes `yes`, and an empty list item is left out.
 */
export function coerce(schema: z.ZodMiniType, root: Value, { writtenAt, onWordBoolean }: Coercion): Value {
  const path: (string | number)[] = [];

  function below(step: string | number, child: z.ZodMiniType | undefined, value: Value): Value {
    if (!child || value === null) return value;
    path.push(step);
    const result = visit(child, value);
    path.pop();
    return result;
  }

  function visit(node: z.ZodMiniType, value: Value): Value {
    const { type, element, valueType, shape } = definitionOf(node);
    if (isList(value)) {
      return element
        ? value.map((item, i) => below(i, element, item)).filter((item) => item !== null)
        : value;
    }
    if (isMap(value)) return visitMap(value, shape, valueType);
    if (type === "string") return asText(value);
    return type === "boolean" ? asBoolean(value) : value;
  }

  function visitMap(
    map: ValueMap,
    shape?: Readonly<Record<string, z.ZodMiniType>>,
    each?: z.ZodMiniType,
  ): ValueMap {
    const result: Record<string, Value> = {};
    for (const key in map) {
      const field = shape && Object.hasOwn(shape, key) ? shape[key] : each;
      setKey(result, key, below(key, field, map[key] ?? (each ? "" : null)));
    }
    return result;
  }

  function asText(value: Value): Value {
    return typeof value === "string" && !RETYPED_TIME.test(value) ? value : (writtenAt(path) ?? value);
  }

  function asBoolean(value: Value): Value {
    const meant = typeof value === "string" ? WORD_BOOLEANS.get(value) : undefined;
    if (meant !== undefined) onWordBoolean([...path], meant);
    return meant ?? value;
  }

  return visit(schema, root);
}
