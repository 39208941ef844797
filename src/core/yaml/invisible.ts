// Characters that nobody sees, and that Go's YAML libraries read differently from our parser.
import { errorAt, type Finding } from "../finding.ts";
import { isJson } from "../json.ts";
import type { TextSource } from "../text-source.ts";

/** Go ends a line, and so a comment, at each of these. An editor or a review page shows no break there. */
export const HIDDEN_BREAKS = /[\u0085\u2028\u2029]/g;

/** An error at the first hidden line break. In JSON one can only stand in a string, where it is plain text. */
export function hiddenBreak({ text, positionAt }: TextSource): Finding | undefined {
  const offset = text.search(HIDDEN_BREAKS);
  if (offset < 0 || isJson(text)) return undefined;
  const code = text.charCodeAt(offset).toString(16).padStart(4, "0");
  return errorAt(positionAt(offset), {
    rule: "yaml/syntax",
    message: `Kubernetes tools take the invisible character U+${code} here for the end of a line`,
    hint: `remove it, or write it as \\u${code} inside double quotes`,
  });
}

/** Files that were joined keep a byte-order mark at the start of each document. Offsets do not change. */
export function withoutMarks(text: string): string {
  return text.includes("\ufeff") ? text.replaceAll(/(^|(?:^|\n)---.*\r?\n)\ufeff/g, "$1\n") : text;
}
