// The labels and annotations by which a later run knows how to treat an object once its source has changed or gone.
import { KEEP, KEEP_MARKS, keepMarkOf } from "../../core/keep-marks.ts";
import { definedFields, mapAt, stringAt, valueAt, withField, type ValueMap } from "../../core/value.ts";
import { PART_OF } from "./inventory.ts";
import type { Step } from "./model.ts";
import { ownFields } from "./ownership.ts";

export const CREATED = "fleetward.dev/created";
const HIDDEN_VALUES = "fleetward.dev/sensitive";
const ADDRESS = "fleetward.dev/source-address";

/** The mark that a wanted object has once it is applied. One that only our earlier apply set is lifted. */
export function lastingKeepMark({ object, live = {} }: Step): string | undefined {
  const others = KEEP_MARKS.filter(({ place, key }) => !isOurField(live, place, key));
  return keepMarkOf(object) ?? keepMarkOf(live, others);
}

function isOurField(live: ValueMap, place: string, key: string): boolean {
  return valueAt(ownFields(live), "f:metadata", `f:${place}`, `f:${key}`) !== undefined;
}

/** Controllers copy annotations, so only one that we applied counts. */
function ownAnnotation(live: ValueMap, key: string): string | undefined {
  return isOurField(live, "annotations", key) ? stringAt(live, "metadata", "annotations", key) : undefined;
}

export function isOurCreation(live: ValueMap): boolean {
  return ownAnnotation(live, CREATED) !== undefined;
}

/** Whether the source from which it was last applied had values that are not to be shown. */
export function hadHiddenValues(live: ValueMap): boolean {
  return valueAt(live, "metadata", "annotations", HIDDEN_VALUES) !== undefined;
}

export function sourceAddressOf(live: ValueMap): string | undefined {
  return ownAnnotation(live, ADDRESS);
}

/** An object as it is sent for a step, as a member of the inventory with this id, if any. */
export function marked(object: ValueMap, step: Step, id: string | undefined): ValueMap {
  const isMember = id !== undefined;
  const annotations = definedFields({
    ...mapAt(object, "metadata", "annotations"),
    ...marksOf(step, isMember),
  });
  const isBare = Object.keys(annotations).length === 0;
  const written = valueAt(object, "metadata", "annotations");
  // Anything but a map is a mistake, which the server must get to see.
  const isLeft = (isBare && !written) || (written && written !== mapAt(object, "metadata", "annotations"));
  const annotated = isLeft ? object : withField(object, ["metadata", "annotations"], annotations);
  return isMember ? withField(annotated, ["metadata", "labels", PART_OF], id) : annotated;
}

function marksOf(step: Step, isMember: boolean): Record<string, string | undefined> {
  const { live, source } = step;
  return {
    [CREATED]: isMember && (!live || isOurCreation(live)) ? "true" : undefined,
    [ADDRESS]: isMember ? source?.life.address : undefined,
    [KEEP]: keepReason(step),
    [HIDDEN_VALUES]: source?.hasHiddenValues ? "true" : undefined,
  };
}

function keepReason({ source, live = {} }: Step): string | undefined {
  const { keptBy, mayBeKeptBy } = source?.life ?? {};
  const standing = ownAnnotation(live, KEEP) === mayBeKeptBy ? mayBeKeptBy : undefined;
  return keptBy ?? stringAt(source?.object, "metadata", "annotations", KEEP) ?? standing;
}
