// How one entry of a rule matches. Everything is case-sensitive, and a star is special only as shown here.

export function hasEntry(entries: readonly string[], value: string): boolean {
  return entries.includes(value) || entries.includes("*");
}

export function hasResource(entries: readonly string[], resource: string, subresource: string): boolean {
  if (subresource === "") return hasEntry(entries, resource);
  return hasEntry(entries, `${resource}/${subresource}`) || entries.includes(`*/${subresource}`);
}

/** The same for a resource spelt as rules spell it: `pods/log`. */
export function hasResourceEntry(entries: readonly string[], entry: string): boolean {
  const slash = entry.indexOf("/");
  return (
    hasEntry(entries, entry) ||
    (slash >= 0 && slash < entry.length - 1 && entries.includes(`*${entry.slice(slash)}`))
  );
}

export function hasName(names: readonly string[], name: string): boolean {
  return names.length === 0 || names.includes(name);
}

export function hasPath(entries: readonly string[], path: string): boolean {
  return entries.some(
    (entry) => entry === path || (entry.endsWith("*") && path.startsWith(withoutStars(entry))),
  );
}

function withoutStars(entry: string): string {
  let end = entry.length;
  while (entry[end - 1] === "*") end--;
  return entry.slice(0, end);
}
