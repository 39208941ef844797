// How Go's YAML libraries protect a string.

/** Text that would be read as syntax without quotes. */
export const NOT_PLAIN = /^(?:---|\.\.\.|[ #,[\]{}&*!|>'"%@`]|[-?](?: |$))|:(?: |$)| #| $/;

const ESCAPES = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\u0085\u2028\u2029', (char, i) => [char, `\\${'0abtnvfre"\\NLP'[i]}`]),
);

/** One character, as it is escaped between double quotes. */
export function yamlEscape(char: string): string {
  const code = char.codePointAt(0) ?? 0;
  const [letter, width] = code <= 0xff ? ["x", 2] : code <= 0xffff ? ["u", 4] : ["U", 8];
  return ESCAPES.get(char) ?? `\\${letter}${code.toString(16).toUpperCase().padStart(width, "0")}`;
}
