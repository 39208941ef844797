import { listAt, stringAt, valueAt, type Value } from "../../../core/value.ts";
import type { ManagedCluster } from "./model.ts";

/** Whether taints let a Placement choose a cluster. Undefined when that depends on its earlier choices. */
export function passesTaints(
  { exported }: ManagedCluster,
  tolerations: readonly Value[],
  now: number,
): boolean | undefined {
  const effects = listAt(exported, "spec", "taints")
    .filter((taint) => !tolerations.some((toleration) => tolerates(toleration, taint, now)))
    .map((taint) => stringAt(taint, "effect"));
  if (effects.includes("NoSelect")) return false;
  return effects.includes("NoSelectIfNew") ? undefined : true;
}

/** A toleration that the hub refuses makes its whole Placement choose nothing. */
export function isValidToleration(toleration: Value): boolean {
  return stringAt(toleration, "operator") === "Exists"
    ? !stringAt(toleration, "value")
    : Boolean(stringAt(toleration, "key"));
}

function tolerates(toleration: Value, taint: Value, now: number): boolean {
  const isSame = (field: string): boolean =>
    (stringAt(toleration, field) ?? "") === (stringAt(taint, field) ?? "");
  const covers = (field: string): boolean => !stringAt(toleration, field) || isSame(field);
  if (!covers("key") || !covers("effect")) return false;
  if (stringAt(toleration, "operator") !== "Exists" && !isSame("value")) return false;
  const seconds = valueAt(toleration, "tolerationSeconds");
  const added = Date.parse(stringAt(taint, "timeAdded") ?? "");
  // The hub stamps a taint when it first sees it, so one without a time is new.
  return typeof seconds !== "number" || now < (Number.isNaN(added) ? now : added) + seconds * 1000;
}
