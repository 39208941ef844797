// Files that are applied as they stand.
import { warningAt, type Finding } from "./finding.ts";
import { isJson } from "./json.ts";
import { unpackLists } from "./lists.ts";
import { missingFields } from "./object-checks.ts";
import type { Sourced } from "./origin.ts";
import type { TextSource } from "./text-source.ts";
import {
  childOf,
  describeType,
  formatPath,
  isList,
  isMap,
  stringAt,
  type Path,
  type Value,
} from "./value.ts";
import { readObjects, type YamlObjects } from "./yaml/read.ts";

/** The names of the files that kubectl takes from a folder, in any letter case. */
export const DATA_FILE = /\.(ya?ml|json)$/i;

/** Text on which kubectl and Kustomize may disagree, besides duplicate keys: word booleans, dates and merges. */
const DISPUTED = /(?<![\w"'./-])(?:y|n|yes|no|on|off)[ \t]*(?:[,:\]}#\r\n]|$)|\d{4}-\d\d?-\d|<</i;

/** Reads a file that is applied as it stands, and so as kubectl does, warning where Kustomize would differ. */
export function readPlainYaml({ text, positionAt }: TextSource): YamlObjects {
  // kubectl reads a file by lines and ends each one, which shows in a block of text at the very end.
  const source = { text: text.endsWith("\n") ? text : `${text}\n`, positionAt };
  const strict = readObjects(source, "kustomize");
  if (strict.findings.length === 0 && !DISPUTED.test(source.text)) return strict;
  const read = readObjects(source, "kubectl");
  if (read.findings.length > 0) return readJsonStream(source) ?? read;
  // A repeated key may come before or after a merge, and our parser does not keep that order.
  if (strict.findings.length > 0 && /<<["']?\s*:/.test(source.text)) return strict;
  const duplicates = strict.findings.map((finding) =>
    warningAt(finding, {
      ...finding,
      message: `${finding.message}; kubectl takes the last, and Kustomize refuses the file`,
    }),
  );
  const differences = strict.objects.flatMap((other, i) => disagreements(read.objects[i]?.object, other, []));
  return { ...read, findings: [...duplicates, ...differences] };
}

/** JSON objects one after another, as `jq` prints them and kubectl takes them. */
function readJsonStream({ text, positionAt }: TextSource): YamlObjects | undefined {
  const pieces = text.split(/(?<=\n)(?=\{)/);
  if (pieces.length < 2 || !pieces.every(isJson)) return undefined;
  let end = 0;
  const parts = pieces.map((piece) => {
    const start = end;
    end += piece.length;
    return readPlainYaml({ text: piece, positionAt: (offset) => positionAt(start + offset) });
  });
  return {
    objects: parts.flatMap(({ objects }) => objects),
    findings: parts.flatMap(({ findings }) => findings),
  };
}

function disagreements(kubectl: Value | undefined, kustomize: Sourced<Value>, path: Path): Finding[] {
  const { object, origin } = kustomize;
  if (isList(object) || isMap(object)) {
    const steps = isList(object) ? [...object.keys()] : Object.keys(object);
    return steps.flatMap((step) =>
      disagreements(childOf(kubectl, step), { object: childOf(object, step) ?? null, origin }, [
        ...path,
        step,
      ]),
    );
  }
  // A timestamp respelt is still the same time.
  if (Object.is(kubectl, object) || (typeof kubectl === "string" && /^\d{4}-.*T/.test(kubectl))) return [];
  const how =
    typeof kubectl === typeof object || kubectl === undefined
      ? "differently from Kustomize"
      : `as ${describeType(kubectl)}, and Kustomize as ${describeType(object)}`;
  return [
    warningAt(origin(path), {
      rule: "yaml/dialects-differ",
      message: `kubectl reads ${formatPath(path)} ${how}`,
      hint: "quote text, write booleans as true or false, and put `<<` first in its map",
    }),
  ];
}

const STRAY_FRAGMENT = {
  rule: "source/stray-fragment",
  message: "this document is a policy fragment that no generator includes, so it is left out",
  hint: "list its file under a generator's manifests, or comment it out",
};

/** Unpacks Lists, and reports documents that are not Kubernetes objects. */
export function asManifests(documents: readonly Sourced[]): YamlObjects {
  const objects: Sourced[] = [];
  const findings: Finding[] = [];
  const besideObjects = documents.some(({ object }) => object.kind !== undefined);
  for (const source of unpackLists(documents)) {
    if (besideObjects && source.object.kind === undefined && "object-templates-raw" in source.object) {
      findings.push(warningAt(source.origin([]), STRAY_FRAGMENT));
      continue;
    }
    const named = stringAt(source.object, "metadata", "generateName") ? [] : [["metadata", "name"]];
    const missing = missingFields(source, [["apiVersion"], ["kind"], ...named]);
    if (missing.length === 0) objects.push(source);
    // One message is enough for a document that is something else altogether.
    else findings.push(...missing.slice(0, 1));
  }
  return { objects, findings };
}
