import { childOf, isList, isMap, setKey, type Path, type Value, type ValueMap } from "../value.ts";
import { mergeFlawedKeys } from "./flawed-keys.ts";
import { hasSoundKeys, mergeSoundKeys, type KeyedItem, type KeyedMerge } from "./keyed-list.ts";
import type { MergeSchema, MergeShape } from "./merge-schema.ts";
import { scalarText, type Quoting } from "./quoting.ts";

type Flaw =
  | { readonly kind: "type-mismatch"; readonly own: Value; readonly patch: Value }
  | { readonly kind: "unknown-directive"; readonly directive: Value }
  | { readonly kind: "ignored-item" | "damaged-item"; readonly keys: readonly string[] }
  | { readonly kind: "not-a-value" | "not-a-map" | "literal-directive" | "ignored-patch" };

/** Something that Kustomize refuses, or does against the patch's evident intent. */
export type MergeIssue = Flaw & { readonly objectPath: Path; readonly patchPath: Path };

/** One object's way through its patches. */
export interface Merge {
  readonly schema: MergeSchema;
  readonly issues: MergeIssue[];
  readonly quoting: Quoting;
}

/** Where the merge stands. List items can have different indexes in the object and in the patch. */
interface Place {
  readonly merge: Merge;
  readonly shape: MergeShape | undefined;
  readonly up?: Place;
  readonly inObject?: string | number | undefined;
  readonly inPatch?: string | number | undefined;
}

const DIRECTIVE = "$patch";
export const DIRECTIVES: readonly string[] = ["delete", "replace", "merge"];
/** Directives of the API server's strategic merge, which Kustomize takes for ordinary fields. */
const SERVER_DIRECTIVE = /^\$(retainKeys$|setElementOrder\/|deleteFromPrimitiveList\/)/;

/** Applies a patch as Kustomize does, sharing what it leaves alone. Undefined when it deletes the object. */
export function strategicMerge(object: ValueMap, patch: ValueMap, merge: Merge): ValueMap | undefined {
  const place = { merge, shape: undefined };
  if (patch[DIRECTIVE] !== "replace") return mergeMaps(object, patch, place);
  report(atField(place, undefined, DIRECTIVE), { kind: "ignored-patch" });
  return object;
}

function report(place: Place, flaw: Flaw): void {
  const [objectPath, patchPath]: [(string | number)[], (string | number)[]] = [[], []];
  for (let at: Place | undefined = place; at?.up; at = at.up) {
    objectPath.unshift(at.inObject ?? -1);
    patchPath.unshift(at.inPatch ?? -1);
  }
  place.merge.issues.push({ ...flaw, objectPath, patchPath });
}

function atField(up: Place, shape: MergeShape | undefined, key: string): Place {
  return { merge: up.merge, shape: shape?.field(key), up, inObject: key, inPatch: key };
}

function atItem(up: Place, inObject: number | undefined, inPatch: number | undefined): Place {
  return { merge: up.merge, shape: up.shape?.item(), up, inObject, inPatch };
}

function mergeValues(own: Value | undefined, patch: Value | undefined, place: Place): Value | undefined {
  if (patch === null) return undefined;
  const base = own ?? undefined;
  const known = base ?? patch;
  if (known === undefined) return own;
  if (patch !== undefined && (isMap(known) !== isMap(patch) || isList(known) !== isList(patch))) {
    report(place, { kind: "type-mismatch", own: known, patch });
    return own;
  }
  if (isMap(known)) return mergeMaps(base as ValueMap | undefined, patch as ValueMap | undefined, place);
  if (!isList(known)) return patch ?? own;
  return mergeLists(base as readonly Value[] | undefined, patch as readonly Value[] | undefined, place);
}

function readDirective(holder: Value | undefined, place: Place): Value | undefined {
  const directive = childOf(holder, DIRECTIVE);
  if (directive !== undefined && !DIRECTIVES.includes(directive as string)) {
    report(atField(place, undefined, DIRECTIVE), { kind: "unknown-directive", directive });
  }
  return directive;
}

/** An object embedded in a field without a schema is merged by the schema of its own kind. */
function shapeByKind(map: ValueMap | undefined, { schema }: Merge): MergeShape | undefined {
  if (typeof map?.kind !== "string" || typeof map.apiVersion !== "string") return undefined;
  return schema.shapeOf(map.apiVersion, map.kind);
}

function mergeMaps(
  own: ValueMap | undefined,
  patch: ValueMap | undefined,
  place: Place,
): ValueMap | undefined {
  const shape = place.shape ?? shapeByKind(own, place.merge) ?? shapeByKind(patch, place.merge);
  if (!patch) return own && tidyMap(own, shape, place);
  const directive = readDirective(patch, place);
  if (directive === "delete") return undefined;
  // What is new is merged with itself, which drops its nulls and carries out its directives.
  const base = own === undefined || directive === "replace" ? patch : own;
  return mergeFields(base, patch, shape, place);
}

function tidyMap(own: ValueMap, shape: MergeShape | undefined, place: Place): ValueMap {
  let copy: Record<string, Value> | undefined;
  for (const key in own) {
    const tidied = tidyField(own[key] ?? null, key, shape, place);
    if (tidied !== own[key]) setKey((copy ??= { ...own }), key, tidied);
  }
  place.merge.quoting.pass(own, copy ?? own);
  return copy ?? own;
}

/** Even what a patch leaves alone is visited, since Kustomize tidies every keyed list of a patched object. */
function tidyField(value: Value, key: string, shape: MergeShape | undefined, place: Place): Value {
  if (typeof value !== "object" || value === null) return value;
  if (place.merge.quoting.isPlain && isTidy(value, shape?.field(key), place.merge)) return value;
  return mergeValues(value, undefined, atField(place, shape, key)) ?? null;
}

/** A look that copies nothing, and nearly always shows that there is nothing to do. */
function isTidy(value: Value | undefined, shape: MergeShape | undefined, merge: Merge): boolean {
  if (isList(value)) {
    if (!shape?.keys) return true;
    return hasSoundKeys(value, shape.keys) && value.every((item) => isTidy(item, shape.item(), merge));
  }
  if (!isMap(value)) return true;
  const own = shape ?? shapeByKind(value, merge);
  for (const key in value) {
    const field = value[key];
    if (typeof field === "object" && !isTidy(field, own?.field(key), merge)) return false;
  }
  return true;
}

function mergeFields(own: ValueMap, patch: ValueMap, shape: MergeShape | undefined, place: Place): ValueMap {
  const result: Record<string, Value> = {};
  for (const key in own) {
    if (!Object.hasOwn(patch, key)) setKey(result, key, tidyField(own[key] ?? null, key, shape, place));
  }
  for (const key in patch) {
    if (key === DIRECTIVE) continue;
    const inner = atField(place, shape, key);
    if (key[0] === "$" && SERVER_DIRECTIVE.test(key)) report(inner, { kind: "literal-directive" });
    const value = mergeValues(childOf(own, key), patch[key], inner);
    if (value !== undefined) setKey(result, key, value);
  }
  if (own !== patch) place.merge.quoting.carry(own, patch, result);
  return result;
}

function mergeLists(
  own: readonly Value[] | undefined,
  patch: readonly Value[] | undefined,
  place: Place,
): readonly Value[] | undefined {
  const keys = place.shape?.keys;
  if (!keys) return patch ? replaceList(patch, place) : own;
  const written = (patch ?? []).map((value, index): KeyedItem => ({ value, index }));
  const directive = own && listDirective(written, place);
  if (directive === "delete") return undefined;
  const given = directive ? written.filter(({ value }) => childOf(value, DIRECTIVE) !== directive) : written;
  const isWhole = !own || own === patch || directive === "replace";
  const kept = isWhole ? given : own.map((value, index): KeyedItem => ({ value, index }));
  return keys.length > 0 ? mergeItems(kept, given, keys, place) : unite([...given, ...kept], place);
}

/** An item with nothing but `$patch` speaks for its list, if no item before it has a directive. */
function listDirective(patch: readonly KeyedItem[], place: Place): Value | undefined {
  const first = patch.find(({ value }) => childOf(value, DIRECTIVE) !== undefined);
  if (!first || Object.keys(first.value ?? {}).length > 1) return undefined;
  return readDirective(first.value, atItem(place, undefined, first.index));
}

function replaceList(patch: readonly Value[], place: Place): readonly Value[] {
  const index = patch.findIndex((item) => childOf(item, DIRECTIVE) !== undefined);
  if (index >= 0)
    report(atField(atItem(place, undefined, index), undefined, DIRECTIVE), { kind: "literal-directive" });
  return patch;
}

function unite(items: readonly KeyedItem[], place: Place): Value[] {
  const values = new Map<string, Value>();
  for (const { value } of items) {
    if (typeof value !== "object") values.set(scalarText(value), value);
  }
  if (items.some(({ value }) => typeof value === "object" && value !== null)) {
    report(place, { kind: "not-a-value" });
  }
  return [...values.values()];
}

function mergeItems(
  own: readonly KeyedItem[],
  patch: readonly KeyedItem[],
  keys: readonly string[],
  place: Place,
): Value[] {
  const merge: KeyedMerge = {
    keys,
    own,
    patch,
    mergeItem: (a, b) => mergeValues(a?.value, b?.value, atItem(place, a?.index, b?.index)),
  };
  return mergeSoundKeys(merge) ?? mergeDespiteFlaws(merge, place);
}

function mergeDespiteFlaws(merge: KeyedMerge, place: Place): Value[] {
  const { keys, own, patch } = merge;
  const stray = own.find(({ value }) => value !== null && !isMap(value));
  if (stray) {
    report(own === patch ? atItem(place, undefined, stray.index) : atItem(place, stray.index, undefined), {
      kind: "not-a-map",
    });
    return [];
  }
  const { list, ignored, damaged } = mergeFlawedKeys(merge);
  for (const { index } of ignored) report(atItem(place, undefined, index), { kind: "ignored-item", keys });
  if (own === patch) return list;
  for (const { index } of damaged) report(atItem(place, index, undefined), { kind: "damaged-item", keys });
  return list;
}
