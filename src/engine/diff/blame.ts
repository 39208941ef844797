// Finds the line that caused a change. Many lines bear on a permission; the cause is one that was edited.
import { startOf, type Position, type Sourced } from "../../core/origin.ts";
import { nodesOf, valueAt, type Path } from "../../core/value.ts";
import { inputsOf, textOf } from "./changed-files.ts";
import { both, opposite, type Both, type Side, type SideName } from "./sides.ts";

export interface Cause extends Position {
  readonly side: SideName;
}

export function on(side: SideName, { file, line, column }: Position): Cause {
  return { file, line, column, side };
}

/** The place of a field, then that of everything below it. */
export function* linesOf(side: SideName, source: Sourced, path: Path = []): Generator<Cause> {
  for (const [at] of nodesOf(valueAt(source.object, ...path) ?? null, path))
    yield on(side, source.origin(at));
}

/** Remembers the edited lines of each file that it is asked about. */
export class Blame {
  readonly #sides: Both<Side>;
  readonly #changed: ReadonlySet<string>;
  readonly #edits = new Map<string, Both<ReadonlyMap<number, string>>>();
  readonly #inputs = new Map<string | undefined, readonly string[]>();

  constructor(sides: Both<Side>, changed: ReadonlySet<string>) {
    this.#sides = sides;
    this.#changed = changed;
  }

  /**
   * The first suspect that was edited. Failing that the cause is indirect, as with a Terraform variable:
   * then it is the one edit of the root, or of all roots if this one has none; or else `fallback`.
   */
  cause(suspects: readonly Iterable<Cause>[], root: string, fallback: Cause): Cause {
    for (const lines of suspects) {
      for (const at of lines) if (this.editsIn(at.file)[at.side].has(at.line)) return at;
    }
    const own = [...this.changedInputs(root), ...this.#changedConfig()];
    const [only, second] = own.length > 0 ? own : this.changedInputs();
    if (!only || second) return fallback;
    const { base, head } = this.editsIn(only);
    return only !== fallback.file || Math.max(base.size, head.size) === 1 ? this.firstEdit(only) : fallback;
  }

  /** The edited line of `fleetward.yaml` or its inventory that holds one of these words, or else the first. */
  inConfig(words: readonly string[]): Cause | undefined {
    const files = this.#changedConfig();
    const wanted = new Set(words);
    for (const side of ["head", "base"] as const) {
      for (const file of files) {
        const found = [...this.editsIn(file)[side]].find(([, text]) =>
          text.split(/[^\w./-]+/).some((word) => wanted.has(word)),
        );
        if (found) return { file, line: found[0], column: 1, side };
      }
    }
    return files[0] === undefined ? undefined : this.firstEdit(files[0]);
  }

  /** `likely` picks among the edited lines, where any of them fits it. */
  firstEdit(file: string, likely?: RegExp): Cause {
    const edits = this.editsIn(file);
    for (const side of likely ? (["head", "base"] as const) : []) {
      const [line] = [...edits[side]].find(([, text]) => likely?.test(text)) ?? [];
      if (line) return { ...startOf(file), line, side };
    }
    const isGone = textOf(this.#sides.head, file) === undefined && edits.base.size > 0;
    const side = isGone || (edits.head.size === 0 && edits.base.size > 0) ? "base" : "head";
    const [line = 1] = edits[side].keys();
    return { ...startOf(file), line, side };
  }

  /** Without a root, those of all roots. */
  changedInputs(root?: string): readonly string[] {
    const known = this.#inputs.get(root);
    if (known) return known;
    const roots = Object.values(this.#sides).flatMap(({ fleet }) =>
      fleet.roots.filter(({ path }) => root === undefined || path === root),
    );
    const inputs = [...new Set(roots.flatMap(inputsOf))].filter((file) => this.#changed.has(file));
    this.#inputs.set(root, inputs);
    return inputs;
  }

  /** The lines of each side that the other lacks, by number. */
  editsIn(file: string): Both<ReadonlyMap<number, string>> {
    const lines = (side: SideName): string[] =>
      this.#changed.has(file) ? (textOf(this.#sides[side], file)?.split(/\r?\n/) ?? []) : [];
    const edits = this.#edits.get(file) ?? editedLines(both(lines));
    this.#edits.set(file, edits);
    return edits;
  }

  #changedConfig(): string[] {
    const { base, head } = this.#sides;
    return [...new Set([...head.configFiles, ...base.configFiles])].filter((file) => this.#changed.has(file));
  }
}

/** Between the common start and end, a line is edited unless the other side has one like it to spare. */
function editedLines(lines: Both<readonly string[]>): Both<Map<number, string>> {
  const shortest = Math.min(lines.base.length, lines.head.length);
  let [start, end] = [0, 0];
  while (start < shortest && lines.base[start] === lines.head[start]) start++;
  while (start + end < shortest && lines.base.at(-1 - end) === lines.head.at(-1 - end)) end++;
  const middle = both((side) => lines[side].slice(start, lines[side].length - end));
  return both((side) => {
    const spare = new Map<string, number>();
    for (const text of middle[opposite(side)]) spare.set(text, (spare.get(text) ?? 0) + 1);
    const edited = new Map<number, string>();
    for (const [index, text] of middle[side].entries()) {
      const count = spare.get(text) ?? 0;
      spare.set(text, count - 1);
      if (count <= 0) edited.set(start + index + 1, text);
    }
    return edited;
  });
}
