import type { Place } from "../../../languages/hcl/values/place.ts";
import {
  isMapping,
  isSequence,
  markedIf,
  objectValue,
  placeOfKey,
  stringValue,
  tupleValue,
  type HclValue,
  type Mapping,
  type Sequence,
} from "../../../languages/hcl/values/value.ts";
import { argumentOf, type BlockSchema, type NestedBlock } from "./schema.ts";

/** A block's arguments under their Kubernetes names. What is unset or empty is left out, as Go leaves it. */
export function toFields(values: Mapping, schema: BlockSchema): Mapping {
  const entries = new Map<string, HclValue>();
  for (const [name, member] of schema.members) {
    const given = argumentOf(values, name);
    if (member.field === undefined || isEmpty(given)) continue;
    const value = "schema" in member ? blockFields(given, member) : withoutNullParts(given);
    if ("schema" in member || !isEmpty(value)) entries.set(member.field, markedIf(given.sensitive, value));
  }
  const keyAt = (field: string): Place | undefined => {
    const [name] = [...schema.members].find(([, member]) => member.field === field) ?? [];
    return name === undefined ? undefined : placeOfKey(values, name);
  };
  return markedIf(values.sensitive, objectValue(entries, values.at, keyAt));
}

function blockFields(blocks: HclValue, { schema, single }: NestedBlock): HclValue {
  if (!isSequence(blocks)) return changeKnown(blocks, (known) => blockFields(known, { schema }));
  const items = blocks.items.map((block) => (isMapping(block) ? toFields(block, schema) : block));
  return single && items[0] ? items[0] : tupleValue(items, blocks.at);
}

/** Changes the known parts of a value that is known only in part. */
export function changeKnown(value: HclValue, change: (known: Mapping | Sequence) => HclValue): HclValue {
  if (value.kind !== "unknown" || !value.outline || !("known" in value.outline)) return value;
  return { ...value, outline: { ...value.outline, known: change(value.outline.known) as Mapping } };
}

export function isEmpty(value: HclValue): boolean {
  if (isSequence(value)) return value.items.length === 0;
  if (isMapping(value)) return value.entries.size === 0;
  return value.kind === "null" || (value.kind === "string" && value.value === "");
}

/** The provider drops a null from a map. In a list, which only a state can hold, it is an empty string. */
export function withoutNullParts(value: HclValue): HclValue {
  if (isMapping(value) && [...value.entries.values()].some(({ kind }) => kind === "null"))
    return changeEntries(value, (item) => (item.kind === "null" ? undefined : item));
  if (!isSequence(value) || !value.items.some(({ kind }) => kind === "null")) return value;
  const items = value.items.map((item) => (item.kind === "null" ? stringValue("", item.at) : item));
  return markedIf(value.sensitive, tupleValue(items, value.at));
}

/** A copy with each entry changed, or dropped for undefined. It keeps its places and its mark. */
export function changeEntries(
  mapping: Mapping,
  change: (value: HclValue, key: string) => HclValue | undefined,
): Mapping {
  const entries = new Map<string, HclValue>();
  for (const [key, value] of mapping.entries) {
    const changed = change(value, key);
    if (changed) entries.set(key, changed);
  }
  return markedIf(mapping.sensitive, objectValue(entries, mapping.at, mapping.keyAt));
}

export function withEntries(mapping: Mapping, added: Readonly<Record<string, HclValue>>): Mapping {
  const entries = new Map([...mapping.entries, ...Object.entries(added)]);
  return markedIf(mapping.sensitive, objectValue(entries, mapping.at, mapping.keyAt));
}
