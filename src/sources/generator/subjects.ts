import { causedBy, within, type Origin } from "../../core/origin.ts";
import type { PlacementKind } from "./api.ts";
import {
  ownSource,
  type PlacementLevel,
  type PlacementSource,
  type SourceContext,
} from "./placement-sources.ts";
import type { GeneratorPlan } from "./plan.ts";
import type { PlannedSet } from "./policy-sets.ts";
import type { Report } from "./report.ts";

/** A policy or set, with what decides its placement. */
export interface PlacedSubject extends PlacementLevel {
  readonly kind: "Policy" | "PolicySet";
  readonly name: string;
  readonly isPlaced: boolean;
  /** Its own source, else the inherited one. With none it goes to every cluster. */
  readonly source: PlacementSource | undefined;
  /** The name under which subjects with equal selectors share a placement. */
  readonly sharedName: string | undefined;
  /** The line to blame when it goes to every cluster. */
  readonly unselected: Origin;
  /** Without a source: whether an empty selector is written there. */
  readonly hasEmptySelector: boolean;
}

/** Policies, then sets. */
export function planSubjects(
  plan: GeneratorPlan,
  sets: readonly PlannedSet[],
  context: SourceContext,
): PlacedSubject[] {
  const setDefaults = {
    written: plan.config.policySetDefaults ?? {},
    origin: within(plan.origin, "policySetDefaults"),
  };
  const policySource = ownSource(plan.defaults, context);
  const setSource = ownSource(setDefaults, context);
  const policyName = plan.defaults.written.placement?.name || undefined;
  const members = new Set(sets.flatMap((set) => [...set.members.keys()]));

  const policies = plan.policies.map(({ name, written, origin, settings }): PlacedSubject => ({
    kind: "Policy",
    name,
    written,
    origin,
    isPlaced: settings.generatePlacementWhenInSet || (settings.generatePolicyPlacement && !members.has(name)),
    source: ownSource({ written, origin }, context) ?? policySource,
    sharedName: policyName,
    ...withoutSource({ written, origin }, plan.defaults),
  }));
  const policySets = sets.map(({ written, origin }): PlacedSubject => ({
    kind: "PolicySet",
    name: written.name,
    written,
    origin,
    isPlaced: written.generatePolicySetPlacement ?? setDefaults.written.generatePolicySetPlacement ?? true,
    source: ownSource({ written, origin }, context) ?? setSource,
    sharedName: setDefaults.written.placement?.name || policyName,
    ...withoutSource({ written, origin }, setDefaults),
  }));

  for (const level of [plan.defaults, setDefaults, ...policies, ...policySets])
    warnOfBlankSelector(level, context.report);
  if (policySource) for (const set of policySets) warnOfUnselectedSet(set, context.report);
  return [...withDistinctNames(policies), ...policySets];
}

/** A missing or repeated name is reported already, and would only draw more errors here. */
function withDistinctNames(policies: readonly PlacedSubject[]): PlacedSubject[] {
  const seen = new Set([""]);
  return policies.filter(({ name }) => !seen.has(name) && seen.add(name));
}

function withoutSource(
  own: PlacementLevel,
  defaults: PlacementLevel,
): Pick<PlacedSubject, "unselected" | "hasEmptySelector"> {
  const holder = [own, defaults].find(({ written }) => written.placement?.labelSelector !== undefined);
  return {
    unselected: holder
      ? causedBy(holder.origin, "placement", "labelSelector")
      : causedBy(own.origin, "placement"),
    hasEmptySelector: Boolean(holder?.written.placement?.labelSelector),
  };
}

/** A key with nothing under it is what remains when the last label is deleted or wrongly indented. */
function warnOfBlankSelector({ written, origin }: PlacementLevel, report: Report): void {
  if (written.placement?.labelSelector !== null) return;
  report.warn(origin, ["placement", "labelSelector"], {
    rule: "generator/blank-selector",
    message: "labelSelector has nothing under it, so it does not narrow the clusters at all",
    hint: "add a label, or remove the key",
  });
}

function warnOfUnselectedSet(
  { name, origin, isPlaced, source, written }: PlacedSubject,
  report: Report,
): void {
  if (!isPlaced || source || written.placement?.labelSelector) return;
  report.warn(origin, [], {
    rule: "generator/set-selects-everything",
    message: `policy set ${name} selects every cluster: sets do not inherit the placement of policyDefaults`,
    hint: "give the set a placement, or put one under policySetDefaults",
  });
}

/** A config uses one kind throughout: the one that its sources name, else the fallback. */
export function placementKind(
  subjects: readonly PlacedSubject[],
  fallback: PlacementKind,
  report: Report,
): PlacementKind {
  const first = (kind: PlacementKind): PlacementSource | undefined =>
    subjects.find(({ source }) => source?.kind === kind)?.source;
  const [placement, rule] = [first("Placement"), first("PlacementRule")];
  if (!rule) return placement ? "Placement" : fallback;
  if (placement) {
    report.error(rule.origin, [], {
      rule: "generator/conflicting-placement",
      message: `${rule.field} needs PlacementRules, but ${placement.field} on line ${placement.origin([]).line} needs Placements`,
      hint: "use one kind throughout the config",
    });
  } else {
    report.warn(rule.origin, [], {
      rule: "generator/placement-rule",
      message: `${rule.field} gives PlacementRules, which Open Cluster Management has deprecated`,
      hint: "move to labelSelector, placementPath or placementName, with a ManagedClusterSetBinding in the namespace",
    });
  }
  return "PlacementRule";
}
