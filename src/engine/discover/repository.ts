import { decodeText, openFiles } from "../../adapters/files.ts";
import type { Files } from "../../core/files.ts";
import type { TextSource } from "../../core/text-source.ts";

export interface Opening {
  readonly cwd: string;
  /** Respells each path in roots and positions. It is given the path relative to `cwd`, with `/`. */
  readonly display?: (path: string) => string;
  /** Stands between every reader and the disk. */
  readonly watch?: (disk: Files) => Files;
}

/** One repository for one run. Each file is read once, however many roots use it. */
export function openRepository(
  root: string,
  named: readonly string[],
  { cwd, display: respell, watch = (files) => files }: Opening,
): Files {
  const disk = watch(openFiles(root, cwd, named));
  const display = (path: string): string => respell?.(disk.display(path)) ?? disk.display(path);
  const texts = new Map<string, TextSource>();
  function read(path: string): TextSource {
    const source = texts.get(path) ?? decodeText(display(path), disk.readBytes(path));
    texts.set(path, source);
    return source;
  }
  return { ...disk, display, read };
}
