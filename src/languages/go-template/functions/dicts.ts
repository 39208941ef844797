import { checkNesting, goError } from "../failure.ts";
import { spendSteps, type GoRun } from "../run.ts";
import { showValue } from "../values/format.ts";
import {
  Dict,
  GO_ANY,
  isNothing,
  isTrue,
  Slice,
  type GoFunction,
  type GoFunctions,
  type GoValue,
} from "../values/value.ts";
import { accept, goFunction, variadic, withMust, wrongType } from "./define.ts";

function dict(values: readonly GoValue[], run: GoRun): Dict {
  const made = new Dict([]);
  for (let i = 0; i < values.length; i += 2)
    made.entries.set(showValue(accept("data", values[i], run)), i + 1 < values.length ? values[i + 1] : "");
  return made;
}

function dig(values: readonly GoValue[]): GoValue {
  let [fallback, found] = values.slice(-2);
  for (const key of values.slice(0, -2)) {
    if (typeof key !== "string") throw wrongType("string", key);
    if (!(found instanceof Dict) || found.element !== GO_ANY) throw wrongType("map", found);
    if (!found.entries.has(key)) return fallback;
    found = found.entries.get(key);
  }
  return found;
}

interface Merge {
  readonly overwrites: boolean;
  readonly run: GoRun;
}

/** Changes `target`. Maps are merged at every depth; without `overwrites`, only empty values give way. */
function mergeInto(target: Dict, source: Dict, merge: Merge, depth = 0): void {
  checkNesting(depth);
  spendSteps(merge.run, 1 + source.entries.size);
  for (const [key, value] of source.entries) {
    const present = target.entries.get(key);
    if (value instanceof Dict && present instanceof Dict && !present.isNil) {
      mergeInto(present, value, merge, depth + 1);
      if (isTrue(present)) continue;
    }
    if (merge.overwrites || (!isNothing(value) && !isTrue(present))) target.entries.set(key, value);
  }
}

function merger(overwrites: boolean): GoFunction {
  return variadic(["map"], "map", ([first, ...sources], run) => {
    const target = first.isNil && sources.some(isTrue) ? new Dict([]) : first;
    for (const source of sources) mergeInto(target, source, { overwrites, run });
    return target;
  });
}

function entriesOf(map: Dict, run: GoRun): [string, GoValue][] {
  spendSteps(run, map.entries.size);
  return map.sorted();
}

export const DICT_FUNCTIONS: GoFunctions = {
  dict: variadic([], "any", dict),
  get: goFunction(["map", "string"], ([{ entries }, key]) => (entries.has(key) ? entries.get(key) : "")),
  set: goFunction(["map", "string", "any"], ([map, key, value]) => {
    if (map.isNil) throw goError("the map does not exist", "give it a default, as in (.data | default dict)");
    map.entries.set(key, value);
    return map;
  }),
  unset: goFunction(["map", "string"], ([map, key]) => {
    map.entries.delete(key);
    return map;
  }),
  hasKey: goFunction(["map", "string"], ([{ entries }, key]) => entries.has(key)),
  pluck: variadic(
    ["string"],
    "map",
    ([key, ...maps]) =>
      new Slice(maps.filter(({ entries }) => entries.has(key)).map(({ entries }) => entries.get(key))),
  ),
  // Go gives keys and values in a random order, so any order is right.
  keys: variadic(
    [],
    "map",
    (maps, run) =>
      new Slice(
        maps.flatMap((map) => entriesOf(map, run).map(([key]) => key)),
        "string",
      ),
  ),
  values: goFunction(["map"], ([map], run) => new Slice(entriesOf(map, run).map(([, value]) => value))),
  pick: variadic(
    ["map"],
    "string",
    ([map, ...keys], run) => new Dict(entriesOf(map, run).filter(([key]) => keys.includes(key))),
  ),
  omit: variadic(
    ["map"],
    "string",
    ([map, ...keys], run) => new Dict(entriesOf(map, run).filter(([key]) => !keys.includes(key))),
  ),
  dig: variadic(["any", "any", "any"], "any", dig),
  ...withMust({ merge: merger(false), mergeOverwrite: merger(true) }),
};
