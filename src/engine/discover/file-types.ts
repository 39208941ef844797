// Which files are sources, by the rules of the rows.
import { basename } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { orNothing, type Files } from "../../core/files.ts";
import { oncePer } from "../../core/memo.ts";
import { HIDDEN_BREAKS } from "../../core/yaml/invisible.ts";
import { NOT_KUBERNETES, type FileRule, type Skip, type SourceRow } from "../../model/source.ts";
import { standInOf } from "../stand-ins.ts";

export const CONFIG_NAME = "fleetward.yaml";

/** The rule that fits a file, and its row. What the engine itself skips has none. */
export interface FileType extends Pick<FileRule, "is" | "isGuess"> {
  readonly row?: SourceRow;
}

const OTHER_FLEET: Skip = { reason: "fleets of their own: name the folder to read one", cause: "skipped" };

const rulesOf = oncePer((sources: readonly SourceRow[]) =>
  sources
    .flatMap((row) => row.files.map((rule) => ({ ...rule, row })))
    .toSorted((a, b) => Number(a.isGuess ?? false) - Number(b.isGuess ?? false)),
);

/** A file whose name fits no rule is not even listed. */
export function isOfInterest(path: string, sources: readonly SourceRow[]): boolean {
  const name = basename(path);
  return rulesOf(sources).some((rule) => rule.name.test(name));
}

/** Why a folder that holds these names is skipped whole, if it is. A name counts for the first rule that is sure of it. */
export function folderSkip(names: readonly string[], sources: readonly SourceRow[]): Skip | undefined {
  const rules = rulesOf(sources).filter(({ text, isGuess }) => !text && !isGuess);
  return names
    .map((name) => rules.find((rule) => rule.name.test(name))?.is)
    .find((sort): sort is Skip => typeof sort === "object" && sort.coversFolder === true);
}

/** The file is read only if its name does not decide. */
export function fileTypeOf(path: string, sources: readonly SourceRow[], files: Files): FileType {
  const name = basename(path);
  if (name === CONFIG_NAME) return { is: OTHER_FLEET };
  let text: string | undefined;
  for (const rule of rulesOf(sources)) {
    if (!rule.name.test(name)) continue;
    if (!rule.text) return rule;
    if (text === undefined) {
      const written = textOf(path, files);
      const standIn = standInOf(written);
      if (standIn) return { is: standIn };
      text = visible(written);
    }
    if (rule.text(text)) return rule;
  }
  return { is: NOT_KUBERNETES };
}

/** Without what hides a source from patterns: UTF-16's zero bytes, byte-order marks and unusual line breaks. */
function visible(text: string): string {
  return text.replaceAll("\0", "").replaceAll("\ufeff", "").replaceAll(HIDDEN_BREAKS, "\n");
}

/** Bad bytes must not hide that a file was meant as a source, which makes them an error. */
function textOf(path: string, files: Files): string {
  const text =
    orNothing(() => files.read(path).text) ?? orNothing(() => legacyHookDecode(files.readBytes(path)));
  // A file that cannot be opened at all may be anything.
  return text ?? (path.endsWith(".json") ? "" : "apiVersion:\nkind:\n");
}
