import { LIMITS } from "../../../core/limits.ts";
import type { HclFunction } from "../evaluate/scope.ts";
import { invalid, pastLimit } from "../values/errors.ts";
import { elementKey, setValue } from "../values/sets.ts";
import { ANY, listType, setType, type HclType } from "../values/types.ts";
import { unify } from "../values/unify.ts";
import {
  checkWeight,
  listValue,
  tupleValue,
  VALUE_WEIGHT,
  weightOf,
  type HclValue,
  type Sequence,
} from "../values/value.ts";
import { convertArgument, hclFunction, ofType, sequence, type FunctionTable } from "./define.ts";

type Items = readonly HclValue[];

function setOperation(least: number, most: number, combine: (a: Items, b: Items) => Items): HclFunction {
  return hclFunction({ takes: [], rest: ofType(setType(ANY)), least, most }, (sets, { name }) => {
    const typed = sets.filter(({ items, element }) => items.length > 0 || element.kind !== "any");
    const element = typed.length === 0 ? ANY : unify(typed.map((set) => set.element));
    if (!element)
      throw invalid(`the sets given to ${name}() differ in type`, "give sets of one type of element");
    const alike = sets.map(
      (set) => convertArgument(set, setType(element), `each set of ${name}()`) as Sequence,
    );
    return setValue(alike.map(({ items }) => items).reduce(combine), element);
  });
}

function filterBy(present: boolean): (a: Items, b: Items) => Items {
  return (a, b) => {
    const keys = new Set(b.map(elementKey));
    return a.filter((item) => keys.has(elementKey(item)) === present);
  };
}

function product(given: readonly Sequence[]): HclValue {
  const factors = given.map((factor) =>
    factor.kind === "tuple"
      ? (convertArgument(factor, listType(ANY), "each list of setproduct()") as Sequence)
      : factor,
  );
  const count = factors.reduce((total, { items }) => items.length && total * items.length, 1);
  if (count > LIMITS.hclProductItems) {
    throw pastLimit(
      `setproduct() goes past the limit of ${LIMITS.hclProductItems} combinations`,
      "filter the lists before combining them",
    );
  }
  if (count > 0)
    checkWeight(
      factors.reduce(
        (sum, factor) => sum + ((weightOf(factor) - VALUE_WEIGHT) * count) / factor.items.length,
        0,
      ),
    );
  const rows = Array.from({ length: count }, (_, index) => combination(factors, index));
  const element: HclType = { kind: "tuple", items: factors.map((factor) => factor.element) };
  return factors.some(({ kind }) => kind === "set") ? setValue(rows, element) : listValue(rows, element);
}

/** The last list varies fastest. */
function combination(factors: readonly Sequence[], index: number): HclValue {
  const row: HclValue[] = [];
  let rest = index;
  for (const { items } of factors.toReversed()) {
    row.push(items[rest % items.length] as HclValue);
    rest = Math.floor(rest / items.length);
  }
  return tupleValue(row.reverse());
}

export const SET_FUNCTIONS: FunctionTable = {
  setunion: setOperation(1, Infinity, (a, b) => [...a, ...b]),
  setintersection: setOperation(1, Infinity, filterBy(true)),
  setsubtract: setOperation(2, 2, filterBy(false)),
  setproduct: hclFunction({ takes: [], rest: sequence, least: 2, partial: true, keepsMarks: true }, product),
};
