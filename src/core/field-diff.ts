import { HIDDEN, masked } from "./masking.ts";
import { withoutStrayValue } from "./secret-text.ts";
import { childOf, fingerprint, isList, isMap, sameValue, type Path, type Value } from "./value.ts";

/** One field that differs. It was added if there is no `before`, and removed if there is no `after`. */
export interface FieldChange {
  readonly path: Path;
  readonly before?: Value;
  readonly after?: Value;
}

/** One version of an object, and which of its scalars to hide besides the data of Secrets. */
export interface ObjectVersion {
  readonly object: Value;
  readonly isHidden?: Parameters<typeof masked>[1];
}

/** A value beside its masked twin: the first is compared, the second reported. */
interface Side {
  readonly real: Value | undefined;
  readonly shown: Value | undefined;
}

const ABSENT: Side = { real: undefined, shown: undefined };

/** The fields that differ, safe to show: a secret that changed is listed, without its values. */
export function fieldChanges(before: ObjectVersion, after: ObjectVersion): FieldChange[] {
  const sideOf = ({ object, isHidden }: ObjectVersion): Side => ({
    real: object,
    shown: masked(object, isHidden),
  });
  return compare(sideOf(before), sideOf(after), []);
}

function below({ real, shown }: Side, step: string | number): Side {
  return { real: childOf(real, step), shown: childOf(shown, step) };
}

function compare(before: Side, after: Side, path: Path): FieldChange[] {
  const [old, now] = [before.real, after.real];
  if (sameValue(old, now)) return [];
  const [oldMap, newMap] = [old === undefined ? {} : old, now === undefined ? {} : now];
  // A list item that comes or goes reads best whole; a map of labels or data, key by key.
  const isItem = typeof path.at(-1) === "number" && (old === undefined || now === undefined);
  let changes: FieldChange[] = [];
  if (isList(old) && isList(now)) {
    changes = compareItems(before, after, [unmatched(old, now), unmatched(now, old)], path);
  } else if (isMap(oldMap) && isMap(newMap) && !isItem) {
    const keys = [...new Set([...Object.keys(oldMap), ...Object.keys(newMap)])];
    changes = keys.flatMap((key) => compare(below(before, key), below(after, key), [...path, key]));
  }
  return changes.length > 0 ? changes : [wholeChange(before, after, path)];
}

function wholeChange(before: Side, after: Side, path: Path): FieldChange {
  // Two texts that differ only in a secret would look unchanged.
  if (typeof before.shown === "string" && before.shown === after.shown)
    return { path, before: HIDDEN, after: HIDDEN };
  const key = path.at(-1);
  const isStray = typeof key === "string" && (before.real ?? after.real ?? null) === null;
  return {
    path: isStray ? path.with(-1, withoutStrayValue(key)) : path,
    before: withoutStrayValues(before.shown),
    after: withoutStrayValues(after.shown),
  };
}

function withoutStrayValues<T extends Value | undefined>(value: T): T | Value {
  if (isList(value)) return value.map(withoutStrayValues);
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      item === null || item === HIDDEN ? withoutStrayValue(key) : key,
      withoutStrayValues(item),
    ]),
  );
}

/** Items that only moved are left out, so that one insertion does not change all that follow it. */
function compareItems(
  before: Side,
  after: Side,
  [gone, come]: [number[], number[]],
  path: Path,
): FieldChange[] {
  const edited = new Set(gone.filter((at, i) => gone.length === come.length && at === come[i]));
  return [
    ...gone.flatMap((at) =>
      compare(below(before, at), edited.has(at) ? below(after, at) : ABSENT, [...path, at]),
    ),
    ...come.flatMap((at) => (edited.has(at) ? [] : compare(ABSENT, below(after, at), [...path, at]))),
  ];
}

/** The indexes of the items that have no equal among the others. */
function unmatched(items: readonly Value[], others: readonly Value[]): number[] {
  const spare = new Map<string, number>();
  for (const key of others.map(fingerprint)) spare.set(key, (spare.get(key) ?? 0) + 1);
  return items.map(fingerprint).flatMap((key, index) => {
    const count = spare.get(key) ?? 0;
    spare.set(key, count - 1);
    return count > 0 ? [] : [index];
  });
}
