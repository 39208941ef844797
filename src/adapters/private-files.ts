import { chmodSync, existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeOutputFolder, refuseLinkedOutput } from "./output-path.ts";
import { replaceFiles } from "./whole-file.ts";

/** A folder of credentials, which only its owner may read. Names are relative, with `/`. */
export interface PrivateFolder {
  read(name: string): string | undefined;
  /** Replaces each file in one step, in the order given, and then removes those without a text. */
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
      const changed: [string, string][] = [];
      for (const [name, text] of files) {
        const path = join(folder, name);
        if (text === undefined) continue;
        makeOutputFolder(dirname(path), 0o700);
        if (text === read(name)) chmodSync(path, 0o600);
        else changed.push([path, text]);
      }
      replaceFiles(changed, 0o600);
      for (const [name, text] of files) if (text === undefined) rmSync(join(folder, name), { force: true });
    },
  };
}
