/** A key may be a whole manifest, as in `for_each = toset(documents)`, and that manifest may be a Secret. */
const WHOLE_DOCUMENT = /[\n{]|.{200}/;

/** How a `for_each` key stands in an address. One that must not be shown is counted instead. */
export function keySuffix(key: string | undefined, index: number): string {
  return key === undefined || WHOLE_DOCUMENT.test(key) ? `[#${index + 1}]` : `[${JSON.stringify(key)}]`;
}

/** An address from a plan, without the keys that must not be shown. */
export function shownAddress(address: string): string {
  return address.replace(/\["[^"\\]*(?:\\.[^"\\]*)*"\]/g, (key) =>
    key.includes("\\n") || WHOLE_DOCUMENT.test(key) ? "[…]" : key,
  );
}
