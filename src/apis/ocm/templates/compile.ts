// From a definition or a raw string to a parsed template, with the way back from its text to a field.
import { didYouMean } from "../../../core/suggest.ts";
import { lastAtOrBefore } from "../../../core/text-source.ts";
import type { Path, ValueMap } from "../../../core/value.ts";
import { Failure } from "../../../languages/go-template/failure.ts";
import type { GoTemplate, NamedNode } from "../../../languages/go-template/language/ast.ts";
import type { Delimiters } from "../../../languages/go-template/language/lexer.ts";
import { parseGoTemplate } from "../../../languages/go-template/language/parser.ts";
import { MOST_MISTAKES } from "../../../languages/go-template/language/pipelines.ts";
import type { GoFunction } from "../../../languages/go-template/values/value.ts";
import { dumpYaml } from "../../../languages/go-template/values/yaml.ts";
import { DEFINITION_FUNCTIONS, HUB_INDENT, POLICY_FUNCTIONS } from "./functions.ts";
import { resolveAutoindent, unquoteTypedValues, type Rewritten } from "./rewrite.ts";

/** What differs between the three places where templates stand. */
export interface Form {
  readonly name: "hub" | "definition" | "raw";
  readonly delimiters: Delimiters;
  readonly functions: ReadonlyMap<string, GoFunction>;
}

const PLAIN = { open: "{{", close: "}}" };
export const HUB: Form = {
  name: "hub",
  delimiters: { open: "{{hub", close: "hub}}" },
  functions: POLICY_FUNCTIONS,
};
export const DEFINITION: Form = { name: "definition", delimiters: PLAIN, functions: DEFINITION_FUNCTIONS };
export const RAW: Form = { name: "raw", delimiters: PLAIN, functions: POLICY_FUNCTIONS };

/** The text that a template engine is given. */
export interface Written {
  readonly text: string;
  /** The field that holds a character, ending in an offset when it is inside a string. */
  readonly pathAt: (offset: number) => Path;
}

export function writtenForm(source: ValueMap | string): Written {
  if (typeof source === "string") return { text: source, pathAt: (offset) => [offset] };
  const { text, marks } = dumpYaml(source);
  const offsets = marks.map(({ offset }) => offset);
  return {
    text,
    pathAt(offset) {
      const mark = marks[lastAtOrBefore(offsets, offset)];
      if (mark?.inString === undefined) return mark?.path ?? [];
      return [...mark.path, mark.inString + offset - mark.offset];
    },
  };
}

export interface Compiled {
  readonly template: GoTemplate;
  /** In order of appearance. With any, the template cannot run. */
  readonly mistakes: readonly Failure[];
  readonly calls: readonly NamedNode<"function">[];
  /** From an offset in the parsed text to one in the text that was given. */
  readonly offsetOf: (offset: number) => number;
}

export function compile(source: Rewritten, form: Form): Compiled {
  const { delimiters, functions } = form;
  const unquoted = unquoteTypedValues(source, delimiters);
  const { text, offsetOf } = resolveAutoindent(unquoted, delimiters, form === HUB ? HUB_INDENT : 0);
  const { template, calls, mistakes } = parseGoTemplate(text, delimiters);
  const strangers = calls.filter(({ name }) => !functions.has(name)).slice(0, MOST_MISTAKES);
  const all = [...mistakes, ...strangers.map((call) => unknownFunction(call, form))];
  return { template, calls, offsetOf, mistakes: all.toSorted((a, b) => (a.offset ?? 0) - (b.offset ?? 0)) };
}

const HELM_ONLY = "this function is Helm's, and policies do not have it";
const ADVICE = new Map([
  ["skipObject", "it works only in an objectDefinition of object-templates, on the cluster; use if here"],
  [
    "hub",
    "a hub template is written {{hub … hub}}, with no space after the braces, and works only inside a Policy",
  ],
  ["include", `${HELM_ONLY}: use template`],
  ["required", `${HELM_ONLY}: use if and fail`],
  ["tpl", HELM_ONLY],
]);

function unknownFunction({ name, at }: NamedNode<"function">, { functions }: Form): Failure {
  const otherwise =
    "put text in double quotes; to keep the braces as they are, set the disable-templates annotation";
  const hint = ADVICE.get(name) ?? didYouMean(name, functions.keys(), otherwise);
  return new Failure(
    "error",
    { rule: "template/unknown-function", message: `there is no template function ${name}`, hint },
    at,
  );
}
