import { isAbsolute, join, resolve } from "node:path";
import type { Files } from "../../../core/files.ts";
import { globMatcher } from "../../../core/glob.ts";
import { byBytes } from "../../../core/order.ts";

const SPECIAL = /[*?[\\]/;

/** Go's `filepath.Glob`, sorted: no braces, `**` is `*`, and hidden files match. Throws a `FileError`. */
export function glob(pattern: string, directory: string, files: Files): string[] {
  if (!SPECIAL.test(pattern)) return files.kind(resolve(directory, pattern)) ? [pattern] : [];
  const steps = pattern.split("/");
  const fixed = steps.findIndex((step) => SPECIAL.test(step));
  let found = [join(isAbsolute(pattern) ? "/" : ".", ...steps.slice(0, fixed))];
  for (const step of steps.slice(fixed)) {
    const matches = globMatcher(step);
    found = found.flatMap((folder) => {
      const path = resolve(directory, folder);
      const names = files.kind(path) === "directory" ? files.list(path) : [];
      return names.filter(matches).map((name) => join(folder, name));
    });
  }
  return found.toSorted(byBytes);
}
