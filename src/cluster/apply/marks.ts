// The labels and annotations by which a later run knows how to treat an object that has left the sources.
import { definedFields, mapAt, stringAt, valueAt, withField, type ValueMap } from "../../core/value.ts";
import { PART_OF } from "./inventory.ts";
import type { Step } from "./model.ts";
import { ownFields } from "./ownership.ts";

export const CREATED = "fleetward.dev/created";
const ADDRESS = "fleetward.dev/source-address";
const KEEP = "fleetward.dev/keep";

interface KeepMark {
  readonly place: "annotations" | "labels";
  readonly key: string;
  readonly value: RegExp;
}

/** Ours, and those of the tools that a team may have come from, or may use beside this one. */
const KEEP_MARKS: readonly KeepMark[] = [
  { place: "annotations", key: KEEP, value: /^(?!false$)/ },
  { place: "annotations", key: "helm.sh/resource-policy", value: /^keep$/i },
  {
    place: "annotations",
    key: "argocd.argoproj.io/sync-options",
    value: /(^|,)\s*Prune=(false|confirm)\s*(,|$)/i,
  },
  { place: "annotations", key: "kustomize.toolkit.fluxcd.io/prune", value: /^disabled$/i },
  { place: "labels", key: "kustomize.toolkit.fluxcd.io/prune", value: /^disabled$/i },
  { place: "annotations", key: "cli-utils.sigs.k8s.io/on-remove", value: /^keep$/i },
  { place: "annotations", key: "client.lifecycle.config.k8s.io/deletion", value: /^detach$/i },
];

/** The mark that forbids deleting an object, as `KEY: VALUE`. */
export function keepMarkOf(object: ValueMap, marks = KEEP_MARKS): string | undefined {
  for (const { place, key, value } of marks) {
    const text = stringAt(object, "metadata", place, key)?.trim();
    if (text !== undefined && value.test(text)) return `${key}: ${text}`;
  }
  return undefined;
}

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

export function sourceAddressOf(live: ValueMap): string | undefined {
  return ownAnnotation(live, ADDRESS);
}

/** An object as it is sent for a step, as a member of the inventory with this id, if any. */
export function marked(object: ValueMap, step: Step, id: string | undefined): ValueMap {
  const { live, source } = step;
  const isMember = id !== undefined;
  const annotations = definedFields({
    ...mapAt(object, "metadata", "annotations"),
    [CREATED]: isMember && (!live || isOurCreation(live)) ? "true" : undefined,
    [ADDRESS]: isMember ? source?.life.address : undefined,
    [KEEP]: keepReason(step),
  });
  const isBare = Object.keys(annotations).length === 0;
  const written = valueAt(object, "metadata", "annotations");
  // Anything but a map is a mistake, which the server must get to see.
  const isLeft = (isBare && !written) || (written && written !== mapAt(object, "metadata", "annotations"));
  const annotated = isLeft ? object : withField(object, ["metadata", "annotations"], annotations);
  return isMember ? withField(annotated, ["metadata", "labels", PART_OF], id) : annotated;
}

function keepReason({ source, live = {} }: Step): string | undefined {
  const { keptBy, mayBeKeptBy } = source?.life ?? {};
  const standing = ownAnnotation(live, KEEP) === mayBeKeptBy ? mayBeKeptBy : undefined;
  return keptBy ?? stringAt(source?.object, "metadata", "annotations", KEEP) ?? standing;
}
