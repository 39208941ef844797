// The one rule by which a typed resource becomes an object. An argument is the field of the same name in the
// API's schema, letter case and underscores aside, or of its plural. The schema says what is a list or a number.
import { toBase64 } from "../../../../core/encodings.ts";
import { oncePer } from "../../../../core/memo.ts";
import type { Schema as ApiSchema } from "../../../../core/schemas/schema.ts";
import type { Path } from "../../../../core/value.ts";
import { basisOf } from "../../../../languages/hcl/evaluate/basis.ts";
import {
  boolValue,
  isMapping,
  isSequence,
  markedIf,
  numberValue,
  objectValue,
  placeOfKey,
  stringValue,
  tupleValue,
  unknownValue,
  type HclValue,
  type Mapping,
} from "../../../../languages/hcl/values/value.ts";
import { changeKnown, isEmpty, withoutNullParts } from "../fields.ts";
import type { FixableCause } from "../outcome.ts";
import { argumentOf } from "../schema.ts";
import {
  FIELD_NAMES,
  FILE_MODES,
  INLINED,
  NEVER_SENT,
  NOT_SENT,
  ONLY_WITH,
  WRITTEN_ZERO_IS_SENT,
  ZERO_IS_SENT,
} from "./irregular.ts";

const plain = (name: string): string => name.replaceAll("_", "").toLowerCase();

const fieldsByPlainName = oncePer(
  ({ fields }: ApiSchema) => new Map([...(fields?.keys() ?? [])].map((field) => [plain(field), field])),
);

export function fieldFor(block: string, name: string, api: ApiSchema): string | undefined {
  const irregular = FIELD_NAMES.get(`${block}.${name}`) ?? FIELD_NAMES.get(name) ?? [];
  const spellings = [name, `${name}s`, `${name}es`, name.replace(/y$/, "ies"), irregular].flat();
  return spellings.map((spelling) => fieldsByPlainName(api).get(plain(spelling))).find(Boolean);
}

/** The field that a reference into a block leads to. References see a list even where one block may stand. */
export function fieldPath([step, ...rest]: Path, block: string, api: ApiSchema): Path | undefined {
  if (step === undefined) return [];
  const name = String(step);
  if (api.others) return [name];
  if (typeof step === "number") {
    const inner = fieldPath(rest, block, api.items ?? api);
    return inner && api.items ? [step, ...inner] : inner;
  }
  if (isAmong(INLINED, { block, name })) return rest.length > 1 ? fieldPath(rest, name, api) : undefined;
  const field = fieldFor(block, name, api);
  if (field === undefined) return undefined;
  const inner = fieldPath(rest, name, api.fields?.get(field) as ApiSchema);
  return inner && [field, ...inner];
}

/** One argument of a block, on its way to a field. */
interface Member {
  readonly block: string;
  readonly name: string;
}

function isAmong(keys: ReadonlySet<string>, { block, name }: Member): boolean {
  return keys.has(name) || keys.has(`${block}.${name}`);
}

/** The fields that a block's arguments make. With an argument that has no place, it is known only in part. */
export function toApiFields(given: Mapping, block: string, api: ApiSchema): HclValue {
  const values = inlined(given, block);
  if (!isMapping(values)) return values;
  const [entries, names] = [new Map<string, HclValue>(), new Map<string, string>()];
  const unplaced: string[] = [];
  for (const [name, value] of sentArguments(values, block)) {
    const field = isAmong(NEVER_SENT, { block, name }) ? undefined : fieldFor(block, name, api);
    if (field !== undefined) {
      const sent = sentValue(values, { block, name }, field, api);
      if (sent) entries.set(field, sent);
      names.set(field, name);
    } else if (!isEmpty(value) && !isZero(value)) unplaced.push(name);
  }
  const keyAt: Mapping["keyAt"] = (field) => placeOfKey(values, names.get(field) ?? "");
  const known = markedIf(values.sensitive, objectValue(entries, values.at, keyAt));
  const what = unplaced.map((name) => `${block}.${name}`).join(", ");
  return what
    ? inPart(known, values, { address: what, reason: "has no known place in the object", fix: AS_MANIFEST })
    : known;
}

/** The provider sees a block with nothing in it as absent, and fills in no zero there. */
function sentArguments({ entries }: Mapping, block: string): [string, HclValue][] {
  return [...entries.values()].every(isEmpty)
    ? []
    : [...entries].filter(([name]) => !NOT_SENT.test(`${block}.${name}`));
}

export const AS_MANIFEST = "write it as a kubernetes_manifest, or accept the gap with --allow-partial";

function inPart(known: Mapping, written: HclValue, cause: FixableCause): HclValue {
  const unknown = unknownValue(cause, undefined, written.at);
  return { ...unknown, basis: () => basisOf(written), outline: { kind: "parts", known } };
}

function inlined(values: Mapping, block: string): HclValue {
  const name = [...values.entries.keys()].find((key) => isAmong(INLINED, { block, name: key }));
  if (name === undefined) return values;
  const written = argumentOf(values, name);
  const inner = isSequence(written) ? written.items[0] : written;
  if (inner?.kind === "unknown") return { ...inner, basis: () => basisOf(values), outline: undefined };
  const added = inner && isMapping(inner) ? inner : objectValue(new Map());
  const entries = new Map([...values.entries, ...added.entries].filter(([key]) => key !== name));
  const keyAt: Mapping["keyAt"] = (key) => placeOfKey(added.entries.has(key) ? added : values, key);
  return markedIf(values.sensitive || written.sensitive, objectValue(entries, values.at, keyAt));
}

function isZero(value: HclValue): boolean {
  return "value" in value && (value.value === false || value.value === 0);
}

const ZEROS = new Map<string, HclValue>([
  ["boolean", boolValue(false)],
  ["integer", numberValue(0)],
  ["object", objectValue(new Map())],
]);

/** Whether another argument of the block has an argument sent. Undefined if none decides, or is known. */
function isCalledFor(values: Mapping, { block, name }: Member): boolean | undefined {
  const [other, wanted] = ONLY_WITH.get(name) ?? ONLY_WITH.get(`${block}.${name}`) ?? [];
  if (other === undefined) return undefined;
  const deciding = argumentOf(values, other);
  return deciding.kind === "unknown" ? undefined : deciding.kind === "string" && deciding.value === wanted;
}

/** Undefined for what is left out, as Go leaves out what is unset, empty, false or 0. */
function sentValue(values: Mapping, member: Member, field: string, parent: ApiSchema): HclValue | undefined {
  const api = parent.fields?.get(field) as ApiSchema;
  const [value, isWanted] = [withoutNullParts(argumentOf(values, member.name)), isCalledFor(values, member)];
  if (isWanted === false) return undefined;
  const sendsZero = isWanted ?? isAmong(ZERO_IS_SENT, member);
  if (saysNothing(value, api)) return sendsZero ? ZEROS.get(api.type) : undefined;
  const keepsZero = sendsZero || isAmong(WRITTEN_ZERO_IS_SENT, member) || parent.required?.includes(field);
  if (isZero(value)) return keepsZero ? value : undefined;
  return markedIf(value.sensitive, converted(value, member.name, api));
}

/** An object with nothing in it still says something, as an empty selector does. */
function saysNothing(value: HclValue, api: ApiSchema): boolean {
  return isEmpty(value) && !(isMapping(value) && api.fields?.size);
}

function converted(value: HclValue, name: string, api: ApiSchema): HclValue {
  if (value.kind === "unknown")
    return api.items
      ? changeKnown(value, (known) => converted(known, name, api))
      : { ...value, outline: undefined };
  if (isMapping(value)) return api.others ? value : toApiFields(value, name, api);
  if (!isSequence(value)) return markedIf(value.sensitive, scalar(value, name, api));
  const blocks = name === "sources" ? value.items.flatMap(oneSourceEach) : value.items;
  const items = blocks.map((item) => converted(item, name, api.items ?? api));
  const [first = value, second] = items;
  if (api.items) return markedIf(value.sensitive, tupleValue(items, value.at));
  if (!second || !isMapping(first)) return first;
  const reason = "is written more than once, and the object has room for one";
  return inPart(first, value, { address: name, reason, fix: "merge the blocks" });
}

/** A projected volume's `sources` block may hold several sources, in this order. The API wants one in each item. */
function oneSourceEach(block: HclValue): HclValue[] {
  if (!isMapping(block)) return [block];
  const names = new Set([
    "secret",
    "config_map",
    "downward_api",
    "service_account_token",
    ...block.entries.keys(),
  ]);
  return [...names].flatMap((name) => {
    const written = argumentOf(block, name);
    const each = isSequence(written) ? written.items : isEmpty(written) ? [] : [written];
    return each.map((item) => objectValue(new Map([[name, tupleValue([item])]]), item.at));
  });
}

/** A number that does not parse stays text, for `check` and the server to refuse. */
function scalar(value: HclValue, name: string, { type }: ApiSchema): HclValue {
  if (value.kind !== "string") return value;
  if (type === "base64") return stringValue(toBase64(value.value), value.at);
  const isOctal = FILE_MODES.has(name);
  const isNumber =
    ["integer", "int-or-string"].includes(type) &&
    (isOctal ? /^[0-7]+$/ : /^[-+]?\d{1,15}$/).test(value.value);
  return isNumber ? numberValue(Number.parseInt(value.value, isOctal ? 8 : 10), value.at) : value;
}
