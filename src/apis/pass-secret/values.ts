// From decrypted entries to a Secret's data. Text is handled as Latin-1, which keeps every byte as it is.
import { isUtf8 } from "node:buffer";
import { inMebibytes, LIMITS } from "../../core/limits.ts";
import type { Path } from "../../core/value.ts";
import type { Options, ValueOptions } from "./options.ts";
import { isSecretKey } from "./secret-types.ts";

/** Why a Secret cannot be written. The message names keys, never values or paths. */
export interface Obstacle {
  readonly reason: string;
  readonly message: string;
}

/** As Kubernetes expands variables: `$(key)`, with `$$(` for a plain `$(`. */
const PLACEHOLDER = /\$\$\(|\$\(([^()]*)\)/g;

const FILTERS = new Map<string, (bytes: string) => string>([
  ["base64", (bytes) => btoa(bytes)],
  // Bytes above 127 pass through, so UTF-8 stays UTF-8.
  ["json", (bytes) => JSON.stringify(bytes)],
  ["urlencode", (bytes) => bytes.replace(/[^\w.~-]/g, (byte) => `%${hex(byte)}`)],
]);

function hex(byte: string): string {
  return byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0");
}

function partsOf(placeholder: string): string[] {
  return placeholder.split("|").map((part) => part.trim());
}

/** What is wrong with `values` and `templates`, given the keys of `encryptedData`. Paths start at `spec`. */
export function* optionFlaws(keys: readonly string[], options: Options): Iterable<[Path, message: string]> {
  const known = new Set(keys);
  for (const [key, { format, field }] of options.values) {
    if (!known.has(key)) yield [["values", key], `values.${key} is not a key of encryptedData`];
    if (field !== undefined && format !== "Trimmed")
      yield [["values", key], `values.${key} has both a field and a format`];
  }
  for (const [key, template] of options.templates) {
    const at = ["templates", key];
    if (!isSecretKey(key)) yield [at, `"${key}" cannot be a key of a Secret`];
    if (known.has(key) && !options.values.get(key)?.omit)
      yield [at, `${key} is a key of both templates and encryptedData`];
    for (const flaw of new Set(templateFlaws(template, known))) yield [at, `templates.${key} ${flaw}`];
  }
}

function* templateFlaws(template: string, keys: ReadonlySet<string>): Iterable<string> {
  for (const [, placeholder] of template.matchAll(PLACEHOLDER)) {
    if (placeholder === undefined) continue;
    const [key = "", ...filters] = partsOf(placeholder);
    if (!keys.has(key)) yield `uses $(${key}), which is not a key of encryptedData`;
    if (!filters.every((filter) => FILTERS.has(filter)))
      yield `uses a filter other than ${[...FILTERS.keys()].join(", ")}`;
  }
  if (template.replace(PLACEHOLDER, "").includes("$(")) yield "has a $( that is never closed";
}

/** The Secret's data in base64, or all that stands in its way. The options must have no flaws. */
export function secretData(
  entries: ReadonlyMap<string, Buffer>,
  options: Options,
): Map<string, string> | Obstacle[] {
  const values = new Map<string, string>();
  const obstacles: Obstacle[] = [];
  for (const [key, entry] of entries) {
    const value = valueOf(entry, options.values.get(key));
    if (value !== undefined) values.set(key, value);
    else obstacles.push({ reason: "FieldMissing", message: `the entry for key ${key} has no such field` });
  }
  if (obstacles.length > 0) return obstacles;
  const data = new Map([...values].filter(([key]) => !options.values.get(key)?.omit));
  let room = LIMITS.secretBytes - [...data.values()].reduce((sum, value) => sum + value.length, 0);
  for (const [key, template] of options.templates) {
    const value = fill(template, values, room);
    data.set(key, value);
    room -= value.length;
  }
  if (room >= 0) return new Map([...data].map(([key, value]) => [key, btoa(value)]));
  return [{ reason: "TooLarge", message: `a Secret holds at most ${inMebibytes(LIMITS.secretBytes)}` }];
}

function valueOf(entry: Buffer, options: ValueOptions | undefined): string | undefined {
  const bytes = entry.toString("latin1");
  if (options?.field !== undefined) return fieldOf(bytes, options.field);
  if (options?.format === "FirstLine") return bytes.split(/\r?\n/, 1)[0];
  // The last byte of a keystore may happen to be that of a space.
  const isBinary = entry.includes(0) || !isUtf8(entry);
  return options?.format === "Raw" || isBinary ? bytes : trimEnd(bytes);
}

/** `name: value`, below the first line: that one is the password, which may hold a colon itself. */
function fieldOf(bytes: string, field: string): string | undefined {
  const lower = (text: string): string => text.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  const start = `${lower(Buffer.from(field).toString("latin1"))}:`;
  const lines = bytes.split("\n").slice(1);
  const line = lines.find((other) => lower(other.slice(0, start.length)) === start);
  return line && trimEnd(line.slice(start.length).replace(/^[ \t]+/, ""));
}

/** Not `String.trimEnd`, which would take the last byte of `à` for a no-break space. */
function trimEnd(bytes: string): string {
  let end = bytes.length;
  while (end > 0 && " \t\n\r\v\f".includes(bytes.charAt(end - 1))) end--;
  return bytes.slice(0, end);
}

/** Stops growing once it is past `room`: a short template can repeat a long value many times. */
function fill(template: string, values: ReadonlyMap<string, string>, room: number): string {
  let used = 0;
  return Buffer.from(template)
    .toString("latin1")
    .replace(PLACEHOLDER, (_, placeholder: string | undefined) => {
      if (placeholder === undefined) return "$(";
      if (used > room) return "";
      const [key = "", ...filters] = partsOf(placeholder);
      const value = filters.reduce(
        (bytes, filter) => (bytes.length > room ? bytes : (FILTERS.get(filter)?.(bytes) ?? bytes)),
        values.get(key) ?? "",
      );
      used += value.length;
      return value;
    });
}
