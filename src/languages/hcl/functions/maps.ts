import { elementsOf } from "../evaluate/loops.ts";
import type { HclFunction } from "../evaluate/scope.ts";
import { invalid, quoted } from "../values/errors.ts";
import type { Place } from "../values/place.ts";
import { listType, mapType, NUMBER, sameType, sortedEntries, STRING } from "../values/types.ts";
import {
  holdsSensitive,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  markedIf,
  nullValue,
  numberValue,
  objectValue,
  placeOfKey,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  type HclValue,
  type Mapping,
  type Sequence,
} from "../values/value.ts";
import {
  anything,
  checkCount,
  convertArgument,
  hclFunction,
  mapping,
  ofType,
  ordered,
  string,
  strings,
  type FunctionTable,
  type Parameter,
} from "./define.ts";
import { graphemes } from "./graphemes.ts";

const MOVES = { partial: true, keepsMarks: true };

const mappingOrNull: Parameter<HclValue> = {
  ...mapping,
  nullable: true,
  read: (value) =>
    isMapping(value) || ["map", "object", "any"].includes(typeOf(value).kind) ? value : undefined,
};

function merge(args: readonly HclValue[]): HclValue {
  const maps = args.filter(isMapping);
  const entries = new Map<string, HclValue>();
  const owners = new Map<string, Mapping>();
  for (const map of maps) {
    for (const [key, item] of map.entries) {
      entries.set(key, item);
      owners.set(key, map);
    }
  }
  const keyAt = (key: string): Place | undefined => owners.get(key)?.keyAt?.(key);
  const [first, ...others] = args.some((arg) => arg.kind === "object") ? [] : args.map(typeOf);
  const isMap = first?.kind === "map" && others.every((type) => sameType(type, first));
  return isMap ? mapValue(entries, first.element, undefined, keyAt) : objectValue(entries, undefined, keyAt);
}

/** The default is no ordinary argument: it may be null or unknown without harm when the key is there. */
const lookup: HclFunction = (args, context) => {
  checkCount(context.name, args.length, 2, 3);
  const [, , given] = args;
  const find = hclFunction({ takes: [mapping, string], ...MOVES }, ([map, key]) => {
    const fallback = given && convertArgument(given, map.element, "the default of lookup()");
    const found = map.entries.get(key) ?? fallback;
    if (found) return found;
    throw invalid(`lookup() finds no key ${quoted(key)}`, "give a default as the third argument");
  });
  return find(args.slice(0, 2), context);
};

function lengthOf(value: HclValue): number {
  if (value.kind === "string") return graphemes(value.value).length;
  if (isSequence(value)) return value.items.length;
  if (isMapping(value)) return value.entries.size;
  throw invalid(`length() cannot measure a ${value.kind}`, "pass a string or a collection");
}

function column(map: Mapping, index: 0 | 1): Sequence {
  const items = elementsOf(map).map((pair) => pair[index]);
  return map.kind === "object" ? tupleValue(items) : listValue(items, index === 0 ? STRING : map.element);
}

function transpose(map: Mapping): HclValue {
  const groups = new Map<string, HclValue[]>();
  for (const [key, list] of sortedEntries(map.entries)) {
    const items = list.kind === "null" ? undefined : strings.read(list);
    if (!items)
      throw invalid("transpose() cannot take a null", "remove the nulls, for example with compact()");
    for (const { value } of items) {
      const group = groups.get(value) ?? [];
      group.push(stringValue(key, placeOfKey(map, key)));
      groups.set(value, group);
    }
  }
  return mapValue(
    new Map(Array.from(groups, ([key, items]) => [key, listValue(items, STRING)])),
    listType(STRING),
  );
}

function zip(keys: Sequence, values: Sequence): HclValue {
  const unknown = keys.summary.innerUnknown;
  if (unknown) return markedIf(holdsSensitive(keys) || holdsSensitive(values), unknownFrom(unknown));
  const names = strings.read(keys);
  if (names?.length !== values.items.length) {
    throw invalid("zipmap() needs as many keys as values, and no null key", "give one key for each value");
  }
  const entries = new Map(names.map(({ value }, i) => [value, values.items[i] ?? nullValue()]));
  const places = new Map(names.map(({ value, at }) => [value, at]));
  const zipped = objectValue(entries, undefined, (key) => places.get(key));
  return markedIf(
    holdsSensitive(keys),
    values.kind === "list" ? { ...zipped, kind: "map", element: values.element } : zipped,
  );
}

export const MAP_FUNCTIONS: FunctionTable = {
  keys: hclFunction({ takes: [mapping], ...MOVES }, ([map]) => column(map, 0)),
  values: hclFunction({ takes: [mapping], ...MOVES }, ([map]) => column(map, 1)),
  length: hclFunction({ takes: [anything], gives: NUMBER, ...MOVES }, ([value]) =>
    numberValue(lengthOf(value)),
  ),
  lookup,
  merge: hclFunction({ takes: [], rest: mappingOrNull, ...MOVES }, merge),
  transpose: hclFunction({ takes: [ofType<Mapping>(mapType(listType(STRING)))] }, ([map]) => transpose(map)),
  zipmap: hclFunction({ takes: [ofType(listType(STRING)), ordered], ...MOVES }, ([keys, values]) =>
    zip(keys, values),
  ),
};
