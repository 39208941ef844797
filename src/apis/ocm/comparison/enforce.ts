// What enforcing `musthave` does to a value, with no server to ask.
import { mapAt, withField, type ValueMap } from "../../../core/value.ts";
import { compareValues, type ComparedField, type Rules } from "./compare.ts";

const OFFLINE: Rules = {
  isExact: false,
  isFinal: false,
  survives: () => true,
  isQuantity: () => false,
  isSealedFrom: () => undefined,
};

const TOP = { path: [], written: [] };

const replaces = ({ actual }: ComparedField): boolean => actual !== undefined;

/** What is held, with all that is wanted added. Undefined when the two disagree on a value. */
export function addedTo(held: ValueMap, wanted: ValueMap): ValueMap | undefined {
  const { merged, differences } = compareValues(wanted, held, TOP, OFFLINE);
  return differences.some(replaces) ? undefined : mapAt(merged);
}

/** What is held, with the values that a cluster's controller would replace in it, and nothing added. */
export function overwritten(held: ValueMap, wanted: ValueMap): ValueMap {
  return compareValues(wanted, held, TOP, { ...OFFLINE, pairsByName: true })
    .differences.filter(replaces)
    .reduce((rest, { path, expected }) => withField(rest, path, expected ?? undefined), held);
}
