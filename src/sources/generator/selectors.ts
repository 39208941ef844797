import { byBytes } from "../../core/order.ts";
import { within, type Origin, type Sourced } from "../../core/origin.ts";
import { SELECTOR_OPERATORS } from "../../core/selector.ts";
import { closest, didYouMean } from "../../core/suggest.ts";
import { describeType, isList, isMap, listAt, setKey, stringAt } from "../../core/value.ts";
import type { Path, Value, ValueMap } from "../../core/value.ts";
import type { Report } from "./report.ts";

const SELECTOR_FIELDS = ["matchLabels", "matchExpressions"];
const REQUIREMENT_FIELDS = ["key", "operator", "values"];

/** Something that keeps a value from being a label selector. */
interface Fault {
  readonly path: Path;
  readonly message: string;
  readonly hint: string;
}

/**
 * A placement's selector as it is printed, or undefined if it is invalid. A well-formed label
 * selector is copied; anything else must be a flat map of labels, the older spelling.
 */
export function clusterSelector(written: ValueMap, origin: Origin, report: Report): Sourced | undefined {
  if (Object.values(written).every((value) => typeof value === "string")) return fromLabels(written, origin);
  const selector = withProperCase(written, SELECTOR_FIELDS, origin, report);
  const inList = within(origin, "matchExpressions");
  if (isList(selector.matchExpressions)) {
    selector.matchExpressions = selector.matchExpressions.map((item, i) =>
      isMap(item) ? withProperCase(item, REQUIREMENT_FIELDS, within(inList, i), report) : item,
    );
  }
  const faults = selectorFaults(selector);
  for (const { path, message, hint } of faults) {
    report.error(origin, path, { rule: "generator/invalid-selector", message, hint });
  }
  if (faults.length > 0) return undefined;
  checkRequirements(listAt(selector, "matchExpressions"), inList, report);
  return { object: selector, origin };
}

function fromLabels(labels: ValueMap, origin: Origin): Sourced {
  const keys = Object.keys(labels).toSorted(byBytes);
  const matchExpressions = keys.map((key): ValueMap =>
    labels[key] ? { key, operator: "In", values: [labels[key]] } : { key, operator: "Exists" },
  );
  return { object: { matchExpressions }, origin: ([, index]) => origin(keys.filter((_, i) => i === index)) };
}

/** Upstream accepts `matchlabels` and copies it; the hub then drops it, and selects every cluster. */
function withProperCase(
  map: ValueMap,
  fields: readonly string[],
  origin: Origin,
  report: Report,
): Record<string, Value> {
  const result: Record<string, Value> = {};
  for (const [key, value] of Object.entries(map)) {
    const proper = fields.find(
      (field) => field.toLowerCase() === key.toLowerCase() && !Object.hasOwn(map, field),
    );
    setKey(result, proper ?? key, value);
    if (proper === undefined) continue;
    report.warn(origin, [key], {
      rule: "generator/selector-case",
      message: `${key} is taken as ${proper}; upstream's generator copies it as it is, and a hub ignores it`,
      hint: `write ${proper}`,
    });
  }
  return result;
}

function selectorFaults(selector: ValueMap): Fault[] {
  const isFlat = !SELECTOR_FIELDS.some((field) => Object.hasOwn(selector, field));
  return Object.entries(selector).flatMap(([key, value]): Fault[] => {
    if (key === "matchLabels") return each(value, "map", [key], textFaults);
    if (key === "matchExpressions") return each(value, "list", [key], requirementFaults);
    if (isFlat && closest(key, SELECTOR_FIELDS) === undefined) return textFaults(value, [key], false);
    const hint = didYouMean(key, SELECTOR_FIELDS, "move it under matchLabels");
    return [{ path: [key], message: `${key} is not a field of a label selector`, hint }];
  });
}

function requirementFaults(requirement: Value, path: Path): Fault[] {
  return each(requirement, "map", path, (value, at) => {
    const key = String(at.at(-1));
    if (key === "values") return each(value, "list", at, textFaults);
    if (REQUIREMENT_FIELDS.includes(key)) return textFaults(value, at);
    const hint = didYouMean(key, REQUIREMENT_FIELDS, "use key, operator and values");
    return [{ path: at, message: `${key} is not a field of a match expression`, hint }];
  });
}

function each(
  value: Value,
  type: "map" | "list",
  path: Path,
  check: (child: Value, path: Path) => Fault[],
): Fault[] {
  if (value === null) return [];
  if (type === "list" && isList(value)) return value.flatMap((item, i) => check(item, [...path, i]));
  if (type === "map" && isMap(value))
    return Object.entries(value).flatMap(([key, item]) => check(item, [...path, key]));
  const message = `a ${type} belongs here, but this is ${describeType(value)}`;
  return [{ path, message, hint: `write a ${type}, and check the indentation` }];
}

function textFaults(value: Value, path: Path, allowNull = true): Fault[] {
  if (typeof value === "string" || (value === null && allowNull)) return [];
  const hint =
    typeof value === "object" ? 'give a string, or "" for any value' : `put it in quotes: "${value}"`;
  return [{ path, message: `a selector holds only strings, but this is ${describeType(value)}`, hint }];
}

/** Upstream copies match expressions unchecked, and a cluster then cannot evaluate them. */
export function checkRequirements(requirements: readonly Value[], origin: Origin, report: Report): void {
  const rule = "generator/invalid-selector";
  for (const [index, requirement] of requirements.entries()) {
    const operator = stringAt(requirement, "operator") ?? "";
    const takesValues = operator === "In" || operator === "NotIn";
    if (operator.includes("{{")) continue;
    if (!SELECTOR_OPERATORS.includes(operator)) {
      const hint = didYouMean(operator, SELECTOR_OPERATORS, `use one of ${SELECTOR_OPERATORS.join(", ")}`);
      report.warn(origin, [index, "operator"], {
        rule,
        message: `"${operator}" is not a selector operator`,
        hint,
      });
    } else if (takesValues !== listAt(requirement, "values").length > 0) {
      const message = `operator ${operator} ${takesValues ? "needs" : "takes no"} values`;
      report.warn(origin, [index, "values"], {
        rule,
        message,
        hint: takesValues ? "list at least one" : "remove them",
      });
    }
  }
}
