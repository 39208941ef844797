import { ANY_OBJECT, SHIPPED_KINDS } from "../../../core/schemas/known-kinds.ts";
import type { Schema as ObjectSchema } from "../../../core/schemas/schema.ts";
import { formatPath, type Path } from "../../../core/value.ts";
import { basisOf } from "../../../languages/hcl/evaluate/basis.ts";
import { ConversionError, convert } from "../../../languages/hcl/values/convert.ts";
import { ANY, BOOL, listType, NUMBER, STRING, type HclType } from "../../../languages/hcl/values/types.ts";
import {
  describeValue,
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  markedIf,
  tupleValue,
  unknownValue,
  type HclValue,
  type UnknownValue,
} from "../../../languages/hcl/values/value.ts";
import type { Rendered } from "../../../model/rendered.ts";
import { changeEntries, changeKnown } from "./fields.ts";
import { objectFrom } from "./known-parts.ts";
import { invalidResource } from "./outcome.ts";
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
  derive: (instance) => ({ object: storedObject(instance) }),
};

function render(instance: Instance): Rendered {
  const { address, values } = instance;
  const manifest = argumentOf(values, "manifest");
  const at = values.keyAt?.("manifest");
  if (manifest.kind === "unknown")
    return objectFrom(
      changeKnown(manifest, (known) => asSent(known, schemaFor(known))),
      instance,
    );
  if (!isMapping(manifest)) {
    const hint = "write one object in braces; yamldecode() makes one of YAML text";
    throw invalidResource(`the manifest of ${address} is ${describeValue(manifest)}`, hint, at);
  }
  return objectFrom(asSent(manifest, schemaFor(manifest)), instance);
}

/** What the manifest states is known. The server may add to any object in it, and change a computed field. */
function storedObject({ address, values }: Instance): HclValue {
  const [manifest, listed] = [argumentOf(values, "manifest"), argumentOf(values, "computed_fields")];
  const unknownAt = (path: Path): UnknownValue => ({
    ...unknownValue({
      address: `${address}.${formatPath(["object", ...path])}`,
      reason: "is known only after apply",
    }),
    basis: () => basisOf(manifest),
  });
  if (!isMapping(manifest) || firstUnknown(listed)) return markedIf(holdsSensitive(manifest), unknownAt([]));
  const computed = (isSequence(listed) ? listed.items : []).map((item) =>
    item.kind === "string" ? item.value.replace(/\["?(.*?)"?\]/g, ".$1") : "",
  );
  const stored = (value: HclValue, schema: ObjectSchema | undefined, path: Path): HclValue => {
    if (computed.includes(path.join("."))) return markedIf(holdsSensitive(value), unknownAt(path));
    if (isSequence(value))
      return markedIf(
        value.sensitive,
        tupleValue(
          value.items.map((item, i) => stored(item, schema?.items, [...path, i])),
          value.at,
        ),
      );
    if (!isMapping(value)) return value;
    const known = changeEntries(value, (item, key) =>
      stored(item, schema?.fields?.get(key) ?? schema?.others, [...path, key]),
    );
    const isPlainMap = schema?.fields?.size === 0 && schema.others?.type !== "any" && path[0] !== "metadata";
    if (isPlainMap) return known;
    return markedIf(value.sensitive, {
      ...unknownAt(value.sensitive ? [] : path),
      outline: { kind: "parts", known },
    } as const);
  };
  const schema = schemaFor(manifest);
  return stored(asSent(manifest, schema), schema, []);
}

function schemaFor(manifest: HclValue): ObjectSchema {
  if (!isMapping(manifest)) return ANY_OBJECT;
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
