import { YAMLException, type State } from "js-yaml";
import { lineEnd } from "../text-source.ts";
import { childOf, isList, isMap, type Path, type Value } from "../value.ts";
import { PENDING_MERGE, type Dialect } from "./dialects.ts";
import { loadDocuments } from "./load.ts";

interface Node {
  readonly start: number;
  readonly children: Node[];
  end: number;
  value: Value;
}

/** Where the keys or items of one map or list start. */
type Offsets = Map<string | number, number>;

/** Gives the offset of a field in one of the text's documents: of its key, or of a list item's content. */
export type OffsetFinder = (document: number, path: Path) => number;

/** Parses the text again, this time keeping offsets. Only files with a finding pay for that. */
export function indexOffsets(text: string, dialect: Dialect): OffsetFinder {
  const containers = new Map<Value | undefined, Offsets>();
  const top: Node = { start: 0, end: 0, value: null, children: [] };
  const open = [top];
  const documents = loadDocuments(text, dialect, (event: string, state: State) => {
    if (event === "open") {
      open.push({ start: skipBlanks(text, state.position), end: 0, value: null, children: [] });
      return;
    }
    const node = Object.assign(open.pop() ?? top, { end: state.position, value: state.result as Value });
    open.at(-1)?.children.push(node);
    // The first node to yield a container wrote it; later ones are aliases of it.
    if (!containers.has(node.value)) record(node, text, containers);
    node.children.length = 0;
  });

  return (document, path) => {
    let offset = top.children[document]?.start ?? 0;
    let value = documents[document];
    for (const step of path) {
      if (typeof value === "string" && typeof step === "number")
        return offsetInBlock(text, offset, value, step);
      value = holderOf(value, step);
      const found = containers.get(value)?.get(step);
      if (found === undefined) break;
      [offset, value] = [found, childOf(value, step)];
    }
    return offset;
  };
}

/** Finds a character of a `|` block, whose lines are the file's. Other strings are placed at their start. */
function offsetInBlock(text: string, start: number, block: string, index: number): number {
  let end = text.indexOf("\n", start);
  if (end < 0 || !/(^|\s)\|[-+\d]*\s*(#.*)?\r?$/.test(text.slice(start, end))) return start;
  const inside = Math.min(index, block.length - 1);
  const lines = block.slice(0, inside).split("\n").length;
  for (let line = 0; line < lines; line++) end = lineEnd(text, end + 1);
  // Counting from the line's end steps over the indentation, whatever it is.
  return end - Number(text[end - 1] === "\r") - (lineEnd(block, inside) - inside);
}

/** The map that supplies a key. In the kubectl dialect that may be one which `<<` has yet to merge in. */
function holderOf(value: Value | undefined, step: string | number): Value | undefined {
  if (!isMap(value) || childOf(value, step) !== undefined) return value;
  const pending = Object.keys(value).filter((key) => key.startsWith(PENDING_MERGE));
  const sources = pending.toReversed().flatMap((key) => value[key]);
  return sources.find((source) => childOf(source, step) !== undefined);
}

function record(node: Node, text: string, containers: Map<Value | undefined, Offsets>): void {
  if (isList(node.value)) containers.set(node.value, itemOffsets(node.value, node));
  else if (isMap(node.value)) containers.set(node.value, keyOffsets(node, text, containers));
}

function itemOffsets(items: readonly Value[], { children, start }: Node): Offsets {
  const offsets: Offsets = new Map();
  let next = 0;
  for (const [index, item] of items.entries()) {
    const child = children[next];
    // A dash with nothing after it is an item without a node.
    if (child && (item !== null || child.value === null)) next += 1;
    offsets.set(index, child?.start ?? start);
  }
  return offsets;
}

function keyOffsets(node: Node, text: string, containers: Map<Value | undefined, Offsets>): Offsets {
  const offsets: Offsets = new Map();
  const merged: Offsets = new Map();
  for (let index = 0; index < node.children.length; index++) {
    const key = node.children[index];
    if (!key || key.start >= key.end) continue;
    offsets.set(keyText(key.value), key.start);
    // In `{a, b}` keys come without values.
    if (text[skipBlanks(text, key.end)] !== ":") continue;
    index += 1;
    if (key.value !== "<<") continue;
    const sources = [node.children[index]?.value].flat().toReversed();
    for (const [name, offset] of sources.flatMap((source) => [...(containers.get(source) ?? [])])) {
      merged.set(name, offset);
    }
  }
  return new Map([...merged, ...offsets]);
}

/** What the parser makes of a map used as a key, which is how it reads an unquoted `{{ … }}`. */
export const MAP_AS_KEY = "[object Object]";

function keyText(key: Value): string {
  return isMap(key) || isList(key) ? MAP_AS_KEY : String(key);
}

/**
 * Where the quote or bracket that caused an error was opened. The parser notices one only lines later:
 * at the end of the text, or just after the next quote.
 */
export function unclosedOffset(text: string, dialect: Dialect, error: YAMLException): number | undefined {
  const open: number[] = [];
  let runOn: number | undefined;
  try {
    loadDocuments(text, dialect, (event: string, { position }: State) => {
      if (event === "open") open.push(skipBlanks(text, position));
      else {
        const start = open.pop() ?? 0;
        // A quoted value of several lines that has more text stuck to its end.
        if (/\w/.test(text.charAt(position)) && /^["'].*[\r\n]/.test(text.slice(start, position)))
          runOn ??= start;
      }
    });
  } catch (again) {
    if (!(again instanceof YAMLException)) throw again;
  }
  if (/quoted scalar/.test(error.reason)) return open.at(-1);
  if (/flow collection/.test(error.reason)) return open.findLast((start) => /[[{]/.test(text.charAt(start)));
  return runOn;
}

const BLANKS = /(?:[ \t\r\n]+|#[^\r\n]*)/y;

function skipBlanks(text: string, from: number): number {
  let offset = from;
  for (BLANKS.lastIndex = offset; BLANKS.test(text);) offset = BLANKS.lastIndex;
  return offset;
}
