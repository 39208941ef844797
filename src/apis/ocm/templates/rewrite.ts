// Open Cluster Management edits a template's text before it parses it. Each edit here keeps the way back.
import { lastAtOrBefore, lineEnd } from "../../../core/text-source.ts";
import type { Delimiters } from "../../../languages/go-template/language/lexer.ts";

export interface Rewritten {
  readonly text: string;
  /** Where a character was before any edit. */
  readonly offsetOf: (offset: number) => number;
}

export interface Edit {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

export function unedited(text: string): Rewritten {
  return { text, offsetOf: (offset) => offset };
}

/** Edits come in order and do not overlap. */
export function applyEdits(source: Rewritten, edits: readonly Edit[]): Rewritten {
  if (edits.length === 0) return source;
  const starts: number[] = [];
  let [text, done] = ["", 0];
  for (const edit of edits) {
    text += source.text.slice(done, edit.start);
    starts.push(text.length);
    text += edit.text;
    done = edit.end;
  }
  const before = (offset: number): number => {
    const index = lastAtOrBefore(starts, offset);
    const [edit, past] = [edits[index], offset - (starts[index] ?? 0)];
    if (!edit || past < 0) return offset;
    return past < edit.text.length ? edit.start : edit.end + past - edit.text.length;
  };
  return { text: text + source.text.slice(done), offsetOf: (offset) => source.offsetOf(before(offset)) };
}

const VALUE_START = /:[ \t\n\f\r]+(?:[|>]-?[ \t\n\f\r]+)?(?:'[ \t\n\f\r]*)?/g;
const TYPED = /\|\s*to(?:Int|Bool|Literal)|copy(?:ConfigMap|Secret)Data/;
const VALUE_END = /[ \t\n\f\r]*'?/y;

/**
 * Takes the quotes or the block marker off each map value that starts with an action and yields something
 * other than a string. As upstream, it goes by the line: up to the last closing delimiter on it.
 */
export function unquoteTypedValues(source: Rewritten, { open, close }: Delimiters): Rewritten {
  const { text } = source;
  const edits: Edit[] = [];
  let done = 0;
  for (const { 0: lead, index } of text.matchAll(VALUE_START)) {
    const start = index + lead.length;
    if (index < done || !text.startsWith(open, start)) continue;
    const line = text.slice(start, lineEnd(text, start));
    const last = line.lastIndexOf(close);
    // What is not on the rest of this line is not further along it either.
    done = start + line.length;
    if (last < 0 || !TYPED.test(line.slice(0, last))) continue;
    const end = start + last + close.length;
    VALUE_END.lastIndex = end;
    const [tail = ""] = VALUE_END.exec(text) ?? [];
    edits.push({ start: index + 1, end: start, text: " " });
    if (tail.endsWith("'")) edits.push({ start: end, end: end + tail.length, text: "" });
  }
  return applyEdits(source, edits);
}

/** Turns `autoindent` into `indent` with the count of spaces before the line's first action. */
export function resolveAutoindent(source: Rewritten, { open, close }: Delimiters, added: number): Rewritten {
  const edits: Edit[] = [];
  const lastStep = new RegExp(String.raw`\| *autoindent *-?${close}`);
  for (const { 0: line, index } of source.text.matchAll(/[^\n]+/g)) {
    const action = line.indexOf(open);
    if (action < 0 || !lastStep.test(line.slice(action))) continue;
    const before = line.slice(0, action).replace(/['"]$/, "");
    const width = before.length - before.trimEnd().length - added;
    const start = index + line.indexOf("autoindent", action);
    edits.push({ start, end: start + "autoindent".length, text: `indent ${width}` });
  }
  return applyEdits(source, edits);
}
