import type { Origin, Position } from "./origin.ts";

/**
 * Text that knows where each character was written. For a file that is plain counting; text built
 * by a template, such as a heredoc, maps its offsets back to the template.
 */
export interface TextSource {
  readonly text: string;
  readonly positionAt: (offset: number) => Position;
  /** Set for a file that is saved so. Not every tool reads one. */
  readonly isUtf16?: true;
}

export function fileSource(file: string, text: string): TextSource {
  let lineStarts: readonly number[] | undefined;
  return {
    text,
    positionAt(offset) {
      lineStarts ??= findLineStarts(text);
      // The end of the text belongs to the last line, not to one after it.
      const inside = Math.max(0, Math.min(offset, text.length - 1));
      const index = lastAtOrBefore(lineStarts, inside);
      return { file, line: index + 1, column: inside - (lineStarts[index] ?? 0) + 1 };
    },
  };
}

/** Text held in a field, such as an inline patch. `origin` is that of the field. */
export function embeddedSource(text: string, origin: Origin): TextSource {
  return { text, positionAt: (offset) => origin([offset]) };
}

function findLineStarts(text: string): number[] {
  return [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
}

/** The index of the last of some ascending offsets that is not past `offset`. */
export function lastAtOrBefore(offsets: readonly number[], offset: number): number {
  let [low, high] = [0, offsets.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((offsets[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function lineEnd(text: string, from: number): number {
  const end = text.indexOf("\n", from);
  return end < 0 ? text.length : end;
}
