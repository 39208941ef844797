import type { Rendered } from "../../../core/rendered.ts";
import { convert } from "../values/convert.ts";
import { ANY, listType, mapType, STRING } from "../values/types.ts";
import {
  describeValue,
  isMapping,
  isSequence,
  markedIf,
  tupleValue,
  type HclValue,
  type Mapping,
} from "../values/value.ts";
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
};

function render(instance: Instance): Rendered {
  const { address, values } = instance;
  const manifest = withoutNulls(argumentOf(values, "manifest"));
  const at = values.keyAt?.("manifest");
  if (manifest.kind === "unknown") return objectFrom(manifest, instance);
  if (!isMapping(manifest)) {
    const hint = "write one object in braces; yamldecode() makes one of YAML text";
    throw invalidResource(`the manifest of ${address} is ${describeValue(manifest)}`, hint, at);
  }
  const result = objectFrom(withTextMaps(manifest), instance);
  for (const source of result.objects) checkIdentity(source);
  return result;
}

function withoutNulls(value: HclValue): HclValue {
  if (isSequence(value))
    return markedIf(value.sensitive, tupleValue(value.items.map(withoutNulls), value.at));
  if (!isMapping(value)) return value;
  return changeEntries(value, (item) => (item.kind === "null" ? undefined : withoutNulls(item)));
}

/** The provider converts values to the types of the server's schema. These maps hold strings everywhere. */
function withTextMaps(manifest: Mapping): Mapping {
  const kind = argumentOf(manifest, "kind");
  const asText = (value: HclValue, key: string): HclValue =>
    convert(markedIf(manifest.sensitive, value), mapType(STRING), key);
  return changeEntries(manifest, (value, key) => {
    if (key === "data" && kind.kind === "string" && kind.value === "ConfigMap") return asText(value, key);
    if (key !== "metadata" || !isMapping(value)) return value;
    return changeEntries(value, (item, name) =>
      name === "labels" || name === "annotations" ? asText(markedIf(value.sensitive, item), name) : item,
    );
  });
}
