// Merges a wanted value into a live one, as enforcing would, and says where the two differ.
import {
  childOf,
  isList,
  isMap,
  setKey,
  stringAt,
  type Path,
  type Scalar,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import type { ClusterView } from "../../../model/cluster-view.ts";
import { isWithheld } from "../credentials.ts";
import { pairsGreedily, pairUp, type Fits } from "./pairing.ts";
import { quantityOf } from "./quantity.ts";

interface Place {
  /** In the live object. */
  readonly path: Path;
  /** In the definition. */
  readonly written: Path;
}

export interface ComparedField extends Place {
  readonly expected?: Value;
  readonly actual?: Value;
  /** A whole item of a list is lacking, or is one too many. */
  readonly isItem?: boolean;
}

export interface Difference extends ComparedField {
  /** `server`: an API server may undo the change. `sealed`: the live value is withheld. */
  readonly undecided?: "server" | "sealed";
  /** Why upstream's controller would not see it. */
  readonly missedUpstream?: string;
}

export interface Rules extends Pick<ClusterView, "isSealedFrom"> {
  /** `mustonlyhave` */
  readonly isExact: boolean;
  /** In a search and in `status`, no server has a say, and an absent key matches `false`, `0`, `[]` and `{}`. */
  readonly isFinal: boolean;
  /** As upstream's controller pairs list items, so that a User overwrites a Group of its name. */
  readonly pairsByName?: boolean;
  /** Whether a server would store the change. Undefined when only it can tell. */
  survives(change: ComparedField): boolean | undefined;
  isQuantity(path: Path): boolean;
}

export interface ValueComparison {
  readonly merged: Value | undefined;
  readonly differences: readonly Difference[];
  /** Why upstream's controller would see a difference that is none. */
  readonly falseAlarm?: string;
}

const UPSTREAM = {
  quantity: "it takes any text that looks like a number for a quantity",
  keyCount: "it compares the number of keys, not the keys",
  largeInteger: "it never matches an integer from one million up here",
  greedy: "it pairs each list item with the first that fits or shares its name",
};

export function compareValues(
  wanted: Value,
  live: Value | undefined,
  place: Place,
  rules: Rules,
): ValueComparison {
  if (live === undefined || live === null) return compareAbsent(wanted, live, place, rules);
  if (wanted === null && isMap(live) && !rules.isExact) return { merged: live, differences: [] };
  if (isMap(wanted) && isMap(live)) return compareMaps(wanted, live, place, rules);
  if (isList(wanted) && isList(live)) return compareLists(wanted, live, place, rules);
  if (typeof wanted !== "object" && typeof live !== "object")
    return compareScalars(wanted, live, place, rules);
  return changed({ ...place, expected: wanted, actual: live }, rules);
}

export function isZero(value: Value): boolean {
  return typeof value === "object" && value !== null ? Object.keys(value).length === 0 : !value;
}

export function below({ path, written }: Place, step: string | number, writtenStep = step): Place {
  return { path: [...path, step], written: [...written, writtenStep] };
}

function changed(change: ComparedField, rules: Rules): ValueComparison {
  const survives = rules.isFinal || rules.survives(change);
  if (survives === false) return { merged: change.actual, differences: [] };
  return { merged: change.expected, differences: [survives ? change : { ...change, undecided: "server" }] };
}

function compareAbsent(wanted: Value, live: null | undefined, place: Place, rules: Rules): ValueComparison {
  const isMet = wanted === null || (rules.isFinal && wanted !== "" && isZero(wanted));
  return isMet ? { merged: live, differences: [] } : changed({ ...place, expected: wanted }, rules);
}

function compareScalars(wanted: Scalar, live: Scalar, place: Place, rules: Rules): ValueComparison {
  const change = { path: place.path, written: place.written, expected: wanted, actual: live };
  const [wantedText, liveText] = [String(wanted), String(live)];
  const same = { merged: live, differences: [] };
  if (isWithheld(wanted) || isWithheld(live)) {
    const isSame = rules.isSealedFrom(liveText, wantedText);
    if (isSame) return same;
    return { merged: wanted, differences: [isSame === false ? change : { ...change, undecided: "sealed" }] };
  }
  if (wanted === live)
    return isLargeInteger(wanted, rules) ? { ...same, falseAlarm: UPSTREAM.largeInteger } : same;
  if (typeof place.path.at(-1) !== "number") return compareSpellings(change, rules);
  return wantedText === liveText ? same : changed(change, rules);
}

function isLargeInteger(value: Scalar, { isFinal, isExact }: Rules): boolean {
  return isFinal && !isExact && Number.isInteger(value) && Math.abs(Number(value)) >= 1e6;
}

/** For the values of a map, which may be one thing spelt in two ways. */
function compareSpellings(
  change: Place & Record<"expected" | "actual", Scalar>,
  rules: Rules,
): ValueComparison {
  const { expected, actual, path } = change;
  const same = { merged: actual, differences: [] };
  const [wanted, live] = [quantityOf(String(expected)), quantityOf(String(actual))];
  const isText = typeof expected === "string";
  if (String(expected) === String(actual)) return isText && wanted ? changed(change, rules) : same;
  if (!wanted || wanted.amount !== live?.amount || typeof actual !== "string") return changed(change, rules);
  if (wanted.hasUnit || live.hasUnit || rules.isQuantity(path)) return same;
  return {
    merged: expected,
    differences: [isText ? { ...change, missedUpstream: UPSTREAM.quantity } : change],
  };
}

function compareMaps(wanted: ValueMap, live: ValueMap, place: Place, rules: Rules): ValueComparison {
  const keys = Object.keys(wanted);
  const extra = rules.isExact ? Object.keys(live).filter((key) => !Object.hasOwn(wanted, key)) : [];
  const parts = [
    ...keys.map((key) => compareValues(wanted[key] ?? null, childOf(live, key), below(place, key), rules)),
    ...extra.map((key) => unwanted(live[key] ?? null, { ...place, path: [...place.path, key] }, rules)),
  ];
  const { differences, falseAlarm } = gathered(parts);
  if (differences.length === 0) return { merged: live, differences, falseAlarm };
  const merged = { ...live };
  for (const [index, key] of [...keys, ...extra].entries()) {
    const value = parts[index]?.merged;
    if (value === undefined) delete merged[key];
    else setKey(merged, key, value);
  }
  const absent = keys.filter((key) => !Object.hasOwn(live, key));
  const isMiscounted = place.path.length > 0 && extra.length > 0 && absent.length === extra.length;
  const isMissed = ({ path, expected, actual }: Difference): boolean =>
    path.length === place.path.length + 1 && (expected === undefined || actual === undefined);
  if (!isMiscounted || !absent.every((key) => isZero(wanted[key] ?? null)))
    return { merged, differences, falseAlarm };
  const marked = differences.map((each) =>
    isMissed(each) ? { ...each, missedUpstream: UPSTREAM.keyCount } : each,
  );
  return { merged, differences: marked, falseAlarm };
}

function unwanted(actual: Value, place: Place, rules: Rules): ValueComparison {
  return actual === null ? { merged: null, differences: [] } : changed({ ...place, actual }, rules);
}

export function gathered(parts: readonly ValueComparison[]): Omit<ValueComparison, "merged"> {
  // A loop, since this runs for every map of every object, and `flatMap` is several times slower.
  const differences: Difference[] = [];
  let falseAlarm: string | undefined;
  for (const part of parts) {
    for (const difference of part.differences) differences.push(difference);
    falseAlarm ??= part.falseAlarm;
  }
  return { differences, falseAlarm };
}

function compareLists(
  wanted: readonly Value[],
  live: readonly Value[],
  place: Place,
  rules: Rules,
): ValueComparison {
  const tried = new Map<number, ValueComparison>();
  const pair = (w: number, l: number): ValueComparison => {
    const key = w * live.length + l;
    const found = tried.get(key) ?? compareValues(wanted[w] ?? null, live[l], below(place, l, w), rules);
    tried.set(key, found);
    return found;
  };
  const fits: Fits = (w, l) => mayPair(wanted[w], live[l]) && pair(w, l).differences.length === 0;
  const mayFit: Fits = (w, l) =>
    mayPair(wanted[w], live[l]) && pair(w, l).differences.every(({ undecided }) => undecided);
  const isNamesake: Fits = (w, l) => sharesName(wanted[w], live[l]);
  const isSameItem: Fits = (w, l) =>
    isNamesake(w, l) && (rules.pairsByName === true || mayPair(wanted[w], live[l]));
  // This changes no verdict: it reports one verb too many, not one rule lacking and another to spare.
  const isClose: Fits = (w, l) =>
    rules.isExact && isMap(wanted[w]) && mayPair(wanted[w], live[l]) && differsInOneKey(pair(w, l), place);
  const partners = pairUp(wanted.length, live.length, [fits, mayFit, isSameItem, isClose]);
  const paired = new Set(partners);
  const parts = [
    ...partners.map((w, l): ValueComparison => {
      if (w !== undefined) return pair(w, l);
      const item = { ...place, path: [...place.path, l], actual: live[l], isItem: true };
      return rules.isExact ? changed(item, rules) : { merged: live[l], differences: [] };
    }),
    ...wanted.flatMap((expected, w) =>
      paired.has(w)
        ? []
        : changed({ ...place, written: [...place.written, w], expected, isItem: true }, rules),
    ),
  ];
  const { differences, falseAlarm } = gathered(parts);
  const merged = parts.map((part) => part.merged).filter((item) => item !== undefined);
  const claims: Fits = (w, l) => isNamesake(w, l) || fits(w, l);
  const isUnlucky =
    differences.length === 0 && !rules.isExact && !pairsGreedily(wanted.length, live.length, claims, fits);
  return { merged, differences, falseAlarm: isUnlucky ? UPSTREAM.greedy : falseAlarm };
}

function differsInOneKey({ differences }: ValueComparison, list: Place): boolean {
  const certain = differences.filter(({ undecided }) => !undecided);
  return new Set(certain.map(({ path }) => path[list.path.length + 1])).size === 1;
}

function sharesName(wanted: Value | undefined, live: Value | undefined): boolean {
  const name = stringAt(wanted, "name");
  return Boolean(name) && name === stringAt(live, "name");
}

/** Rules out most pairs cheaply. A User and a Group of one name are two subjects. */
function mayPair(wanted: Value | undefined, live: Value | undefined): boolean {
  if (typeof wanted !== "object")
    return typeof live !== "object" && (String(wanted) === String(live) || isWithheld(live ?? null));
  if (!isMap(wanted)) return true;
  return (
    isMap(live) &&
    ["name", "kind", "namespace"].every((key) => {
      const [ours, theirs] = [stringAt(wanted, key), stringAt(live, key)];
      return !ours || !theirs || ours === theirs;
    })
  );
}
