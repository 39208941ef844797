// Keeps secret values out of whatever is shown of an object, or said about it.
import { textFromBase64, toBase64 } from "./encodings.ts";
import type { Sourced } from "./origin.ts";
import {
  hasSecretFields,
  isSecretField,
  onlyRefersToSecrets,
  pointsAtSecretField,
  spellsSecretField,
} from "./secret-fields.ts";
import { HIDDEN, isSecretByName, withoutInlineSecrets } from "./secret-text.ts";
import { unshownPaths } from "./sensitive.ts";
import {
  childOf,
  isList,
  isMap,
  listAt,
  stringAt,
  valueAt,
  type Path,
  type Scalar,
  type Value,
  type ValueMap,
} from "./value.ts";
import { LAST_APPLIED } from "./well-known.ts";

export { HIDDEN };

type ScalarTest = (value: Scalar, path: Path) => boolean;

/**
 * A copy of the same shape, without its secrets or the scalars that `isHidden` picks. A text that only holds a
 * secret, as an address may hold a password, keeps the rest.
 */
export function masked(value: Value, isHidden: ScalarTest = () => false): Value {
  return mapScalars(value, (scalar, path, shown) => (isHidden(scalar, path) ? HIDDEN : shown));
}

/** The same, but each scalar is either whole or hidden, so that none can be mistaken for the real one. */
export function wholeOrHidden(value: Value, isHidden: ScalarTest = () => false): Value {
  return mapScalars(value, (scalar, path, shown) =>
    Object.is(shown, scalar) && !isHidden(scalar, path) ? scalar : HIDDEN,
  );
}

/** The paths of the scalars that are, or hold, a secret. */
export function secretPaths(value: Value): Path[] {
  const paths: Path[] = [];
  mapScalars(value, (scalar, path, shown) => !Object.is(shown, scalar) && paths.push(path));
  return paths;
}

/** Picks what a source marks as not to be shown: in its own place, and wherever else the value has gone. */
export function sensitiveIn(source: Sourced): ScalarTest {
  const paths = unshownPaths(source);
  const places = new Set(paths.map((path) => JSON.stringify(path)));
  const values = new Set(paths.map((path) => valueAt(source.object, ...path)));
  return (value, path) => values.has(value) || places.has(JSON.stringify(path));
}

/** Removes the secret values of a source, and of other versions of its object, from a text that may quote them. */
export function scrubbed(text: string, source: Sourced, ...versions: readonly Value[]): string {
  const secrets = [
    ...unshownPaths(source).map((path) => valueAt(source.object, ...path)),
    ...[source.object, ...versions].flatMap((each) =>
      secretPaths(each).map((path) => valueAt(each, ...path)),
    ),
  ] as Scalar[];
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

/** What the maps around a value say of it. */
interface Surroundings {
  readonly isSecret?: boolean;
  /** The nearest object of a kind with secret fields, and the length of its path. Any object may wrap another. */
  readonly owner?: { readonly object: ValueMap; readonly depth: number };
  readonly ignoresNames?: boolean;
  /** The parameters of an OpenShift Template that fill a secret field. */
  readonly parameters?: ReadonlySet<string>;
}

function mapScalars(root: Value, change: (value: Scalar, path: Path, shown: Scalar) => Value): Value {
  function visit(value: Value, path: Path, parent: Value | undefined, outer: Surroundings): Value {
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index], value, outer));
    if (!isMap(value))
      return change(value, path, isSecretAt(value, path, parent, outer) ? HIDDEN : shownOf(value));
    const inner = entering(value, path, outer);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        key,
        visit(item, [...path, key], value, holdsSecret(value, key, inner) ? { isSecret: true } : inner),
      ]),
    );
  }
  return visit(root, [], undefined, {});
}

function entering(map: ValueMap, path: Path, outer: Surroundings): Surroundings {
  if (map.kind === undefined || outer.isSecret) return outer;
  if (map.kind === "Template") return { ...outer, parameters: secretParameters(map) };
  if (onlyRefersToSecrets(map)) return { ignoresNames: true };
  return hasSecretFields(map) ? { owner: { object: map, depth: path.length } } : outer;
}

function secretParameters(template: ValueMap): Set<string> {
  const objects = listAt(template, "objects");
  const texts = secretPaths(objects).map((path) => stringAt(objects, ...path) ?? "");
  return new Set(texts.flatMap((text) => text.match(/(?<=\$\{\{?)\w+/g) ?? []));
}

/** For the fields that a sibling gives their meaning. */
function holdsSecret(map: ValueMap, key: string, { parameters }: Surroundings): boolean {
  if (key === "patch") {
    const kind = stringAt(map, "target", "kind");
    return kind !== undefined && spellsSecretField(stringAt(map, key) ?? "", kind);
  }
  if (key !== "value") return key === LAST_APPLIED;
  const pointer = map.op === undefined ? undefined : stringAt(map, "path");
  return pointer === undefined
    ? (parameters?.has(stringAt(map, "name") ?? "") ?? false)
    : pointsAtSecretField(pointer);
}

function isSecretAt(value: Scalar, path: Path, parent: Value | undefined, around: Surroundings): boolean {
  const { isSecret, owner, ignoresNames } = around;
  if (isSecret || (owner && isSecretField(owner.object, path.slice(owner.depth), parent))) return true;
  if (ignoresNames || value === null || typeof value === "boolean") return false;
  return isSecretByName(nameOf(path.at(-1) ?? "", parent), String(value));
}

/** What a value goes by: its key, the name of its variable, the end of its pointer, or the flag before it. */
function nameOf(step: string | number, parent: Value | undefined): string {
  if (typeof step === "number") {
    const [before, own] = [stringAt(parent, step - 1), childOf(parent, step)];
    return before?.startsWith("--") && !(typeof own === "string" && own.startsWith("-")) ? before : "";
  }
  if (step !== "value") return step;
  return stringAt(parent, "name") ?? stringAt(parent, "path")?.split("/").at(-1) ?? step;
}

function shownOf(value: Scalar): Scalar {
  if (typeof value !== "string") return value;
  // Text may itself be a manifest, as in a policy's `object-templates-raw`.
  return value.includes("kind") && spellsSecretField(value) ? HIDDEN : withoutInlineSecrets(value);
}
