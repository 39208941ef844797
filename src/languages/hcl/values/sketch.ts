// Text with unknown pieces, such as a manifest with one annotation from a data source. A private-use character
// stands for each piece, so that the text can still be parsed.
import { sortedEntries, STRING } from "./types.ts";
import {
  firstUnknown,
  isMapping,
  isSequence,
  markedIf,
  objectValue,
  stringValue,
  tupleValue,
  unknownFrom,
  type HclValue,
  type Outline,
  type StringValue,
  type UnknownValue,
} from "./value.ts";

export type Sketch = Extract<Outline, { kind: "text" }>;

const [FIRST_MARK, MOST_MARKS] = [0xe000, 6400];
const MARKS = /[\ue000-\uf8ff]/g;

/** Adds a hole, and gives the character that stands for it. */
export function markFor(hole: UnknownValue, holes: UnknownValue[]): string {
  return String.fromCharCode(FIRST_MARK + ((holes.push(hole) - 1) % MOST_MARKS));
}

function holeOf(mark: string, { holes }: Sketch): UnknownValue | undefined {
  return holes[mark.charCodeAt(0) - FIRST_MARK];
}

/** The text of a sketch as a piece of a larger one, which has these holes. */
export function embedded(sketch: Sketch, holes: UnknownValue[]): StringValue {
  const value = sketch.text.value.replace(MARKS, (mark) => {
    const hole = holeOf(mark, sketch);
    return hole ? markFor(hole, holes) : mark;
  });
  return { ...sketch.text, value };
}

export function sketched(first: UnknownValue, text: StringValue, holes: UnknownValue[]): UnknownValue {
  const unknown = unknownFrom(first, STRING);
  return holes.length > MOST_MARKS ? unknown : { ...unknown, outline: { kind: "text", text, holes } };
}

export function sketchOf(value: HclValue): Sketch | undefined {
  return value.kind === "unknown" && value.outline?.kind === "text" ? value.outline : undefined;
}

/** Whether the text has the structure that it shows, whatever its unknown pieces turn out to be. */
export function isFirm({ holes }: Sketch): boolean {
  return holes.every(
    ({ outline, type }) => outline?.kind === "word" || ["number", "bool"].includes(type.kind),
  );
}

/** Encodes a value with unknown parts. The encoder quotes each, so none can add structure. */
export function encodeSketch(value: HclValue, encode: (value: HclValue) => StringValue): HclValue {
  const first = firstUnknown(value);
  if (!first) return encode(value);
  const holes: UnknownValue[] = [];
  const marked = changeLeaves(value, (leaf) =>
    leaf.kind === "unknown"
      ? stringValue(markFor({ ...leaf, outline: { kind: "word" } }, holes), leaf.at)
      : leaf,
  );
  return sketched(first, encode(marked), holes);
}

/** What was parsed from a sketch, with each string that has a hole made unknown, and each map with such a key. */
export function reopened(parsed: HclValue, sketch: Sketch, basis: UnknownValue["basis"]): HclValue {
  const hidden = (text: string, at: HclValue["at"]): UnknownValue | undefined => {
    const [hole] = [...text.matchAll(MARKS)].flatMap(([mark]) => holeOf(mark, sketch) ?? []);
    // A lone hole keeps its own basis, so that an edit elsewhere in the text is no change to it.
    const isAlone = text.length === 1 && isFirm(sketch);
    return (
      hole && {
        kind: "unknown",
        at,
        type: { kind: "any" },
        cause: hole.cause,
        basis: isAlone ? hole.basis : basis,
      }
    );
  };
  const visit = (value: HclValue): HclValue => {
    if (value.kind === "string") return hidden(value.value, value.at) ?? value;
    if (isSequence(value)) return tupleValue(value.items.map(visit), value.at);
    if (!isMapping(value)) return value;
    const entries = [...value.entries].filter(([key]) => !hidden(key, undefined));
    const known = objectValue(
      new Map(entries.map(([key, item]) => [key, visit(item)])),
      value.at,
      value.keyAt,
    );
    const open = hidden([...value.entries.keys()].join(" ") + " ", value.at);
    return open ? { ...open, outline: { kind: "parts", known } } : known;
  };
  return visit(parsed);
}

function changeLeaves(value: HclValue, change: (leaf: HclValue) => HclValue): HclValue {
  if (!firstUnknown(value)) return value;
  const inner = (part: HclValue): HclValue => changeLeaves(part, change);
  if (isSequence(value)) return markedIf(value.sensitive, tupleValue(value.items.map(inner), value.at));
  if (!isMapping(value)) return change(value);
  const entries = sortedEntries(value.entries).map(([key, part]) => [key, inner(part)] as const);
  return markedIf(value.sensitive, objectValue(new Map(entries), value.at, value.keyAt));
}
