// The two sides of a comparison, and the lines of them that cause a change.
import type { Position, Sourced } from "../../core/origin.ts";
import { nodesOf, valueAt, type Path } from "../../core/value.ts";

export type SideName = "base" | "head";
export type Both<T> = Readonly<Record<SideName, T>>;

export function both<T>(make: (side: SideName) => T): Both<T> {
  return { base: make("base"), head: make("head") };
}

export function opposite(side: SideName): SideName {
  return side === "base" ? "head" : "base";
}

export interface SidePosition extends Position {
  readonly side: SideName;
}

export function on(side: SideName, { file, line, column }: Position): SidePosition {
  return { file, line, column, side };
}

/** The place of a field, then that of everything below it. */
export function* linesOf(side: SideName, source: Sourced, path: Path = []): Generator<SidePosition> {
  for (const [at] of nodesOf(valueAt(source.object, ...path) ?? null, path))
    yield on(side, source.origin(at));
}

/** Finds the line that caused a change. Many lines bear on a permission; the cause is one that was edited. */
export interface Blame {
  /**
   * The first suspect that was edited. Failing that the cause is indirect, as with a variable: then it is
   * the one edit of the root, or of all roots if this one has none; or else `fallback`.
   */
  cause(suspects: readonly Iterable<SidePosition>[], root: string, fallback: SidePosition): SidePosition;
  /** The edited line of `fleetward.yaml` or its inventory that holds one of these words, or else the first. */
  inConfig(words: readonly string[]): SidePosition | undefined;
  /** `likely` picks among the edited lines, where any of them fits it. */
  firstEdit(file: string, likely?: RegExp): SidePosition;
  /** Without a root, those of all roots. */
  changedInputs(root?: string): readonly string[];
}

/** The head's first. */
export function versionsPresent<T>({ base, head }: Both<T | undefined>): T[] {
  return [head, base].filter((version) => version !== undefined);
}
