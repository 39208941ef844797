import { YAMLException } from "js-yaml";
import { errorAt, warningAt, type Finding } from "../finding.ts";
import type { Sourced } from "../origin.ts";
import type { Rendered } from "../../model/rendered.ts";
import type { TextSource } from "../text-source.ts";
import { describeType, isMap, type Value } from "../value.ts";
import type { Dialect } from "./dialects.ts";
import { applyPendingMerges, expansionCheck } from "./expansion.ts";
import { hiddenBreak, withoutMarks } from "./invisible.ts";
import { loadDocuments } from "./load.ts";
import { indexOffsets, type OffsetFinder } from "./positions.ts";
import { syntaxFinding } from "./syntax-errors.ts";

export interface YamlDocuments {
  /** Without the empty ones. There are none at all when there is a finding. */
  readonly documents: readonly Sourced<Value>[];
  readonly findings: readonly Finding[];
}

/** Reads YAML, or JSON, as the named tool would. */
export function readYaml(source: TextSource, dialect: Dialect): YamlDocuments {
  const hidden = hiddenBreak(source);
  if (hidden) return { documents: [], findings: [hidden] };
  return parse({ text: withoutMarks(source.text), positionAt: source.positionAt }, dialect);
}

function parse(source: TextSource, dialect: Dialect): YamlDocuments {
  let values: Value[];
  try {
    values = loadDocuments(source.text, dialect);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    return { documents: [], findings: [syntaxFinding(error, source, dialect)] };
  }

  let offsets: OffsetFinder | undefined;
  const findFlaw = expansionCheck(source.text);
  const hasPendingMerges = dialect === "kubectl" && source.text.includes("<<");
  const documents: Sourced<Value>[] = [];
  for (const [index, value] of values.entries()) {
    if (value === null) continue;
    const origin: Sourced["origin"] = (path) =>
      source.positionAt((offsets ??= indexOffsets(source.text, dialect))(index, path));
    const flaw = findFlaw(value);
    if (flaw) return { documents: [], findings: [errorAt(origin(flaw.path), flaw.problem)] };
    documents.push({ object: hasPendingMerges ? applyPendingMerges(value) : value, origin });
  }
  return { documents, findings: [] };
}

/** Reads a text in which every document must be a map. */
export function readObjects(source: TextSource, dialect: Dialect): Rendered {
  const { documents, findings } = readYaml(source, dialect);
  const objects = documents.filter((document): document is Sourced => isMap(document.object));
  if (objects.length === documents.length) return { objects, findings, unknowns: [] };
  const strays = documents.filter(({ object }) => !isMap(object)).map(notAMap);
  return { objects, findings: strays, unknowns: [] };
}

/** A warning for text that is read as kubectl reads it, where the last of two equal keys silently wins. */
export function repeatedKey(source: TextSource): Finding[] {
  return readYaml(source, "kustomize")
    .findings.filter(({ rule }) => rule === "yaml/duplicate-key")
    .map((finding) =>
      warningAt(finding, { ...finding, message: `${finding.message}, and only the last counts` }),
    );
}

function notAMap({ object, origin }: Sourced<Value>): Finding {
  return errorAt(origin([]), {
    rule: "yaml/not-an-object",
    message: `this document is ${describeType(object)}, not an object`,
    hint: "write each object as a map with apiVersion and kind, and separate objects with `---`",
  });
}
