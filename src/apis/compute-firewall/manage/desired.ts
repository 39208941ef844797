// From a live ComputeFirewall to the rule that it asks for.
import { formatRanges, parseRange } from "../../../core/addresses.ts";
import { readyCondition } from "../../../core/identity.ts";
import { startOf } from "../../../core/origin.ts";
import {
  formatPath,
  listAt,
  mapAt,
  stringAt,
  valueAt,
  type Value,
  type ValueMap,
} from "../../../core/value.ts";
import { ACCOUNT_PREFIX, TAG, type Label } from "../../../model/traffic.ts";
import { foreignNetwork } from "../declared.ts";
import type { FirewallRule } from "../model.ts";
import {
  ACCOUNT_FIELDS,
  isComputeName,
  isProjectId,
  networkPath,
  parseNetwork,
  referentOf,
  type Referent,
} from "../names.ts";
import { readRule, type ReadRule } from "../read-rule.ts";
import type { Flaw } from "../spec-fields.ts";
import type { RuleTarget } from "./target.ts";

export type ReferentKind = "ComputeNetwork" | "IAMServiceAccount";
export type ReferentLookup = (kind: ReferentKind, referent: Referent) => ValueMap | undefined;

export interface Refusal {
  readonly reason: string;
  readonly message: string;
}

export interface Desired {
  readonly target: RuleTarget;
  /** `projects/PROJECT/global/networks/NAME`. */
  readonly network: string;
  /** With every reference replaced by its value. */
  readonly spec: ValueMap;
  readonly rule: FirewallRule;
  readonly warnings: readonly string[];
}

const WARNINGS: ReadonlySet<Flaw["kind"]> = new Set(["no-source", "host-bits", "last-priority"]);

export function readSpec(name: string, spec: ValueMap): ReadRule {
  return readRule({ object: { metadata: { name }, spec }, origin: () => startOf(name) });
}

export function desiredOf(object: ValueMap, target: RuleTarget, lookup: ReferentLookup): Desired | Refusal {
  const { flaws } = readRule({ object, origin: () => startOf(target.name) });
  const mistakes = [
    ...(isProjectId(target.project) ? [] : [`"${target.project}" is not a project id`]),
    ...flaws.filter(({ kind }) => !WARNINGS.has(kind)).map(describeFlaw),
  ];
  if (mistakes.length > 0) return { reason: "UpdateFailed", message: mistakes.join(". ") };
  const { spec, refusals } = resolved(object, lookup);
  // Going on without one entry would widen the rule: with no targets left, it applies to every instance.
  if (refusals[0])
    return { reason: refusals[0].reason, message: refusals.map(({ message }) => message).join(". ") };
  const { name, project = target.project } = parseNetwork(stringAt(spec, "networkRef", "external") ?? "");
  const { rule, flaws: left } = readSpec(target.name, spec);
  const invalid = [
    ...(isComputeName(name) ? [] : [`"${name}" is not the name or the URL of a network`]),
    ...(project === target.project ? [] : [describeFlaw(foreignNetwork(target.project, project))]),
    ...left.filter(({ kind }) => !WARNINGS.has(kind)).map(describeFlaw),
  ];
  if (!rule || invalid.length > 0) return { reason: "DependencyInvalid", message: invalid.join(". ") };
  return { target, network: networkPath({ project, name }), spec, rule, warnings: left.map(describeFlaw) };
}

function describeFlaw({ path, message, hint }: Flaw): string {
  return `${formatPath(path)}: ${message}; ${hint}`;
}

function resolved(object: ValueMap, lookup: ReferentLookup): { spec: ValueMap; refusals: Refusal[] } {
  const refusals: Refusal[] = [];
  const follow = (kind: ReferentKind, reference: Value): Value => {
    const referent = referentOf(reference, object);
    const found = referent && valueOf(kind, referent, lookup(kind, referent));
    if (typeof found === "object") refusals.push(found);
    return typeof found === "string" ? { external: found } : reference;
  };
  const spec = { ...mapAt(object, "spec") };
  spec.networkRef = follow("ComputeNetwork", spec.networkRef ?? null);
  for (const field of ACCOUNT_FIELDS.filter((each) => spec[each]))
    spec[field] = listAt(spec, field).map((reference) => follow("IAMServiceAccount", reference));
  return { spec, refusals };
}

function valueOf(
  kind: ReferentKind,
  { namespace, name }: Referent,
  found: ValueMap | undefined,
): string | Refusal {
  const what = `${kind} ${namespace}/${name}`;
  if (!found) return { reason: "DependencyNotFound", message: `${what} does not exist` };
  if (readyCondition(found)?.status !== "True")
    return { reason: "DependencyNotReady", message: `${what} is not Ready` };
  const fields = kind === "ComputeNetwork" ? ["externalRef", "selfLink"] : ["email"];
  const value = fields.map((field) => stringAt(found, "status", field)).find(Boolean);
  return value ?? { reason: "DependencyInvalid", message: `${what} has no status.${fields.at(-1)}` };
}

/** Every object that a ComputeFirewall refers to, as `KIND/NAMESPACE/NAME`. */
export function referentsOf(object: ValueMap): string[] {
  const named = (kind: ReferentKind, reference: Value | undefined): string[] => {
    const referent = referentOf(reference, object);
    return referent ? [`${kind}/${referent.namespace}/${referent.name}`] : [];
  };
  const accounts = ACCOUNT_FIELDS.flatMap((field) => listAt(object, "spec", field));
  return [
    ...named("ComputeNetwork", valueAt(object, "spec", "networkRef")),
    ...accounts.flatMap((reference) => named("IAMServiceAccount", reference)),
  ];
}

/**
 * The body of a patch. Every field that can change is there, even when empty or zero, because the server
 * keeps whatever a patch omits.
 */
export function patchBody({ rule, spec }: Desired): ValueMap {
  const named = (labels: readonly Label[], prefix: string): string[] =>
    labels.filter((label) => label.startsWith(prefix)).map((label) => label.slice(prefix.length));
  const ranges = (field: string, isFarEnd: boolean): string[] => {
    const written = listAt(spec, field).map((range) => masked(range as string));
    // Spelt out, since the server's default is IPv4 even beside IPv6 ranges.
    return written.length === 0 && isFarEnd ? [everyAddress(rule)] : written;
  };
  const services = listAt(spec, rule.allows ? "allow" : "deny").map((entry): ValueMap => {
    const ports = listAt(entry, "ports");
    return {
      IPProtocol: stringAt(entry, "protocol")?.toLowerCase() ?? "",
      ...(ports.length > 0 ? { ports } : {}),
    };
  });
  return {
    name: rule.name,
    description: rule.description,
    priority: rule.priority,
    disabled: rule.disabled,
    [rule.allows ? "allowed" : "denied"]: services,
    sourceRanges: ranges("sourceRanges", rule.direction === "INGRESS" && rule.senders.length === 0),
    destinationRanges: ranges("destinationRanges", rule.direction === "EGRESS"),
    sourceTags: named(rule.senders, TAG),
    targetTags: named(rule.targets, TAG),
    sourceServiceAccounts: named(rule.senders, ACCOUNT_PREFIX),
    targetServiceAccounts: named(rule.targets, ACCOUNT_PREFIX),
    // The server refuses `metadata` beside `enable: false`.
    logConfig: rule.logging ? { enable: true, metadata: rule.logging } : { enable: false },
  };
}

/** The range that an omitted far end stands for. */
export function everyAddress(rule: FirewallRule): string {
  return rule.destinations[4].length > 0 ? "0.0.0.0/0" : "::/0";
}

export function insertBody(desired: Desired): ValueMap {
  return { ...patchBody(desired), network: desired.network, direction: desired.rule.direction };
}

function masked(text: string): string {
  const range = parseRange(text);
  return range?.hasHostBits ? formatRanges(range.span).join() : text;
}
