import { decodeText, openFiles } from "../../adapters/files.ts";
import type { Files } from "../../core/files.ts";
import type { TextSource } from "../../core/text-source.ts";

/** One repository for one run. Each file is read once, however many roots use it. */
export function openRepository(
  root: string,
  named: readonly string[],
  { cwd, display: respell }: { readonly cwd: string; readonly display?: (path: string) => string },
): Files {
  const disk = openFiles(root, cwd, named);
  const display = (path: string): string => respell?.(disk.display(path)) ?? disk.display(path);
  const texts = new Map<string, TextSource>();
  function read(path: string): TextSource {
    const source = texts.get(path) ?? decodeText(display(path), disk.readBytes(path));
    texts.set(path, source);
    return source;
  }
  return { ...disk, display, read };
}
