import type { Origin, Sourced } from "./origin.ts";
import { childOf, isList, isMap, sameValue, valueAt, type Path, type Value } from "./value.ts";

interface Trace {
  readonly source: Sourced<Value>;
  readonly path: Path;
  readonly holdsResult: boolean;
  /** How many fields of the list items on the way contradict the result: a sign of having followed a look-alike. */
  readonly conflicts: number;
}

/**
 * The origin of an object made from others by patches or Kustomize, which report no positions.
 * `sources` gives the original first, then the patches in order. A field belongs to the last source
 * that holds its final value, else to the first that reaches deepest along its path.
 */
export function derivedOrigin(
  result: Value,
  sources: () => readonly [Sourced<Value>, ...Sourced<Value>[]],
): Origin {
  return (path) => {
    const [original, ...patches] = sources();
    let best = trace(result, path, original);
    for (const patch of patches) {
      const next = trace(result, path, patch);
      if (explainsBetter(next, best, path)) best = next;
    }
    return best.source.origin(best.path);
  };
}

function explainsBetter(next: Trace, best: Trace, path: Path): boolean {
  if (!next.holdsResult) return !best.holdsResult && next.path.length > best.path.length;
  // A patch repeats its target's identity without being the cause of it.
  return !best.holdsResult || (!isIdentity(path) && next.conflicts <= best.conflicts);
}

function isIdentity([first, second]: Path): boolean {
  if (first === "metadata") return second === "name" || second === "namespace";
  return first === undefined || first === "apiVersion" || first === "kind";
}

/** Follows a path of the result through one source, whose list items may sit at other indexes. */
function trace(result: Value, path: Path, source: Sourced<Value>): Trace {
  const found: (string | number)[] = [];
  let node: Value | undefined = source.object;
  let wanted: Value | undefined = result;
  let conflicts = 0;
  for (const step of path) {
    wanted = childOf(wanted, step);
    const own: string | number = typeof step === "number" ? matchingIndex(node, wanted, step) : step;
    node = childOf(node, own);
    if (node === undefined) return { source, path: found, holdsResult: false, conflicts };
    if (typeof step === "number") conflicts += countConflicts(node, wanted);
    found.push(own);
  }
  return { source, path: found, holdsResult: yields(node, wanted), conflicts };
}

/** Kustomize turns numbers and booleans into strings in annotations, and where they overwrite quoted text. */
function yields(written: Value | undefined, result: Value | undefined): boolean {
  const isPlain = typeof written !== "object" && written !== undefined;
  return isPlain && typeof result === "string" ? String(written) === result : sameValue(written, result);
}

function countConflicts(written: Value, result: Value | undefined): number {
  if (!isMap(written)) return 0;
  const differs = (key: string): boolean =>
    typeof written[key] !== "object" && !yields(written[key], childOf(result, key));
  return Object.keys(written).filter((key) => key !== "$patch" && differs(key)).length;
}

function matchingIndex(list: Value | undefined, item: Value | undefined, index: number): number {
  if (!isList(list)) return -1;
  if (sameValue(list[index], item)) return index;
  const equal = list.findIndex((candidate) => sameValue(candidate, item));
  if (equal >= 0 || !isMap(item)) return equal;
  const scores = list.map((candidate) => likeness(candidate, item));
  const highest = scores.reduce((a, b) => Math.max(a, b), 0);
  if (highest === 0) return -1;
  return scores[index] === highest ? index : scores.indexOf(highest);
}

/** How many fields two maps share, where `name`, the usual merge key, decides alone. */
function likeness(candidate: Value, item: Value): number {
  const [a, b] = [valueAt(candidate, "name"), valueAt(item, "name")];
  if (a !== undefined && b !== undefined) return a === b ? Infinity : 0;
  if (!isMap(candidate)) return 0;
  return Object.keys(candidate).filter((key) => resembles(candidate[key], childOf(item, key))).length;
}

/** Wrappers such as `objectDefinition` differ somewhere inside, yet are the same thing when named alike. */
function resembles(a: Value | undefined, b: Value | undefined): boolean {
  const name = valueAt(a, "metadata", "name");
  return name === undefined ? sameValue(a, b) : name === valueAt(b, "metadata", "name");
}
