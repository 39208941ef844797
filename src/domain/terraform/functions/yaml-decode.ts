// yamldecode has a dialect of its own: 010 is ten, 1_000 is a string, and numbers are exact.
import { Decimal } from "decimal.js";
import { FAILSAFE_SCHEMA, loadAll, Type, YAMLException } from "js-yaml";
import { LIMITS } from "../../../core/limits.ts";
import type { Origin } from "../../../core/origin.ts";
import type { TextSource } from "../../../core/text-source.ts";
import type { Path } from "../../../core/value.ts";
import { indexOffsets, type OffsetFinder } from "../../../core/yaml/positions.ts";
import { BOOLEANS, NULLS, parseTimestamp, WORD_BOOLEANS } from "../../../core/yaml/scalars.ts";
import { syntaxFinding } from "../../../core/yaml/syntax-errors.ts";
import { HclError, invalid, pastLimit } from "../values/errors.ts";
import { numberFrom, parseNumber, type HclNumber } from "../values/number.ts";
import { ANY } from "../values/types.ts";
import {
  boolValue,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  type HclValue,
} from "../values/value.ts";

function scalar(name: string, parse: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: "scalar",
    resolve: (text: string | null) => parse(text ?? "") !== undefined,
    construct: (text: string | null) => parse(text ?? ""),
  });
}

function readNumber(text: string): HclNumber | undefined {
  if (/^0(o[0-7]{1,22}|x[\da-fA-F]{1,16})$/.test(text)) return numberFrom(BigInt(text));
  if (/^[-+]?\.(inf|Inf|INF)$/.test(text)) return parseNumber(text.replace(".", "").toLowerCase());
  if (/^\.(nan|NaN|NAN)$/.test(text)) throw invalid("HCL has no value for YAML's .nan", "put it in quotes");
  return /^[-+]?[\d.]/.test(text) ? parseNumber(text) : undefined;
}

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar("null", (text) => (NULLS.has(text) ? null : undefined)),
    scalar("bool", (text) => BOOLEANS.get(text) ?? WORD_BOOLEANS.get(text)),
    scalar("timestamp", (text) => parseTimestamp(text)?.replace(/\.\d+/, "")),
    scalar("float", readNumber),
    scalar("merge", (text) => (text === "<<" ? text : undefined)),
  ],
  explicit: [scalar("int", readNumber), scalar("binary", (text) => text)],
});

function load(source: TextSource): unknown[] {
  const options = {
    schema: SCHEMA,
    json: true,
    maxDepth: LIMITS.yamlDepth,
    maxTotalMergeKeys: LIMITS.yamlExpansionBytes / 16,
  };
  try {
    return loadAll(source.text, null, options);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const finding = syntaxFinding(error, source);
    throw new HclError(finding, () => finding, finding.rule === "yaml/limit");
  }
}

export function decodeYaml(source: TextSource): HclValue {
  const documents = load(source);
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
    if (typeof node === "string") return stringValue(node, at);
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
        : objectValue(
            new Map(
              Object.entries(node).map(([key, item]) => [key.normalize(), visit(item, [...path, key])]),
            ),
            at,
          ));
    done.set(node, value);
    return value;
  };
  return visit(document, []);
}
