import type { LabelRequirement, LabelSelector } from "../../core/selector.ts";
import { isMap, listAt, mapAt, stringAt, type Value } from "../../core/value.ts";

function asText(value: Value): string {
  return typeof value === "object" ? "" : String(value);
}

/** A selector from an object that no schema has checked yet, as one list of requirements. */
export function requirementsOf(selector: Value | undefined): LabelRequirement[] {
  return [
    ...Object.entries(mapAt(selector, "matchLabels")).map(([key, value]) => ({
      key,
      operator: "In",
      values: [asText(value)],
    })),
    ...listAt(selector, "matchExpressions")
      .filter(isMap)
      .map((requirement) => ({
        key: stringAt(requirement, "key") ?? "",
        operator: stringAt(requirement, "operator") ?? "",
        values: listAt(requirement, "values").map(asText),
      })),
  ];
}

export function selectorOf(selector: Value | undefined): LabelSelector {
  return { matchExpressions: requirementsOf(selector) };
}

/** In kubectl's syntax. */
export function formatRequirement({ key, operator, values = [] }: LabelRequirement): string {
  if (operator === "Exists") return key;
  if (operator === "DoesNotExist") return `!${key}`;
  if (values.length === 1 && operator === "In") return `${key}=${values.join()}`;
  if (values.length === 1 && operator === "NotIn") return `${key}!=${values.join()}`;
  return `${key} ${operator.toLowerCase()} (${values.toSorted().join()})`;
}
