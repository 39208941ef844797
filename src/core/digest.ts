// Digests for a gap's basis. Line endings do not count, since a checkout may change them.
import { createHash } from "node:crypto";
import { join } from "node:path";
import { fileProblem, orNothing, StandInError, type Files } from "./files.ts";
import { fingerprint, type Value } from "./value.ts";

export function digestOfValue(value: Value): string {
  return createHash("sha256").update(fingerprint(value)).digest("hex");
}

function digestOfBytes(bytes: Uint8Array): string {
  return digestOfValue(Buffer.from(bytes).toString("latin1").replaceAll("\r\n", "\n"));
}

/** Of a file, or of the wanted files below a folder. Links to folders are not followed. */
export function digestOfPath(
  path: string,
  files: Files,
  isWanted = (_name: string): boolean => true,
): string {
  function entries(folder: string): string[] {
    return files.list(folder).flatMap((name) => {
      const child = join(folder, name);
      if (orNothing(() => files.kind(child)) !== "directory")
        return isWanted(name) ? [name, digestOfPath(child, files)] : [];
      const below = files.realPath(child) === child ? entries(child) : [];
      return below.length > 0 ? [name, digestOfValue(below)] : [];
    });
  }
  try {
    if (files.kind(path) === "directory") return digestOfValue(entries(files.realPath(path)));
    return digestOfBytes(files.readBytes(path));
  } catch (error) {
    return error instanceof StandInError ? digestOfBytes(error.bytes) : fileProblem(error).rule;
  }
}
