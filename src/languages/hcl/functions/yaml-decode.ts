// yamldecode has a dialect of its own: 010 is ten, 1_000 is a string, and numbers are exact.
import { Decimal } from "decimal.js";
import { FAILSAFE_SCHEMA, YAMLException } from "js-yaml";
import { LIMITS } from "../../../core/limits.ts";
import type { Origin } from "../../../core/origin.ts";
import type { TextSource } from "../../../core/text-source.ts";
import type { Path } from "../../../core/value.ts";
import { PENDING_MERGE, pendingMerge, scalarType } from "../../../core/yaml/dialects.ts";
import { BARE_TEMPLATE } from "../../../core/yaml/expansion.ts";
import { hiddenBreak } from "../../../core/yaml/invisible.ts";
import { loadWithSchema } from "../../../core/yaml/load.ts";
import { indexOffsets, MAP_AS_KEY, type OffsetFinder } from "../../../core/yaml/positions.ts";
import { BOOLEANS, NULLS, parseTimestamp, WORD_BOOLEANS } from "../../../core/yaml/scalars.ts";
import { syntaxFinding } from "../../../core/yaml/syntax-errors.ts";
import { HclError, invalid, pastLimit } from "../values/errors.ts";
import { numberFrom, parseHclNumber, type HclNumber } from "../values/number.ts";
import { ANY } from "../values/types.ts";
import {
  boolValue,
  isMapping,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  type HclValue,
} from "../values/value.ts";

function readNumber(text: string): HclNumber | undefined {
  if (/^0(o[0-7]{1,22}|x[\da-fA-F]{1,16})$/.test(text)) return numberFrom(BigInt(text));
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return parseHclNumber(text.replace(".", "").toLowerCase());
  if (/^\.(nan|NaN|NAN)$/.test(text)) throw invalid("HCL has no value for YAML's .nan", "put it in quotes");
  return /^[-+]?[\d.]/.test(text) ? parseHclNumber(text) : undefined;
}

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalarType("null", (text) => (NULLS.has(text) ? null : undefined)),
    scalarType("bool", (text) => BOOLEANS.get(text) ?? WORD_BOOLEANS.get(text)),
    scalarType("timestamp", (text) => parseTimestamp(text)?.replace(/\.\d+/, "")),
    scalarType("float", readNumber),
    scalarType("pending-merge", pendingMerge),
  ],
  explicit: [scalarType("int", readNumber), scalarType("binary", (text) => text)],
});

function load(source: TextSource): unknown[] {
  // OpenTofu reads such a text, so `try` must not turn our refusal into its fallback.
  const hidden = hiddenBreak(source);
  if (hidden) throw new HclError(hidden, () => hidden, true);
  try {
    return loadWithSchema(source.text, SCHEMA, true);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const finding = syntaxFinding(error, source, "kubectl");
    throw new HclError(finding, () => finding, finding.rule === "yaml/limit");
  }
}

export function decodeYaml(source: TextSource): HclValue {
  const hasContent = source.text.split(/[\r\n\u0085\u2028\u2029]/).some((line) => /^[^#]/.test(line.trim()));
  const documents = hasContent ? load(source) : [];
  if (documents.length !== 1) {
    const hint =
      documents.length === 0
        ? "write at least ---, or use try()"
        : "split the text at --- and decode each part";
    throw invalid(`yamldecode() reads one document, but the text has ${documents.length}`, hint);
  }
  let offsets: OffsetFinder | undefined;
  return convertNodes(documents[0], (path) =>
    source.positionAt((offsets ??= indexOffsets(source.text, "kubectl"))(0, path)),
  );
}

function convertNodes(document: unknown, origin: Origin): HclValue {
  // An alias shares its anchor's value, so expansion costs nothing until the limit on size refuses it.
  const done = new Map<object, HclValue>();
  const visit = (node: unknown, path: Path): HclValue => {
    const at = (): ReturnType<Origin> => origin(path);
    if (typeof node === "string") return stringValue(node.startsWith(PENDING_MERGE) ? "<<" : node, at);
    if (typeof node === "boolean") return boolValue(node, at);
    if (typeof node === "number" || node instanceof Decimal) return numberValue(node, at);
    if (typeof node !== "object" || node === null) return nullValue(ANY, at);
    if (path.length > LIMITS.hclNesting) {
      throw pastLimit(
        `nesting goes past the limit of ${LIMITS.hclNesting} levels`,
        "check that no alias refers to a value that contains it",
      );
    }
    const value =
      done.get(node) ??
      (Array.isArray(node)
        ? tupleValue(
            node.map((item, i) => visit(item, [...path, i])),
            at,
          )
        : objectValue(entriesOf(node, path, visit), at));
    done.set(node, value);
    return value;
  };
  return visit(document, []);
}

/** Applies `<<` in the order written, so that it overrides the keys above it. */
function entriesOf(
  node: object,
  path: Path,
  visit: (node: unknown, path: Path) => HclValue,
): Map<string, HclValue> {
  const entries = new Map<string, HclValue>();
  for (const [key, item] of Object.entries(node)) {
    if (key === MAP_AS_KEY) throw new HclError(BARE_TEMPLATE);
    if (!key.startsWith(PENDING_MERGE)) {
      entries.set(key.normalize(), visit(item, [...path, key]));
      continue;
    }
    for (const source of [item].flat().toReversed()) {
      const merged = visit(source, [...path, "<<"]);
      if (!isMapping(merged)) throw invalid("<< can merge only maps", "give it a map, or an alias of one");
      for (const [name, value] of merged.entries) entries.set(name, value);
    }
  }
  return entries;
}
