import { startOf } from "../../../core/origin.ts";
import { listAt, mapAt, stringAt, type ValueMap } from "../../../core/value.ts";
import { describeFlow } from "../../../model/traffic.ts";
import { fromApi } from "../api.ts";
import type { FirewallRule } from "../model.ts";
import { networkPath, parseNetwork } from "../names.ts";
import { trafficChanges } from "../traffic/changes.ts";
import { readSpec, type Desired } from "./desired.ts";
import { targetPath, type Target } from "./target.ts";

export type Decision =
  | { readonly action: "create" | "keep" }
  | { readonly action: "update"; readonly differences: readonly string[] }
  /** The live rule is left as it is, until the object or the rule changes. */
  | { readonly action: "refuse"; readonly message: string };

export interface Live {
  readonly target: Target;
  readonly resource: ValueMap;
  /** This controller has not yet brought it in line, so the spec may have been written for another. */
  readonly isNew: boolean;
}

export function decide(desired: Desired, live: Live | undefined): Decision {
  if (!live) return { action: "create" };
  const spec = specOf(live.resource);
  const fixed = immutableChanges(desired, live.target, spec);
  if (fixed.length > 0) {
    const advice =
      "undo the change, or create a new ComputeFirewall under another name and then delete this one";
    return {
      action: "refuse",
      message: `a firewall rule cannot change its ${fixed.join(", or its ")}; ${advice}`,
    };
  }
  const differences = differencesFrom(desired, live.resource);
  if (differences.length === 0) return { action: "keep" };
  const message = live.isNew ? widening(desired, spec) : undefined;
  return message ? { action: "refuse", message } : { action: "update", differences };
}

function specOf(resource: ValueMap): ValueMap {
  return mapAt(fromApi({ object: resource, origin: () => startOf("") }).object, "spec");
}

function immutableChanges({ target, network, rule }: Desired, held: Target, spec: ValueMap): string[] {
  const { name, project = held.project } = parseNetwork(stringAt(spec, "networkRef", "external") ?? "");
  const pairs = {
    project: [held.project, target.project],
    name: [held.name, target.name],
    network: [networkPath({ project, name }), network],
    direction: [stringAt(spec, "direction") ?? "INGRESS", rule.direction],
    action: [listAt(spec, "allow").length > 0 ? "allow" : "deny", rule.allows ? "allow" : "deny"],
  };
  return Object.entries(pairs)
    .filter(([, [from, to]]) => from !== to)
    .map(([what, [from, to]]) => `${what} from ${from} to ${to}`);
}

/** Each part of a rule's canonical form. */
const PARTS: Readonly<Record<string, (rule: FirewallRule) => unknown>> = {
  "protocols and ports": ({ services }) => services,
  sources: ({ sources, senders }) => [sources[4], "/", sources[6], senders],
  destinations: ({ destinations }) => [destinations[4], "/", destinations[6]],
  targets: ({ targets }) => targets,
  priority: ({ priority }) => priority,
  disabled: ({ disabled }) => disabled,
  logging: ({ logging }) => logging,
  description: ({ description }) => description,
};

/** The parts in which a live rule means something else. Spelling, order and defaults do not count. */
export function differencesFrom(desired: Desired, resource: ValueMap): string[] {
  const spec = specOf(resource);
  const { rule } = readSpec(desired.target.name, spec);
  if (!rule) return ["settings that cannot be read"];
  const changed = Object.entries(PARTS).filter(([, of]) => String(of(rule)) !== String(of(desired.rule)));
  return [...immutableChanges(desired, desired.target, spec), ...changed.map(([part]) => part)];
}

const OMISSIBLE = [
  "sourceRanges",
  "destinationRanges",
  "sourceTags",
  "targetTags",
  "sourceServiceAccounts",
  "targetServiceAccounts",
  "priority",
  "disabled",
];

/** Config Connector leaves an omitted field alone, and we reset it. This finds where that would let more through. */
function widening({ spec, rule, target }: Desired, live: ValueMap): string | undefined {
  const omitted = OMISSIBLE.filter((field) => spec[field] === undefined && live[field] !== undefined);
  const effectOfDropping = (fields: readonly string[]): string | undefined => {
    const kept = Object.fromEntries(fields.map((field) => [field, live[field] ?? null]));
    const before = readSpec(target.name, { ...spec, ...kept }).rule;
    return before ? widened(before, rule) : "have an effect that cannot be worked out";
  };
  const effect = effectOfDropping(omitted);
  if (!effect) return undefined;
  const causes = omitted.filter((field) => effectOfDropping([field]));
  const fields = (causes.length > 0 ? causes : omitted).map(
    (field) => `${field}: ${JSON.stringify(live[field])}`,
  );
  const advice =
    "To adopt the rule, write each such field in the spec, with this value or the one that is meant";
  return `${targetPath(target)} exists with ${fields.join(", ")}, which the spec omits, and resetting that would ${effect}. ${advice}`;
}

function widened(before: FirewallRule, after: FirewallRule): string | undefined {
  // Alone against the implied rule of the other action, a rule changes exactly the packets that it matches.
  const isIngress = after.direction === "INGRESS";
  const { changes } = trafficChanges([{ ...before, allows: isIngress }], [{ ...after, allows: isIngress }]);
  const change = changes.find((each) => each.after !== undefined || !after.allows);
  if (change) {
    const verb = !change.after ? "stop denying" : after.allows ? "also allow" : "also deny";
    return `${verb} ${describeFlow(change)}`;
  }
  const shift = after.allows ? before.priority - after.priority : after.priority - before.priority;
  return shift > 0 && !after.disabled
    ? `${after.allows ? "strengthen this allow" : "weaken this deny"} against other rules`
    : undefined;
}
