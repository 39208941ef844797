// Tells the files that fleetward wrote from all others. A source may have any name and any content, as what
// Terraform's `file()` reads does, so only these marks can say that a file is safe to replace. Keep those of
// earlier releases, whose reports are replaced too.
import { parseJson } from "../core/json.ts";
import { isMap, stringAt } from "../core/value.ts";

export type OutputKind = "report" | "baseline";

/** Each is tied to the start or the end, so that a page which quotes a report is not taken for one. */
const REPORT_MARKS: readonly RegExp[] = [
  /^<!-- fleetward \w+ -->/,
  /^<\?xml [^>]*>\s*<testsuites name="fleetward \w+"/,
  /^::\w+ title=fleetward \w+::/,
  /^cluster,control,control_title,/,
  /^<!doctype html>[^]*<footer>Made by fleetward \d/,
  // The closing lines of the texts of check, diff and audit.
  /(^|\n)Result {3}\d[\d,]* errors?, \d.*(\r?\nNext {5}.*)?\s*$/,
  /\nCompared {3}\S.*(\r?\n[A-Z][a-z ]{9} \S.*)*\s*$/,
  /(^|\n)(\w+\.|Nothing was evaluated:) \d[\d,]* polic(y|ies) on \d[\d,]* cluster.*(\r?\n[A-Z].*)?\s*$/,
];

/** Fields of the JSON of check, diff and audit. */
const REPORT_FIELDS = [
  ["findings", "roots", "summary"],
  ["base", "head", "changes", "summary"],
  ["clusters", "policies", "causes", "summary"],
];

/** It is known by its start as well, since writing it again is how a merge conflict in it is mended. */
const BASELINE_START = /^\{\s*"version":\s*\d+,\s*"findings":/;

export function outputKindOf(text: string): OutputKind | undefined {
  if (BASELINE_START.test(text)) return "baseline";
  if (REPORT_MARKS.some((mark) => mark.test(text))) return "report";
  const data = parseJson(text);
  if (!isMap(data)) return undefined;
  if (Object.keys(data).toSorted().join() === "findings,version") return "baseline";
  const isSarif = stringAt(data, "runs", 0, "tool", "driver", "name") === "fleetward";
  const isResult = REPORT_FIELDS.some((fields) => fields.every((field) => field in data));
  return isSarif || isResult ? "report" : undefined;
}
