import { byBytes } from "../../../core/order.ts";
import type { HclFunction } from "../evaluate/scope.ts";
import { equals } from "../values/equal.ts";
import { invalid } from "../values/errors.ts";
import { elementKey } from "../values/sets.ts";
import { ANY, BOOL, listType, NUMBER, STRING } from "../values/types.ts";
import { unify } from "../values/unify.ts";
import {
  boolValue,
  checkWeight,
  firstUnknown,
  isSequence,
  listValue,
  markedIf,
  nullValue,
  numberValue,
  tupleValue,
  typeOf,
  unknownFrom,
  weightOf,
  type HclValue,
  type Sequence,
  type UnknownValue,
} from "../values/value.ts";
import {
  anything,
  convertArgument,
  hclFunction,
  integer,
  isWalkable,
  ofType,
  ordered,
  sequence,
  strings,
  type FunctionTable,
} from "./define.ts";

const list = ofType(listType(ANY));
const MOVES = { partial: true, keepsMarks: true };

/** A tuple for a tuple, and otherwise a list of the same type. */
function like(original: Sequence, items: readonly HclValue[]): Sequence {
  return original.kind === "tuple" ? tupleValue(items) : listValue(items, original.element);
}

function concat(lists: readonly Sequence[]): HclValue {
  checkWeight(lists.reduce((sum, each) => sum + weightOf(each), 0));
  const type = lists.every(({ kind }) => kind === "list") ? unify(lists.map(typeOf)) : undefined;
  const joined = tupleValue(lists.flatMap(({ items }) => items));
  return type ? convertArgument(joined, type, "the result of concat()") : joined;
}

function flatten(top: Sequence): HclValue {
  const items: HclValue[] = [];
  let sensitive: boolean | undefined;
  let unknown: UnknownValue | undefined;
  const visit = (value: HclValue): void => {
    const mayHoldItems =
      value.kind === "unknown"
        ? ["any", "list", "set", "tuple"].includes(value.type.kind)
        : isSequence(value);
    if (!mayHoldItems) return void items.push(value);
    sensitive ||= value.sensitive;
    if (isSequence(value) && isWalkable(value)) value.items.forEach(visit);
    else unknown ??= firstUnknown(value);
  };
  visit(top);
  return markedIf(sensitive, unknown ? unknownFrom(unknown) : tupleValue(items));
}

/** The index of the first equal item, -1, or an unknown that comes before it and may be equal. */
function search({ items }: Sequence, wanted: HclValue, certainOnly: boolean): number | UnknownValue {
  let doubt: UnknownValue | undefined;
  for (const [index, item] of items.entries()) {
    const same = equals(item, wanted);
    if (same.kind === "unknown") doubt ??= same;
    else if (same.value) return certainOnly ? index : (doubt ?? index);
  }
  return doubt ?? -1;
}

function distinct({ items, element }: Sequence): HclValue {
  const seen = new Set<string>();
  return listValue(
    items.filter((item) => seen.size < seen.add(elementKey(item)).size),
    element,
  );
}

function chunk({ items, element }: Sequence, size: number): HclValue {
  if (size < 0) throw invalid("the size of a chunk cannot be negative", "use a positive size");
  const step = size || items.length;
  const chunks = Array.from({ length: Math.ceil(items.length / step) }, (_, i) =>
    listValue(items.slice(i * step, (i + 1) * step), element),
  );
  return listValue(chunks, listType(element));
}

function matchKeys(values: Sequence, keys: Sequence, wanted: Sequence): HclValue {
  const type = unify([typeOf(keys), typeOf(wanted)]);
  if (!type) throw invalid("the keys and the search set of matchkeys() differ in type", "give both one type");
  if (values.items.length !== keys.items.length)
    throw invalid("the values and keys of matchkeys() differ in length", "give one key for each value");
  const [all = [], sought] = [keys, wanted].map((each) =>
    (convertArgument(each, type, "the keys") as Sequence).items.map(elementKey),
  );
  const found = new Set(sought);
  return listValue(
    values.items.filter((_, i) => found.has(all[i] ?? "")),
    values.element,
  );
}

/** One known item settles `anytrue` or `alltrue`, whatever the unknown ones are. Null counts as false. */
function settledBy(decisive: boolean): HclFunction {
  return hclFunction({ takes: [ofType(listType(BOOL))], partial: true, gives: BOOL }, ([flags]) => {
    const settled = flags.items.some(
      (item) => item.kind !== "unknown" && (item.kind === "bool" && item.value) === decisive,
    );
    const unknown = settled ? undefined : firstUnknown(flags);
    return unknown ? unknownFrom(unknown, BOOL) : boolValue(settled === decisive);
  });
}

export const LIST_FUNCTIONS: FunctionTable = {
  alltrue: settledBy(false),
  anytrue: settledBy(true),
  chunklist: hclFunction({ takes: [list, integer], ...MOVES }, ([items, size]) => chunk(items, size)),
  compact: hclFunction({ takes: [ofType(listType(STRING))], gives: listType(STRING) }, ([{ items }]) =>
    listValue(
      items.filter((item) => item.kind === "string" && item.value !== ""),
      STRING,
    ),
  ),
  concat: hclFunction({ takes: [], rest: ordered, least: 1, ...MOVES }, concat),
  contains: hclFunction({ takes: [sequence, anything], partial: true, gives: BOOL }, ([items, wanted]) => {
    const found = search(items, wanted, true);
    return typeof found === "number" ? boolValue(found >= 0) : found;
  }),
  distinct: hclFunction({ takes: [list] }, ([items]) => distinct(items)),
  element: hclFunction({ takes: [ordered, integer], ...MOVES }, ([{ items }, index]) => {
    const item = items.at(index % items.length);
    if (item) return item;
    throw invalid("element() cannot pick from an empty list", "test length() first, or use try()");
  }),
  flatten: hclFunction({ takes: [sequence], ...MOVES }, ([top]) => flatten(top)),
  index: hclFunction({ takes: [ordered, anything], partial: true, gives: NUMBER }, ([items, wanted]) => {
    const found = search(items, wanted, false);
    if (found === -1)
      throw invalid("index() does not find the item in the list", "test with contains() first");
    return typeof found === "number" ? numberValue(found) : unknownFrom(found, NUMBER);
  }),
  matchkeys: hclFunction({ takes: [list, list, list] }, ([values, keys, wanted]) =>
    matchKeys(values, keys, wanted),
  ),
  one: hclFunction({ takes: [sequence], partial: true }, ([{ items, element }]) => {
    if (items.length > 1) throw invalid("one() needs a list of one item or none", "pick an item with [0]");
    return items[0] ?? nullValue(element);
  }),
  reverse: hclFunction({ takes: [sequence], ...MOVES }, ([items]) => like(items, items.items.toReversed())),
  slice: hclFunction({ takes: [ordered, integer, integer], ...MOVES }, ([items, start, end]) => {
    if (start >= 0 && start <= end && end <= items.items.length)
      return like(items, items.items.slice(start, end));
    throw invalid(
      `slice() cannot take ${start} to ${end} of ${items.items.length} items`,
      "keep 0 <= start <= end <= length",
    );
  }),
  sort: hclFunction({ takes: [strings], gives: listType(STRING) }, ([items]) =>
    listValue(
      items.toSorted((a, b) => byBytes(a.value, b.value)),
      STRING,
    ),
  ),
};
