import { invalid } from "../failure.ts";
import { spend, spendOnWalk, type Run } from "../run.ts";
import { toInteger } from "../values/cast.ts";
import { ANY, deepEqual, isNothing, isTrue, Slice, type GoValue } from "../values/value.ts";
import { define, variadic, withMust, wrongType, type FunctionTable } from "./define.ts";

function includes(items: readonly GoValue[], wanted: GoValue, run: Run): boolean {
  return items.some((item) => {
    if (typeof item === "object") spendOnWalk(run, item);
    else spend(run, 1 / 4);
    return deepEqual(item, wanted);
  });
}

function unique({ items }: Slice, run: Run): Slice {
  const [kept, scalars]: [GoValue[], Set<GoValue>] = [[], new Set()];
  for (const item of items) {
    if (!(typeof item === "object" ? includes(kept, item, run) : scalars.has(item))) kept.push(item);
    scalars.add(item);
  }
  spend(run, items.length);
  return new Slice(kept);
}

function slice({ items, element }: Slice, bounds: readonly GoValue[]): GoValue {
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInteger(bound)));
  if (start < 0 || start > end || end > items.length)
    throw invalid("the bounds are out of range", "check the length with len first");
  return new Slice(items.slice(start, end), element);
}

function chunk(size: number, { items }: Slice): Slice {
  if (size < 1) throw invalid("the size is not positive", "pass 1 or more");
  const chunks = Array.from(
    { length: Math.ceil(items.length / size) },
    (_, i) => new Slice(items.slice(i * size, (i + 1) * size)),
  );
  return new Slice(chunks, `[]${ANY}`);
}

/** Sprig gives a nil slice for the rest of an empty list. */
function part({ items }: Slice, start: number, end?: number): Slice {
  return new Slice(items.length === 0 ? null : items.slice(start, end));
}

const list = variadic([], "any", (items) => new Slice(items));
const append = define(["list", "any"], ([{ items }, item]) => new Slice([...items, item]));

export const LIST_FUNCTIONS: FunctionTable = {
  list,
  tuple: list,
  concat: variadic([], "list", (lists, run) => {
    for (const { items } of lists) spend(run, items.length / 4);
    const items = lists.flatMap((each) => each.items);
    return new Slice(items.length > 0 ? items : null);
  }),
  ...withMust({
    append,
    push: append,
    prepend: define(["list", "any"], ([{ items }, item]) => new Slice([item, ...items])),
    first: define(["list"], ([{ items }]) => items[0]),
    last: define(["list"], ([{ items }]) => items.at(-1)),
    rest: define(["list"], ([whole]) => part(whole, 1)),
    initial: define(["list"], ([whole]) => part(whole, 0, -1)),
    reverse: define(["list"], ([{ items }]) => new Slice(items.toReversed())),
    compact: define(["list"], ([{ items }], run) => {
      spend(run, items.length / 4);
      return new Slice(items.filter(isTrue));
    }),
    uniq: define(["list"], ([whole], run) => unique(whole, run)),
    without: variadic(
      ["list"],
      "any",
      ([{ items }, ...unwanted], run) => new Slice(items.filter((item) => !includes(unwanted, item, run))),
    ),
    has: define(["any", "any"], ([wanted, whole], run) => {
      if (whole instanceof Slice) return includes(whole.items, wanted, run);
      if (isNothing(whole)) return false;
      throw wrongType("list", whole);
    }),
    slice: variadic(["list"], "any", ([whole, ...bounds]) => slice(whole, bounds)),
    chunk: define(["int", "list"], ([size, whole]) => chunk(Number(size), whole)),
  }),
};
