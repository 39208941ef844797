import { startOf } from "../../../core/origin.ts";
import { lastAtOrBefore, type TextSource } from "../../../core/text-source.ts";
import { positionOf, type Place } from "./place.ts";
import { checkWeight, stringValue, type Locator, type StringValue } from "./value.ts";

/** A string as text whose offsets lead to where each part was written. */
export function textSourceOf(value: StringValue, fallback?: Place): TextSource {
  const at = value.at ?? fallback;
  return { text: value.value, positionAt: value.locate ?? (() => (at ? positionOf(at) : startOf(""))) };
}

/** Puts a string together from pieces, remembering where each came from. */
export class TextBuilder {
  #text = "";
  readonly #starts: number[] = [];
  /** Each piece is either a copy of other text, from an offset, or stands wholly at one place. */
  readonly #pieces: (
    | { readonly locate: Locator; readonly from: number }
    | { readonly at: Place | undefined }
  )[] = [];

  get text(): string {
    return this.#text;
  }

  /** Adds text that belongs with whatever came before it. */
  write(text: string): void {
    checkWeight(this.#text.length + text.length);
    this.#text += text;
  }

  /** Adds text that stands wholly at one place. */
  writeAt(text: string, at: Place | undefined): void {
    this.#starts.push(this.#text.length);
    this.#pieces.push({ at });
    this.write(text);
  }

  /** Adds text that is a copy of other text, starting at an offset of it. */
  copy(text: string, locate: Locator, from: number): void {
    this.#starts.push(this.#text.length);
    this.#pieces.push({ locate, from });
    this.write(text);
  }

  /** Adds a string, or a slice of it. */
  append(value: StringValue, from = 0, to = value.value.length): void {
    if (value.locate) this.copy(value.value.slice(from, to), value.locate, from);
    else this.writeAt(value.value.slice(from, to), value.at);
  }

  /** `at` stands in for pieces that have no place. */
  finish(at: Place): StringValue {
    const [starts, pieces, text] = [this.#starts, this.#pieces, this.#text];
    const value = stringValue(text, at, (offset) => {
      const original =
        value.value.length === text.length ? offset : beforeNormalising(text, value.value, offset);
      const index = lastAtOrBefore(starts, original);
      const piece = pieces[index];
      if (piece && "locate" in piece) return piece.locate(piece.from + original - (starts[index] ?? 0));
      return positionOf(piece?.at ?? at);
    });
    return value;
  }
}

/** Normalising joins accents to their letters, which shifts offsets but keeps lines. */
function beforeNormalising(original: string, normalised: string, offset: number): number {
  const lines = normalised.slice(0, offset).split("\n");
  const column = lines.pop()?.length ?? 0;
  return original.split("\n", lines.length).reduce((sum, line) => sum + line.length + 1, column);
}

export function sliceOf(value: StringValue, from: number, to?: number): StringValue {
  const { locate } = value;
  return stringValue(value.value.slice(from, to), value.at, locate && ((offset) => locate(from + offset)));
}

/** Go's idea of white space, which has U+0085 and lacks U+FEFF. */
const SPACE = /\p{White_Space}/u;

export function leadingSpace(text: string): number {
  let count = 0;
  while (SPACE.test(text.charAt(count))) count++;
  return count;
}

export function withoutTrailingSpace(text: string): string {
  let end = text.length;
  while (SPACE.test(text.charAt(end - 1))) end--;
  return text.slice(0, end);
}
