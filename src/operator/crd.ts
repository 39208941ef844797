import * as z from "zod/mini";
import { definedFields, isList, isMap, type Value, type ValueMap } from "../core/value.ts";

interface CrdDefinition {
  readonly group: string;
  readonly version: string;
  readonly kind: string;
  readonly plural: string;
  readonly scope: "Namespaced" | "Cluster";
  readonly shortNames?: readonly string[];
  readonly categories?: readonly string[];
  readonly columns: readonly { readonly name: string; readonly type: string; readonly jsonPath: string }[];
  /**
   * The object's own fields: `z.object({ spec, status })`. With a `status`, the CRD has that subresource.
   * `.check(z.meta({…}))` adds a description, or keywords such as `oneOf` and `x-kubernetes-validations`.
   */
  readonly schema: z.ZodMiniObject;
}

export function defineCrd(definition: CrdDefinition): ValueMap {
  const { group, version, kind, plural, scope, shortNames, categories, columns, schema } = definition;
  const own = toStructuralSchema(schema);
  const properties = {
    apiVersion: { type: "string" },
    kind: { type: "string" },
    metadata: { type: "object" },
    ...(own.properties as ValueMap),
  };
  const names = { kind, listKind: `${kind}List`, plural, singular: kind.toLowerCase() };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: definedFields({ ...names, shortNames, categories }),
      versions: [
        definedFields({
          name: version,
          served: true,
          storage: true,
          subresources: "status" in schema.shape ? { status: {} } : undefined,
          additionalPrinterColumns: columns,
          schema: { openAPIV3Schema: { ...own, properties } },
        }),
      ],
    },
  };
}

function toStructuralSchema(schema: z.ZodMiniType): ValueMap {
  // As input, a field with a default is not required.
  return structural(z.toJSONSchema(schema, { target: "openapi-3.0", io: "input" }) as ValueMap);
}

const PRESERVE = "x-kubernetes-preserve-unknown-fields";

/** Rewrites what the API server refuses in zod's output. Keywords added through `z.meta` pass unchanged. */
function structural(node: ValueMap): ValueMap {
  const result: Record<string, Value> = { ...node };
  const { properties, additionalProperties: rest, items } = node;
  delete result.propertyNames;
  if (isMap(properties)) {
    const fields = Object.entries(properties).map(([name, field]) => [name, structural(field as ValueMap)]);
    result.properties = Object.fromEntries(fields) as ValueMap;
    // The server prunes unknown fields itself, and refuses this keyword beside `properties`.
    delete result.additionalProperties;
    if (isMap(rest)) result[PRESERVE] = true;
  } else if (isMap(rest)) result.additionalProperties = structural(rest);
  if (isMap(items)) result.items = structural(items);
  // zod's bounds for any integer say nothing to a reader of the CRD.
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  return node.type === undefined ? untyped(result) : result;
}

function untyped({ anyOf, ...rest }: ValueMap): ValueMap {
  if (!isList(anyOf)) return { ...rest, [PRESERVE]: true };
  const types = anyOf.map((member) => (member as { type?: string }).type ?? "");
  if (types.toSorted().join() === "integer,string") return { ...rest, "x-kubernetes-int-or-string": true };
  throw new Error("a CRD can hold no union but that of an integer and a string");
}
