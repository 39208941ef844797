// OpenTofu's layout, to the byte, since modules hash this text and compare it.
import { yamlEscape } from "../../../core/yaml/escapes.ts";
import { formatNumber } from "../values/number.ts";
import type { Place } from "../values/place.ts";
import { TextBuilder } from "../values/text.ts";
import { sortedEntries } from "../values/types.ts";
import {
  isMapping,
  isSequence,
  placeOfKey,
  type HclValue,
  type Mapping,
  type Sequence,
  type StringValue,
} from "../values/value.ts";

const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const UNPRINTABLE = /[^\n -~\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const BREAK = /[\n\r\u0085\u2028\u2029]/;
const NEEDS_ESCAPE = new RegExp(`${UNPRINTABLE.source}|${BREAK.source}|["\\\\]`, "gu");

class Emitter {
  readonly builder = new TextBuilder();
  #column = 0;

  put(text: string, at?: Place): void {
    if (at) this.builder.writeAt(text, at);
    else this.builder.write(text);
    this.#column += text.length;
  }

  /** Moves to a column of a fresh line. A block scalar has already ended its own. */
  line(indent: number): void {
    if (this.#column > 0) this.builder.write("\n");
    this.#column = 0;
    this.put(" ".repeat(indent));
  }

  /** Writes a value from here. Its own further lines start at `indent`. */
  node(value: HclValue, indent: number): void {
    if (isSequence(value) && value.items.length > 0) this.#sequence(value, indent);
    else if (isMapping(value) && value.entries.size > 0) this.#mapping(value, indent);
    else if (value.kind === "string") this.#string(value.value, Math.max(indent, 2), value.at);
    else this.put(plain(value), value.at);
  }

  #sequence({ items }: Sequence, indent: number): void {
    for (const [index, item] of items.entries()) {
      if (index > 0) this.line(indent);
      this.put("- ", item.at);
      this.node(item, indent + 2);
    }
  }

  #mapping(value: Mapping, indent: number): void {
    for (const [index, [key, item]] of sortedEntries(value.entries).entries()) {
      if (index > 0) this.line(indent);
      const at = placeOfKey(value, key);
      if (Buffer.byteLength(key) <= LONGEST_SIMPLE_KEY && !BREAK.test(key)) {
        this.put(`"${key.replace(NEEDS_ESCAPE, yamlEscape)}":`, at);
        this.#afterKey(item, indent);
        continue;
      }
      this.put("? ", at);
      this.#string(key, indent + 2, at);
      this.line(indent);
      this.put(": ");
      this.node(item, indent + 2);
    }
  }

  #afterKey(item: HclValue, indent: number): void {
    const inner = isSequence(item) ? indent : indent + 2;
    if (isSequence(item) ? item.items.length > 0 : isMapping(item) && item.entries.size > 0) this.line(inner);
    else this.put(" ");
    this.node(item, inner);
  }

  #string(text: string, indent: number, at: Place | undefined): void {
    const asBlock = text.includes("\n") && !UNPRINTABLE.test(text) && !/ ($|[\n\u2028\u2029])/.test(text);
    if (asBlock) this.#block(text, indent, at);
    else this.#quoted(text.replace(NEEDS_ESCAPE, yamlEscape), indent, at);
  }

  #block(text: string, indent: number, at: Place | undefined): void {
    const chomping = /(^|[\n\u2028\u2029])[\n\u2028\u2029]$/.test(text)
      ? "+"
      : BREAK.test(text.slice(-1))
        ? ""
        : "-";
    this.put(`|${/^[ \n\u2028\u2029]/.test(text) ? "2" : ""}${chomping}\n`, at);
    for (const line of text.split(/(?<=[\n\u2028\u2029])/))
      this.put(BREAK.test(line.charAt(0)) ? line : " ".repeat(indent) + line);
    if (chomping !== "-") this.#column = 0;
  }

  #quoted(escaped: string, indent: number, at: Place | undefined): void {
    this.put('"', at);
    let offset = 0;
    for (const run of escaped.split(/( +)/)) {
      const folds = run.startsWith(" ") && this.#column > WIDTH && offset > 0 && offset < escaped.length - 1;
      if (folds) this.line(indent);
      this.put(folds ? run.slice(1).replace(" ", "\\ ") : run);
      offset += run.length;
    }
    this.put('"');
  }
}

function plain(value: HclValue): string {
  if (isSequence(value)) return "[]";
  if (isMapping(value)) return "{}";
  if (value.kind === "number") return formatNumber(value.value);
  return value.kind === "bool" ? String(value.value) : "null";
}

/** Each key and item of the text keeps the place where it was written in HCL. */
export function encodeYaml(value: HclValue, at: Place): StringValue {
  const emitter = new Emitter();
  emitter.node(value, 0);
  emitter.line(0);
  if (value.kind === "null" || value.kind === "number" || value.kind === "bool") emitter.put("...\n");
  return emitter.builder.finish(at);
}
