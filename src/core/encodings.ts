// Encodings as Go has them.

export function toBase64(data: string | Uint8Array): string {
  return Buffer.from(data).toString("base64");
}

/** Skips whatever is not base64. For what users write, `decodeBase64` refuses it instead. */
export function textFromBase64(written = ""): string {
  return Buffer.from(written, "base64").toString();
}

/** Standard, padded base64, in which line breaks are ignored. Undefined for anything else. */
export function decodeBase64(written: string): Buffer | undefined {
  const packed = written.replace(/[\r\n]/g, "");
  const isValid = packed.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(packed);
  return isValid ? Buffer.from(packed, "base64") : undefined;
}

/** Writes as `%XX` each byte that a global pattern matches. */
export function percentEncode(bytes: Buffer, unsafe: RegExp): string {
  return bytes
    .toString("latin1")
    .replace(unsafe, (byte) => `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`);
}

export function queryEscape(bytes: Buffer): string {
  return percentEncode(bytes, /[^\w.~ -]/g).replaceAll(" ", "+");
}

/** Sixteen bytes as a UUID of the given version. */
export function formatUuid(source: Uint8Array, version: number): string {
  const bytes = Buffer.from(source);
  bytes.writeUInt8((bytes.readUInt8(6) & 0x0f) | (version << 4), 6);
  bytes.writeUInt8((bytes.readUInt8(8) & 0x3f) | 0x80, 8);
  return bytes.toString("hex", 0, 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}
