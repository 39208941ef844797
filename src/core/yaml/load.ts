import { loadAll, type Schema, type State } from "js-yaml";
import { LIMITS } from "../limits.ts";
import type { Value } from "../value.ts";
import { SCHEMAS, type Dialect } from "./dialects.ts";

type Listener = (event: string, state: State) => void;

export function loadDocuments(text: string, dialect: Dialect, listener?: Listener): Value[] {
  return loadWithSchema(text, SCHEMAS[dialect], dialect === "kubectl", listener) as Value[];
}

/** The one call into the parser, so that reading a file and finding its positions cannot disagree. */
export function loadWithSchema(
  text: string,
  schema: Schema,
  lastKeyWins: boolean,
  listener?: Listener,
): unknown[] {
  const options = {
    schema,
    json: lastKeyWins,
    maxDepth: LIMITS.yamlDepth,
    maxTotalMergeKeys: LIMITS.yamlExpansionBytes / 16,
    listener: /[\r\n]/.test(text.slice(-1)) ? listener : withoutAddedBreak(text, listener),
  };
  return loadAll(text, null, options);
}

/** The parser ends the last line if the text does not. Go does not, so a block there ends without a break. */
function withoutAddedBreak(text: string, listener?: Listener): Listener {
  // A last line of spaces belongs to the block only if it goes past the indentation.
  const holdsLastLine = (block: string): boolean =>
    text.slice(text.lastIndexOf("\n") + 1).trim() === ""
      ? /\n +\n$/.test(block)
      : block.endsWith(`${text.at(-1)}\n`);
  return (event, state) => {
    const isLast = event === "close" && state.kind === "scalar" && state.position >= state.length;
    if (isLast && typeof state.result === "string" && holdsLastLine(state.result))
      state.result = state.result.slice(0, -1);
    listener?.(event, state);
  };
}
