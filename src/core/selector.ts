import { mapAt, type ValueMap } from "./value.ts";

export type Labels = Readonly<Record<string, string>>;

export type LabelRequirement = {
  readonly key: string;
  readonly operator: string;
  readonly values?: readonly string[];
};

export type LabelSelector = {
  readonly matchLabels?: Labels;
  readonly matchExpressions?: readonly LabelRequirement[];
};

export const SELECTOR_OPERATORS: readonly string[] = ["In", "NotIn", "Exists", "DoesNotExist"];

/** Kubernetes label selection. An empty selector matches everything; an unknown operator, nothing. */
export function matchesSelector(selector: LabelSelector, labels: Labels): boolean {
  const label = (key: string): string | undefined => (Object.hasOwn(labels, key) ? labels[key] : undefined);
  return (
    Object.entries(selector.matchLabels ?? {}).every(([key, value]) => label(key) === value) &&
    (selector.matchExpressions ?? []).every((requirement) => meets(requirement, label(requirement.key)))
  );
}

function meets({ operator, values }: LabelRequirement, value: string | undefined): boolean {
  const listed = value !== undefined && (values ?? []).includes(value);
  if (operator === "In") return listed;
  if (operator === "NotIn") return !listed;
  if (operator === "Exists") return value !== undefined;
  return operator === "DoesNotExist" && value === undefined;
}

export function labelsOf(object: ValueMap): Labels {
  return mapAt(object, "metadata", "labels") as Labels;
}
