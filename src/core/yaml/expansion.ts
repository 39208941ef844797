import type { Problem } from "../finding.ts";
import { inMebibytes, LIMITS } from "../limits.ts";
import { isList, isMap, setKey, type Path, type Value, type ValueMap } from "../value.ts";
import { PENDING_MERGE } from "./dialects.ts";
import { MAP_AS_KEY } from "./positions.ts";

/** What a node is charged beyond its text, since printing even an empty one takes a line. */
const NODE_COST = 8;

const TOO_LARGE: Problem = {
  rule: "yaml/limit",
  message: `aliases expand this file by more than the limit of ${inMebibytes(LIMITS.yamlExpansionBytes)}`,
  hint: "use fewer aliases of values that themselves hold aliases",
};
export const TOO_DEEP: Problem = {
  rule: "yaml/limit",
  message: `nesting goes past the limit of ${LIMITS.yamlDepth} levels`,
  hint: "flatten the document, and check that no alias refers to a value that contains it",
};
export const BARE_TEMPLATE: Problem = {
  rule: "yaml/unquoted-template",
  message: "a value that starts with {{ is read as a map, not as a template",
  hint: "put the whole value in single quotes: '{{ … }}'",
};

interface Flaw {
  readonly problem: Problem;
  readonly path: Path;
}

/**
 * Returns a check for the documents of one text. The parser shares aliased nodes, so a few hundred
 * bytes can stand for gigabytes, or for a cycle; this finds out before anything walks them in full.
 */
export function expansionCheck(text: string): (document: Value) => Flaw | undefined {
  let budget = text.length * NODE_COST + LIMITS.yamlExpansionBytes;

  function visit(value: Value, depth: number): Flaw | undefined {
    budget -= NODE_COST + (typeof value === "string" ? value.length : 0);
    if (budget < 0) return { problem: TOO_LARGE, path: [] };
    if (typeof value !== "object" || value === null) return undefined;
    if (depth > LIMITS.yamlDepth) return { problem: TOO_DEEP, path: [] };
    return isList(value) ? visitList(value, depth + 1) : visitMap(value, depth + 1);
  }

  function visitList(list: readonly Value[], depth: number): Flaw | undefined {
    for (let index = 0; index < list.length; index++) {
      const flaw = visit(list[index] ?? null, depth);
      if (flaw) return below(index, flaw);
    }
    return undefined;
  }

  function visitMap(map: ValueMap, depth: number): Flaw | undefined {
    for (const key in map) {
      if (key === MAP_AS_KEY) return { problem: BARE_TEMPLATE, path: [] };
      budget -= key.length;
      const flaw = visit(map[key] ?? null, depth);
      if (flaw) return below(key, flaw);
    }
    return undefined;
  }

  return (document) => visit(document, 0);
}

function below(step: string | number, { problem, path }: Flaw): Flaw {
  return { problem, path: [step, ...path] };
}

/** Applies `<<` as kubectl does: in the order written, so that it overrides the keys above it. */
export function applyPendingMerges(value: Value): Value {
  if (isList(value)) return value.map(applyPendingMerges);
  if (!isMap(value)) return typeof value === "string" && value.startsWith(PENDING_MERGE) ? "<<" : value;
  const map: Record<string, Value> = {};
  for (const [key, child] of Object.entries(value)) {
    const resolved = applyPendingMerges(child);
    const isMerge = key.startsWith(PENDING_MERGE);
    const sources = isMerge ? [resolved].flat().toReversed() : [];
    const fields =
      sources.length > 0 && sources.every(isMap) ? sources : [{ [isMerge ? "<<" : key]: resolved }];
    for (const [name, field] of fields.flatMap((source) => Object.entries(source))) setKey(map, name, field);
  }
  return map;
}
