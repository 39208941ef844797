import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { decodeBase64, formatUuid, queryEscape, toBase64 } from "../../../core/encodings.ts";
import { LIMITS } from "../../../core/limits.ts";
import type { HclFunction } from "../evaluate/scope.ts";
import { invalid } from "../values/errors.ts";
import { STRING } from "../values/types.ts";
import { checkWeight, stringValue, unknownValue } from "../values/value.ts";
import { hclFunction, string, type FunctionTable } from "./define.ts";

function recode(change: (value: string) => string): HclFunction {
  return hclFunction({ takes: [string], gives: STRING }, ([value]) => stringValue(change(value)));
}

function fromBase64(written: string): Buffer {
  const bytes = decodeBase64(written);
  if (bytes) return bytes;
  throw invalid("this is not valid base64", "use the standard alphabet, with = padding");
}

/** Keeps a byte-order mark, as OpenTofu does. */
export function utf8TextOf(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return Buffer.from(bytes).toString();
  throw invalid(
    "these bytes are not UTF-8 text",
    "keep binary data in base64, for example with filebase64()",
  );
}

function gunzip(written: string): string {
  const bytes = fromBase64(written);
  try {
    return gunzipSync(bytes, { maxOutputLength: LIMITS.hclValueBytes }).toString();
  } catch (error) {
    if (error instanceof RangeError) checkWeight(Infinity);
    throw invalid("this is not gzip data", "pass what base64gzip() gives");
  }
}

function urlDecode(value: string): string {
  if (/%(?![\da-f]{2})/i.test(value))
    throw invalid("a % is not followed by two hexadecimal digits", "write %25 for a percent sign");
  return value
    .replaceAll("+", " ")
    .replace(/(?:%..){1,4096}/g, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}

interface Charset {
  readonly encode: (value: string) => Buffer;
  readonly decode: (bytes: Buffer) => string;
}

function native(encoding: BufferEncoding): Charset {
  return { encode: (value) => Buffer.from(value, encoding), decode: (bytes) => bytes.toString(encoding) };
}

const UTF16BE: Charset = {
  encode: (value) => Buffer.from(value, "utf16le").swap16(),
  decode: (bytes) => (bytes.length % 2 === 0 ? bytes.swap16().toString("utf16le") : "\ufffd"),
};

const CHARSETS = new Map([
  ["utf-8", native("utf8")],
  ["utf-16le", native("utf16le")],
  ["utf-16be", UTF16BE],
  ["iso-8859-1", native("latin1")],
  ["latin1", native("latin1")],
]);

function inCharset(change: (value: string, charset: Charset) => string | undefined): HclFunction {
  return hclFunction({ takes: [string, string], gives: STRING }, ([value, label], { name }) => {
    const charset = CHARSETS.get(label.toLowerCase());
    if (!charset)
      return unknownValue(
        { address: `${name}()`, reason: "is evaluated only for UTF-8, UTF-16LE, UTF-16BE and ISO-8859-1" },
        STRING,
      );
    const changed = change(value, charset);
    if (changed !== undefined) return stringValue(changed);
    throw invalid("the text has characters that this encoding lacks", "check the name of the encoding");
  });
}

const UUID_NAMESPACES = new Map(
  Object.entries({ dns: 0, url: 1, oid: 2, x500: 4 }).map(([name, digit]) => [
    name,
    `6ba7b81${digit}-9dad-11d1-80b4-00c04fd430c8`,
  ]),
);
const UUID = /^(?:(?:urn:uuid:|\{(?=.*\}$))?([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\}?|([\da-f]{32}))$/i;

function uuidV5(namespace: string, name: string): string {
  const [, dashed, hex = dashed?.replaceAll("-", "")] =
    UUID.exec(UUID_NAMESPACES.get(namespace) ?? namespace) ?? [];
  if (!hex) throw invalid("this is not a namespace of uuidv5()", "use dns, url, oid, x500 or a UUID");
  return formatUuid(createHash("sha1").update(hex, "hex").update(name).digest(), 5);
}

/** Each exists for a string, and with `file` before its name for a file. */
export const DIGESTS = ["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"];

export function digest(name: string, data: string | Uint8Array): string {
  return createHash(name.replace("base64", ""))
    .update(data)
    .digest(name.startsWith("base64") ? "base64" : "hex");
}

export const ENCODING_FUNCTIONS: FunctionTable = {
  ...Object.fromEntries(DIGESTS.map((name) => [name, recode((value) => digest(name, value))])),
  base64encode: recode(toBase64),
  base64decode: recode((value) => utf8TextOf(fromBase64(value))),
  base64gunzip: recode(gunzip),
  urlencode: recode((value) => queryEscape(Buffer.from(value))),
  urldecode: recode(urlDecode),
  textencodebase64: inCharset((value, { encode, decode }) =>
    decode(encode(value)) === value ? encode(value).toString("base64") : undefined,
  ),
  textdecodebase64: inCharset((value, { decode }) => {
    const decoded = decode(fromBase64(value));
    return decoded.includes("\ufffd") ? undefined : decoded;
  }),
  uuidv5: hclFunction({ takes: [string, string], gives: STRING }, ([namespace, name]) =>
    stringValue(uuidV5(namespace, name)),
  ),
};
