import { loadAll, type LoadOptions } from "js-yaml";
import { LIMITS } from "../limits.ts";
import type { Value } from "../value.ts";
import { SCHEMAS, type Dialect } from "./dialects.ts";

/** The one call into the parser, so that reading a file and finding its positions cannot disagree. */
export function loadDocuments(text: string, dialect: Dialect, listener?: LoadOptions["listener"]): Value[] {
  const options = {
    schema: SCHEMAS[dialect],
    json: dialect === "kubectl",
    maxDepth: LIMITS.yamlDepth,
    maxTotalMergeKeys: LIMITS.yamlExpansionBytes / 16,
    listener,
  };
  return loadAll(text, null, options) as Value[];
}
