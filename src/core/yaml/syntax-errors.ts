import type { YAMLException } from "js-yaml";
import { errorAt, type Finding, type Problem } from "../finding.ts";
import { lineEnd, type TextSource } from "../text-source.ts";
import type { Dialect } from "./dialects.ts";
import { unclosedOffset } from "./positions.ts";
import { BARE_TEMPLATE, TOO_DEEP } from "./expansion.ts";

function syntax(message: string, hint: string): Problem {
  return { rule: "yaml/syntax", message, hint };
}

/** Our words for the parser's reasons. Some of those quote the input, which may be a secret. */
const EXPLANATIONS: readonly (readonly [RegExp, Problem])[] = [
  [/^tab characters/, syntax("this line is indented with a tab", "indent with spaces only")],
  [/maxDepth/, TOO_DEEP],
  [
    /^duplicated mapping key/,
    {
      rule: "yaml/duplicate-key",
      message: "this key appears twice in one map",
      hint: "remove one of the two, or put `---` between them if they belong to different objects",
    },
  ],
  [
    /^unidentified alias|^name of an alias/,
    syntax("this alias has no anchor", "quote a value that starts with *, or define the anchor above it"),
  ],
  [/\btag\b/, syntax("this tag cannot be applied", "quote a value that starts with !, or remove the tag")],
  [
    /^null byte|non-printable/,
    syntax("the text holds control characters", "save the file as UTF-8, not UTF-16, and remove them"),
  ],
  [
    /^bad indentation/,
    syntax(
      "bad indentation, or a stray colon or quote",
      "align the line with its neighbours, and quote values that contain `: `",
    ),
  ],
];

export function syntaxFinding(
  error: YAMLException,
  source: TextSource,
  dialect: Dialect = "verbatim",
): Finding {
  const opening = error.reason.includes("maxDepth") ? undefined : unclosedOffset(source.text, dialect, error);
  if (opening !== undefined)
    return errorAt(source.positionAt(opening), unclosed(source.text.slice(opening, opening + 2)));
  const offset = error.mark.position;
  const lookalike = lookalikeSpaceNear(source.text, offset);
  if (lookalike !== undefined) return errorAt(source.positionAt(lookalike), LOOKALIKE_SPACE);
  const known = EXPLANATIONS.find(([pattern]) => pattern.test(error.reason))?.[1];
  const problem =
    known ?? syntax(error.reason, "check the indentation, colons and quotes here and just above");
  const line = source.text.slice(source.text.lastIndexOf("\n", offset - 1) + 1, offset + 2);
  const inTemplate = problem.rule === "yaml/syntax" && /(^|:|-)\s*\{\{/.test(line);
  return errorAt(source.positionAt(offset), inTemplate ? BARE_TEMPLATE : problem);
}

const LOOKALIKE_SPACE = syntax(
  "this is a no-break or other special space, as pasted text often has, and YAML takes it for a letter",
  "replace it with a plain space",
);

/** Where YAML needs a space, on the line of an error or the one above. */
function lookalikeSpaceNear(text: string, offset: number): number | undefined {
  const start = text.lastIndexOf("\n", text.lastIndexOf("\n", offset - 1) - 1) + 1;
  const found = text.slice(start, lineEnd(text, offset)).search(/(?<=^|[:-]|^ {1,200})(?! )\p{Zs}/mu);
  return found < 0 ? undefined : start + found;
}

function unclosed(start: string): Problem {
  if (start === "{{") return BARE_TEMPLATE;
  if (/^["']/.test(start)) return syntax("this quote is not closed", "add the closing quote");
  return syntax(
    `this ${start[0]} is not closed, or a comma is missing inside it`,
    "add the missing ], } or comma",
  );
}
