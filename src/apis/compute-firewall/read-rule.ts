import { addressesOf, EVERY_ADDRESS } from "../../core/addresses.ts";
import type { Sourced } from "../../core/origin.ts";
import { didYouMean } from "../../core/suggest.ts";
import { isMap, listAt, mapAt, stringAt, valueAt, type ValueMap } from "../../core/value.ts";
import type { Direction, Label } from "../../model/traffic.ts";
import { annotationFlaws } from "./manage/annotations.ts";
import { DIRECTIONS, type FirewallRule } from "./model.ts";
import { isComputeName, resourceName, type Referent } from "./names.ts";
import { checkRuleCombinations, SOURCE_FIELDS } from "./spec-checks.ts";
import {
  checkReference,
  isWritten,
  noteWrongType,
  readAccounts,
  readRanges,
  readServices,
  readTags,
  type Flaw,
  type SpecReading,
} from "./spec-fields.ts";

export interface ReadRule {
  readonly source: Sourced;
  /** Undefined when a flaw is fatal. A rule that Google would merely refuse is still analysed. */
  readonly rule: FirewallRule | undefined;
  /**
   * What an allow with a fatal flaw opens by the rest of its fields, for a review. A deny has none, since it must not
   * hide an opening.
   */
  readonly meant?: FirewallRule;
  readonly flaws: readonly Flaw[];
}

export const ALL_METADATA = "INCLUDE_ALL_METADATA";
const LOG_METADATA = [ALL_METADATA, "EXCLUDE_ALL_METADATA"];

/** Stands for an account whose email is not known. No email has a slash. */
export function unresolvedAccount({ namespace, name }: Referent): string {
  return `${namespace}/${name}`;
}

/** Reads an object in the shape of a ComputeFirewall, and finds all of its mistakes. */
export function readRule(source: Sourced, accountOf = unresolvedAccount): ReadRule {
  const { object } = source;
  const reading: SpecReading = { object, flaws: [], accountOf };
  const spec = mapAt(object, "spec");
  checkReference(reading, spec.networkRef, ["spec", "networkRef"]);
  const direction = readDirection(reading, spec);
  const [from, to] = [readRanges(reading, "sourceRanges"), readRanges(reading, "destinationRanges")];
  const families = new Set([...from, ...to].map(({ family }) => family));
  const senders = sorted(readTags(reading, "sourceTags"), readAccounts(reading, "sourceServiceAccounts"));
  const isIpv6 = families.has(6) && !families.has(4);
  const [allowed, denied] = [readServices(reading, "allow", isIpv6), readServices(reading, "deny", isIpv6)];
  // Omitted ranges stand for all of IPv4, unless the rule's other ranges are IPv6.
  const omitted = { 4: isIpv6 ? [] : EVERY_ADDRESS[4], 6: families.has(6) ? EVERY_ADDRESS[6] : [] };
  const rule: FirewallRule = {
    name: readName(reading),
    allows: allowed.length > 0,
    direction,
    priority: readPriority(reading, spec),
    disabled: readFlag(reading, "disabled") ?? false,
    targets: sorted(readTags(reading, "targetTags"), readAccounts(reading, "targetServiceAccounts")),
    senders,
    sources: SOURCE_FIELDS.some((field) => isWritten(spec[field])) ? addressesOf(from) : omitted,
    destinations: to.length > 0 ? addressesOf(to) : omitted,
    services: allowed.length > 0 ? allowed : denied,
    mayMatchIpv6: senders.length > 0 && families.size === 0,
    description: stringAt(spec, "description") ?? "",
    logging: readLogging(reading, spec),
    source,
  };
  const { flaws } = reading;
  flaws.push(...checkRuleCombinations(spec, rule, families.size), ...annotationFlaws(object));
  return flaws.some(({ isFatal }) => isFatal)
    ? { source, flaws, rule: undefined, meant: meantBy(rule) }
    : { source, flaws, rule };
}

/** A rule that is not whole may lack its source only here, so that does not open it to everyone. */
function meantBy(rule: FirewallRule): FirewallRule | undefined {
  const spec = mapAt(rule.source.object, "spec");
  const hasSource = rule.direction === "EGRESS" || SOURCE_FIELDS.some((field) => isWritten(spec[field]));
  return rule.allows && (hasSource || isMap(spec.networkRef)) ? rule : undefined;
}

function sorted(tags: readonly Label[], accounts: readonly Label[]): Label[] {
  return [...new Set([...tags, ...accounts])].toSorted();
}

function readName({ object, flaws }: SpecReading): string {
  const name = resourceName(object);
  if (isComputeName(name)) return name;
  const isOwn = Boolean(stringAt(object, "spec", "resourceID"));
  flaws.push({
    kind: "invalid-name",
    path: isOwn ? ["spec", "resourceID"] : ["metadata", "name"],
    message: `"${name}" is not a name that Google Cloud accepts for a rule`,
    hint: `use at most 63 lower-case letters, digits and -, starting with a letter${isOwn || !object.apiVersion ? "" : ", here or in spec.resourceID"}`,
  });
  return name;
}

function readDirection({ flaws }: SpecReading, spec: ValueMap): Direction {
  const written = spec.direction || "INGRESS";
  const direction = DIRECTIONS.find((each) => each === written);
  if (direction) return direction;
  flaws.push({
    kind: "invalid-rule",
    path: ["spec", "direction"],
    message: "direction must be INGRESS or EGRESS",
    hint: didYouMean(stringAt(spec, "direction") ?? "", DIRECTIONS, "write one of the two, in capitals"),
    isFatal: true,
  });
  // The direction that raises no further complaints about what the rule has.
  return SOURCE_FIELDS.some((field) => listAt(spec, field).length > 0) ? "INGRESS" : "EGRESS";
}

function readPriority(reading: SpecReading, spec: ValueMap): number {
  const priority = spec.priority ?? 1000;
  const path = ["spec", "priority"];
  if (typeof priority !== "bigint" && !Number.isInteger(priority))
    noteWrongType(reading, path, "a whole number");
  else if (Number(priority) < 0 || Number(priority) > 65_535) {
    const [message, hint] = [
      "priority is outside 0-65535",
      "use 0 for the strongest rule, and 65535 for the weakest",
    ];
    reading.flaws.push({ kind: "invalid-rule", path, message, hint, isFatal: true });
  }
  const meant = typeof priority === "object" ? Number.NaN : Number(priority);
  return Number.isInteger(meant) ? meant : 1000;
}

function readFlag(reading: SpecReading, field: string): boolean | undefined {
  const flag = valueAt(reading.object, "spec", field) ?? undefined;
  if (flag === undefined || typeof flag === "boolean") return flag;
  noteWrongType(reading, ["spec", field], "true or false");
  return undefined;
}

function readLogging(reading: SpecReading, spec: ValueMap): string | undefined {
  const isEnabled = readFlag(reading, "enableLogging");
  if (!spec.logConfig) return isEnabled ? ALL_METADATA : undefined;
  const metadata = stringAt(spec, "logConfig", "metadata") ?? "";
  if (!LOG_METADATA.includes(metadata)) {
    const message = `logConfig.metadata must be ${LOG_METADATA.join(" or ")}`;
    const hint = didYouMean(metadata, LOG_METADATA, "write one of the two");
    reading.flaws.push({ kind: "invalid-rule", path: ["spec", "logConfig", "metadata"], message, hint });
  }
  if (isEnabled === false) {
    const message = "enableLogging is false, but logConfig turns logging on";
    const hint = "remove enableLogging to log, or both to stop";
    reading.flaws.push({ kind: "invalid-rule", path: ["spec", "enableLogging"], message, hint });
  }
  return metadata;
}
