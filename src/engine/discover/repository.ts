import { decodeText, openFiles } from "../../adapters/files.ts";
import { FileError, type Files } from "../../core/files.ts";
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

/** Notes in `inputs` every path that is asked about. */
export function recording(files: Files, inputs: Set<string>): Files {
  const noting =
    <T>(action: (path: string) => T) =>
    (path: string): T => {
      inputs.add(path);
      inputs.add(orNothing(() => files.kind(path) && files.realPath(path)) ?? path);
      return action(path);
    };
  return {
    root: files.root,
    display: (path) => files.display(path),
    kind: noting((path) => files.kind(path)),
    realPath: noting((path) => files.realPath(path)),
    read: noting((path) => files.read(path)),
    readBytes: noting((path) => files.readBytes(path)),
    list: noting((path) => files.list(path)),
  };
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
