import { createHash } from "node:crypto";
import { decodeBase64 } from "../../../core/encodings.ts";
import { bufferOf } from "../values/bytes.ts";
import type { GoFunction, GoFunctions } from "../values/value.ts";
import { goFunction, slowly } from "./define.ts";

/** A decoder that fails gives Go's error as its result, which names the first byte that it could not take. */
function badBase64(text: string): string {
  const end = text.search(/[^A-Za-z\d+/\r\n]|$/);
  const filled = text.slice(0, end).replace(/[\r\n]/g, "").length % 4;
  const [padding = ""] = (filled === 2 ? /^=[\r\n]*(=[\r\n]*)?/ : /^=[\r\n]*/).exec(text.slice(end)) ?? [];
  let at = end === text.length ? end - filled : end;
  if (filled >= 2 && padding) {
    const isShort = filled === 2 && padding.lastIndexOf("=") === 0 && end + padding.length < text.length;
    at = end + padding.length - Number(isShort);
  }
  return `illegal base64 data at input byte ${at}`;
}

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

function bitsOf(codes: readonly number[], width: number): string {
  return codes.map((code) => code.toString(2).padStart(width, "0")).join("");
}

function toBase32(bytes: string): string {
  const groups = bitsOf([...bufferOf(bytes)], 8).match(/.{1,5}/g) ?? [];
  const letters = groups.map((bits) => BASE32[parseInt(bits.padEnd(5, "0"), 2)]).join("");
  return letters.padEnd(Math.ceil(letters.length / 8) * 8, "=");
}

function fromBase32(written: string): string {
  const text = written.replace(/[\r\n]/g, "");
  const end = text.search(/[^A-Z2-7]|$/);
  const at = badBase32At(text, end);
  if (at !== undefined) return `illegal base32 data at input byte ${at}`;
  const bits = bitsOf(
    Array.from(text.slice(0, end), (letter) => BASE32.indexOf(letter)),
    5,
  );
  return (bits.match(/.{8}/g) ?? []).map((byte) => String.fromCharCode(parseInt(byte, 2))).join("");
}

/** `end` is where the letters stop. */
function badBase32At(text: string, end: number): number | undefined {
  const [filled, rest] = [end % 8, text.slice(end)];
  if (rest === "") return filled === 0 ? undefined : end - filled;
  if (!rest.startsWith("=") || filled < 2 || rest.length > 8) return end;
  if (rest.length + filled < 8) return text.length;
  const stray = rest.slice(0, 8 - filled).search(/[^=]/);
  if (stray >= 0) return end + stray - 1;
  return filled === 3 || filled === 6 ? end : undefined;
}

function adler32(bytes: string): string {
  let [low, high] = [1, 0];
  for (const byte of bufferOf(bytes)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

function digest(algorithm: string): GoFunction {
  return goFunction(["string"], ([bytes]) => createHash(algorithm).update(bytes, "latin1").digest("hex"));
}

const b64enc = goFunction(["string"], ([bytes]) => bufferOf(bytes).toString("base64"));
const b64dec = goFunction(["string"], ([text]) => decodeBase64(text)?.toString("latin1") ?? badBase64(text));

export const GO_ENCODING_FUNCTIONS: GoFunctions = {
  b64enc,
  b64dec,
  base64enc: b64enc,
  base64dec: b64dec,
  b32enc: slowly(toBase32),
  b32dec: slowly(fromBase32),
  sha1sum: digest("sha1"),
  sha256sum: digest("sha256"),
  sha512sum: digest("sha512"),
  adler32sum: goFunction(["string"], ([bytes]) => adler32(bytes)),
};
