import { hasErrors } from "../../core/finding.ts";
import { fileSource } from "../../core/text-source.ts";
import { valueAt, type ValueMap } from "../../core/value.ts";
import { MAP_AS_KEY } from "../../core/yaml/positions.ts";
import { readYaml } from "../../core/yaml/read.ts";
import { holdsTemplate } from "../../model/placed.ts";
import type { Rendered } from "../../model/rendered.ts";
import { NOT_KUBERNETES, type LooseFile, type Skip } from "../../model/source.ts";
import { TEMPLATE } from "./recognise.ts";

/** What counts of a file that nothing includes, or why it is no source after all. */
export function sift(result: Rendered, { text, isGuess, isPackaged, isPlain }: LooseFile): Rendered | Skip {
  if (isTemplate(text, result)) return TEMPLATE;
  // kubectl does not know the mark.
  const objects = result.objects.filter(({ object }) => isPlain || !isLocalConfig(object));
  // Only kpt leaves out single objects. kubectl applies the whole file, and nothing would list what we dropped.
  if (objects.length > 0 || result.gaps.length > 0) return isPackaged ? { ...result, objects } : result;
  if (result.objects.length > 0 && !hasErrors(result.findings))
    return { reason: "marked as local-config", cause: "skipped" };
  if (!isGuess && result.findings.length > 0) return { ...result, objects };
  return /^(?!---)[ \t]*[^\s#]/m.test(text) ? NOT_KUBERNETES : { reason: "only comments" };
}

function isLocalConfig(object: ValueMap): boolean {
  const mark = valueAt(object, "metadata", "annotations", "config.kubernetes.io/local-config");
  return mark !== undefined && mark !== "false" && mark !== false;
}

const ACTION = /\{\{(?:(?!\{\{).)*?\}\}|\{%(?:(?!\{%).)*?%\}/g;
const UNQUOTED = /[:-] +\{\{/;
const AS_KEY = new RegExp(`^${MAP_AS_KEY.replaceAll(/[[\]]/g, "\\$&")}$`);

/** Whether template actions are all that keeps a text from being YAML. */
function isTemplate(text: string, { objects, findings }: Rendered): boolean {
  if (!/\{[{%]/.test(text)) return false;
  // A policy takes templates only inside strings, so there an unquoted one is a mistake.
  if (/^apiVersion: *["']?policy\.open-cluster-management\.io/m.test(text) && !/\.Values\b|\{%/.test(text))
    return false;
  if (!hasErrors(findings))
    return UNQUOTED.test(text) && objects.some(({ object }) => holdsTemplate(object, AS_KEY));
  const lines = text.split("\n");
  const isAtAction = findings.some(({ line }) => /^[^"'#]*\{[{%]/.test(lines[line - 1] ?? ""));
  const plain = lines
    .map((line) => (line.replaceAll(ACTION, "").trim() ? line.replaceAll(ACTION, "x") : ""))
    .join("\n");
  const parses = (candidate: string): boolean =>
    readYaml(fileSource("", candidate), "kubectl").findings.length === 0;
  return isAtAction || (!parses(text) && parses(plain));
}
