import { byBytes } from "./order.ts";

const TOKEN = /\[\^?(?:\\.|[^\]\\])+\]|\\.|./gsu;

/** Go's `filepath.Match` for one name: `*`, `?`, classes and backslashes, but no braces. */
export function globMatcher(pattern: string): (name: string) => boolean {
  const tokens = pattern.match(TOKEN) ?? [];
  return (name) => matches(tokens, Array.from(name));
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
