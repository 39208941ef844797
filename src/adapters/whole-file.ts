import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync, type WriteFileOptions } from "node:fs";
import { dirname } from "node:path";
import { refuseLinkedOutput } from "./output-path.ts";

/** Replaces a file in one step, creating its folder, so that a failure leaves the earlier file as it was. */
export function writeWholeFile(path: string, text: string): void {
  refuseLinkedOutput(path);
  try {
    const existing = lstatSync(path, { throwIfNoEntry: false });
    // Renaming would replace a link, a device or a pipe, such as /dev/stderr, instead of writing to it.
    if (existing && !existing.isFile()) return writeFileSync(path, text);
    mkdirSync(dirname(path), { recursive: true });
    replaceFile(path, text);
  } catch (cause) {
    throw new Error(`${path} cannot be written (${(cause as NodeJS.ErrnoException).code})`, { cause });
  }
}

/** Writes beside the path and renames, so that no reader sees a part. The folder must exist. */
export function replaceFile(path: string, text: string, options: WriteFileOptions = {}): void {
  const aside = `${path}.${process.pid}.tmp`;
  try {
    writeFileSync(aside, text, options);
    renameSync(aside, path);
  } finally {
    rmSync(aside, { force: true });
  }
}
