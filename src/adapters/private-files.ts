import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeOutputFolder, refuseLinkedOutput } from "./output-path.ts";
import { replaceFile } from "./whole-file.ts";

/** A folder of credentials, which only its owner may read. Names are relative, with `/`. */
export interface PrivateFolder {
  read(name: string): string | undefined;
  /** Replaces each file in one step, in the order given. Undefined removes it. */
  write(files: readonly (readonly [name: string, text: string | undefined])[]): void;
}

export function privateFolder(folder: string): PrivateFolder {
  // Checked first too, so that no credential is issued that cannot be kept.
  refuseLinkedOutput(folder);
  const read = (name: string): string | undefined =>
    existsSync(join(folder, name)) ? readFileSync(join(folder, name), "utf8") : undefined;
  return {
    read,
    write(files) {
      for (const [name, text] of files) {
        const path = join(folder, name);
        if (text === undefined) rmSync(path, { force: true });
        else if (text === read(name)) chmodSync(path, 0o600);
        else replace(path, text);
      }
    },
  };
}

function replace(path: string, text: string): void {
  makeOutputFolder(dirname(path), 0o700);
  // Created afresh, so that it has this mode from its first byte and follows no link.
  replaceFile(path, text, { mode: 0o600, flag: "wx" });
}
