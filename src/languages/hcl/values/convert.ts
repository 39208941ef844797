import { closest } from "../../../core/suggest.ts";
import { formatPath, type Path } from "../../../core/value.ts";
import { HclError } from "./errors.ts";
import { formatNumber, parseHclNumber } from "./number.ts";
import { setValue } from "./sets.ts";
import {
  ANY,
  describeHclType,
  isOpenType,
  sameType,
  type CollectionType,
  type HclType,
  type ObjectType,
} from "./types.ts";
import { canConvert, unify } from "./unify.ts";
import {
  boolValue,
  describeValue,
  firstUnknown,
  isMapping,
  isSequence,
  listValue,
  mapValue,
  markedIf,
  nullValue,
  numberValue,
  objectValue,
  stringValue,
  tupleValue,
  typeOf,
  unknownFrom,
  type HclValue,
  type Mapping,
} from "./value.ts";

/** A value that does not fit a type. `at` is where the part at fault was written. */
export class ConversionError extends HclError {
  /** Leads to the part at fault, stopping at a sensitive value. */
  readonly path: Path;
  /** Completes a sentence about that part, such as "must be a number, but is a tuple". */
  readonly complaint: string;

  constructor(fault: Fault, subject: string) {
    const path = fault.path.toReversed();
    const part = path.length > 0 ? `${formatPath(path)} of ${subject}` : subject;
    super(
      { rule: "terraform/wrong-type", message: `${part} ${fault.complaint}`, hint: fault.hint },
      fault.value.at,
    );
    this.path = path;
    this.complaint = fault.complaint;
  }
}

/** A failure on its way up through a value, gathering its path from the inside out. */
class Fault extends Error {
  readonly value: HclValue;
  readonly complaint: string;
  readonly hint: string;
  readonly path: (string | number)[] = [];

  constructor(value: HclValue, complaint: string, hint: string) {
    super(complaint);
    this.value = value;
    this.complaint = complaint;
    this.hint = hint;
  }
}

/** Converts as OpenTofu does, keeping places and marks. `subject` names the value in a `ConversionError`. */
export function convert(value: HclValue, type: HclType, subject = "the value"): HclValue {
  try {
    return converted(value, type);
  } catch (error) {
    throw error instanceof Fault ? new ConversionError(error, subject) : error;
  }
}

function converted(value: HclValue, type: HclType): HclValue {
  if (type.kind === "any" || (value.kind === type.kind && "value" in value)) return value;
  if (value.kind === "null" || value.kind === "unknown") {
    if (!canConvert(value.type, type)) throw mismatch(value, type);
    return { ...value, type: resolved(type, value.type) };
  }
  return markedIf(value.sensitive, convertKnown(value, type));
}

/** Fills the `any` parts of a wanted type from the type that a null or an unknown already has. */
function resolved(wanted: HclType, had: HclType): HclType {
  if (wanted.kind === "any") return had;
  if ("element" in wanted && "element" in had)
    return { ...wanted, element: resolved(wanted.element, had.element) };
  return wanted;
}

function convertKnown(value: HclValue, type: HclType): HclValue {
  if ("element" in type) return toCollection(value, type);
  if (type.kind === "object" && isMapping(value)) return toObject(value, type);
  if (type.kind === "tuple" && value.kind === "tuple") {
    if (value.items.length !== type.items.length) {
      throw new Fault(value, `must have exactly ${type.items.length} items`, "add or remove items");
    }
    const items = value.items.map((item, i) => part(value, i, item, type.items[i] ?? ANY));
    return tupleValue(items, value.at);
  }
  const primitive = toPrimitive(value, type);
  if (!primitive) throw mismatch(value, type);
  return primitive;
}

const BOOLS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

function toPrimitive(value: HclValue, { kind }: HclType): HclValue | undefined {
  if (kind === "string" && value.kind === "number") return stringValue(formatNumber(value.value), value.at);
  if (kind === "string" && value.kind === "bool") return stringValue(String(value.value), value.at);
  if (value.kind !== "string") return undefined;
  const number = kind === "number" ? parseHclNumber(value.value) : undefined;
  if (number !== undefined) return numberValue(number, value.at);
  const bool = kind === "bool" ? BOOLS.get(value.value) : undefined;
  return bool === undefined ? undefined : boolValue(bool, value.at);
}

const EXAMPLES: Readonly<Record<HclType["kind"], string>> = {
  any: "any value",
  string: "text in double quotes; join() or jsonencode() make text of a collection",
  number: "a decimal number, such as 3",
  bool: "true or false, in lower case",
  list: 'the items in brackets, such as ["a", "b"]',
  set: 'the items in brackets, such as ["a", "b"]',
  tuple: 'the items in brackets, such as ["a", 1]',
  map: 'keys and values in braces, such as { name = "a" }',
  object: 'attributes in braces, such as { name = "a" }',
};

function mismatch(value: HclValue, type: HclType): Fault {
  const complaint = `must be ${describeHclType(type)}, but is ${describeValue(value)}`;
  return new Fault(value, complaint, `write ${EXAMPLES[type.kind]}`);
}

function part(whole: HclValue, step: string | number, item: HclValue, type: HclType): HclValue {
  try {
    return converted(item, type);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    // The keys of a sensitive value are as secret as the rest of it.
    if (whole.sensitive)
      throw new Fault(whole, `holds a part that ${error.complaint}`, "check the sensitive value");
    error.path.push(step);
    throw error;
  }
}

function toCollection(value: HclValue, type: CollectionType): HclValue {
  if (type.kind === "map" && isMapping(value)) {
    const keys = [...value.entries.keys()];
    const [items, element] = toElements(value, [...value.entries.values()], type.element, keys);
    return mapValue(new Map(items.map((item, i) => [keys[i] ?? "", item])), element, value.at, value.keyAt);
  }
  if (type.kind === "map" || !isSequence(value)) throw mismatch(value, type);
  const [items, element] = toElements(value, value.items, type.element);
  if (type.kind === "set") return setValue(items, element, value.at);
  // An unknown item may equal another or sort anywhere, so no index of such a set is known.
  const unknown = value.kind === "set" && items.length > 1 ? firstUnknown(value) : undefined;
  return unknown ? unknownFrom(unknown, { kind: "list", element }) : listValue(items, element, value.at);
}

function toElements(
  whole: HclValue & { readonly element: HclType },
  items: readonly HclValue[],
  wanted: HclType,
  keys?: readonly string[],
): [HclValue[], HclType] {
  const each = (from: readonly HclValue[], type: HclType): HclValue[] =>
    from.map((item, i) => part(whole, keys?.[i] ?? i, item, type));
  const first = each(items, wanted);
  if (!isOpenType(wanted)) return [first, wanted];
  if (items.length === 0) return [first, resolved(wanted, whole.element)];
  const element = commonType(whole, first);
  const second = each(first, element);
  if (!isOpenType(element) || firstUnknown(whole)) return [second, element];
  const settled = commonType(whole, second);
  const third = each(second, settled);
  // `any` fits everything, so the conversion alone does not show that the elements are alike.
  const types = third.filter(({ kind }) => kind !== "null").map(typeOf);
  if (types.some((type) => !sameType(type, types[0]))) throw mixed(whole);
  return [third, types[0] ?? settled];
}

function commonType(whole: HclValue, items: readonly HclValue[]): HclType {
  // A real plan would know the type of what is unknown here, so that is no ground for refusing.
  const types = items.filter((item) => item.kind !== "unknown" || item.type.kind !== "any").map(typeOf);
  const element = types.length === 0 ? ANY : unify(types);
  if (element && (element.kind !== "any" || types.every(({ kind }) => kind === "any"))) return element;
  if (items.some((item) => firstUnknown(item)?.type.kind === "any")) return ANY;
  throw mixed(whole);
}

function mixed(whole: HclValue): Fault {
  return new Fault(whole, "must have elements that are all of one type", "give every element the same shape");
}

function toObject(value: Mapping, type: ObjectType): HclValue {
  const entries = new Map<string, HclValue>();
  for (const [name, attribute] of type.attributes) {
    const item = value.entries.get(name);
    if (item) entries.set(name, part(value, name, item, attribute));
    else if (type.optional?.has(name)) entries.set(name, nullValue(attribute));
    else throw missing(value, name, type);
  }
  return objectValue(entries, value.at, value.keyAt);
}

function missing(value: Mapping, name: string, type: ObjectType): Fault {
  const surplus = value.sensitive ? [] : [...value.entries.keys()].filter((key) => !type.attributes.has(key));
  const slip = surplus.find((key) => closest(key, [name]) !== undefined);
  return new Fault(
    value,
    `lacks the attribute "${name}"`,
    slip ? `rename "${slip}" to "${name}"` : `add ${name}`,
  );
}
