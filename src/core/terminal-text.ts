import { escaped, withInvisiblesEscaped } from "./invisible-text.ts";

const CODES = { red: [31, 39], green: [32, 39], yellow: [33, 39], cyan: [36, 39], dim: [2, 22] } as const;

export type Style = keyof typeof CODES;

export function paint(style: Style, text: string, color: boolean): string {
  const [on, off] = CODES[style];
  return color ? `\u001b[${on}m${text}\u001b[${off}m` : text;
}

/** Spells out control, direction and invisible characters, so that text cannot steer a terminal, forge a line or hide a mistake. */
export function printable(text: string): string {
  return withInvisiblesEscaped(text).replaceAll(/\p{Cc}/gu, escaped);
}
