// Rules act on a network, not on a cluster, so they are gathered from the whole fleet. Only a stated project
// says that two places mean one network: `default` in a namespace `net` may be another in each environment.
import { API_KIND } from "../../apis/compute-firewall/api.ts";
import type { DeclaredRule } from "../../apis/compute-firewall/declared.ts";
import { ACTUATION_MODE, isPaused } from "../../apis/compute-firewall/manage/annotations.ts";
import { trafficKey, type RuleSet } from "../../apis/compute-firewall/model.ts";
import { resourceName } from "../../apis/compute-firewall/names.ts";
import { tidyFindings, warningAt, type Finding } from "../../core/finding.ts";
import { groupBy, numbering } from "../../core/groups.ts";
import { byBytes } from "../../core/order.ts";
import type { Fleet } from "../../model/fleet.ts";
import { declarersOf, strayGaps, type Declarer } from "./declarers.ts";
import { isRefusal } from "./rules/fields.ts";

export interface FleetRuleSet extends RuleSet {
  /** The clusters whose objects declare its rules. */
  readonly clusters: readonly string[];
  /** What pairs it with a set of another revision. Empty for the network that is the same everywhere. */
  readonly places: readonly string[];
  /** False for rules that are sent to no cluster. */
  readonly isLive: boolean;
}

export interface Firewalls {
  readonly declarers: readonly Declarer[];
  readonly sets: readonly FleetRuleSet[];
  /** What is unknown and may hold rules of any network, including one that has no set. Each set has these too. */
  readonly gaps: readonly Finding[];
}

export interface Member extends DeclaredRule {
  readonly declarer: Declarer;
  /** Set when it belongs to no network beyond its declarer. */
  readonly scope: Declarer | undefined;
}

export function firewallsOf(fleet: Fleet): Firewalls {
  const declarers = declarersOf(fleet);
  const gaps = tidyFindings(strayGaps(fleet, declarers));
  const groups = groupBy(membersOf(declarers), ({ network, scope }) => `${network}\n${scope?.label ?? ""}`);
  const all = [...groups.values()].flatMap((members) => variantsOf(members, gaps));
  const sets = [...groupBy(all, ({ network }) => network).values()].flatMap(labelled);
  return { declarers, gaps, sets: sets.toSorted((a, b) => byBytes(a.network, b.network)) };
}

export function membersOf(declarers: readonly Declarer[]): Member[] {
  return declarers.flatMap((declarer) => {
    const anchored = new Set(
      declarer.declared.filter(({ isAnchored }) => isAnchored).map(({ network }) => network),
    );
    return declarer.declared.map((declared) => ({
      ...declared,
      declarer,
      scope: declarer.isLive && anchored.has(declared.network) ? undefined : declarer,
    }));
  });
}

export function isListed({ source }: DeclaredRule): boolean {
  return source.object.kind === API_KIND;
}

export function contentOf({ rule, network }: DeclaredRule): string {
  return rule ? network + trafficKey(rule) : "";
}

/**
 * A declared rule replaces the listed one of its name, as applying it would. Where declarers disagree on a rule,
 * each gets its own view of the network: together, one's deny could hide what the other opens.
 */
function variantsOf(members: readonly [Member, ...Member[]], gaps: readonly Finding[]): FleetRuleSet[] {
  const claims = [...groupBy(members, ({ source }) => resourceName(source.object)).values()].map((same) =>
    same.every(isListed) ? same : same.filter((member) => !isListed(member)),
  );
  const isDisputed = (same: readonly Member[]): boolean =>
    same.length > 1 && new Set(same.map(contentOf)).size > 1;
  const rivals = new Set(claims.filter(isDisputed).flatMap((same) => same.map(({ declarer }) => declarer)));
  const [{ network, scope }] = members;
  if (rivals.size < 2) return [setOf(network, claims, scope, gaps)];
  return [...rivals].map((rival) => {
    const seen = claims.map((same) =>
      same.filter(({ declarer }) => declarer === rival || !rivals.has(declarer)),
    );
    return setOf(network, seen, rival, gaps);
  });
}

function setOf(
  network: string,
  claims: readonly Member[][],
  scope: Declarer | undefined,
  gaps: readonly Finding[],
): FleetRuleSet {
  const declarers = [...new Set(claims.flat().map(({ declarer }) => declarer))];
  const distinct = claims.flatMap((same) =>
    same.length > 1 ? [...groupBy(same, contentOf).values()].map(([first]) => first) : same,
  );
  return {
    network,
    scope: scope?.label,
    places: scope?.places ?? [],
    isLive: scope?.isLive ?? true,
    clusters: [...new Set(declarers.flatMap(({ clusters }) => clusters))],
    rules: distinct.flatMap(({ rule }) => rule ?? []),
    gaps: tidyFindings([
      ...gaps,
      ...declarers.flatMap((declarer) => declarer.gaps),
      ...distinct.flatMap(gapsOfRule),
    ]),
  };
}

/** A rule that cannot be read is left out. One that Google would refuse counts as it is meant, but may not exist. */
function gapsOfRule(declared: DeclaredRule): Finding[] {
  const { rule, source, flaws } = declared;
  const flaw = flaws.find((each) => (rule ? !isListed(declared) && isRefusal(declared, each) : each.isFatal));
  if (!flaw) return isPaused(source.object) ? [pausedRule(declared)] : [];
  const refuser = flaw.kind === "invalid-annotation" ? "the controller" : "Google Cloud";
  const outcome = rule ? `counts, but ${refuser} would refuse it` : "is left out";
  const message = `the rule ${resourceName(source.object)} ${outcome}: ${flaw.message}`;
  return [warningAt(source.origin(flaw.path), { rule: "firewall/not-analysed", message, hint: flaw.hint })];
}

function pausedRule({ source }: DeclaredRule): Finding {
  return warningAt(source.origin(["metadata", "annotations", ACTUATION_MODE]), {
    rule: "firewall/not-analysed",
    message: `the rule ${resourceName(source.object)} counts, but is paused, so the cloud may differ`,
    hint: "remove the annotation to have the rule kept in line",
  });
}

/** Joins the sets of one network that hold the very same objects, and drops a scope that tells nothing apart. */
function labelled(sets: readonly FleetRuleSet[]): FleetRuleSet[] {
  const numberOf = numbering();
  const keyOf = ({ rules, places, isLive, gaps }: FleetRuleSet): string =>
    [
      isLive,
      places.length > 0,
      gaps.length,
      rules.map((rule) => numberOf(rule.source.object) + trafficKey(rule)),
    ].join();
  const groups = sets.length > 1 ? [...groupBy(sets, keyOf).values()] : [sets];
  return groups.map((same) => {
    const first = same[0] as FleetRuleSet;
    return {
      ...first,
      scope:
        groups.length === 1 && first.isLive
          ? undefined
          : same.flatMap(({ scope }) => scope ?? []).join(", ") || undefined,
      places: same.flatMap(({ places }) => places),
      clusters: [...new Set(same.flatMap(({ clusters }) => clusters))],
    };
  });
}
