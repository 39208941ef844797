/** `1 root`, `2 roots`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** `a, b, c and 4 more`. */
export function someOf(names: readonly string[], most = 3): string {
  return names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
}

/** `a, b and c`, or `a, b and 3 more`. Each is named once. */
export function inWords(items: Iterable<string>, shown = 2): string {
  const all = [...new Set(items)];
  if (all.length > shown + 1) return `${all.slice(0, shown).join(", ")} and ${all.length - shown} more`;
  return all.length > 1 ? `${all.slice(0, -1).join(", ")} and ${all.at(-1)}` : all.join("");
}
