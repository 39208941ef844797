// Rules act on a network, not on a cluster, so they are gathered from the whole fleet. Only a stated project
// says that two places mean one network: `default` in a namespace `net` may be another in each environment.
import { isListed, type DeclaredRule } from "../../apis/compute-firewall/declared.ts";
import { trafficKey, type RuleSet } from "../../apis/compute-firewall/model.ts";
import { resourceName } from "../../apis/compute-firewall/names.ts";
import type { Finding } from "../../core/finding.ts";
import { groupBy, numbering } from "../../core/groups.ts";
import { byBytes } from "../../core/order.ts";
import type { Fleet } from "../../model/fleet.ts";
import { declarersOf, type Declarer } from "./declarers.ts";
import { gapFinder, type GapFinder, type TrafficGap } from "./gaps.ts";

export interface FleetRuleSet extends RuleSet {
  readonly gaps: readonly TrafficGap[];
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
  const members = membersOf(declarers);
  const gapsAmong = gapFinder(fleet, members);
  const groups = groupBy(members, ({ network, scope }) => `${network}\n${scope?.label ?? ""}`);
  const all = [...groups.values()].flatMap((same) => variantsOf(same, gapsAmong));
  const sets = [...groupBy(all, ({ network }) => network).values()].flatMap(labelled);
  return { declarers, gaps: gapsAmong([]), sets: sets.toSorted((a, b) => byBytes(a.network, b.network)) };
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

export function contentOf({ rule, meant, network }: DeclaredRule): string {
  if (rule) return network + trafficKey(rule);
  return meant ? `meant ${network}${trafficKey(meant)}` : "";
}

/**
 * A declared rule replaces the listed one of its name, as applying it would. Where declarers disagree on a rule,
 * each gets its own view of the network: together, one's deny could hide what the other opens.
 */
function variantsOf(members: readonly [Member, ...Member[]], gapsAmong: GapFinder): FleetRuleSet[] {
  const claims = [...groupBy(members, ({ source }) => resourceName(source.object)).values()].map((same) =>
    same.every(isListed) ? same : same.filter((member) => !isListed(member)),
  );
  const isDisputed = (same: readonly Member[]): boolean =>
    same.length > 1 && new Set(same.map(contentOf)).size > 1;
  const rivals = new Set(claims.filter(isDisputed).flatMap((same) => same.map(({ declarer }) => declarer)));
  const [{ network, scope }] = members;
  if (rivals.size < 2) return [setOf(network, claims, scope, gapsAmong)];
  return [...rivals].map((rival) => {
    const seen = claims.map((same) =>
      same.filter(({ declarer }) => declarer === rival || !rivals.has(declarer)),
    );
    return setOf(network, seen, rival, gapsAmong);
  });
}

function setOf(
  network: string,
  claims: readonly Member[][],
  scope: Declarer | undefined,
  gapsAmong: GapFinder,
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
    meant: distinct.flatMap(({ meant }) => meant ?? []),
    gaps: gapsAmong(distinct),
  };
}

/** Joins the sets of one network that hold the very same objects, and drops a scope that tells nothing apart. */
function labelled(sets: readonly FleetRuleSet[]): FleetRuleSet[] {
  const numberOf = numbering();
  const keyOf = ({ rules, meant, places, isLive, gaps }: FleetRuleSet): string =>
    [
      isLive,
      places.length > 0,
      gaps.length,
      [...rules, ...meant].map((rule) => numberOf(rule.source.object) + trafficKey(rule)),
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
