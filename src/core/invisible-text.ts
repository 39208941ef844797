/** Characters that show as nothing, or as a plain space, or that reorder the text around them. Emoji need U+FE0F. */
const INVISIBLE = /(?!\ufe0f)[\x7f-\xa0\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** As `\uXXXX`, which JSON reads back as the character. */
export function escaped(character: string): string {
  return character.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Leaves the ASCII controls, of which lines and colours are made. */
export function withInvisiblesEscaped(text: string): string {
  return /[\x7f-\uffff]/.test(text) ? text.replaceAll(INVISIBLE, escaped) : text;
}
