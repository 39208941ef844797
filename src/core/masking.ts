// Keeps Secret data and sensitive values out of whatever is shown of an object, or said about it.
import { textFromBase64, toBase64 } from "./encodings.ts";
import type { Sourced } from "./origin.ts";
import { sensitivePaths } from "./sensitive.ts";
import { isList, isMap, stringAt, valueAt, type Path, type Scalar, type Value } from "./value.ts";
import { LAST_APPLIED } from "./well-known.ts";

export const HIDDEN = "(hidden)";

/** Text that is itself a manifest, as in a policy's `object-templates-raw`. */
const EMBEDDED_SECRET = /\bkind["']?\s*:\s*["']?Secret\b/;

type ScalarTest = (value: Scalar, path: Path) => boolean;

/** A copy of the same shape, without the data of any Secret in it or the scalars that `isHidden` picks. */
export function masked(value: Value, isHidden: ScalarTest = () => false): Value {
  return mapScalars(value, (scalar, path, isSecret) =>
    isSecret || path.at(-1) === LAST_APPLIED || isHidden(scalar, path) ? HIDDEN : scalar,
  );
}

/** Picks what a source marks as sensitive: in its own place, and wherever else the value has gone. */
export function sensitiveIn(source: Sourced): ScalarTest {
  const paths = sensitivePaths(source);
  const places = new Set(paths.map((path) => JSON.stringify(path)));
  const values = new Set(paths.map((path) => valueAt(source.object, ...path)));
  return (value, path) => values.has(value) || places.has(JSON.stringify(path));
}

/** Removes the secret values of a source, and of other versions of its object, from a text that may quote them. */
export function scrubbed(text: string, source: Sourced, ...versions: readonly Value[]): string {
  const secrets = sensitivePaths(source).map((path) => valueAt(source.object, ...path) as Scalar);
  for (const version of [source.object, ...versions])
    mapScalars(version, (scalar, _, isSecret) => isSecret && secrets.push(scalar));
  if (secrets.length === 0) return text;
  const spellings = [...new Set(secrets.map(String).flatMap(spellingsOf))].filter((each) => each.trim());
  const hidden = new Uint8Array(text.length);
  for (const spelling of spellings) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + 1)) {
      // Hiding a short value inside ordinary words would spell it out.
      const isWithinWord = /\w/.test(text.charAt(at - 1) + text.charAt(at + spelling.length));
      if (spelling.length >= 4 || !isWithinWord) hidden.fill(1, at, at + spelling.length);
    }
  }
  const parts = text.split("").map((unit, i) => (!hidden[i] ? unit : hidden[i - 1] ? "" : HIDDEN));
  return parts.join("").replaceAll(/\[\](?:byte|uint8)\{[^}]*\}/g, HIDDEN);
}

/** Servers encode, decode and escape. Whatever the escaping, it leaves the runs of plain characters. */
function spellingsOf(secret: string): string[] {
  const decoded = /^[\w+/]+=*$/.test(secret) ? [textFromBase64(secret)] : [];
  return [secret, ...decoded].flatMap((text) => [
    text,
    toBase64(text),
    JSON.stringify(text).slice(1, -1),
    ...(text.match(/[\w+/.-]{6,}/g) ?? []),
  ]);
}

function mapScalars(root: Value, change: (value: Scalar, path: Path, isSecret: boolean) => Value): Value {
  function visit(value: Value, path: Path, isSecret: boolean): Value {
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index], isSecret));
    if (!isMap(value))
      return change(value, path, isSecret || (typeof value === "string" && EMBEDDED_SECRET.test(value)));
    // A kind in the wrong case is a mistake, and what it holds is secret all the same.
    const holdsData = (key: string): boolean =>
      key === "patch"
        ? stringAt(value, "target", "kind") === "Secret"
        : /^secret$/i.test(stringAt(value, "kind") ?? "") && /data$/i.test(key) && key !== "metadata";
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        visit(item, [...path, key], isSecret || holdsData(key)),
      ]),
    );
  }
  return visit(root, [], false);
}
