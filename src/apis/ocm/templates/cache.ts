/** Hub templates can give every cluster its own text, so a cache cannot keep all that it sees. */
const MOST_CHARACTERS = 4_000_000;

export type TextCache<T> = (text: string, make: () => T) => T;

/** Remembers what was made of each text, and starts afresh when it is full. */
export function textCache<T extends object>(): TextCache<T> {
  const known = new Map<string, T>();
  let size = 0;
  return (text, make) => {
    const found = known.get(text);
    if (found) return found;
    if (size > MOST_CHARACTERS) known.clear();
    size = (known.size > 0 ? size : 0) + text.length;
    const made = make();
    known.set(text, made);
    return made;
  };
}
