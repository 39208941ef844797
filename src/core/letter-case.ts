// Go changes case one character at a time and never into two, so `ß` has no upper case.
// Each function takes one character, or a run of ASCII.

export function upperOf(char: string): string {
  const changed = char.toUpperCase();
  return changed.length === char.length ? changed : char;
}

export function lowerOf(char: string): string {
  return char === "\u0130" ? "i" : char.toLowerCase();
}
