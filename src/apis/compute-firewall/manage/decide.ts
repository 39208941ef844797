import { startOf } from "../../../core/origin.ts";
import { listAt, mapAt, stringAt, type ValueMap } from "../../../core/value.ts";
import { fromApi } from "../api.ts";
import type { FirewallRule } from "../model.ts";
import { networkPath, parseNetwork } from "../names.ts";
import { isOpenByOmission } from "../spec-checks.ts";
import { everyAddress, readSpec, type Desired } from "./desired.ts";
import { harmsOfOmission, type Harm } from "./omissions.ts";
import { targetPath, type RuleTarget } from "./target.ts";

export type RuleDecision =
  | { readonly action: "create" | "keep" }
  | { readonly action: "update"; readonly differences: readonly string[] }
  /** The live rule is left as it is, until the object or the rule changes. */
  | { readonly action: "refuse"; readonly message: string };

export interface Live {
  readonly target: RuleTarget;
  readonly resource: ValueMap;
  /** This controller has not yet brought it in line, so the spec may have been written for another. */
  readonly isNew: boolean;
}

/** `lastSpec` stands in for a rule that the object had, and that is gone. */
export function decide(desired: Desired, live: Live | undefined, lastSpec?: ValueMap): RuleDecision {
  if (!live) return creation(desired, lastSpec);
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
  const harms = harmsOfOmission(desired.spec, spec, live.isNew);
  return harms.length > 0
    ? heldBack(`${targetPath(desired.target)} exists with`, harms)
    : { action: "update", differences };
}

function creation({ target, spec, rule }: Desired, lastSpec: ValueMap | undefined): RuleDecision {
  // Any deny lets less through than none.
  if (!rule.allows) return { action: "create" };
  if (isOpenByOmission(rule)) {
    const everyone = everyAddress(rule);
    const message = `the rule is not created: it has no source, and would be open to ${everyone}. Write sourceRanges, sourceTags or sourceServiceAccounts; sourceRanges: ["${everyone}"] is everyone`;
    return { action: "refuse", message };
  }
  const harms = lastSpec ? harmsOfOmission(spec, lastSpec, false) : [];
  return harms.length > 0
    ? heldBack(`${targetPath(target)} is gone and is not created again: it had`, harms)
    : { action: "create" };
}

function heldBack(opening: string, harms: readonly Harm[]): RuleDecision {
  const fields = harms.flatMap((harm) => harm.fields.map(({ text }) => text)).join(", ");
  const effects = harms.map(({ effect }) => effect).join(", and ");
  const advice =
    "Write each such field in the spec, with this value or the one that is meant, such as targetTags: [], ports: [] or enableLogging: false";
  return {
    action: "refuse",
    message: `${opening} ${fields}, which the spec omits, and resetting that would ${effects}. ${advice}`,
  };
}

/** A live rule, written as a spec. */
export function specOf(resource: ValueMap): ValueMap {
  return mapAt(fromApi({ object: resource, origin: () => startOf("") }).object, "spec");
}

function immutableChanges({ target, network, rule }: Desired, held: RuleTarget, spec: ValueMap): string[] {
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
