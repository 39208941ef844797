import type { Position } from "../../../core/origin.ts";
import type { TextSource } from "../../../core/text-source.ts";

/** An offset into a text. Every syntax node is one, so remembering a node costs nothing. */
export interface Span {
  readonly source: TextSource;
  readonly start: number;
}

/** Where something was written. Lines are counted only when a position is asked for. */
export type Place = Span | (() => Position);

export function positionOf(place: Place): Position {
  return typeof place === "function" ? place() : place.source.positionAt(place.start);
}
