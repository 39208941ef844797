// The keys of an object that have rules of their own: metadata, status, and a Secret's stringData.
import { toBase64 } from "../../../core/encodings.ts";
import {
  childOf,
  definedFields,
  isMap,
  mapAt,
  setKey,
  valueAt,
  withField,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { LAST_APPLIED } from "../../../core/well-known.ts";
import {
  below,
  compareValues,
  gathered,
  type Difference,
  type Rules,
  type ValueComparison,
} from "./compare.ts";

export interface ObjectComparison extends ValueComparison {
  readonly merged: ValueMap;
}

const TOP = { path: [], written: [] };
const APART = ["apiVersion", "kind", "metadata", "status"];

export function compareObject(
  definition: ValueMap,
  live: ValueMap,
  rules: Rules,
  isMetadataExact: boolean,
): ObjectComparison {
  const wanted = withEncodedData(definition);
  const isFilledIn = (key: string): boolean =>
    live.kind === "ServiceAccount" &&
    (key === "secrets" || key === "imagePullSecrets") &&
    !Object.hasOwn(wanted, key);
  const isApart = (key: string): boolean => APART.includes(key) || isFilledIn(key);
  const body = compareValues(without(wanted, isApart), without(live, isApart), TOP, rules);
  const parts = [body];
  let merged: ValueMap = { ...without(live, (key) => !isApart(key)), ...mapAt(body.merged) };
  for (const field of ["labels", "annotations"]) {
    if (valueAt(wanted, "metadata", field) === undefined) continue;
    const part = compareMetadata(wanted, live, field, { ...rules, isExact: isMetadataExact });
    if (part.differences.length > 0) merged = withField(merged, ["metadata", field], part.merged);
    parts.push(part);
  }
  if (wanted.status !== undefined)
    parts.push(
      compareValues(wanted.status, live.status ?? {}, below(TOP, "status"), { ...rules, isFinal: true }),
    );
  const { differences, falseAlarm } = gathered(parts);
  return { merged, differences: differences.map((each) => asWritten(each, definition)), falseAlarm };
}

function without(map: ValueMap, isLeftOut: (key: string) => boolean): ValueMap {
  const rest: Record<string, Value> = {};
  for (const key of Object.keys(map)) if (!isLeftOut(key)) setKey(rest, key, map[key] ?? null);
  return rest;
}

function compareMetadata(wanted: ValueMap, live: ValueMap, field: string, rules: Rules): ValueComparison {
  const [ours, theirs] = [mapAt(wanted, "metadata", field), mapAt(live, "metadata", field)];
  // OpenShift writes its own ranges on every Namespace. One that a policy asks for is still compared.
  const isExempt = (key: string): boolean =>
    key === LAST_APPLIED ||
    (live.kind === "Namespace" && key.startsWith("openshift.io/sa.scc.") && !Object.hasOwn(ours, key));
  const place = below(below(TOP, "metadata"), field);
  const part = compareValues(without(ours, isExempt), without(theirs, isExempt), place, rules);
  return { ...part, merged: { ...without(theirs, (key) => !isExempt(key)), ...mapAt(part.merged) } };
}

/** A Secret as a server stores it. */
export function withEncodedData(object: ValueMap): ValueMap {
  if (object.kind !== "Secret" || object.apiVersion !== "v1") return object;
  if (!isMap(object.data) && !isMap(object.stringData)) return object;
  const each = (field: string, change: (text: string) => string): (readonly [string, Value])[] =>
    Object.entries(mapAt(object, field)).map(([key, value]) => [
      key,
      typeof value === "string" ? change(value) : value,
    ]);
  const data = Object.fromEntries([
    ...each("data", (text) => text.replaceAll(/[\r\n]/g, "")),
    ...each("stringData", toBase64),
  ]);
  return definedFields({ ...object, data, stringData: undefined });
}

function asWritten(difference: Difference, definition: ValueMap): Difference {
  const [field, key = ""] = difference.written;
  const isPlain = field === "data" && childOf(definition.stringData, key) !== undefined;
  return isPlain ? { ...difference, written: ["stringData", key] } : difference;
}
