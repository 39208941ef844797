// Config Connector leaves an omitted field alone, and we reset it. This finds where that would do harm.
// The API server drops a misspelt field, so a slip looks like an omission too.
import { listAt, stringAt, valueAt, withField, type Value, type ValueMap } from "../../../core/value.ts";
import type { FirewallRule } from "../model.ts";
import { parseProtocol, type Protocol } from "../services.ts";
import { SOURCE_FIELDS } from "../spec-checks.ts";
import { matchChanges } from "../traffic/changes.ts";
import { describeFlow } from "../traffic/flow.ts";
import { readSpec } from "./desired.ts";

export interface Omitted {
  readonly name: string;
  /** With its earlier value, as `targetTags: ["web"]`. */
  readonly text: string;
}

export interface Harm {
  readonly fields: readonly Omitted[];
  /** What resetting them would do, as `also allow tcp/22 from …`. */
  readonly effect: string;
}

interface Omission {
  readonly field: Omitted;
  readonly restore: (spec: ValueMap) => ValueMap;
}

const SCOPE = [...SOURCE_FIELDS, "destinationRanges", "targetTags", "targetServiceAccounts"];
/** Once a rule is ours, their absence means the default. */
const HELD_AT_ADOPTION = ["priority", "disabled"];

const isAbsent = (value: Value | undefined): boolean => (value ?? null) === null;

/** What would pass, or go unlogged, only because `spec` omits fields that `earlier` has. */
export function harmsOfOmission(spec: ValueMap, earlier: ValueMap, isAdoption: boolean): Harm[] {
  return [widening(spec, earlier, isAdoption), silencing(spec, earlier)].filter((harm) => harm !== undefined);
}

function silencing(spec: ValueMap, earlier: ValueMap): Harm | undefined {
  if (!isAbsent(spec.logConfig) || !isAbsent(spec.enableLogging)) return undefined;
  const field = ["logConfig", "enableLogging"].find((each) => earlier[each]);
  return field ? { fields: [shown(field, earlier[field])], effect: "turn logging off" } : undefined;
}

function widening(written: ValueMap, earlier: ValueMap, isAdoption: boolean): Harm | undefined {
  // A rule that is widened while it is disabled would open as soon as it is enabled.
  const spec = written.disabled === true ? { ...written, disabled: false } : written;
  const after = readSpec("rule", spec).rule;
  const effectOf = (omissions: readonly Omission[]): string | undefined => {
    const restored = omissions.reduce((each, { restore }) => restore(each), spec);
    const before = readSpec("rule", restored).rule;
    return before && after ? widened(before, after, isAdoption) : "have an effect that cannot be worked out";
  };
  const omitted = [
    ...omittedFields(spec, earlier, isAdoption ? [...SCOPE, ...HELD_AT_ADOPTION] : SCOPE),
    ...omittedPorts(spec, earlier),
  ];
  const effect = omitted.length > 0 && effectOf(omitted);
  if (!effect) return undefined;
  const causes = omitted.filter((omission) => effectOf([omission]));
  return { fields: (causes.length > 0 ? causes : omitted).map(({ field }) => field), effect };
}

function omittedFields(spec: ValueMap, earlier: ValueMap, fields: readonly string[]): Omission[] {
  return fields
    .filter((field) => isAbsent(spec[field]) && !isAbsent(earlier[field]))
    .map((field) => ({
      field: shown(field, earlier[field]),
      restore: (each) => withField(each, [field], earlier[field]),
    }));
}

function omittedPorts(spec: ValueMap, earlier: ValueMap): Omission[] {
  const action = listAt(spec, "allow").length > 0 ? "allow" : "deny";
  const entries = listAt(spec, action);
  return entries.flatMap((entry, index): Omission[] => {
    const ports = portsOf(listAt(earlier, action), protocolOf(entry));
    if (!isAbsent(valueAt(entry, "ports")) || ports.length === 0) return [];
    const restore = (each: ValueMap): ValueMap => ({
      ...each,
      [action]: listAt(each, action).with(index, { ...(entry as ValueMap), ports }),
    });
    return [{ field: shown("ports", ports, ` for ${stringAt(entry, "protocol")}`), restore }];
  });
}

/** The ports that these entries limit a protocol to. None if they lack it, or have all of it. */
function portsOf(entries: readonly Value[], protocol: Protocol | undefined): Value[] {
  const lists = entries
    .filter((entry) => [protocol, "all"].includes(protocolOf(entry)))
    .map((entry) => listAt(entry, "ports"));
  return lists.some((list) => list.length === 0) ? [] : lists.flatMap((list) => list);
}

function protocolOf(entry: Value): Protocol | undefined {
  return parseProtocol(stringAt(entry, "protocol") ?? "");
}

function shown(name: string, value: Value | undefined, suffix = ""): Omitted {
  return { name, text: `${name}: ${JSON.stringify(value)}${suffix}` };
}

function widened(before: FirewallRule, after: FirewallRule, isAdoption: boolean): string | undefined {
  const {
    gains: [gain],
    losses: [loss],
  } = matchChanges(before, after);
  if (after.allows && gain) return `also allow ${describeFlow(gain)}`;
  if (!after.allows && loss) return `stop denying ${describeFlow(loss)}`;
  // A deny that matches more lets nothing through, but a spec that adopts it may not have been written for that.
  if (isAdoption && gain) return `also deny ${describeFlow(gain)}`;
  const shift = after.allows ? before.priority - after.priority : after.priority - before.priority;
  return shift > 0
    ? `${after.allows ? "strengthen this allow" : "weaken this deny"} against other rules`
    : undefined;
}
