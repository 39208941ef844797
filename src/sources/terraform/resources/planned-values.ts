import { within, type Origin } from "../../../core/origin.ts";
import { childOf, isList, isMap, mapAt, type Value } from "../../../core/value.ts";
import { fromData } from "../../../languages/hcl/values/data.ts";
import {
  markedIf,
  nullValue,
  objectValue,
  tupleValue,
  unknownValue,
  type HclValue,
  type Mapping,
} from "../../../languages/hcl/values/value.ts";
import type { FixableCause } from "./outcome.ts";
import type { BlockSchema } from "./schema.ts";

/** One part of a resource in a plan. The plan describes it in four trees of the same shape. */
interface Planned {
  readonly address: string;
  readonly origin: Origin;
  readonly value: Value | undefined;
  readonly unknown: Value | undefined;
  readonly sensitive: Value | undefined;
  /** What the configuration sets, if the plan says. */
  readonly expressions: Value | undefined;
}

/** A resource's values, in the form that evaluating its source gives. */
export function plannedValues(block: Planned, schema: BlockSchema): Mapping {
  const entries = new Map<string, HclValue>();
  for (const [name, member] of schema.members) {
    const part = partOf(block, name);
    if ("schema" in member && isList(part.value)) {
      const items = part.value.map((_, i) => plannedValues(nestedBlock(part, i), member.schema));
      entries.set(
        name,
        markedIf(
          part.sensitive === true,
          tupleValue(items, () => part.origin([])),
        ),
      );
    } else entries.set(name, member.computed && isLeftToServer(part, block) ? nullValue() : valueOf(part));
  }
  // A later provider's arguments are in the plan as any other is.
  for (const name of schema.mayBeNewer
    ? Object.keys({ ...mapAt(block.value), ...mapAt(block.unknown) })
    : []) {
    const part = partOf(block, name);
    if (!entries.has(name)) entries.set(name, isLeftToServer(part, block) ? nullValue() : valueOf(part));
  }
  const values = objectValue(entries, () => block.origin([]));
  return markedIf(block.sensitive === true, values);
}

/** Dynamic blocks are absent from the configuration, so nothing counts as set in them. */
function nestedBlock(blocks: Planned, index: number): Planned {
  const block = partOf(blocks, index);
  return { ...block, expressions: block.expressions ?? {} };
}

/** A computed argument that nobody set is unknown in a plan, but is no part of what is sent. */
function isLeftToServer(part: Planned, block: Planned): boolean {
  return part.unknown === true && block.expressions !== undefined && part.expressions === undefined;
}

function partOf(whole: Planned, step: string | number): Planned {
  // The keys of a sensitive value are as secret as the rest of it.
  const suffix = whole.sensitive === true ? "" : typeof step === "number" ? `[${step}]` : `.${step}`;
  return {
    address: whole.address + suffix,
    origin: within(whole.origin, step),
    value: childOf(whole.value, step),
    unknown: childOf(whole.unknown, step),
    sensitive: whole.sensitive === true || childOf(whole.sensitive, step),
    expressions: childOf(whole.expressions, step),
  };
}

function valueOf(part: Planned): HclValue {
  return markedIf(part.sensitive === true, unmarkedValueOf(part));
}

function unmarkedValueOf(part: Planned): HclValue {
  const { address, origin, value, unknown } = part;
  if (unknown === true) {
    const fix = "apply what it depends on and plan again, or give fleetward the state after applying";
    const cause: FixableCause = { address, reason: "is known only after apply", fix };
    return unknownValue(cause, undefined, () => origin([]));
  }
  if (isList(value)) {
    const items = value.map((_, i) => valueOf(partOf(part, i)));
    return tupleValue(items, () => origin([]));
  }
  if (!isMap(value)) return fromData(value ?? null, origin);
  // An unknown entry is missing from the values.
  const keys = new Set([...Object.keys(value), ...Object.keys(mapAt(unknown))]);
  return objectValue(new Map([...keys].map((key) => [key, valueOf(partOf(part, key))])), () => origin([]));
}
