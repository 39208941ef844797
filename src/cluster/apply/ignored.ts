// Fields that a source sets at creation only. An apply that left out one that we hold would remove it, and
// one that sent another's would claim it. So exactly what we hold is sent, as the cluster has it.
import {
  childOf,
  isList,
  listAt,
  mapAt,
  sameValue,
  valueAt,
  withField,
  type Path,
  type Value,
  type ValueMap,
} from "../../core/value.ts";
import { heldPart, isWhole, itemKeys, setBelow } from "./field-sets.ts";
import { groupKindOf } from "./order.ts";
import { entriesOf, ownFields } from "./ownership.ts";

const IDENTITY = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];

/** One place in the live object, with the sets that reach it. */
interface Place {
  readonly live: Value | undefined;
  readonly ours: ValueMap | undefined;
  readonly anyones: readonly ValueMap[];
}

/** The object to send so that these fields of the live one stay as they are. */
export function ignoring(paths: readonly Path[], object: ValueMap, live: ValueMap | undefined): ValueMap {
  if (!live || paths.length === 0) return object;
  const anyones = entriesOf(live).map((entry) => mapAt(entry, "fieldsV1"));
  const top = { live, ours: ownFields(live), anyones };
  const isSecret = groupKindOf(object) === "Secret";
  const sent = paths
    .map((path) => (isSecret && path[0] === "stringData" ? path.with(0, "data") : path))
    .reduce((result, path) => mapAt(keeping(result, top, path)), object);
  return IDENTITY.reduce((result, path) => withField(result, path, valueAt(object, ...path)), sent);
}

function keeping(sent: Value | undefined, place: Place, path: Path): Value | undefined {
  const { live, ours, anyones } = place;
  const [step, ...rest] = path;
  if (step === undefined) return ours && live !== undefined ? heldPart(live, ours) : undefined;
  if (anyones.length > 0 && anyones.every(isWhole)) {
    // Such a value, as a binding's subjects, is sent whole or not at all.
    const whole = substituted(sent, live, path);
    return !ours && sameValue(whole, live) ? undefined : whole;
  }
  const at = typeof step === "number" ? liveIndex(childOf(sent, step), place, step) : step;
  // An item that the cluster lacks is being created.
  if (at === -1) return sent;
  const result = withPart(sent, step, keeping(childOf(sent, step), placeBelow(place, at), rest));
  const isEmptied = result !== sent && sameValue(result, {});
  return isEmptied ? undefined : result;
}

function placeBelow({ live, ours, anyones }: Place, step: string | number): Place {
  return {
    live: childOf(live, step),
    ours: setBelow(ours, live, step),
    anyones: anyones.map((set) => setBelow(set, live, step)).filter((set) => set !== undefined),
  };
}

/** Others may have put items of their own before ours. */
function liveIndex(item: Value | undefined, { live, anyones }: Place, index: number): number {
  if (item === undefined) return -1;
  const keys = itemKeys(anyones).filter((key) => childOf(item, key) !== undefined);
  if (keys.length === 0) return index < listAt(live).length ? index : -1;
  return listAt(live).findIndex((each) =>
    keys.every((key) => sameValue(childOf(each, key), childOf(item, key))),
  );
}

function substituted(
  sent: Value | undefined,
  live: Value | undefined,
  [step, ...rest]: Path,
): Value | undefined {
  if (step === undefined) return live;
  const part = childOf(live, step);
  if (sent === undefined || (typeof step === "number" && part === undefined)) return sent;
  return withPart(sent, step, substituted(childOf(sent, step), part, rest));
}

function withPart(
  whole: Value | undefined,
  step: string | number,
  part: Value | undefined,
): Value | undefined {
  if (part === childOf(whole, step)) return whole;
  if (typeof step === "string") return isList(whole) ? whole : withField(mapAt(whole), [step], part);
  if (!isList(whole) || step >= whole.length) return whole;
  return part === undefined ? whole.toSpliced(step, 1) : whole.with(step, part);
}
