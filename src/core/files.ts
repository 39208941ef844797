import { resolve } from "node:path";
import type { Problem } from "./finding.ts";
import type { Position } from "./origin.ts";
import type { TextSource } from "./text-source.ts";

export type FileKind = "file" | "directory";

/**
 * Read access to one repository, handed to pure code. Paths are absolute. Every method but `display`
 * throws a `FileError` for a path that leaves the repository, by `..` or through a symbolic link.
 */
export interface Files {
  /** The repository's top folder, with symbolic links resolved. */
  readonly root: string;
  /** Follows symbolic links; undefined when nothing is there. */
  kind(path: string): FileKind | undefined;
  realPath(path: string): string;
  /** UTF-8 or marked UTF-16 text, without its byte-order mark. */
  read(path: string): TextSource;
  readBytes(path: string): Uint8Array;
  /** A folder's names, in byte order. */
  list(directory: string): readonly string[];
  /** The path as findings spell it. */
  display(path: string): string;
}

/** A file to be written. */
export interface OutputFile {
  readonly name: string;
  readonly text: string;
  /** Makes the file readable by its owner only. */
  readonly isSecret: boolean;
}

/** A file that cannot be used. Whoever catches it knows the line that asked for the file. */
export class FileError extends Error {
  readonly problem: Problem;
  /** The place in the file itself, for when nothing asked for it. */
  readonly at: Position | undefined;

  constructor(problem: Problem, options?: ErrorOptions & { readonly at?: Position }) {
    super(problem.message, options);
    this.problem = problem;
    this.at = options?.at;
  }
}

/** A file whose bytes only stand in for its content, which a deployer has and this checkout lacks. */
export class StandInError extends FileError {
  readonly why: "encrypted" | "unreadable";
  readonly bytes: Uint8Array;

  constructor(problem: Problem, why: StandInError["why"], bytes: Uint8Array) {
    super(problem);
    this.why = why;
    this.bytes = bytes;
  }
}

export function notUtf8(at: Position): FileError {
  const problem = {
    rule: "source/encoding",
    message: `${at.file} is not UTF-8 text`,
    hint: "save it as UTF-8",
  };
  return new FileError(problem, { at });
}

/** For a tool that takes no other encoding, such as OpenTofu or `pass`. */
export function readUtf8(path: string, files: Files): TextSource {
  const source = files.read(path);
  if (source.isUtf16) throw notUtf8(source.positionAt(0));
  return source;
}

/** The problem behind a caught `FileError`. Anything else is a fault of ours, and is thrown on. */
export function fileProblem(error: unknown): Problem {
  if (error instanceof FileError) return error.problem;
  throw error;
}

/** For looking around: a file that cannot be used is reported later, by whatever needs it. */
export function orNothing<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof FileError) return undefined;
    throw error;
  }
}

/** The real paths of those entries, written relative to a folder, that exist. */
export function existingPaths(
  written: readonly (string | undefined)[],
  folder: string,
  files: Files,
): string[] {
  return written.flatMap((entry) => {
    if (!entry) return [];
    const path = resolve(folder, entry);
    return orNothing(() => files.kind(path) && files.realPath(path)) ?? [];
  });
}
