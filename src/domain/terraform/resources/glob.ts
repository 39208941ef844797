import { isAbsolute, join, resolve } from "node:path";
import type { Files } from "../../../core/files.ts";
import { byBytes } from "../../../core/order.ts";

const SPECIAL = /[*?[\\]/;
const TOKEN = /\[\^?(?:\\.|[^\]\\])+\]|\\.|./gsu;

/** Go's `filepath.Glob`, sorted: no braces, `**` is `*`, and hidden files match. Throws a `FileError`. */
export function glob(pattern: string, directory: string, files: Files): string[] {
  if (!SPECIAL.test(pattern)) return files.kind(resolve(directory, pattern)) ? [pattern] : [];
  const steps = pattern.split("/");
  const fixed = steps.findIndex((step) => SPECIAL.test(step));
  let found = [join(isAbsolute(pattern) ? "/" : ".", ...steps.slice(0, fixed))];
  for (const step of steps.slice(fixed)) {
    const tokens = step.match(TOKEN) ?? [];
    found = found.flatMap((folder) => {
      const path = resolve(directory, folder);
      const names = files.kind(path) === "directory" ? files.list(path) : [];
      return names.filter((name) => matches(tokens, Array.from(name))).map((name) => join(folder, name));
    });
  }
  return found.toSorted(byBytes);
}

/** Only the last `*` is ever retried, so no pattern can take exponential time. */
function matches(tokens: readonly string[], name: readonly string[]): boolean {
  let [t, n, star, resume] = [0, 0, -1, 0];
  while (n < name.length) {
    if (tokens[t] === "*") [star, resume, t] = [t, n, t + 1];
    else if (accepts(tokens[t] ?? "", name[n] ?? "")) [t, n] = [t + 1, n + 1];
    else if (star < 0) return false;
    else [t, n] = [star + 1, ++resume];
  }
  return tokens.slice(t).every((token) => token === "*");
}

function accepts(token: string, character: string): boolean {
  if (token === "?") return true;
  if (token.length === 1 || !token.startsWith("[")) return token.replace(/^\\/, "") === character;
  const negated = token.startsWith("[^");
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  const listed = ranges.some(
    ([, low = "", high = low]) => byBytes(low, character) <= 0 && byBytes(character, high) <= 0,
  );
  return listed !== negated;
}
