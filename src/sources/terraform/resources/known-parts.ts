// An object is given without the fields that are unknown, and a gap names each of them.
import { EVERYTHING, extentOf, type Extent } from "../../../core/extent.ts";
import { groupBy } from "../../../core/groups.ts";
import { withSensitive } from "../../../core/sensitive.ts";
import { withUnknown } from "../../../core/unknown-fields.ts";
import { formatPath, stringAt, valueAt, type Path, type ValueMap } from "../../../core/value.ts";
import { RBAC_GROUP } from "../../../core/well-known.ts";
import { someOf } from "../../../core/words.ts";
import { basisOf, joinedBasis } from "../../../languages/hcl/evaluate/basis.ts";
import { attempt } from "../../../languages/hcl/evaluate/operands.ts";
import { originOf, toData } from "../../../languages/hcl/values/data.ts";
import { HclError } from "../../../languages/hcl/values/errors.ts";
import {
  firstUnknown,
  holdsSensitive,
  isMapping,
  isSequence,
  markedIf,
  objectValue,
  tupleValue,
  type UnknownCause,
  type HclValue,
  type Mapping,
  type Sequence,
  type UnknownValue,
} from "../../../languages/hcl/values/value.ts";
import { rendered, type Rendered } from "../../../model/rendered.ts";
import { changeEntries } from "./fields.ts";
import { checkIdentity, unresolved, type OpenGap } from "./outcome.ts";
import { argumentOf, type Instance } from "./schema.ts";

/** Something that was left out at a path, or below it. */
export interface Hole {
  readonly path: Path;
  readonly cause: UnknownCause;
  readonly value: HclValue;
}

export interface Pruning {
  readonly holes: Hole[];
  /** Whether the map at a path means something else without one of its fields, and so goes with it. */
  readonly isAtomic: (path: Path) => boolean;
}

/** What is known of a value, if anything. The rest goes to `holes`. */
export function knownPart(value: HclValue, path: Path, pruning: Pruning): HclValue | undefined {
  if (!firstUnknown(value)) return value;
  const holes: Hole[] = [];
  const known = partsOf(value, path, { ...pruning, holes });
  // The keys of a sensitive value are as secret as the rest of it.
  for (const hole of holes) pruning.holes.push(value.sensitive ? { ...hole, path } : hole);
  return known && markedIf(value.sensitive, known);
}

function partsOf(value: HclValue, path: Path, pruning: Pruning): HclValue | undefined {
  if (isSequence(value)) return knownItems(value, path, pruning);
  if (isMapping(value)) return knownEntries(value, path, pruning);
  if (value.kind !== "unknown") return value;
  pruning.holes.push({ path, cause: value.cause, value });
  const known = value.outline?.kind === "parts" ? value.outline.known : undefined;
  return known && !(isMapping(known) && pruning.isAtomic(path)) ? knownPart(known, path, pruning) : undefined;
}

function knownEntries(map: Mapping, path: Path, pruning: Pruning): HclValue | undefined {
  const holes: Hole[] = [];
  const known = changeEntries(map, (part, key) => knownPart(part, [...path, key], { ...pruning, holes }));
  const isLost = known.entries.size < map.entries.size && pruning.isAtomic(path);
  for (const hole of holes) pruning.holes.push(isLost ? { ...hole, path, value: map } : hole);
  return isLost || known.entries.size === 0 ? undefined : known;
}

/** An item that is left out has no index, so its hole is the list's. */
function knownItems(list: Sequence, path: Path, pruning: Pruning): HclValue | undefined {
  const items: HclValue[] = [];
  for (const item of list.items) {
    const holes: Hole[] = [];
    const known = knownPart(item, [...path, items.length], { ...pruning, holes });
    if (known) items.push(known);
    pruning.holes.push(...(known ? holes : holes.map((hole) => ({ ...hole, path }))));
  }
  return items.length > 0 ? tupleValue(items, list.at) : undefined;
}

/** Without these, an object would pass for another. */
const DEFINING = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"], ["roleRef"]];

const isDefining = (path: Path): boolean =>
  DEFINING.some((field) => path.every((step, i) => step === field[i]));

/** The object that a mapping spells, as far as it is known. Throws if it does not say what it is. */
export function objectFrom(value: HclValue, instance: Instance): Rendered {
  if (value.kind === "unknown" && value.outline?.kind === "guess")
    return guessed(value, value.outline.known, instance);
  const holes: Hole[] = [];
  // A rule without its resourceNames, or a subject without its namespace, would be another grant.
  const top = value.kind === "unknown" && value.outline?.kind === "parts" ? value.outline.known : value;
  const isRbac = isMapping(top) && textOf(argumentOf(top, "apiVersion")).startsWith(`${RBAC_GROUP}/`);
  const isAtomic = ([field]: Path): boolean => isRbac && field !== undefined && field !== "metadata";
  const known = knownPart(value, [], { holes, isAtomic }) ?? objectValue(new Map());
  const object = toData(known) as ValueMap;
  const isUnnamed = holes.length > 0 && !stringAt(object, "metadata", "name");
  const missing = lacking(object, holes);
  if (isUnnamed || missing.some(isDefining))
    return rendered({ gaps: [withheld(value, object, holes, instance)] });
  const source = withSensitive({ object, origin: originOf(known, instance.at) }, sensitivePaths(known, []));
  checkIdentity(source);
  return rendered({
    objects: [withUnknown(source, missing)],
    gaps: fieldGaps(holes, (path) => extentOf(object, path), instance),
  });
}

/** It is reviewed as it reads, but its text may yet turn out to say anything. */
function guessed(whole: UnknownValue, known: Mapping, instance: Instance): Rendered {
  const result = attempt(() => objectFrom(markedIf(whole.sensitive, known), instance));
  const objects = result instanceof HclError ? [] : result.objects;
  const mayHide = [...objects.map(({ object }) => extentOf(object, [])), ...EVERYTHING];
  const gap: OpenGap = {
    ...unresolved(instance.address, whole.cause, instance.at),
    mayHide,
    settle: () => ({ basis: basisOf(whole) }),
  };
  return rendered({ objects, gaps: [gap] });
}

function textOf(value: HclValue): string {
  return value.kind === "string" ? value.value : "";
}

/** For each hole where nothing is left, the outermost field that is absent. */
export function lacking(object: ValueMap, holes: readonly Hole[]): Path[] {
  return holes.flatMap(({ path }) => {
    const absent = path.findIndex((_, i) => valueAt(object, ...path.slice(0, i + 1)) === undefined);
    return absent < 0 ? [] : [path.slice(0, absent + 1)];
  });
}

function withheld(
  value: HclValue,
  known: ValueMap,
  holes: readonly Hole[],
  { address, at }: Instance,
): OpenGap {
  const defining = holes.find(({ path }) => isDefining(path));
  const { cause } = defining ?? (holes[0] as Hole);
  return {
    ...unresolved(address, cause, at),
    mayHide: [extentOf(known)],
    settle: () => ({ basis: basisOf(value) }),
  };
}

/** One gap for each cause. */
export function fieldGaps(
  holes: readonly Hole[],
  extentAt: (path: Path) => Extent,
  { address, at }: Instance,
): OpenGap[] {
  return [...groupBy(holes, ({ cause }) => cause.address).values()].map((own) => {
    const gap = unresolved(address, own[0].cause, at);
    const paths = new Map(own.map(({ path }) => [formatPath(path) || "some field", path]));
    return {
      ...gap,
      hint: `${gap.hint}. It is reviewed without what is unknown in ${someOf([...paths.keys()])}`,
      mayHide: [...paths.values()].map(extentAt),
      settle: () => ({
        basis: joinedBasis(own.flatMap(({ path, value }) => [placeIn(path), basisOf(value)])),
      }),
    };
  });
}

/** Without indexes, which an item added before it would change. */
function placeIn(path: Path): string {
  return path.filter((step) => typeof step === "string").join(".");
}

function sensitivePaths(value: HclValue, path: Path): Path[] {
  if (value.sensitive) return [path];
  if (!holdsSensitive(value)) return [];
  if (isSequence(value)) return value.items.flatMap((item, i) => sensitivePaths(item, [...path, i]));
  return isMapping(value)
    ? [...value.entries].flatMap(([key, item]) => sensitivePaths(item, [...path, key]))
    : [];
}
