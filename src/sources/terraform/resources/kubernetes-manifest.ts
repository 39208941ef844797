import type { Rendered } from "../../../model/rendered.ts";
import { ANY_OBJECT, SHIPPED_KINDS } from "../../../core/schemas/known-kinds.ts";
import type { Schema as ObjectSchema } from "../../../core/schemas/schema.ts";
import { ConversionError, convert } from "../../../languages/hcl/values/convert.ts";
import { ANY, BOOL, listType, NUMBER, STRING, type HclType } from "../../../languages/hcl/values/types.ts";
import {
  describeValue,
  isMapping,
  isSequence,
  markedIf,
  tupleValue,
  type HclValue,
  type Mapping,
} from "../../../languages/hcl/values/value.ts";
import { changeEntries } from "./fields.ts";
import { checkIdentity, invalidResource, objectFrom } from "./outcome.ts";
import { argumentOf, schemaOf, TUNING, type Instance, type ResourceType } from "./schema.ts";

export const KUBERNETES_MANIFEST: ResourceType = {
  schema: schemaOf({
    manifest: { type: ANY, required: true },
    object: { type: ANY, computed: true },
    computed_fields: { type: listType(STRING) },
    wait_for: { type: ANY },
    field_manager: TUNING,
    timeouts: TUNING,
    wait: TUNING,
  }),
  render,
  fieldsOf: ([argument, ...path]) => (argument === "manifest" || argument === "object" ? [path] : []),
};

function render(instance: Instance): Rendered {
  const { address, values } = instance;
  const manifest = argumentOf(values, "manifest");
  const at = values.keyAt?.("manifest");
  if (manifest.kind === "unknown") return objectFrom(manifest, instance);
  if (!isMapping(manifest)) {
    const hint = "write one object in braces; yamldecode() makes one of YAML text";
    throw invalidResource(`the manifest of ${address} is ${describeValue(manifest)}`, hint, at);
  }
  const result = objectFrom(asSent(manifest, schemaFor(manifest)), instance);
  for (const source of result.objects) checkIdentity(source);
  return result;
}

function schemaFor(manifest: Mapping): ObjectSchema {
  const [apiVersion, kind] = ["apiVersion", "kind"].map((key) => {
    const value = argumentOf(manifest, key);
    return value.kind === "string" ? value.value : undefined;
  });
  const known = SHIPPED_KINDS.find((one) => one.kind === kind && one.apiVersion === apiVersion);
  return known?.schema() ?? ANY_OBJECT;
}

/** The provider drops nulls, and converts each value to the type that the server's schema gives it. */
function asSent(value: HclValue, schema: ObjectSchema | undefined): HclValue {
  if (isMapping(value))
    return changeEntries(value, (item, key) =>
      item.kind === "null" ? undefined : asSent(item, schema?.fields?.get(key) ?? schema?.others),
    );
  if (!isSequence(value)) return asScalar(value, schema?.type ?? "any");
  const items = value.items.map((item) => asSent(item, schema?.items));
  return markedIf(value.sensitive, tupleValue(items, value.at));
}

const SCALAR_TYPES: Readonly<Record<string, HclType>> = {
  string: STRING,
  base64: STRING,
  quantity: STRING,
  integer: NUMBER,
  number: NUMBER,
  boolean: BOOL,
};

/** A value that does not convert stays as written, for `check` and the server to refuse. */
function asScalar(value: HclValue, schemaType: string): HclValue {
  const isDigits = value.kind === "string" && /^[-+]?\d+$/.test(value.value);
  const type = schemaType === "int-or-string" && isDigits ? NUMBER : SCALAR_TYPES[schemaType];
  try {
    return type ? convert(value, type) : value;
  } catch (error) {
    if (error instanceof ConversionError) return value;
    throw error;
  }
}
