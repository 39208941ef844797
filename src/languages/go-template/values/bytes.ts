// Go's strings are bytes: `len` counts them, `trunc` cuts between them and `b64dec` yields any. Inside the
// engine, each character of a string is therefore one byte. Text is converted on its way in and out.

const BEYOND_ASCII = /[\u0080-\uffff]/;

export function bytesOf(text: string): string {
  return BEYOND_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text;
}

export function textOfBytes(bytes: string): string {
  return BEYOND_ASCII.test(bytes) ? bufferOf(bytes).toString() : bytes;
}

export function bufferOf(bytes: string): Buffer {
  return Buffer.from(bytes, "latin1");
}

/** Applies a change that works on characters. */
export function asText(bytes: string, change: (text: string) => string): string {
  return bytesOf(change(textOfBytes(bytes)));
}

const CHARACTER =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef][\x80-\xbf])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3][\x80-\xbf])[\x80-\xbf]{2}|[^]/g;

/** The bytes of each character. A byte that is not UTF-8 stands alone. */
export function charactersOf(bytes: string): string[] {
  return bytes.match(CHARACTER) ?? [];
}

export function isStrayByte(character: string): boolean {
  return character.length === 1 && character >= "\x80";
}

/** Removes the characters at both ends that pass a test. */
export function trimWhere(bytes: string, test: (character: string) => boolean): string {
  const characters = charactersOf(bytes);
  const isKept = (character: string): boolean => !test(character);
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join("");
}

export function trimSpace(bytes: string): string {
  if (!BEYOND_ASCII.test(bytes)) return bytes.trim();
  return trimWhere(bytes, (character) => /\p{White_Space}/u.test(textOfBytes(character)));
}

export function hex(code: number, width: number): string {
  return code.toString(16).padStart(width, "0");
}
