import { goError } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { toInteger } from "../values/cast.ts";
import {
  deepEqual,
  GO_ANY,
  isNothing,
  isTrue,
  Slice,
  type GoFunctions,
  type GoValue,
} from "../values/value.ts";
import { goFunction, spendOnWalk, variadic, withMust, wrongType } from "./define.ts";

function includes(items: readonly GoValue[], wanted: GoValue, run: GoRun): boolean {
  return items.some((item) => {
    if (typeof item === "object") spendOnWalk(run, item);
    else spendSteps(run, 1 / 4);
    return deepEqual(item, wanted);
  });
}

function unique({ items }: Slice, run: GoRun): Slice {
  const [kept, scalars]: [GoValue[], Set<GoValue>] = [[], new Set()];
  for (const item of items) {
    if (!(typeof item === "object" ? includes(kept, item, run) : scalars.has(item))) kept.push(item);
    scalars.add(item);
  }
  spendSteps(run, items.length);
  return new Slice(kept);
}

function slice({ items, element }: Slice, bounds: readonly GoValue[]): GoValue {
  if (items.length === 0) return null;
  const [start = 0, end = items.length] = bounds.map((bound) => Number(toInteger(bound)));
  if (start < 0 || start > end || end > items.length)
    throw goError("the bounds are out of range", "check the length with len first");
  return new Slice(items.slice(start, end), element);
}

function chunk(size: number, { items }: Slice): Slice {
  if (size < 1) throw goError("the size is not positive", "pass 1 or more");
  const chunks = Array.from(
    { length: Math.ceil(items.length / size) },
    (_, i) => new Slice(items.slice(i * size, (i + 1) * size)),
  );
  return new Slice(chunks, `[]${GO_ANY}`);
}

/** Sprig gives a nil slice for the rest of an empty list. */
function part({ items }: Slice, start: number, end?: number): Slice {
  return new Slice(items.length === 0 ? null : items.slice(start, end));
}

const list = variadic([], "any", (items) => new Slice(items));
const append = goFunction(["list", "any"], ([{ items }, item]) => new Slice([...items, item]));

export const GO_LIST_FUNCTIONS: GoFunctions = {
  list,
  tuple: list,
  concat: variadic([], "list", (lists, run) => {
    for (const { items } of lists) spendSteps(run, items.length / 4);
    const items = lists.flatMap((each) => each.items);
    return new Slice(items.length > 0 ? items : null);
  }),
  ...withMust({
    append,
    push: append,
    prepend: goFunction(["list", "any"], ([{ items }, item]) => new Slice([item, ...items])),
    first: goFunction(["list"], ([{ items }]) => items[0]),
    last: goFunction(["list"], ([{ items }]) => items.at(-1)),
    rest: goFunction(["list"], ([whole]) => part(whole, 1)),
    initial: goFunction(["list"], ([whole]) => part(whole, 0, -1)),
    reverse: goFunction(["list"], ([{ items }]) => new Slice(items.toReversed())),
    compact: goFunction(["list"], ([{ items }], run) => {
      spendSteps(run, items.length / 4);
      return new Slice(items.filter(isTrue));
    }),
    uniq: goFunction(["list"], ([whole], run) => unique(whole, run)),
    without: variadic(
      ["list"],
      "any",
      ([{ items }, ...unwanted], run) => new Slice(items.filter((item) => !includes(unwanted, item, run))),
    ),
    has: goFunction(["any", "any"], ([wanted, whole], run) => {
      if (whole instanceof Slice) return includes(whole.items, wanted, run);
      if (isNothing(whole)) return false;
      throw wrongType("list", whole);
    }),
    slice: variadic(["list"], "any", ([whole, ...bounds]) => slice(whole, bounds)),
    chunk: goFunction(["int", "list"], ([size, whole]) => chunk(Number(size), whole)),
  }),
};
