import type { Lifecycle } from "./lifecycle.ts";
import type { Path, Value, ValueMap } from "./value.ts";

/** A place in a file. `file` is relative to the working directory, with `/`; the rest count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /** Set when what is written here is, or holds, a secret value. See `sensitive.ts`. */
  readonly isSensitive?: true;
  /** Set for what Git ignores and the user named. Findings may speak of it, but its values are not listed. */
  readonly isIgnored?: true;
  /** Set on the `kind` of a generated wrapper, such as a policy, some of whose contents failed or are unknown. */
  readonly lacksParts?: true;
  /** Set when the field is absent only because its value is not known. See `unknown-fields.ts`. */
  readonly isUnknown?: true;
}

/**
 * Says where a field was written. For a field that was not, it gives the nearest parent that was.
 * A number after the path of a string is an offset in that string, for text that is itself parsed.
 * Origins are functions so that positions cost nothing until there is a finding.
 */
export type Origin = (path: Path) => Position;

/** What every source yields and every later step consumes: data, with its origin beside it. */
export interface Sourced<T extends Value = ValueMap> {
  readonly object: T;
  readonly origin: Origin;
  /** For `apply`. Like an origin, it costs nothing until it is asked for. */
  readonly lifecycle?: () => Lifecycle;
}

export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}

/** The origin of something taken out of a larger object. */
export function within(origin: Origin, ...prefix: Path): Origin {
  return (path) => origin([...prefix, ...path]);
}

/** The origin of a made-up object: all of its fields point at the one setting that caused it. */
export function causedBy(origin: Origin, ...cause: Path): Origin {
  return () => origin(cause);
}

/** The origin of a wrapper: fields at or below each prefix come from the wrapped part, the rest from `outer`. */
export function wrapping(outer: Origin, parts: () => Iterable<readonly [Path, Origin]>): Origin {
  return (path) => {
    for (const [prefix, inner] of parts()) {
      if (prefix.every((step, i) => step === path[i])) return inner(path.slice(prefix.length));
    }
    return outer(path);
  };
}

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}
